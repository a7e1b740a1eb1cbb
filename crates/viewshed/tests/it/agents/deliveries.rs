use axum::http::StatusCode;
use axum::response::Redirect;
use serde_json::json;

use super::rig::{LEASE, LOOPBACK, Listener, Rig, soon};

#[tokio::test]
async fn a_failed_delivery_is_retried_before_the_next_in_its_conversation() {
    let (rig, elsewhere) = (Rig::start().await, Listener::start().await);
    let conversation = rig.open("bo", "helper").await;
    rig.send("bo", &conversation, "First").await;
    rig.send("bo", &conversation, "Second").await;

    let refused = rig.hook.next().await.answer(Redirect::temporary(&elsewhere.url));
    let retry = rig.hook.next().await;
    assert_eq!(retry.headers["webhook-id"], refused["data"]["delivery_id"].as_str().unwrap());
    assert_eq!(retry.answer(StatusCode::NO_CONTENT), refused);
    assert_eq!(rig.hook.accept().await["data"]["message"]["text"], "Second");
    assert!(elsewhere.is_idle().await);

    let first = rig.person("ana").all("/v1/agents/helper/deliveries").await.pop().unwrap();
    assert_eq!((&first["status"], &first["attempts"]), (&json!("delivered"), &json!(2)));
    assert_eq!(first["last_error"], "the server answered HTTP 307");
}

#[tokio::test]
async fn a_delivery_fails_on_410_or_after_its_last_retry() {
    let rig = Rig::start().await;
    let conversation = rig.open("bo", "helper").await;
    let gone = rig.send("bo", &conversation, "First").await;
    rig.hook.next().await.answer(StatusCode::GONE);
    rig.await_status("bo", &gone, "failed").await;

    let tired = rig.send("bo", &conversation, "Second").await;
    let held = rig.hook.next().await;
    rig.execute("UPDATE deliveries SET attempts = 10 WHERE status = 'queued'").await;
    held.answer(StatusCode::INTERNAL_SERVER_ERROR);
    rig.hook.next().await.answer(StatusCode::INTERNAL_SERVER_ERROR);
    rig.await_status("bo", &tired, "failed").await;
    let operations = rig.person("ana").get("/v1/agents/helper/operations").await.expect(200);
    assert_eq!(operations["health"], "failing");
}

#[tokio::test]
async fn an_agent_may_reply_before_it_answers_the_webhook() {
    let rig = Rig::start().await;
    let conversation = rig.open("bo", "helper").await;
    let message = rig.send("bo", &conversation, "Hello").await;
    let held = rig.hook.next().await;
    let reply = rig.reply(&held.body["data"], "Hi").await;
    held.answer(StatusCode::INTERNAL_SERVER_ERROR);

    rig.ask_in("bo", &conversation, "Not a retry").await;
    assert_eq!(rig.message("bo", &message).await["delivery"], json!({"status": "answered"}));
    let reply = rig.message("bo", &reply).await;
    assert_eq!((&reply["author"], &reply["delivery"]), (&json!({"kind": "agent"}), &json!(null)));
}

#[tokio::test]
async fn a_stuck_agent_delays_nobody_else() {
    let rig = Rig::start().await;
    let (rival, _, rival_hook) = rig.second_agent().await;
    // More than it may have in flight. None of them is ever answered.
    for _ in 0..70 {
        rig.send("bo", &rig.open("bo", rival).await, "Hello").await;
    }
    let mut held = Vec::new();
    for _ in 0..64 {
        held.push(rival_hook.next().await);
    }
    rig.ask("bo", "Still served").await;
    let stuck = rig.person("ana").all("/v1/agents/rival/deliveries").await;
    assert!(stuck.iter().all(|delivery| delivery["last_error"].is_null()), "{stuck:?}");
    assert_eq!(stuck.iter().filter(|delivery| delivery["attempts"] == 0).count(), 6);
}

