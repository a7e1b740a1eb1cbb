//! Each step is charged once, however it ends, and stays charged.

use std::time::Duration;

use axum::Json;
use axum::http::StatusCode;
use serde_json::{Value, json};

use super::{answer, ask, brief, priced, search, spend, usage};
use crate::agents::rig::{Events, LEASE, LOOPBACK, Rig};
use crate::support::{Store, eventually};

async fn total(rig: &Rig) -> Value {
    eventually("it is charged", async || usage(rig, "month").await.pop()).await
}

#[tokio::test]
async fn a_runs_steps_are_charged_exactly_and_count_as_one_message() {
    let (rig, model) = priced().await;
    // Neither is a float's value.
    let price = r#"{"price":{"input":0.1,"output":99999999.000001}}"#;
    let shown = rig.app.admin().send("PATCH", &model, price).await.expect(200);
    assert_eq!(shown["price"], json!({"input": "0.1", "output": "99999999.000001"}));
    rig.grant("bo", &["knowledge:read"]).await;
    let (_, message) = ask(&rig, "bo").await;
    let request = rig.hook.next().await;
    assert_eq!(request.body["stream_options"], json!({"include_usage": true}));
    search(request, (1, 1));
    let request = rig.hook.next().await;
    // The first step is in the ledger by now, and a new price leaves the second as it began.
    assert_eq!(total(&rig).await["messages"], 1);
    rig.app.admin().patch(&model, json!({"price": null})).await.expect(200);
    answer(request, (2, 2));
    rig.await_status("bo", &message, "answered").await;
    let expected = json!({"id": "bo", "name": "Bo", "messages": 1, "input_tokens": 3,
        "output_tokens": 3, "cost": "299.999997300003", "estimated": false});
    assert_eq!(usage(&rig, "person").await, [expected]);
}

