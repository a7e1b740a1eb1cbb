//! An agent that Viewshed plays, on a stand-in that speaks the OpenAI streaming format.

use axum::Json;
use axum::http::StatusCode;
use serde_json::json;

use super::rig::{Events, Listener, Rig, SECRET_FACT, text};
use crate::support::eventually;

async fn started(rig: &Rig, person: &str, words: &str) -> (String, String) {
    let conversation = rig.open(person, "helper").await;
    let message = rig.send(person, &conversation, words).await;
    (conversation, message)
}

#[tokio::test]
async fn a_passage_is_sent_with_its_context() {
    let rig = Rig::start().await;
    let (path, text) =
        ("/v1/knowledge/pricing/documents?name=Rules.md", "# Discounts\n\n## Norway\n\nAt most 5.");
    rig.person("ana").send("POST", path, text).await.expect(201);
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("bo", &["knowledge:read"]).await;
    started(&rig, "bo", "And in Norway?").await;
    let sent = rig.hook.next().await.complete("5")["messages"][0]["content"].to_string();
    assert!(sent.contains("[1] Rules.md > Discounts > Norway\\n"), "{sent}");
}

#[tokio::test]
async fn it_searches_streams_drafts_and_replies_with_citations() {
    let rig = Rig::start().await.with_document().await;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("bo", &["knowledge:read"]).await;
    let mut events = Events::open(&rig.person("bo")).await;
    let (conversation, message) = started(&rig, "bo", "What discount?").await;

    let request = rig.hook.next().await;
    assert_eq!(request.path, "/v1/chat/completions");
    assert_eq!(request.headers["authorization"], "Bearer key-marker");
    assert_eq!(
        (&request.body["model"], &request.body["stream"]),
        (&json!("small-1"), &json!(true))
    );
    assert!(text(&request.body["user"]).starts_with("usr_"));
    let system = text(&request.body["messages"][0]["content"]);
    assert!(system.starts_with("Be brief.") && system.contains(SECRET_FACT), "{system}");

    let streaming =
        request.stream().delta(json!({"role": "assistant", "content": null})).say("It is ");
    let draft = format!("/v1/drafts/{}", text(&events.until("draft.updated").await["draft_id"]));
    assert_eq!(rig.person("bo").get(&draft).await.expect(200)["text"], "It is ");
    streaming.say("37\0% [1]").end();
    rig.await_status("bo", &message, "answered").await;
    let reply = rig.messages("bo", &conversation).await.remove(1);
    assert_eq!(reply["text"], "It is 37% [1]");
    assert_eq!(reply["citations"][0]["document"]["name"], "discounts.txt");

    rig.send("bo", &conversation, "Thanks").await;
    let turns = rig.hook.next().await.complete("Welcome")["messages"].take();
    assert_eq!(turns[2], json!({"role": "assistant", "content": "It is 37% [1]"}));
    assert_eq!(turns[3], json!({"role": "user", "content": "Thanks"}));
}

#[tokio::test]
async fn the_model_gets_no_passage_without_consent_or_access() {
    let rig = Rig::start().await.with_document().await;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("cy", &["knowledge:read"]).await;
    for person in ["bo", "cy"] {
        let (_, message) = started(&rig, person, "What discount?").await;
        let sent = rig.hook.next().await.complete("No idea").to_string();
        assert!(!sent.contains("ceiling") && !sent.contains("open_ticket"), "{sent}");
        rig.await_status(person, &message, "answered").await;
    }
}

#[tokio::test]
async fn a_model_has_an_audience_and_a_daily_allowance_for_each_person() {
    let rig = Rig::start().await;
    let model = rig.on_model(json!({"groups": ["contractors"], "daily_messages": 2})).await;
    let (bos, cys) = (rig.open("bo", "helper").await, rig.open("cy", "helper").await);
    rig.try_send("cy", &cys, "Hello").await.refused(403, "model_not_allowed");
    assert!(rig.person("cy").all("/v1/me/models").await.is_empty());
    assert_eq!(super::rig::fields(&rig.person("bo").all("/v1/me/models").await[0]), "id name");

    let send = || rig.try_send("bo", &bos, "Hello");
    let sent = tokio::join!(send(), send(), send());
    let mut statuses = [sent.0.status, sent.1.status, sent.2.status];
    statuses.sort_unstable();
    assert_eq!(statuses, [201, 201, 429]);
    send().await.refused(429, "budget_exhausted");
    rig.app.admin().patch(&model, json!({"everyone": true})).await.expect(200);
    rig.send("cy", &cys, "Hello").await;
    rig.app.store.move_clock(std::time::Duration::from_hours(24));
    send().await.expect(201);
}