#[tokio::test]
async fn a_crash_loses_no_delivery() {
    let mut rig = Rig::start().await;
    let conversation = rig.open("bo", "helper").await;
    rig.send("bo", &conversation, "In flight").await;
    rig.send("bo", &conversation, "Waiting").await;
    let held = rig.hook.next().await;
    rig.app.restart(LOOPBACK).await;
    rig.app.store.move_clock(LEASE);
    assert_eq!(rig.hook.accept().await, held.body);
    assert_eq!(rig.hook.accept().await["data"]["message"]["text"], "Waiting");
}

#[tokio::test]
async fn a_stopping_node_closes_its_streams_and_gives_back_its_lease() {
    let mut rig = Rig::start().await;
    let mut events = super::rig::Events::open(&rig.person("cy")).await;
    rig.send("bo", &rig.open("bo", "helper").await, "In flight").await;
    let _held = rig.hook.next().await;
    let pid = rig.app.server.child.id().unwrap().to_string();
    let signal = ["-c", "kill -TERM $0", &pid];
    assert!(std::process::Command::new("sh").args(signal).status().unwrap().success());
    assert_eq!(events.next().await, None);
    assert!(soon("the exit", rig.app.server.child.wait()).await.unwrap().success());

    let due =
        viewshed_store::sql("SELECT COUNT(*) FROM jobs WHERE kind = 'webhook' AND due_at <= $1");
    let due = due.bind(viewshed_core::Timestamp::now());
    assert_eq!(due.count(rig.app.store.open().await.db()).await.unwrap(), 1);
}

#[tokio::test]
async fn access_is_checked_again_before_each_attempt() {
    let rig = Rig::start().await;
    let conversation = rig.open_together(&["cy", "bo"]).await;
    let message = rig.send("bo", &conversation, "Hello").await;
    let held = rig.hook.next().await;
    rig.app.deny("helper", json!({"group": "contractors"})).await;
    held.answer(StatusCode::SERVICE_UNAVAILABLE);
    rig.await_status("cy", &message, "cancelled").await;
    assert!(rig.hook.is_idle().await);
}

#[tokio::test]
async fn deactivation_ends_queued_deliveries_and_approvals_for_good() {
    let rig = Rig::start().await;
    let app = rig.connect_app().await;
    rig.grant("bo", &["actions:request"]).await;
    let asked = rig.ask("bo", "Hello").await;
    let approval = rig.request(&asked.data, json!({})).await;
    let queued = rig.send("bo", &asked.conversation, "Queued").await;
    let held = rig.hook.next().await;
    for disabled in [true, false] {
        rig.app.import_records(json!([{"kind": "person", "id": "bo", "disabled": disabled}])).await;
    }
    assert_eq!(rig.message("bo", &queued).await["delivery"]["status"], "cancelled");
    rig.call("replies", &held.body["data"], json!({"text": "Hi"})).await.not_found();
    rig.decide("bo", &approval, true).await.refused(409, "already_decided");
    assert!(app.calls().is_empty());
}

#[tokio::test]
async fn two_nodes_send_each_delivery_once_and_share_events() {
    let rig = Rig::start().await;
    if !crate::support::postgres_or_skip() {
        return; // SQLite has one node.
    }
    let other = rig.app.store.serve(LOOPBACK).await;
    let bo_there = other.person(&rig.app.org, "bo");
    let mut events = super::rig::Events::open(&bo_there).await;
    let conversation = rig.open("bo", "helper").await;
    let (path, mut sent) = (format!("/v1/conversations/{conversation}/messages"), Vec::new());
    for (number, bo) in (0..10).zip([&rig.person("bo"), &bo_there].into_iter().cycle()) {
        sent.push(
            bo.post(&path, json!({"text": number.to_string()})).await.expect(201)["id"].take(),
        );
    }
    for number in 0..10 {
        assert_eq!(rig.hook.accept().await["data"]["message"]["text"], number.to_string());
        let heard = events.until("message.created").await["message_id"].take();
        sent.remove(sent.iter().position(|id| *id == heard).unwrap());
    }
    let deliveries = rig.person("ana").all("/v1/agents/helper/deliveries").await;
    assert!(deliveries.iter().all(|delivery| delivery["attempts"] == 1), "{deliveries:?}");
}
