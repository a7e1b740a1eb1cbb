//! An agent that tries for more than its delivery gives it. Nothing that it tries changes a row.

use serde_json::{Value, json};

use super::rig::{Asked, Rig, SCOPES, action, every_call};

/// Bo has granted everything, so only the guard under test stands in the way.
async fn trusting() -> (Rig, Asked) {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask_in("bo", &rig.open_together(&["cy", "bo"]).await, "Hello").await;
    rig.call("profile", &asked.data, json!({})).await.expect(200);
    (rig, asked)
}

async fn assert_no_authority(rig: &Rig, token: &str, data: &Value) {
    let before = rig.footprint().await;
    for (name, body) in every_call() {
        let missing =
            rig.call_as(token, name, &json!({"delivery_id": "dlv_\0"}), body.clone()).await;
        missing.not_found();
        assert_eq!(rig.call_as(token, name, data, body).await.wire(), missing.wire(), "{name}");
    }
    assert_eq!(rig.footprint().await, before);
}

#[tokio::test]
async fn another_agents_delivery_is_missing() {
    let (rig, asked) = trusting().await;
    let (_, token, _) = rig.second_agent().await;
    assert_no_authority(&rig, &token, &asked.data).await;
}

#[tokio::test]
async fn an_expired_delivery_is_missing() {
    let (rig, asked) = trusting().await;
    rig.app.store.move_clock(std::time::Duration::from_hours(1));
    assert_no_authority(&rig, &rig.token, &asked.data).await;
}

#[tokio::test]
async fn a_delivery_that_has_not_been_sent_is_missing() {
    let (rig, asked) = trusting().await;
    rig.send("bo", &asked.conversation, "In flight").await;
    let _held = rig.hook.next().await;
    rig.send("bo", &asked.conversation, "Waiting").await;
    let waiting = rig.person("ana").all("/v1/agents/helper/deliveries").await.remove(0);
    assert_no_authority(&rig, &rig.token, &json!({"delivery_id": waiting["id"]})).await;
}

#[tokio::test]
async fn a_delivery_ends_with_its_persons_access() {
    let (rig, asked) = trusting().await;
    rig.suspend("bo", true).await;
    assert_no_authority(&rig, &rig.token, &asked.data).await;
    rig.suspend("bo", false).await;

    let asked = rig.ask_in("bo", &asked.conversation, "Back").await;
    let member = format!("/v1/conversations/{}/members/bo", asked.conversation);
    rig.person("cy").delete(&member).await.expect(204);
    assert_no_authority(&rig, &rig.token, &asked.data).await;

    let asked = rig.ask("bo", "Elsewhere").await;
    rig.app.deny("helper", json!({"group": "contractors"})).await;
    assert_no_authority(&rig, &rig.token, &asked.data).await;
}

#[tokio::test]
async fn no_body_can_name_a_conversation_a_recipient_or_an_outcome() {
    let (rig, asked) = trusting().await;
    let before = rig.footprint().await;
    for (name, body) in every_call() {
        for field in ["conversation_id", "conversation", "user", "scopes", "approved", "state"] {
            let mut claim = body.clone();
            claim[field] = json!(asked.conversation);
            rig.call(name, &asked.data, claim).await.refused(422, "invalid_request");
        }
    }
    assert_eq!(rig.footprint().await, before);
}

#[tokio::test]
async fn each_call_needs_its_own_scope() {
    let (rig, asked) = trusting().await;
    let needs = [&SCOPES[..2], &SCOPES[..1], &SCOPES[2..3], &SCOPES[4..], &SCOPES[3..4]];
    let scoped = every_call().into_iter().filter(|(name, _)| !["drafts", "skills"].contains(name));
    for ((name, body), needed) in scoped.zip(needs) {
        let others: Vec<_> = SCOPES.into_iter().filter(|scope| !needed.contains(scope)).collect();
        rig.grant("bo", &others).await;
        let before = rig.footprint().await;
        rig.call(name, &asked.data, body).await.refused(403, "scope_required");
        assert_eq!(rig.footprint().await, before);
    }
}

#[tokio::test]
async fn a_token_opens_only_its_own_kind_of_route() {
    let (rig, asked) = trusting().await;
    let agent = rig.app.server.bearer(&rig.token);
    for client in [agent.with_header("viewshed-act-as", "bo"), agent] {
        for path in ["/v1/me", "/v1/agents/helper", "/v1/approvals", "/v1/events"] {
            client.get(path).await.refused(401, "unauthenticated");
        }
    }
    for token in [&rig.app.org.admin_token, &rig.app.org.key] {
        rig.call_as(token, "profile", &asked.data, json!({})).await.refused(401, "unauthenticated");
    }
}

#[tokio::test]
async fn only_what_this_delivery_was_given_can_be_cited_and_only_once() {
    let (rig, asked) = trusting().await;
    let elsewhere = rig.search(&rig.ask("bo", "Other").await.data, "discount").await.remove(0);
    let passage =
        rig.person("bo").post("/v1/search", json!({"query": "discount"})).await.expect(200);
    let own = rig.search(&asked.data, "discount").await.remove(0);
    let reply = async |text: &str, cited: &Value| {
        rig.call("replies", &asked.data, json!({"text": text, "citations": [cited]})).await
    };
    for cited in [&elsewhere["ref"], &passage["items"][0]["id"], &json!("\0")] {
        reply("See", cited).await.refused(422, "unknown_citation");
    }
    let posted = reply("See", &own["ref"]).await.expect(201);
    assert_eq!(reply("See", &own["ref"]).await.expect(200), posted);
    reply("Other", &own["ref"]).await.refused(409, "already_answered");
    rig.call("drafts", &asked.data, json!({"text": "More"})).await.refused(409, "already_answered");
    assert_eq!(rig.messages("bo", &asked.conversation).await.len(), 2);
}

#[tokio::test]
async fn an_action_needs_an_app_that_is_bound_and_visible() {
    let (rig, asked) = trusting().await;
    let unbound = rig.person("bo").create("connected_app", "Own").await;
    rig.app.deny("tickets", json!({"person": "bo"})).await;
    for app in [&unbound, "tickets", "pricing", "nothing"] {
        let mut request = action(json!({}));
        request["app"] = json!(app);
        rig.call("actions", &asked.data, request).await.not_found();
    }
    assert_eq!(rig.app.store.count_rows("approvals").await, 0);
}

#[tokio::test]
async fn a_person_cannot_be_buried_in_requests() {
    let (rig, asked) = trusting().await;
    for number in 0..20 {
        rig.request(&asked.data, json!({"number": number})).await;
    }
    rig.call("actions", &asked.data, action(json!({}))).await.refused(429, "too_many_calls");
    rig.execute("UPDATE deliveries SET calls = 200").await;
    rig.call("search", &asked.data, json!({"query": "a"})).await.refused(429, "too_many_calls");
}
