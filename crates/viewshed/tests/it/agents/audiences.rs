//! Each audience's fields are pinned: a new one fails here until someone decides who gets it.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::rig::{LOOPBACK, MANIFEST, Rig, SCOPES, fields, text};

#[tokio::test]
async fn a_reader_gets_the_profile_and_only_the_bindings_that_they_can_see() {
    let rig = Rig::start().await;
    let (bo, cy) = (rig.person("bo"), rig.person("cy"));
    let profile = bo.get("/v1/agents/helper").await.expect(200);
    assert_eq!(
        fields(&profile),
        "all_knowledge_bases can connected_apps description id knowledge_bases name owner requested_scopes"
    );
    assert_eq!(profile["knowledge_bases"], json!([{"id": "pricing", "name": "Price book"}]));
    assert_eq!(cy.get("/v1/agents/helper").await.expect(200)["knowledge_bases"], json!([]));
    bo.get(MANIFEST).await.refused(403, "forbidden");
    bo.get("/v1/agents/pricing").await.not_found();
}

#[tokio::test]
async fn only_the_owner_gets_operations_and_deliveries() {
    let rig = Rig::start().await;
    rig.ask("bo", "Hello").await;
    rig.ask("cy", "Hello").await;
    let operations = rig.person("ana").get("/v1/agents/helper/operations").await.expect(200);
    assert_eq!(fields(&operations), "health last_relay_at manifest_version taken_down_at");
    assert_eq!(operations["health"], "healthy");
    let deliveries = rig.person("ana").all("/v1/agents/helper/deliveries?limit=1").await;
    assert_eq!(deliveries.len(), 2);
    assert_eq!(fields(&deliveries[0]), "attempts created_at id last_error status");

    for other in [rig.person("bo"), rig.person("max"), rig.app.admin()] {
        other.get("/v1/agents/helper/operations").await.not_found();
        let missing = other.get("/v1/agents/nothing/deliveries").await;
        assert_eq!(other.get("/v1/agents/helper/deliveries").await.wire(), missing.wire());
    }
}

#[tokio::test]
async fn a_member_gets_their_own_grant() {
    let rig = Rig::start().await;
    rig.grant("bo", &["profile:read"]).await;
    let path = "/v1/agents/helper/membership";
    assert_eq!(
        rig.person("bo").get(path).await.expect(200),
        json!({"granted_scopes": ["profile:read"], "unasked_apps": []})
    );
    assert_eq!(
        rig.person("ana").get(path).await.expect(200),
        json!({"granted_scopes": [], "unasked_apps": []})
    );
    assert_eq!(rig.person("bo").all("/v1/me/grants").await[0]["agent"]["id"], "helper");
    rig.app.deny("helper", json!({"person": "bo"})).await;
    assert!(rig.person("bo").all("/v1/me/grants").await.is_empty());
}

#[tokio::test]
async fn an_agent_gets_a_delivery_and_hits() {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &["knowledge:read"]).await;
    let first = rig.ask("bo", "Hello").await;
    rig.send("bo", &first.conversation, "Discounts?").await;
    let body = rig.hook.accept().await;
    let data = &body["data"];
    assert_eq!(fields(&body), "data timestamp type");
    assert_eq!(body["type"], "message.created");
    assert_eq!(fields(data), "delivery_id expires_at history message scopes thread user");
    assert_eq!(fields(&data["user"]), "id locale timezone");
    assert_eq!(data["message"], json!({"text": "Discounts?"}));
    assert_eq!(data["history"], json!([{"role": "user", "text": "Hello"}]));
    assert_eq!(data["scopes"], json!(["knowledge:read"]));
    assert_eq!(data["thread"], first.data["thread"]);
    assert_eq!(fields(&rig.search(data, "discount").await[0]), "ref source text");
}

/// Every text in `value` that has the shape of a generated id.
fn ids_in(value: &Value) -> BTreeSet<String> {
    let json = value.to_string();
    let is_id = |word: &&str| word.len() > 20 && word.contains('_');
    json.split(|c: char| !c.is_alphanumeric() && c != '_').filter(is_id).map(String::from).collect()
}

#[tokio::test]
async fn no_id_links_a_person_across_agents() {
    let rig = Rig::start().await.with_document().await;
    let (rival, rival_token, rival_hook) = rig.second_agent().await;
    let bo = rig.person("bo");
    bo.post("/v1/knowledge/me/statements", json!({"text": "Bo wants a discount"}))
        .await
        .expect(201);
    let mut given = Vec::new();
    for (agent, token, hook) in
        [("helper", &rig.token, &rig.hook), (rival, &rival_token, &rival_hook)]
    {
        let grant = json!({"granted_scopes": SCOPES});
        bo.put(&format!("/v1/agents/{agent}/membership"), grant).await.expect(200);
        rig.send("bo", &rig.open("bo", agent).await, "Hello").await;
        let mut told = vec![hook.accept().await["data"].take()];
        for (name, body) in super::rig::every_call() {
            let answer = rig.call_as(token, name, &told[0], body).await;
            assert!(answer.status < 300, "{name}: {answer:?}");
            told.push(answer.expect(answer.status));
        }
        given.push(ids_in(&told.into()));
    }
    assert!(given[0].len() >= 7, "{given:?}");
    assert!(given[0].is_disjoint(&given[1]), "{given:?}");
}

#[tokio::test]
async fn a_pseudonym_survives_restarts_and_rotation() {
    let mut rig = Rig::start().await;
    let first = text(&rig.ask("bo", "One").await.data["user"]["id"]);
    assert!(first.starts_with("usr_") && first.len() == 30, "{first}");
    rig.rotate("helper", json!({})).await;
    rig.app.restart(LOOPBACK).await;
    assert_eq!(rig.ask("bo", "Two").await.data["user"]["id"], first);
    // A ULID's first ten characters would be its time.
    let other = text(&rig.ask("cy", "Three").await.data["user"]["id"]);
    assert_ne!(other[..10], first[..10]);
}
