//! A store and a backup that release 0.1.0 wrote, by scripts/make-fixture. Every later release must
//! open both: if this fails, add a migration, and leave the fixture and the old migrations alone.

use std::fs;

use serde_json::json;

use crate::support::{Store, ids};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");

async fn check(store: &Store) {
    let checkpoint = format!("{FIXTURE}/checkpoint.json");
    let verdict =
        store.run(&["audit", "verify", "--org", "acme", "--checkpoint", &checkpoint]).await;
    assert_eq!(verdict["status"], "intact");

    let server = store.serve(&[]).await;
    let key = server.bearer(fs::read_to_string(format!("{FIXTURE}/service.key")).unwrap().trim());
    let [ana, bo, cy] = ["ana", "bo", "cy"].map(|id| key.with_header("viewshed-act-as", id));
    let everything = ["greeting", "handbook", "helper", "plan"];
    assert_eq!(ids(&ana.all("/v1/resources?sort=name").await), everything);
    assert_eq!(ids(&bo.all("/v1/resources?sort=name").await), ["greeting", "helper"]);
    cy.get("/v1/me").await.refused(401, "unauthenticated");

    assert_eq!(
        bo.get("/v1/resources/greeting").await.expect(200)["content"]["text"],
        "Xin chào, {{name}}"
    );
    assert_eq!(ids(&bo.all("/v1/library?state=removed").await), ["greeting"]);
    assert_eq!(ana.get("/v1/resources/plan/file").await.text(), "The plan");
    let found = ana.post("/v1/search", json!({"query": "holiday"})).await.expect(200);
    assert_eq!(found["items"].as_array().unwrap().len(), 2);
    let granted = bo.get("/v1/agents/helper/membership").await.expect(200);
    assert_eq!(granted["granted_scopes"], json!(["knowledge:read"]));
    let conversation = format!("/v1/conversations/{}", ids(&bo.all("/v1/conversations").await)[0]);
    assert_eq!(bo.all(&format!("{conversation}/messages")).await[0]["text"], "Hello");

    ana.share("plan", "restricted", json!([{"person": "bo"}]), json!([])).await.expect(200);
    assert!(bo.sees("plan").await);
    assert_eq!(ana.all("/v1/visibility/resources/plan/history").await.len(), 2);
}

#[tokio::test]
async fn the_first_releases_store_opens() {
    let store = Store::at(None);
    store.copy_in(FIXTURE, "master.key");
    store.copy_in(FIXTURE, "viewshed.db");
    check(&store).await;
}

#[tokio::test]
async fn the_first_releases_backup_restores() {
    let store = Store::new().await;
    store.copy_in(FIXTURE, "master.key");
    store.run(&["restore", "--move", &format!("{FIXTURE}/backup.jsonl")]).await;
    check(&store).await;
}
