//! Reading the ledger.

use std::collections::BTreeMap;
use std::time::Duration;

use rand::prelude::*;
use serde_json::{Value, json};
use viewshed_core::{Id, Timestamp};
use viewshed_store::agents::usage::ledger::{self, Entry};
use viewshed_store::agents::usage::sums::Sums;
use viewshed_store::agents::usage::{Money, Month, day_start};
use viewshed_store::organisations;

use super::{answer, brief, priced, spend, usage};
use crate::agents::rig::{manifest, text};
use crate::support::App;

#[tokio::test]
async fn usage_needs_its_capability_and_anyone_has_their_own() {
    let (rig, _) = priced().await;
    spend(&rig, "bo", (1_000, 100)).await;
    spend(&rig, "ana", (5_000, 0)).await;
    for person in ["bo", "dee", "eve", "max"] {
        rig.person(person).get("/v1/usage").await.refused(403, "capability_required");
    }
    rig.app.admin().patch("/v1/people/cy", json!({"roles": ["finance"]})).await.expect(200);
    let cy = rig.person("cy");
    assert_eq!(brief(&cy.all("/v1/usage").await), json!([["Sales", 2, "0.013"]]));
    assert!(cy.all("/v1/me/usage").await.is_empty());
    let own = rig.person("bo").all("/v1/me/usage?by=person").await;
    assert_eq!(brief(&own), json!([["Bo", 1, "0.003"]]));
    let budget = json!({"monthly": 1});
    cy.put("/v1/budgets/departments/sales", budget).await.refused(403, "capability_required");
    for query in
        ["by=text", "since=March", "since=2027-02-01&until=2027-01-01", "format=csv&page=2"]
    {
        cy.get(&format!("/v1/usage?{query}")).await.refused(422, "invalid_request");
    }
}

#[tokio::test]
async fn hidden_agents_are_one_row_and_a_new_agent_takes_nothing_with_an_old_id() {
    let (rig, model) = priced().await;
    let relay = json!({"kind": "model", "model": model.trim_start_matches("/v1/models/")});
    let agent = |id| json!({"kind": "resource", "id": id, "type": "agent", "name": "Merger plans", "owner": "ana"});
    for id in ["secret-1", "secret-2"] {
        rig.app.import_records(json!([agent(id)])).await;
        let path = format!("/v1/agents/{id}/manifest");
        rig.person("ana").put(&path, manifest(relay.clone())).await.expect(200);
        let message = rig.send("ana", &rig.open("ana", id).await, "Hello").await;
        answer(rig.hook.next().await, (1_000_000, 0));
        rig.await_status("ana", &message, "answered").await;
    }
    spend(&rig, "bo", (1_500_000, 0)).await;
    let expected = json!([[null, 2, "4"], ["Helper", 1, "3"]]);
    assert_eq!(brief(&usage(&rig, "agent").await), expected);
    for query in ["", "&limit=1", "&format=csv"] {
        let seen = rig.app.admin().get(&format!("/v1/usage?by=agent{query}")).await.text();
        assert!(!seen.contains("secret") && !seen.contains("Merger"), "{seen}");
        assert!(query.contains("csv") || seen.contains("\"total\":2"), "{seen}");
    }
    rig.person("ana").delete("/v1/resources/secret-1").await.expect(204);
    let mut reused = agent("secret-1");
    reused["org_wide"] = json!(true);
    rig.app.import_records(json!([reused])).await;
    assert_eq!(brief(&usage(&rig, "agent").await), expected);
}

#[tokio::test]
async fn the_csv_holds_no_formula_and_the_currency_changes_only_knowingly() {
    let (rig, _) = priced().await;
    let (admin, path) = (rig.app.admin(), "/v1/settings/currency");
    admin.put(path, json!({"currency": "€"})).await.refused(422, "invalid_request");
    rig.person("bo")
        .put(path, json!({"currency": "EUR"}))
        .await
        .refused(403, "capability_required");
    admin.put(path, json!({"currency": "vnd"})).await.expect(200);
    admin.patch("/v1/departments/sales", json!({"name": "=1+1"})).await.expect(200);
    spend(&rig, "bo", (1_000, 100)).await;
    admin.put(path, json!({"currency": "EUR"})).await.refused(409, "currency_in_use");
    let file = admin.get("/v1/usage?format=csv").await.text();
    let rows: Vec<_> = file.lines().skip(1).collect();
    assert_eq!(rows, [r#""sales","'=1+1","1","1000","100","0.003","VND","false""#]);
    admin.put(path, json!({"currency": "EUR", "relabel": true})).await.expect(200);
    assert_eq!(admin.get("/v1/usage").await.expect(200)["currency"], "EUR");
}

#[tokio::test]
async fn any_span_adds_up_to_its_steps_in_order_and_page_by_page() {
    let (app, rng, now) = (App::start().await, &mut StdRng::seed_from_u64(17), Timestamp::now());
    let moment = |rng: &mut StdRng| {
        let at = now - Duration::from_secs(rng.random_range(1..130 * 86_400));
        [at, day_start(at), Month::of(at).start()][rng.random_range(0..3)]
    };
    let entry = |step| Entry {
        delivery: Id::random("dlv"),
        step,
        at: moment(rng),
        person: Id::new(&format!("p{}", rng.random_range(0..12))).unwrap(),
        department: String::new(),
        model: Id::new("m").unwrap(),
        agent: String::new(),
        sums: Sums {
            messages: 1,
            cost_micros: rng.random_range(0..3),
            cost_picos: rng.random_range(0..1_000_000),
            ..Sums::default()
        },
    };
    let entries: Vec<Entry> = (0..600).map(entry).collect();
    let store = app.store.open().await;
    let org = organisations::by_slug(store.db(), "acme").await.unwrap().unwrap().id;
    for batch in entries.chunks(150) {
        let (transaction, _) = store.share(&org, &[]).await.unwrap();
        ledger::append(&transaction, &org, batch).await.unwrap();
        transaction.commit().await.unwrap();
    }
    for round in 0..40 {
        let (a, b) = (moment(rng), moment(rng));
        let month = Month::of(a);
        let span = if round % 4 == 0 { month.start()..month.end() } else { a.min(b)..a.max(b) };
        let mut expected = BTreeMap::<String, Money>::new();
        for entry in entries.iter().filter(|entry| span.contains(&entry.at)) {
            let sum = expected.entry(entry.person.to_string()).or_default();
            *sum = *sum + entry.sums.cost();
        }
        let path = format!("/v1/usage?by=person&limit=5&since={}&until={}", span.start, span.end);
        let (mut page, mut items) = (app.admin().get(&path).await.expect(200), Vec::<Value>::new());
        assert_eq!(page["total"], expected.len(), "{path}");
        loop {
            items.extend(page["items"].as_array().unwrap().clone());
            let Some(cursor) = page["next_cursor"].as_str() else { break };
            page = app.admin().get(&format!("{path}&cursor={cursor}")).await.expect(200);
        }
        let micros = |item: &Value| expected[&text(&item["id"])].micros();
        assert!(
            items.len() == expected.len() && items.iter().rev().map(micros).is_sorted(),
            "{path}"
        );
        let is_right = |item: &Value| item["cost"] == expected[&text(&item["id"])].to_string();
        assert!(items.iter().all(is_right), "{path}");
    }
}
