//! Budgets, and the race for the last of one.

use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use viewshed_core::Timestamp;
use viewshed_store::agents::usage::Month;

use super::{answer, ask, brief, priced, search, spend, usage};
use crate::agents::rig::{LOOPBACK, Rig, text};
use crate::support::{Reply, eventually, postgres_or_skip};

const SALES: &str = "/v1/budgets/departments/sales";

async fn try_asking(rig: &Rig, person: &str) -> Reply {
    rig.try_send(person, &rig.open(person, "helper").await, "Hello").await
}

async fn standing(rig: &Rig, person: &str) -> Value {
    let budgets = rig.person(person).get("/v1/me/usage").await.expect(200)["budgets"].take();
    let brief = |it: &Value| json!([it["department"]["name"], it["percent"], it["warning"]]);
    budgets.as_array().unwrap().iter().map(brief).collect()
}

#[tokio::test]
async fn a_budget_warns_then_refuses_and_resets_with_the_month() {
    let (rig, _) = priced().await;
    let admin = rig.app.admin();
    admin.put("/v1/budgets/departments/nowhere", json!({"monthly": 1})).await.not_found();
    admin.put(SALES, json!({"monthly": 10, "each_person": "8"})).await.expect(200);
    spend(&rig, "bo", (3_999_999, 0)).await;
    assert_eq!(standing(&rig, "bo").await, json!([["Sales", 79, false], [null, 99, true]]));
    spend(&rig, "bo", (1, 0)).await;
    assert_eq!(standing(&rig, "ana").await, json!([["Sales", 80, true], [null, 0, false]]));
    let refused = try_asking(&rig, "bo").await;
    refused.refused(429, "budget_exhausted");
    assert!(refused.text().contains("your own budget"), "{}", refused.text());

    spend(&rig, "ana", (1_000_000, 0)).await;
    let (refused, month) = (try_asking(&rig, "ana").await, Month::of(Timestamp::now()));
    refused.refused(429, "budget_exhausted");
    let cause = format!("Sales for this month is used up; it resets on {}-01", month.plus(1));
    assert!(refused.text().contains(&cause), "{}", refused.text());
    assert_eq!(admin.get(SALES).await.expect(200)["spent"], "10");
    spend(&rig, "cy", (1, 0)).await;
    assert_eq!(standing(&rig, "cy").await, json!([]));

    let wait = refused.header("retry-after").parse().unwrap();
    rig.app.store.move_clock(Duration::from_secs(wait));
    spend(&rig, "bo", (1, 0)).await;
    assert_eq!(standing(&rig, "bo").await, json!([["Sales", 0, false], [null, 0, false]]));
}

#[tokio::test]
async fn a_change_of_budget_applies_at_once_and_is_audited() {
    let (rig, _) = priced().await;
    let admin = rig.app.admin();
    admin.put(SALES, json!({"monthly": 0})).await.expect(200);
    try_asking(&rig, "bo").await.refused(429, "budget_exhausted");
    rig.person("bo").delete(SALES).await.refused(403, "capability_required");
    rig.person("bo").get(SALES).await.refused(403, "capability_required");
    admin.delete(SALES).await.expect(204);
    spend(&rig, "bo", (1, 0)).await;
    let entries = admin.all("/v1/audit?action=budget.changed").await;
    let states: Vec<_> = entries.iter().map(|entry| &entry["after"]["monthly"]).collect();
    assert_eq!(states, [&Value::Null, &json!("0")]);
    admin.put(SALES, json!({"monthly": 0})).await.expect(200);
    admin.delete("/v1/departments/sales").await.expect(204);
    assert_eq!(rig.app.store.count_rows("budgets").await, 0);
}

#[tokio::test]
async fn a_run_that_meets_the_budget_between_steps_ends_and_says_so() {
    let (rig, _) = priced().await;
    rig.grant("bo", &["knowledge:read"]).await;
    rig.app.admin().put(SALES, json!({"monthly": 1})).await.expect(200);
    let (conversation, message) = ask(&rig, "bo").await;
    search(rig.hook.next().await, (500_000, 0));
    rig.await_status("bo", &message, "answered").await;
    assert_eq!(rig.messages("bo", &conversation).await[1]["ending"], "budget");
    assert!(rig.hook.is_idle().await);
    assert_eq!(brief(&usage(&rig, "department").await), json!([["Sales", 1, "1"]]));
}

#[tokio::test]
async fn a_message_waits_for_what_is_reserved_and_keeps_its_allowance_if_none_is_left() {
    let (rig, model) = priced().await;
    let admin = rig.app.admin();
    admin.patch(&model, json!({"daily_messages": 2})).await.expect(200);
    admin.put(SALES, json!({"monthly": "0.03"})).await.expect(200);
    ask(&rig, "ana").await;
    let first = rig.hook.next().await;
    ask(&rig, "bo").await;
    answer(first, (10, 10));
    let second = rig.hook.next().await;
    let (conversation, message) = ask(&rig, "bo").await;
    answer(second, (15_000, 0));
    rig.await_status("bo", &message, "answered").await;
    assert_eq!(rig.messages("bo", &conversation).await[1]["ending"], "budget");
    admin.delete(SALES).await.expect(204);
    spend(&rig, "bo", (1, 0)).await;
}

/// Each answer costs 0.04, which is less than it reserves, so the third is the last to begin.
async fn race(rig: &Rig, nodes: &[&crate::support::Server]) {
    rig.app.admin().put(SALES, json!({"monthly": "0.1"})).await.expect(200);
    let mut askers = Vec::new();
    for (person, node) in ["ana", "bo", "bo"].repeat(4).into_iter().zip(nodes.iter().cycle()) {
        askers.push((node.person(&rig.app.org, person), rig.open(person, "helper").await));
    }
    let sent = join_all(askers.iter().map(async |(client, conversation)| {
        let path = format!("/v1/conversations/{conversation}/messages");
        text(&client.post(&path, json!({"text": "Hello"})).await.expect(201)["id"])
    }));
    let sent = sent.await;
    let running = [rig.hook.next().await, rig.hook.next().await, rig.hook.next().await];
    running.into_iter().for_each(|request| drop(answer(request, (5, 3_999))));
    for ((client, _), message) in askers.iter().zip(sent) {
        eventually("each has its reply", async || {
            assert!(rig.hook.is_idle().await, "a fourth step began");
            let seen = client.get(&format!("/v1/messages/{message}")).await.expect(200);
            (seen["delivery"]["status"] == "answered").then_some(())
        })
        .await;
    }
    assert_eq!(brief(&usage(rig, "department").await), json!([["Sales", 3, "0.12"]]));
}

#[tokio::test]
async fn parallel_messages_overshoot_by_no_more_than_one_step() {
    let (rig, _) = priced().await;
    race(&rig, &[&rig.app.server]).await;
}

#[tokio::test]
async fn parallel_messages_on_two_nodes_overshoot_by_no_more_than_one_step() {
    if !postgres_or_skip() {
        return; // SQLite has one node.
    }
    let (rig, _) = priced().await;
    let other = rig.app.store.serve(LOOPBACK).await;
    race(&rig, &[&rig.app.server, &other]).await;
}
