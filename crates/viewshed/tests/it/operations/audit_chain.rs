use serde_json::{Value, json};

use super::{prompts, share_master_key, tamper};
use crate::support::{App, Store, eventually};

const VERIFY: [&str; 4] = ["audit", "verify", "--org", "acme"];
/// The trail ends at entry 9, and nothing in the database shows that it was longer.
const CUT_OFF: [&str; 3] = [
    "DELETE FROM audit_entries WHERE position > 9",
    "DELETE FROM audit_seals WHERE position > 9",
    "UPDATE organisations SET audit_count = 9",
];

async fn wait_for_seals(app: &App) {
    eventually("the trail is sealed", async || {
        let newest = app.admin().get("/v1/audit?limit=1").await.expect(200);
        newest["items"][0]["hash"].is_string().then_some(())
    })
    .await;
}

/// A stopped server whose trail is sealed.
async fn sealed() -> App {
    let mut app = App::start().await;
    app.admin().get("/v1/audit/checkpoint").await.expect(200);
    app.server.kill().await;
    app
}

/// The same database and master key, without the node's own checkpoints.
fn forget_checkpoints(store: &Store) {
    std::fs::remove_dir_all(store.data().join("audit")).unwrap();
}

async fn fault(store: &Store, more: &[&str]) -> (i64, String) {
    let output = store.output(&[&VERIFY, more].concat()).await;
    assert!(!output.status.success(), "the trail passed");
    let verdict: Value = serde_json::from_slice(&output.stdout).unwrap();
    let position = verdict["position"].as_i64().unwrap();
    assert!(String::from_utf8_lossy(&output.stderr).contains(&format!("entry {position} ")));
    (position, verdict["kind"].as_str().unwrap().into())
}

#[tokio::test]
async fn a_change_to_any_column_is_named() {
    let app = sealed().await;
    let verdict = app.store.run(&VERIFY).await;
    assert_eq!(verdict["entries"], app.store.count_rows("audit_entries").await);
    assert_eq!((&verdict["status"], &verdict["newly_sealed"]), (&json!("intact"), &json!(0)));

    // Each is earlier than the last, so it becomes the first fault.
    let edits = [
        "at = at + 1",
        "actor = 'not an id'",
        "credential = NULL",
        "action = 'person.updated'",
        "resource = ''",
        "subject = 'cy'",
        "flag = 'self_grant'",
        "state_before = state_after",
        "state_after = '{}'",
    ];
    for (edit, position) in edits.into_iter().zip((5..=13).rev()) {
        let statement = format!("UPDATE audit_entries SET {edit} WHERE position = {position}");
        tamper(&app.store, &[&statement]).await;
        assert_eq!(fault(&app.store, &[]).await, (position, "changed".into()), "{edit}");
    }
}

#[tokio::test]
async fn dropped_and_reordered_entries_are_named() {
    let app = sealed().await;
    let swap = |table: &str, a: i64, b: i64| {
        [(a, -1), (b, a), (-1, b)]
            .map(|(from, to)| format!("UPDATE {table} SET position = {to} WHERE position = {from}"))
    };
    let drop =
        |table: &str, position: i64| format!("DELETE FROM {table} WHERE position = {position}");
    forget_checkpoints(&app.store);
    let cases = [
        (vec![drop("audit_entries", 13), drop("audit_seals", 13)], 13, "dropped"),
        (vec![drop("audit_entries", 11), drop("audit_seals", 11)], 11, "dropped"),
        (swap("audit_entries", 8, 10).to_vec(), 8, "reordered"),
        ([swap("audit_entries", 6, 7), swap("audit_seals", 6, 7)].concat(), 6, "reordered"),
        (vec![drop("audit_seals", 4)], 4, "changed"),
        (vec![drop("audit_entries", 1)], 1, "dropped"),
    ];
    for (statements, position, kind) in cases {
        tamper(&app.store, &statements.iter().map(String::as_str).collect::<Vec<_>>()).await;
        assert_eq!(fault(&app.store, &[]).await, (position, kind.into()), "{statements:?}");
    }
}