#[tokio::test]
async fn only_settings_managers_see_a_model_and_nobody_its_key() {
    let rig = Rig::start().await;
    let (model, admin) = (rig.on_model(json!({"everyone": true})).await, rig.app.admin());
    for (method, path) in
        [("GET", "/v1/models"), ("GET", &model), ("PATCH", &model), ("DELETE", &model)]
    {
        rig.person("max").send(method, path, "{}").await.refused(403, "capability_required");
    }
    let listed = admin.get("/v1/models").await.text();
    assert!(listed.contains("small-1") && !listed.contains("marker"), "{listed}");
    admin.patch(&model, json!({"groups": ["nobody"]})).await.refused(422, "unknown_target");
    let credentials = rig.person("ana").post("/v1/agents/helper/credentials", json!({})).await;
    credentials.refused(409, "no_credentials");
    rig.call("profile", &json!({"delivery_id": "x"}), json!({}))
        .await
        .refused(401, "unauthenticated");
}

#[tokio::test]
async fn a_models_new_address_gets_neither_its_key_nor_its_queue() {
    let (rig, moved) = (Rig::start().await, Listener::start().await);
    let model = rig.on_model(json!({"everyone": true})).await;
    let (conversation, queued) = started(&rig, "bo", "Before").await;
    let _held = rig.hook.next().await;
    rig.app.admin().patch(&model, json!({"url": moved.url})).await.expect(200);
    assert_eq!(rig.message("bo", &queued).await["delivery"]["status"], "cancelled");

    rig.send("bo", &conversation, "After").await;
    let request = moved.next().await;
    assert!(!request.headers.contains_key("authorization"));
    assert!(!request.body.to_string().contains("Before"));
    rig.app.admin().delete(&model).await.expect(204);
    rig.try_send("bo", &conversation, "Gone").await.refused(409, "agent_unavailable");
}

#[tokio::test]
async fn a_broken_stream_is_retried_and_a_refused_key_is_not() {
    let rig = Rig::start().await;
    rig.on_model(json!({"everyone": true})).await;
    let (conversation, message) = started(&rig, "bo", "Hello").await;
    drop(rig.hook.next().await.stream().say("Half an ans"));
    let whole =
        json!({"choices": [{"message": {"content": "Not streamed"}, "finish_reason": "stop"}]});
    rig.hook.next().await.answer(Json(whole));
    rig.await_status("bo", &message, "answered").await;
    assert_eq!(rig.messages("bo", &conversation).await[1]["text"], "Not streamed");

    let message = rig.send("bo", &conversation, "Again").await;
    rig.hook.next().await.answer(StatusCode::UNAUTHORIZED);
    rig.await_status("bo", &message, "failed").await;
    assert!(rig.hook.is_idle().await);
}

#[tokio::test]
async fn a_models_tool_call_waits_for_approval() {
    let rig = Rig::start().await;
    let app = rig.connect_app().await;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("bo", &["actions:request"]).await;
    let (conversation, _) = started(&rig, "bo", "Open a ticket").await;
    let request = rig.hook.next().await;
    assert_eq!(request.body["tools"][0]["function"]["name"], "open_ticket");
    let piece = |function| json!({"tool_calls": [{"index": 0, "function": function}]});
    let streaming =
        request.stream().delta(piece(json!({"name": "open_ticket", "arguments": "{\"title\":"})));
    streaming.delta(piece(json!({"arguments": "\"Printer\"}"}))).end();

    let asked =
        eventually("it asks", async || rig.person("bo").all("/v1/approvals").await.pop()).await;
    assert_eq!(asked["arguments"], json!({"title": "Printer"}));
    assert!(app.calls().is_empty());
    rig.decide("bo", &format!("/v1/approvals/{}", text(&asked["id"])), true).await.expect(200);
    let told = rig.hook.next().await.complete("Opened ticket 42");
    assert!(
        told.to_string().contains("Ticket 42") && told["messages"][3]["role"] == "tool",
        "{told}"
    );
    let reply =
        eventually("it replies", async || rig.messages("bo", &conversation).await.get(1).cloned());
    assert_eq!(reply.await["text"], "Opened ticket 42");
}
