use std::sync::atomic::{AtomicBool, Ordering};

use serde_json::{Value, json};

use super::{share_master_key, tamper};
use crate::support::{App, Store};

/// Every table's rows, in any order, without the header, the checksum, and what a restore adds: its
/// audit entry, and so the organisation's count of them.
fn rows(backup: &str) -> Vec<&str> {
    let mut lines: Vec<&str> = backup.lines().skip(1).collect();
    lines.pop();
    lines.retain(|line| !line.contains("store.restored") && !line.contains(",\"acme\","));
    lines.sort_unstable();
    lines
}

async fn empty_store_with_key_of(app: &App) -> Store {
    let store = Store::new().await;
    share_master_key(&app.store, &store);
    store
}

#[tokio::test]
async fn a_backup_taken_under_writes_is_one_moment() {
    let app = App::start().await;
    let (file, done) = (app.store.path("backup"), AtomicBool::new(false));
    let keep_creating = async {
        while !done.load(Ordering::Relaxed) {
            let prompt = json!({"type": "prompt", "name": "Note", "content": {"text": "Hello"}});
            app.person("ana").post("/v1/resources", prompt).await.expect(201);
        }
    };
    let back_up = async {
        let acknowledged = app.person("ana").create("artifact", "Before the backup").await;
        app.store.run(&["backup", &file]).await;
        done.store(true, Ordering::Relaxed);
        acknowledged
    };
    let ((), acknowledged) = tokio::join!(keep_creating, back_up);
    let mode = std::os::unix::fs::MetadataExt::mode(&std::fs::metadata(&file).unwrap());
    assert_eq!(mode & 0o777, 0o600);

    let restored = empty_store_with_key_of(&app).await;
    assert_eq!(restored.run(&["restore", "--move", &file]).await["organisations"], json!(["acme"]));
    let server = restored.serve(&[]).await;
    assert!(server.person(&app.org, "ana").sees(&acknowledged).await);
    let created = server.person(&app.org, "eve").get("/v1/audit?action=resource.created").await;
    let resources = restored.count_rows("resources").await;
    assert_eq!(created.expect(200)["total"], resources);
    assert_eq!(restored.count_rows("contents").await, resources - 1);
    assert_eq!(restored.run(&["audit", "verify", "--org", "acme"]).await["status"], "intact");
}

/// On a PostgreSQL run, this goes from there to SQLite and from SQLite back.
#[tokio::test]
async fn every_row_survives_a_move_between_databases() {
    let mut app = App::start().await;
    let (ana, bytes) = (app.person("ana"), (0..=255).cycle().take(3 << 20).collect::<Vec<u8>>());
    let id = ana.create("artifact", "Sơ đồ \"tầng\" 1 \\ 🗺").await;
    let file_url = format!("/v1/resources/{id}/file");
    ana.send("PUT", &format!("{file_url}?name=plan.bin"), &bytes).await.expect(200);
    let (allow, deny) = (json!([{"department": "sales"}]), json!([{"group": "contractors"}]));
    ana.share(&id, "restricted", allow, deny).await.expect(200);
    app.admin().get("/v1/audit/checkpoint").await.expect(200);
    app.server.kill().await;

    let original = app.store.text(&["backup", "-"]).await;
    let (mut latest, stores) = (original.clone(), [Store::at(None), Store::new().await]);
    for store in &stores {
        share_master_key(&app.store, store);
        std::fs::write(store.path("backup"), &latest).unwrap();
        store.run(&["restore", "--move", &store.path("backup")]).await;
        latest = store.text(&["backup", "-"]).await;
        assert!(rows(&latest) == rows(&original), "the rows differ");
    }
    let server = stores[1].serve(&[]).await;
    assert!(server.person(&app.org, "ana").get(&file_url).await.bytes == bytes);
    server.person(&app.org, "bo").get(&file_url).await.not_found();
    server.bearer(&app.org.admin_token).create("prompt", "Life goes on").await;
    assert_eq!(stores[1].run(&["audit", "verify", "--org", "acme"]).await["status"], "intact");
}

#[tokio::test]
async fn a_refused_restore_names_its_cause_and_leaves_nothing() {
    let app = App::start().await;
    let good = app.store.text(&["backup", "-"]).await;
    let store = Store::new().await;
    let file = store.path("backup");
    let refusal = async |content: &str| {
        std::fs::write(&file, content).unwrap();
        store.fail(&["restore", &file]).await
    };
    assert!(refusal(&good).await.contains("needs its store's master key"));
    std::fs::create_dir_all(store.data()).unwrap();
    std::fs::write(store.data().join("master.key"), "ab".repeat(32)).unwrap();
    assert!(refusal(&good).await.contains("master key is not the one"));
    share_master_key(&app.store, &store);

    let (header, body) = good.split_once('\n').unwrap();
    let mut newer: Value = header.parse().unwrap();
    newer["viewshed_backup"] = json!(9999);
    let without_last_line = &good[..=good.trim_end().rfind('\n').unwrap()];
    for (content, cause) in [
        ("", "is empty"),
        ("SQLite format 3", "not what `viewshed backup` writes"),
        (&good[..30], "truncated"),
        (&good[..good.len() / 2], "truncated"),
        (without_last_line, "truncated"),
        (&good.replace("ana@example.com", "eva@example.com"), "checksum"),
        (&good.replace("false", "\"no\""), "damaged at line"),
        (&good.repeat(2), "past the backup's end"),
        (&format!("{newer}\n{body}"), "newer release"),
    ] {
        let message = refusal(content).await;
        assert!(message.contains(cause), "{cause}: {message}");
        assert_eq!(store.count_rows("people").await, 0, "{cause}");
    }
    std::fs::write(&file, &good).unwrap();
    store.run(&["restore", &file]).await;
    assert!(refusal(&good).await.contains("not empty: it has acme"));
    assert_eq!(store.count_rows("people").await, 7);
}

#[tokio::test]
async fn a_backup_overwrites_nothing_and_is_never_empty() {
    let store = Store::new().await;
    let file = store.path("backup");
    assert!(store.fail(&["backup", &file]).await.contains("the store is empty"));
    assert!(!std::fs::exists(&file).unwrap());
    store.create_org("acme").await;
    std::fs::write(&file, "precious").unwrap();
    assert!(store.fail(&["backup", &file]).await.contains("exists already"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "precious");
}

#[tokio::test]
async fn a_store_is_refused_with_a_wrong_key_or_from_a_newer_release() {
    let mut app = App::start().await;
    app.server.kill().await;
    let serve = ["serve", "--listen", "127.0.0.1:0"];
    std::fs::write(app.store.data().join("master.key"), "ab".repeat(32)).unwrap();
    assert!(app.store.fail(&serve).await.contains("master key is not the one"));

    let newer =
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
        SELECT 9999, description, success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    tamper(&app.store, &[newer]).await;
    for command in [&serve[..], &["backup", &app.store.path("backup")]] {
        assert!(app.store.fail(command).await.contains("newer release"));
    }
}
