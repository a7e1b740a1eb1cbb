//! Asking the last question again.

use serde_json::{Value, json};

use super::{Stage, call, last};
use crate::agents::rig::{Events, Rig, SCOPES, text};
use crate::support::Reply;

async fn retry(rig: &Rig, person: &str, message: &str, body: Value) -> Reply {
    rig.person(person).post(&format!("/v1/messages/{message}/retry"), body).await
}

async fn texts(rig: &Rig, conversation: &str) -> Vec<String> {
    rig.messages("bo", conversation).await.iter().map(|it| text(&it["text"])).collect()
}

#[tokio::test]
async fn the_old_question_and_answer_leave_the_list_the_history_and_the_title() {
    let stage = Stage::start().await;
    let (first, request) = stage.say("Frist").await;
    let request = stage.step(request, "load_skill", json!({"name": "triage"})).await;
    let old = stage.finish(&first, request, "Wrong").await;
    let mut events = Events::open(&stage.person("bo")).await;
    let again = retry(&stage, "bo", &first, json!({"text": "First"})).await.expect(201);
    assert_eq!(events.until("message.removed").await["conversation_id"], stage.conversation);
    let request = stage.hook.next().await;
    assert_eq!(request.body["messages"].as_array().unwrap().len(), 2, "{}", request.body);
    stage.finish(&text(&again["id"]), request, "Right").await;
    stage.person("bo").get(&format!("/v1/messages/{}", text(&old["id"]))).await.not_found();
    let path = format!("/v1/conversations/{}", stage.conversation);
    assert_eq!(stage.person("bo").get(&path).await.expect(200)["title"], "First");

    // With no body, and while the first answer is still being written.
    let (second, request) = stage.say("Second").await;
    let _unfinished = request.stream().say("Slow");
    let path = format!("/v1/messages/{second}/retry");
    let same = stage.person("bo").send("POST", &path, "").await.expect(201);
    stage.finish(&text(&same["id"]), stage.hook.next().await, "Quick").await;
    assert_eq!(texts(&stage, &stage.conversation).await, ["First", "Right", "Second", "Quick"]);
    retry(&stage, "bo", &text(&again["id"]), json!({})).await.refused(409, "not_last_question");
}

#[tokio::test]
async fn of_two_retries_at_once_one_is_told_why_not_and_a_refusal_loses_nothing() {
    let stage = Stage::start().await;
    let conversation = stage.open_together(&["bo", "ana"]).await;
    let question = stage.send("bo", &conversation, "Hello").await;
    stage.hook.next().await.complete("Hi");
    stage.await_status("bo", &question, "answered").await;
    retry(&stage, "ana", &question, json!({})).await.expect(403);
    retry(&stage, "bo", &question, json!({"text": " "})).await.expect(422);
    let limit = async |most: Value| {
        stage.app.admin().patch(&stage.model, json!({"daily_messages": most})).await.expect(200);
    };
    limit(json!(1)).await;
    retry(&stage, "bo", &question, json!({})).await.refused(429, "budget_exhausted");
    assert_eq!(texts(&stage, &conversation).await, ["Hello", "Hi"]);

    limit(Value::Null).await;
    let again = || retry(&stage, "bo", &question, json!({}));
    let mut both = <[_; 2]>::from(tokio::join!(again(), again()));
    both.sort_by_key(|reply| reply.status);
    both[0].expect(201);
    both[1].refused(409, "already_retried");
    assert_eq!(texts(&stage, &conversation).await, ["Hello"]);
    retry(&stage, "cy", &question, json!({})).await.not_found();
}

#[tokio::test]
async fn a_retry_cancels_what_waited_and_its_own_actions_always_ask() {
    let stage = Stage::start().await;
    let (question, request) = stage.say("Hello").await;
    call(request, &[("open_ticket", json!({"n": 1}))]);
    let (waiting, _) = stage.pending().await;
    stage.unasked().await;
    retry(&stage, "bo", &question, json!({})).await.expect(201);
    stage.await_state("bo", &waiting, "cancelled").await;
    call(stage.hook.next().await, &[("open_ticket", json!({"n": 2}))]);
    let (approval, card) = stage.pending().await;
    assert_eq!((&card["offers_unasked"], stage.tickets.calls().len()), (&json!(false), 0));
    stage.decide("bo", &approval, true).await.expect(200);
    assert_eq!(last(&stage.hook.next().await), "Ticket 42");
}

#[tokio::test]
async fn a_webhooks_old_delivery_ends_and_a_late_reply_keeps_its_place() {
    let rig = Rig::start().await;
    rig.grant("bo", &SCOPES).await;
    let first = rig.ask("bo", "One").await;
    let second = rig.ask_in("bo", &first.conversation, "Two").await;
    rig.reply(&second.data, "To two").await;
    rig.reply(&first.data, "To one").await;
    retry(&rig, "bo", &second.message, json!({"text": "Three"})).await.expect(201);
    let data = rig.hook.accept().await["data"].take();
    assert!(!data.to_string().to_lowercase().contains("two"), "{data}");
    rig.call("search", &second.data, json!({"query": "discount"})).await.not_found();
    assert_eq!(texts(&rig, &first.conversation).await, ["One", "To one", "Three"]);
    let path = format!("/v1/conversations/{}/messages?limit=2&page=2", first.conversation);
    let page = rig.person("bo").get(&path).await.expect(200);
    assert_eq!((&page["total"], &page["items"][0]["text"]), (&json!(3), &json!("Three")));
}