#[tokio::test]
async fn a_cut_off_tail_shows_against_a_checkpoint() {
    let app = sealed().await;
    let (file, forged) = (app.store.path("checkpoints"), app.store.path("forged"));
    let checkpoint = app.store.text(&["audit", "checkpoint", "--org", "acme"]).await;
    std::fs::write(&file, checkpoint.repeat(2)).unwrap();
    let verdict = app.store.run(&[&VERIFY[..], &["--checkpoint", &file]].concat()).await;
    assert_eq!(verdict["checkpoints_checked"], 3);

    tamper(&app.store, &CUT_OFF).await;
    assert_eq!(fault(&app.store, &[]).await, (10, "dropped".into()));
    forget_checkpoints(&app.store);
    assert_eq!(fault(&app.store, &["--checkpoint", &file]).await, (10, "dropped".into()));

    let mut altered: Value = serde_json::from_str(&checkpoint).unwrap();
    altered["position"] = json!(9);
    for (content, cause) in [(altered.to_string(), "was altered"), (String::new(), "it is empty")] {
        std::fs::write(&forged, content).unwrap();
        let message = app.store.fail(&[&VERIFY[..], &["--checkpoint", &forged]].concat()).await;
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn the_sealer_cannot_be_made_to_cover_a_forgery() {
    let mut app = sealed().await;
    let forgery = [
        "UPDATE audit_entries SET subject = 'cy' WHERE position = 9",
        "DELETE FROM audit_seals WHERE position >= 9",
    ];
    tamper(&app.store, &forgery).await;
    assert_eq!(fault(&app.store, &[]).await, (9, "rewritten".into()));

    app.server = app.store.serve(&[]).await;
    app.person("ana").create("prompt", "Later").await;
    app.admin().get("/v1/audit/checkpoint").await.expect(200);
    assert_eq!(fault(&app.store, &[]).await, (9, "rewritten".into()));
    let flagged = app.admin().all("/v1/audit?action=audit.interrupted&flagged=true").await;
    assert_eq!(flagged[0]["after"], json!({"sealed": 8}));
    assert!(app.server.log().contains("has lost entries"));
}

#[tokio::test]
async fn seals_made_under_another_master_key_do_not_pass() {
    let app = sealed().await;
    let forger = Store::at(app.store.database_url.clone());
    share_master_key(&app.store, &forger);
    let key_file = app.store.data().join("master.key");
    forget_checkpoints(&app.store);
    let forget_key = "DELETE FROM store_facts WHERE name = 'master_key_check'";

    std::fs::write(&key_file, "ab".repeat(32)).unwrap();
    tamper(&app.store, &[forget_key, "DELETE FROM audit_seals"]).await;
    app.store.run(&["audit", "checkpoint", "--org", "acme"]).await;

    forget_checkpoints(&app.store);
    share_master_key(&forger, &app.store);
    assert!(app.store.fail(&VERIFY).await.contains("master key"));
    tamper(&app.store, &[forget_key]).await;
    assert_eq!(fault(&app.store, &[]).await, (1, "changed".into()));
}

#[tokio::test]
async fn two_nodes_seal_one_chain_while_both_write() {
    let app = App::start().await;
    let other = app.store.serve(&[]).await;
    let write = async |prefix: &str, server: &crate::support::Server| {
        let key = server.bearer(&app.org.key);
        key.send("POST", "/v1/import", prompts(prefix, 2_500)).await.expect(200);
        for _ in 0..5 {
            server.person(&app.org, "ana").create("prompt", "One more").await;
            server.bearer(&app.org.admin_token).get("/v1/audit/checkpoint").await.expect(200);
        }
    };
    tokio::join!(write("a", &app.server), write("b", &other));
    app.person("ana").create("prompt", "Sealed in the background").await;
    wait_for_seals(&app).await;
    let verdict = app.store.run(&VERIFY).await;
    assert_eq!((&verdict["entries"], &verdict["newly_sealed"]), (&json!(5_024), &json!(0)));
    assert!(app.admin().all("/v1/audit?action=audit.interrupted").await.is_empty());
}
