//! A store and a backup that release 0.1.0 wrote while work was waiting, by scripts/make-fixture.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};

use crate::agents::rig::text;
use crate::support::{Store, eventually};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0-mid-chat");

async fn check(store: &Store) {
    store.move_clock(Duration::from_hours(2));
    // With no --allow-egress, so that each delivery is refused before it connects to anything.
    let server = store.serve(&[]).await;
    let key = server.bearer(fs::read_to_string(format!("{FIXTURE}/service.key")).unwrap().trim());
    let [ana, bo] = ["ana", "bo"].map(|id| key.with_header("viewshed-act-as", id));
    let conversations = ana.all("/v1/conversations?agent=adviser").await;
    let messages = format!("/v1/conversations/{}/messages", text(&conversations[0]["id"]));

    let statuses = eventually("the waiting deliveries have been tried", async || {
        let all = ana.all(&messages).await;
        let statuses: Value =
            all.iter().map(|message| message["delivery"]["status"].clone()).collect();
        (!statuses.to_string().contains("queued")).then_some(statuses)
    });
    assert_eq!(statuses.await, json!(["answered", null, "failed", "failed"]));
    let expired =
        async || (store.count_rows("approvals WHERE state = 'expired'").await == 1).then_some(());
    eventually("the waiting approval has expired", expired).await;

    // The answer was made from two bases and Ana's memory. Bo can read only the bases.
    assert_eq!(ana.all(&messages).await[1]["text"], "25 days, in May");
    assert_eq!(bo.all(&messages).await[1]["withheld"], true);
    for base in ["faq", "hr:rules@2.0-a_B"] {
        for (deny, withheld) in [(json!([{"person": "ana"}]), true), (json!([]), false)] {
            let record = json!({"kind": "resource", "id": base, "deny": deny}).to_string();
            key.send("POST", "/v1/import?replace_denies=true", record).await.expect(200);
            assert_eq!(ana.all(&messages).await[1]["withheld"], withheld, "{base}");
        }
    }
}

#[tokio::test]
async fn its_store_carries_on() {
    let store = Store::at(None);
    store.copy_in(FIXTURE, "master.key");
    store.copy_in(FIXTURE, "viewshed.db");
    check(&store).await;
}

#[tokio::test]
async fn its_backup_carries_on_after_a_move() {
    let store = Store::new().await;
    store.copy_in(FIXTURE, "master.key");
    store.run(&["restore", "--move", &format!("{FIXTURE}/backup.jsonl")]).await;
    check(&store).await;
}
