use serde_json::{Value, json};

use super::rig::{Asked, LOOPBACK, Rig, SCOPES, TicketApp, every_call, fields};
use crate::support::eventually;

/// Bo, in a conversation with Cy, has been asked to approve `arguments`.
async fn requested(arguments: Value) -> (Rig, TicketApp, Asked, String) {
    let rig = Rig::start().await;
    let app = rig.connect_app().await;
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask_in("bo", &rig.open_together(&["bo", "cy"]).await, "Open a ticket").await;
    let approval = rig.request(&asked.data, arguments).await;
    (rig, app, asked, approval)
}

async fn resolution(rig: &Rig) -> Value {
    let mut body = rig.hook.accept().await;
    assert_eq!(body["type"], "action.resolved");
    body["data"].take()
}

#[tokio::test]
async fn the_app_is_called_once_with_the_approved_arguments() {
    let arguments = json!({"title": "Printer\0 ✓", "cost": 0.1, "tags": [{"b": 1, "a": null}]});
    let (rig, app, asked, approval) = requested(arguments.clone()).await;
    let changed = rig.request(&asked.data, json!({"title": "Everything"})).await;
    assert_ne!(changed, approval);
    assert_eq!(rig.person("bo").get(&approval).await.expect(200)["arguments"], arguments);
    assert!(app.calls().is_empty());

    let (first, second) =
        tokio::join!(rig.decide("bo", &approval, true), rig.decide("bo", &approval, true));
    assert_eq!((first.status.min(second.status), first.status.max(second.status)), (200, 409));
    let ended = rig.await_state("bo", &approval, "succeeded").await;
    assert_eq!(ended["result"]["content"][0]["text"], "Ticket 42");
    assert_eq!(rig.request(&asked.data, arguments.clone()).await, approval);

    let told = resolution(&rig).await;
    assert_eq!(fields(&told), "action delivery_id expires_at history scopes thread user");
    assert_eq!(fields(&told["action"]), "app id result state tool");
    assert_eq!(
        (&told["action"]["state"], &told["action"]["result"]),
        (&ended["state"], &ended["result"])
    );
    let call = json!({"arguments": arguments, "authorization": "Bearer app-secret-marker"});
    assert_eq!(app.calls(), [call]);
    let pending = rig.person("bo").all("/v1/approvals?state=pending").await;
    assert!(matches!(&pending[..], [one] if changed.ends_with(one["id"].as_str().unwrap())));
}

#[tokio::test]
async fn nobody_else_sees_or_decides_it() {
    let (rig, _app, _, approval) = requested(json!({})).await;
    for other in ["cy", "ana", "dee", &rig.app.org.admin] {
        rig.person(other).get(&approval).await.not_found();
        rig.decide(other, &approval, true).await.not_found();
        assert!(rig.person(other).all("/v1/approvals").await.is_empty());
    }
    let (agent, decision) = (rig.app.server.bearer(&rig.token), format!("{approval}/decision"));
    agent.post(&decision, json!({"approve": true})).await.refused(401, "unauthenticated");
    let edited = json!({"approve": true, "arguments": {}});
    rig.person("bo").post(&decision, edited).await.refused(422, "invalid_request");
    assert_eq!(rig.person("bo").get(&approval).await.expect(200)["state"], "pending");
}

#[tokio::test]
async fn a_denied_or_expired_request_calls_nothing() {
    let (rig, app, asked, approval) = requested(json!({})).await;
    assert_eq!(rig.decide("bo", &approval, false).await.expect(200)["state"], "denied");
    rig.decide("bo", &approval, true).await.refused(409, "already_decided");
    assert_eq!(resolution(&rig).await["action"]["state"], "denied");

    let late = rig.request(&asked.data, json!({"title": "Late"})).await;
    rig.app.store.move_clock(std::time::Duration::from_mins(15));
    rig.decide("bo", &late, true).await.refused(409, "approval_expired");
    assert_eq!(resolution(&rig).await["action"]["state"], "expired");
    assert!(app.calls().is_empty());
}

#[tokio::test]
async fn scope_and_access_are_checked_again_on_approval() {
    let (rig, app, asked, approval) = requested(json!({})).await;
    let other = rig.request(&asked.data, json!({"title": "Other"})).await;
    rig.grant("bo", &[]).await;
    assert_eq!(rig.decide("bo", &approval, true).await.expect(200)["state"], "cancelled");
    rig.grant("bo", &SCOPES).await;
    rig.app.deny("tickets", json!({"person": "bo"})).await;
    let cancelled = rig.decide("bo", &other, true).await.expect(200);
    assert_eq!((&cancelled["state"], &cancelled["app"]), (&json!("cancelled"), &json!(null)));
    for _ in 0..2 {
        assert_eq!(resolution(&rig).await["action"]["state"], "cancelled");
    }
    assert!(app.calls().is_empty());
}

#[tokio::test]
async fn an_outcomes_delivery_keeps_its_parents_scopes_and_sources() {
    let (rig, _app, asked, approval) = requested(json!({"then": "fail"})).await;
    let rig = rig.with_document().await;
    let parents = rig.search(&asked.data, "discount").await.remove(0);
    rig.decide("bo", &approval, true).await.expect(200);
    let told = resolution(&rig).await;
    assert_eq!((&told["action"]["state"], &told["scopes"]), (&json!("failed"), &json!(SCOPES)));

    let citing = json!({"text": "See", "citations": [parents["ref"]]});
    rig.call("replies", &told, citing).await.refused(422, "unknown_citation");
    for ((name, body), status) in
        every_call().into_iter().zip([200, 200, 200, 200, 201, 200, 202, 201])
    {
        rig.call(name, &told, body).await.expect(status);
    }
    rig.call("replies", &told, json!({"text": "Again"})).await.refused(409, "already_answered");
    // It kept its parent's source, which Cy cannot read.
    assert_eq!(rig.messages("bo", &asked.conversation).await[1]["withheld"], false);
    assert_eq!(rig.messages("cy", &asked.conversation).await[1]["withheld"], true);
}

#[tokio::test]
async fn an_apps_result_is_not_carried_to_a_member_who_cannot_see_the_app() {
    let (rig, _app, _, approval) = requested(json!({})).await;
    rig.decide("bo", &approval, true).await.expect(200);
    let reply = rig.reply(&resolution(&rig).await, "Ticket 42").await;
    assert_eq!(rig.message("cy", &reply).await["withheld"], false);
    rig.app.deny("tickets", json!({"person": "cy"})).await;
    assert_eq!(rig.message("cy", &reply).await["withheld"], true);
}

#[tokio::test]
async fn a_crash_during_the_call_leaves_it_unknown_and_never_repeats_it() {
    let (mut rig, app, _, approval) = requested(json!({"then": "hang"})).await;
    rig.decide("bo", &approval, true).await.expect(200);
    eventually("the app is called", async || app.calls().pop()).await;
    rig.app.restart(LOOPBACK).await;
    rig.app.store.move_clock(super::rig::LEASE);
    assert_eq!(resolution(&rig).await["action"]["state"], "unknown");
    rig.await_state("bo", &approval, "unknown").await;
    assert_eq!(app.calls().len(), 1);
}
