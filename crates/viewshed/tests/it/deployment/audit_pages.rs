//! Pages by action come from an index, and their totals from counts. Both must equal a scan.

use serde_json::Value;

use crate::support::{App, Store};

#[tokio::test]
async fn pages_and_totals_by_action_equal_the_whole_trail_filtered() {
    let app = App::start().await;
    let (ana, eve) = (app.person("ana"), app.person("eve"));
    for round in 0..4 {
        let id = ana.create("prompt", "Plan").await;
        app.deny(&id, serde_json::json!({"person": "bo"})).await;
        if round % 2 == 0 {
            ana.delete(&format!("/v1/resources/{id}")).await.expect(204);
        }
    }
    app.store.create_org("other").await;
    let trail = eve.all("/v1/audit?limit=7").await;
    let position = |entry: &Value| entry["position"].as_i64().unwrap();
    let positions = |entries: &[Value]| entries.iter().map(position).collect::<Vec<_>>();

    for names in ["resource", "resource.created", "sharing,person,person.created", "res", "none"] {
        for (bounds, range) in
            [("", 0..999), ("&after=9&before=21", 10..21), ("&flagged=false", 0..999)]
        {
            let is_wanted = |entry: &&Value| {
                let action = format!("{}.", entry["action"].as_str().unwrap());
                names.split(',').any(|name| action.starts_with(&format!("{name}.")))
                    && range.contains(&position(entry))
                    && (entry["flag"].is_null() || !bounds.contains("flagged"))
            };
            let mut wanted: Vec<_> = trail.iter().filter(is_wanted).map(position).collect();
            let path = format!("/v1/audit?action={names}{bounds}");
            assert_eq!(positions(&eve.all(&format!("{path}&limit=2")).await), wanted, "{path}");
            let export = eve.get(&format!("{path}&format=jsonl")).await.text();
            let export: Vec<Value> = export.lines().map(|line| line.parse().unwrap()).collect();
            wanted.reverse();
            assert_eq!(positions(&export), wanted, "{path}");
        }
    }
}

#[tokio::test]
async fn an_earlier_releases_entries_are_counted() {
    let (store, fixture) =
        (Store::new().await, concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0"));
    std::fs::create_dir_all(store.data()).unwrap();
    std::fs::copy(format!("{fixture}/master.key"), store.data().join("master.key")).unwrap();
    let restored = store.run(&["restore", "--move", &format!("{fixture}/backup.jsonl")]).await;
    assert_eq!(restored["unopened_secrets"], serde_json::json!([]));

    let database = store.open().await;
    let counts = async |query: &'static str| {
        viewshed_store::sql(query).all::<(String, i64)>(database.db()).await.unwrap()
    };
    let scanned = counts("SELECT action, COUNT(*) FROM audit_entries GROUP BY 1 ORDER BY 1").await;
    assert!(scanned.len() > 5);
    assert_eq!(counts("SELECT action, entries FROM audit_counts ORDER BY 1").await, scanned);
}
