//! `kill -9` at each point of a run with one automatic call and one that is approved.

use serde_json::{Value, json};

use super::{Stage, call};
use crate::agents::rig::{LEASE, LOOPBACK, Received};
use crate::support::eventually;

async fn crash(stage: &mut Stage) {
    stage.rig.app.restart(LOOPBACK).await;
    stage.app.store.move_clock(LEASE);
}

/// Crashes while the model has the request, which must then come again as it was.
async fn crash_during(stage: &mut Stage, request: Received) -> Received {
    crash(stage).await;
    let again = stage.hook.next().await;
    assert_eq!(again.body["messages"], request.body["messages"]);
    again
}

fn made(stage: &Stage) -> Vec<Value> {
    stage.tickets.calls().into_iter().map(|mut call| call["arguments"]["n"].take()).collect()
}

#[tokio::test]
async fn a_run_outlives_a_crash_at_every_step_with_one_reply_and_no_call_twice() {
    let mut stage = Stage::start().await;
    stage.unasked().await;
    let (question, request) = stage.say("Hello").await;
    let request = crash_during(&mut stage, request).await;
    let request = stage.step(request, "open_ticket", json!({"n": 1})).await;
    let request = crash_during(&mut stage, request).await;

    let hanging = json!({"n": 2, "then": "hang"});
    call(request, &[("open_ticket", hanging.clone())]);
    eventually("the app is called", async || (made(&stage).len() == 2).then_some(())).await;
    crash(&mut stage).await;
    let request = stage.hook.next().await;
    assert!(super::last(&request).contains("outcome is unknown"));
    // The model tries again all the same, which only the person can allow.
    call(request, &[("open_ticket", hanging)]);
    stage.decide("bo", &stage.pending().await.0, false).await.expect(200);

    let request = stage.hook.next().await;
    let request = stage.step(request, "search_knowledge", json!({"query": "discount"})).await;
    let request = crash_during(&mut stage, request).await;
    call(request, &[("open_ticket", json!({"n": 3}))]);
    let (approval, _) = stage.pending().await;
    crash(&mut stage).await;
    stage.decide("bo", &approval, true).await.expect(200);
    let request = stage.hook.next().await;
    let request = crash_during(&mut stage, request).await;
    stage.finish(&question, request, "Done").await;
    crash(&mut stage).await;
    assert_eq!(stage.messages("bo", &stage.conversation).await.len(), 2);
    assert_eq!(made(&stage), [1, 2, 3]);
}

#[tokio::test]
async fn crashes_at_unplanned_moments_repeat_no_call() {
    let mut stage = Stage::start().await;
    stage.unasked().await;
    let (question, mut request) = stage.say("Hello").await;
    let results = |request: &Received| {
        request.body["messages"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|it| it["role"] == "tool")
            .count()
    };
    for (n, delay) in [0, 3, 6, 10, 15, 22, 30, 45].into_iter().enumerate() {
        call(request, &[("open_ticket", json!({"n": n}))]);
        tokio::time::sleep(std::time::Duration::from_millis(delay)).await;
        crash(&mut stage).await;
        request = stage.hook.next_awaited().await;
        // On a busy machine every crash could fall in one step, which would end the run.
        if results(&request) == n {
            request = stage.step(request, "open_ticket", json!({"n": n})).await;
        }
        assert_eq!(results(&request), n + 1);
    }
    stage.finish(&question, request, "Done").await;
    assert_eq!(stage.messages("bo", &stage.conversation).await.len(), 2);
    let made = made(&stage);
    assert!(made.is_sorted_by(|a, b| a.as_u64() < b.as_u64()), "{made:?}");
}

#[tokio::test]
async fn a_step_that_eight_crashes_cut_short_fails_with_its_cause() {
    let mut stage = Stage::start().await;
    let (question, mut request) = stage.say("Hello").await;
    for _ in 1..8 {
        request = crash_during(&mut stage, request).await;
    }
    crash(&mut stage).await;
    stage.await_status("bo", &question, "failed").await;
    assert_eq!(stage.message("bo", &question).await["trouble"], "internal");
    assert!(stage.hook.is_idle().await);
}
