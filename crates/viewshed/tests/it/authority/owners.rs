//! A webhook agent's owner answers for its server.

use axum::http::StatusCode;
use serde_json::json;

use super::age_claims;
use crate::agents::rig::{Events, Listener, MANIFEST, Rig, SCOPES, text, webhook};

#[tokio::test]
async fn a_new_owner_by_any_route_cuts_off_the_old_server() {
    for route in ["removal", "transfer", "import"] {
        let rig = Rig::start().await.with_document().await;
        rig.grant("bo", &SCOPES).await;
        let asked = rig.ask("bo", "Before").await;
        assert_eq!(rig.search(&asked.data, "discount").await.len(), 1);
        let waiting = rig.send("bo", &asked.conversation, "In flight").await;
        let in_flight = rig.hook.next().await;

        if route == "removal" {
            rig.app.admin().delete("/v1/people/ana").await.expect(204);
        }
        if route == "import" {
            rig.app
                .import_records(json!([{"kind": "resource", "id": "helper", "owner": "bo"}]))
                .await;
        } else {
            let path = "/v1/visibility/resources/helper/owner";
            rig.person("dee").put(path, json!({"person": "bo"})).await.expect(200);
        }
        in_flight.answer(StatusCode::SERVICE_UNAVAILABLE);

        let bo = rig.person("bo");
        rig.call("search", &asked.data, json!({"query": "discount"})).await.expect(401);
        assert_eq!(rig.message("bo", &waiting).await["delivery"]["status"], "cancelled", "{route}");
        rig.try_send("bo", &asked.conversation, "After").await.refused(409, "agent_unavailable");
        assert!(bo.get(MANIFEST).await.expect(200)["relay"].is_null());
        assert_eq!(rig.app.store.count_rows("agent_grants").await, 0);

        let own = Listener::start().await;
        bo.put(MANIFEST, webhook(&own.url)).await.expect(200);
        let token =
            text(&bo.post("/v1/agents/helper/credentials", json!({})).await.expect(201)["token"]);
        rig.call_as(&token, "drafts", &asked.data, json!({"text": "Late"})).await.not_found();
        rig.send("bo", &asked.conversation, "Anew").await;
        assert_eq!(own.accept().await["data"]["message"]["text"], "Anew");
        assert!(rig.hook.is_idle().await, "{route}");
    }
}

#[tokio::test]
async fn a_token_made_before_any_address_ends_with_its_owner_too() {
    let rig = Rig::start().await;
    let agent = rig.person("ana").create("agent", "Unplaced").await;
    let token = rig.rotate(&agent, json!({})).await;
    let call =
        async || rig.call_as(&token, "profile", &json!({"delivery_id": "x"}), json!({})).await;
    call().await.not_found();
    rig.app.import_records(json!([{"kind": "resource", "id": agent, "owner": "bo"}])).await;
    call().await.expect(401);
}

#[tokio::test]
async fn an_owner_with_week_old_claims_is_warned_and_then_no_longer_answers() {
    const WARNING: &str = "viewshed-owner-sign-in-by";
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &SCOPES).await;
    let conversation = rig.open("bo", "helper").await;
    let deliver = async || {
        rig.send("bo", &conversation, "Hello").await;
        let received = rig.hook.next().await;
        (received.headers.contains_key(WARNING), received.answer(StatusCode::OK)["data"].take())
    };

    age_claims(&rig.app, "ana", 1).await;
    let operations = rig.person("ana").get("/v1/agents/helper/operations").await.expect(200);
    assert!(operations["sign_in_by"].is_string());
    let page = rig.app.signed_in("ana").await.get("/resources/helper").await;
    assert!(page.text().contains("or this agent stops"));
    assert!(!deliver().await.0);

    age_claims(&rig.app, "ana", 7 * 24 - 1).await;
    rig.person("ana").get("/v1/me").await.expect(401);
    let (is_warned, data) = deliver().await;
    assert!(is_warned);
    assert_eq!(rig.search(&data, "discount").await.len(), 1);

    age_claims(&rig.app, "ana", 7 * 24 + 1).await;
    rig.call("search", &data, json!({"query": "discount"})).await.not_found();
    rig.try_send("bo", &conversation, "Hello").await.refused(409, "agent_unavailable");

    // Stale is not inactive: nothing has ended for good.
    age_claims(&rig.app, "ana", 0).await;
    assert_eq!(rig.search(&deliver().await.1, "discount").await.len(), 1);
}

#[tokio::test]
async fn a_backends_stream_closes_when_its_persons_claims_go_stale() {
    let rig = Rig::start().await;
    let mut events = Events::open(&rig.person("bo")).await;
    age_claims(&rig.app, "bo", 13).await;
    while let Some((name, _)) = events.next().await {
        assert_eq!(name, "resync");
    }
}