#[tokio::test]
async fn an_amount_that_is_not_exact_is_refused_by_name() {
    let (rig, model) = priced().await;
    for (input, cause) in [
        ("-1", "from 0"),
        ("0.0000001", "at most 6 decimals"),
        ("0.10000000000000000001", "at most 6 decimals"),
        (r#""1,50""#, "no comma"),
        ("1e300", "an amount"),
        ("null", "an amount"),
        ("100000001", "at most 100000000"),
    ] {
        let body = format!(r#"{{"price":{{"input":{input},"output":1}}}}"#);
        let refused = rig.app.admin().send("PATCH", &model, body).await;
        assert!(refused.status == 422 && refused.text().contains(cause), "{}", refused.text());
    }
    let body = r#"{"price":{"input":2.5e-1,"output":" 3.50 "}}"#;
    let shown = rig.app.admin().send("PATCH", &model, body).await.expect(200);
    assert_eq!(shown["price"], json!({"input": "0.25", "output": "3.5"}));
}

#[tokio::test]
async fn a_server_that_refuses_to_count_is_asked_no_more_and_is_estimated() {
    let (rig, _) = priced().await;
    let (_, message) = ask(&rig, "bo").await;
    let error = json!({"error": {"message": "Unrecognized request argument: stream_options"}});
    rig.hook.next().await.answer((StatusCode::BAD_REQUEST, Json(error)));
    let sent = rig.hook.next().await.complete(&"x".repeat(400));
    assert!(sent.get("stream_options").is_none() && sent.get("user").is_some());
    rig.await_status("bo", &message, "answered").await;
    let total = total(&rig).await;
    assert_eq!((&total["output_tokens"], &total["estimated"]), (&json!(100), &json!(true)));
    assert!(total["input_tokens"].as_u64() > Some(3));
    ask(&rig, "bo").await;
    assert!(rig.hook.next().await.body.get("stream_options").is_none());
}

#[tokio::test]
async fn a_refused_request_costs_nothing_and_a_broken_one_what_had_come() {
    let (rig, _) = priced().await;
    let (_, message) = ask(&rig, "bo").await;
    rig.hook.next().await.answer(StatusCode::UNAUTHORIZED);
    rig.await_status("bo", &message, "failed").await;
    assert_eq!(rig.app.store.count_rows("charges").await, 0);
    assert!(usage(&rig, "month").await.is_empty());

    let (_, message) = ask(&rig, "bo").await;
    drop(rig.hook.next().await.stream().say("12345678"));
    answer(rig.hook.next().await, (1_000, 100));
    rig.await_status("bo", &message, "answered").await;
    let total = total(&rig).await;
    assert_eq!((&total["messages"], &total["output_tokens"]), (&json!(1), &json!(102)));
}

#[tokio::test]
async fn a_stopped_answer_is_charged_for_what_was_written_even_if_its_chat_goes() {
    for deletes in [false, true] {
        let (rig, _) = priced().await;
        let (bo, mut events) = (rig.person("bo"), Events::open(&rig.person("bo")).await);
        let (conversation, message) = ask(&rig, "bo").await;
        let streaming = rig.hook.next().await.stream().say(&"word ".repeat(80));
        events.until("draft.updated").await;
        if deletes {
            bo.delete(&format!("/v1/conversations/{conversation}")).await.expect(204);
            streaming.end();
        } else {
            bo.send("POST", &format!("/v1/messages/{message}/stop"), "").await.expect(200);
        }
        let total = total(&rig).await;
        assert_eq!((&total["output_tokens"], &total["estimated"]), (&json!(100), &json!(true)));
    }
}

#[tokio::test]
async fn a_step_that_a_crash_cuts_short_is_charged_for_its_prompt_once() {
    let (mut rig, _) = priced().await;
    // All of it is reserved by the first try, which must not hold up the second.
    rig.app
        .admin()
        .put("/v1/budgets/departments/sales", json!({"monthly": "0.03"}))
        .await
        .expect(200);
    let (_, message) = ask(&rig, "bo").await;
    let _held = rig.hook.next().await;
    rig.app.restart(LOOPBACK).await;
    rig.app.store.move_clock(LEASE);
    let request = rig.hook.next().await;
    let prompt = total(&rig).await["input_tokens"].as_u64().unwrap();
    answer(request, (1_000, 50));
    rig.await_status("bo", &message, "answered").await;
    rig.app.restart(LOOPBACK).await;
    let total = total(&rig).await;
    assert!(prompt > 0 && total["input_tokens"] == prompt + 1_000, "{total}");
    assert_eq!((&total["messages"], &total["output_tokens"]), (&json!(1), &json!(50)));
    assert_eq!(rig.app.store.count_rows("ledger").await, 2);
}

#[tokio::test]
async fn a_step_that_is_never_heard_of_again_is_charged_in_the_end() {
    let (mut rig, _) = priced().await;
    let (conversation, _) = ask(&rig, "bo").await;
    let _held = rig.hook.next().await;
    rig.app.server.kill().await;
    rig.execute("DELETE FROM jobs").await;
    rig.app.restart(LOOPBACK).await;
    rig.person("bo").delete(&format!("/v1/conversations/{conversation}")).await.expect(204);
    rig.app.store.move_clock(Duration::from_mins(21));
    assert_eq!(total(&rig).await["estimated"], true);
}

#[tokio::test]
async fn a_cost_stays_with_the_department_of_its_moment_whatever_is_deleted() {
    let (rig, model) = priced().await;
    let admin = rig.app.admin();
    let (conversation, message) = ask(&rig, "bo").await;
    let running = rig.hook.next().await;
    admin.patch("/v1/people/bo", json!({"department": "legal"})).await.expect(200);
    answer(running, (1_000_000, 0));
    rig.await_status("bo", &message, "answered").await;
    spend(&rig, "bo", (500_000, 0)).await;
    spend(&rig, "max", (1, 0)).await;

    rig.person("bo").delete(&format!("/v1/conversations/{conversation}")).await.expect(204);
    rig.person("ana").delete("/v1/resources/helper").await.expect(204);
    for path in ["/v1/people/bo", "/v1/departments/sales", &model] {
        admin.delete(path).await.expect(204);
    }
    let copy = Store::new().await;
    copy.copy_in(rig.app.store.data().to_str().unwrap(), "master.key");
    std::fs::write(copy.path("backup"), rig.app.store.text(&["backup", "-"]).await).unwrap();
    copy.run(&["restore", "--move", &copy.path("backup")]).await;
    let restored = copy.serve(&[]).await;
    for reader in [admin, restored.bearer(&rig.app.org.admin_token)] {
        for (by, expected) in [
            ("department", json!([["Sales", 1, "2"], ["Legal", 1, "1"], [null, 1, "0.000002"]])),
            ("person", json!([["Bo", 2, "3"], ["Max", 1, "0.000002"]])),
            ("model", json!([["Small", 3, "3.000002"]])),
            ("agent", json!([[null, 3, "3.000002"]])),
        ] {
            assert_eq!(brief(&reader.all(&format!("/v1/usage?by={by}")).await), expected);
        }
    }
}
