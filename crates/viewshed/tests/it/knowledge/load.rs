//! Large uploads, deletions and indexes keep nobody else waiting.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use viewshed_store::sql;

use super::{found, id_of, remember, search, search_with, send_file, shared_base, upload};
use crate::support::{App, eventually, skip};

const SECTIONS: usize = 12_000;

/// Over a MiB, with a passage for each section.
fn large_file() -> String {
    let filler = "and so on ".repeat(9);
    (0..SECTIONS).map(|number| format!("# Part {number}\nbulk {number} {filler}\n")).collect()
}

async fn until_passages(app: &App, is_enough: impl Fn(usize) -> bool) {
    let store = app.store.open().await;
    eventually("the store has that many passages", async || {
        let count = sql("SELECT COUNT(*) FROM passages").count(store.db()).await.unwrap();
        is_enough(count).then_some(())
    })
    .await;
}

/// How many passages the node's index has committed.
fn indexed(app: &App) -> usize {
    let orgs = fs::read_dir(app.store.data().join("search")).into_iter().flatten();
    let metas = orgs.flat_map(|org| fs::read(org.unwrap().path().join("1/segments/meta.json")));
    let count = |meta: Vec<u8>| -> u64 {
        let meta: Value = serde_json::from_slice(&meta).unwrap();
        meta["segments"].as_array().unwrap().iter().map(|it| it["max_doc"].as_u64().unwrap()).sum()
    };
    metas.map(count).sum::<u64>() as usize
}

#[tokio::test]
async fn a_deny_passes_a_large_upload_which_is_unseen_and_then_refused() {
    let app = App::start().await;
    let (ana, cy, base) = (app.person("ana"), app.person("cy"), shared_base(&app).await);
    upload(&ana, &base, "a.md", "old bulk").await;
    let meanwhile = async {
        until_passages(&app, |count| count > 1).await;
        remember(&cy, "me", json!({"text": "not kept waiting"})).await;
        let handed_over =
            json!({"kind": "resource", "id": base, "owner": "cy", "deny": [{"person": "ana"}]});
        app.import_records(json!([handed_over])).await;
        assert_eq!(found(&cy, "bulk").await, ["old bulk"]);
        assert!(app.store.count_rows("passages").await < SECTIONS, "they waited for the upload");
    };
    let (reply, ()) = tokio::join!(send_file(&ana, &base, "a.md", large_file()), meanwhile);
    reply.not_found();
    assert_eq!(found(&cy, "bulk").await, ["old bulk"]);

    app.store.move_clock(Duration::from_mins(6));
    until_passages(&app, |count| count == 2).await;
}

#[tokio::test]
async fn what_a_crash_leaves_of_an_upload_is_unseen_and_cleared() {
    let mut app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    tokio::select! {
        _ = send_file(&ana, &base, "a.md", large_file()) => panic!("it was saved in one step"),
        () = until_passages(&app, |count| count > 0) => {}
    }
    app.restart(&[]).await;
    let (ana, store) = (app.person("ana"), app.store.open().await);
    assert!(found(&ana, "bulk").await.is_empty());
    assert!(ana.all(&format!("/v1/knowledge/{base}/documents")).await.is_empty());
    let (staged,): (String,) =
        sql("SELECT id FROM passages LIMIT 1").one(store.db()).await.unwrap();
    ana.get(&format!("/v1/passages/{staged}")).await.not_found();

    app.store.move_clock(Duration::from_mins(6));
    eventually("it is cleared", async || (app.store.count_rows("jobs").await == 0).then_some(()))
        .await;
    for table in ["passages", "documents", "document_files", "document_file_parts"] {
        assert_eq!(app.store.count_rows(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn a_large_document_is_indexed_beside_searches_before_readiness_and_deleted_in_steps() {
    let mut app = App::start().await;
    let (ana, base, file) = (app.person("ana"), shared_base(&app).await, large_file());
    remember(&ana, "me", json!({"text": "first note"})).await;
    assert_eq!(found(&ana, "note").await.len(), 1);
    let id = id_of(&send_file(&ana, &base, "a.md", &file).await.expect(201));
    remember(&ana, "me", json!({"text": "second note"})).await;
    let of_memory = json!({"query": "note", "knowledge_bases": ["me"]});
    assert_eq!(search_with(&ana, of_memory).await.len(), 2);
    assert!(indexed(&app) < SECTIONS, "a search waited for another base's document");

    // A node that stops halfway through goes on, and indexes nothing twice.
    app.restart(&[]).await;
    let ana = app.person("ana");
    let before = search(&ana, "bulk 11999").await;
    assert!(before[0]["text"].as_str().unwrap().contains("bulk 11999"));
    assert!(ana.get(&format!("/v1/knowledge/{base}/documents/{id}/file")).await.text() == file);

    app.server.kill().await;
    fs::remove_dir_all(app.store.data().join("search")).unwrap();
    app.server = app.store.serve(&[]).await;
    let (ana, anyone) = (app.person("ana"), app.server.anonymous());
    eventually("it is ready", async || (anyone.get("/readyz").await.status == 200).then_some(()))
        .await;
    assert_eq!(indexed(&app), SECTIONS + 2, "it was ready without its index");
    assert_eq!(search(&ana, "bulk 11999").await, before);

    ana.delete(&format!("/v1/resources/{base}")).await.expect(204);
    assert!(app.store.count_rows("passages").await > 2, "it was deleted under the lock");
    assert!(found(&ana, "bulk").await.is_empty());
    ana.get(&format!("/v1/passages/{}", id_of(&before[0]))).await.not_found();
    until_passages(&app, |count| count == 2).await;
}

#[tokio::test]
async fn an_unchanged_file_is_not_read_again() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let id = upload(&ana, &base, "a.txt", "words").await;
    // The reader would refuse this file, which the stored document now passes for.
    let pretend = sql("UPDATE documents SET digest = $1").bind(hex::encode(Sha256::digest(" ")));
    pretend.commit(&app.store.open().await).await.unwrap();
    assert_eq!(upload(&ana, &base, "a.txt", " ").await, id);
}

#[cfg(target_os = "linux")]
#[tokio::test]
async fn an_idle_index_keeps_no_threads() {
    let app = App::start().await;
    let ana = app.person("ana");
    let index_threads = || {
        let threads = fs::read_dir(format!("/proc/{}/task", app.server.child.id().unwrap()));
        let names = threads.unwrap().flat_map(|it| fs::read_to_string(it?.path().join("comm")));
        let kinds = ["thrd-tantivy", "segment_updater", "merge_thread"];
        names.filter(|name| kinds.iter().any(|kind| name.starts_with(kind))).count()
    };
    for round in 1..=2 {
        remember(&ana, "me", json!({"text": "word"})).await;
        assert_eq!(found(&ana, "word").await.len(), round);
        assert!(index_threads() > 0);
        eventually("its threads end", async || {
            app.store.move_clock(Duration::from_secs(5));
            (index_threads() == 0).then_some(())
        })
        .await;
    }
}

#[tokio::test]
async fn a_lists_items_and_total_come_from_one_state() {
    let app = App::start().await;
    let (ana, base) = (app.person("ana"), shared_base(&app).await);
    let write = async {
        for number in 0..20 {
            remember(&ana, &base, json!({"text": "fact"})).await;
            upload(&ana, &base, &format!("{number}.txt"), "words").await;
        }
    };
    let read = async |list: &str| loop {
        let page = ana.get(&format!("/v1/knowledge/{base}/{list}")).await.expect(200);
        assert_eq!(page["total"], page["items"].as_array().unwrap().len(), "{list}");
        if page["total"] == 20 {
            break;
        }
    };
    tokio::join!(write, read("documents"), read("statements"));
}

/// Passes connections on to `target`, and counts the statements that are sent.
async fn counting_proxy(target: String) -> (u16, Arc<AtomicUsize>) {
    let (listener, sent) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::default());
    let (port, counter): (_, Arc<AtomicUsize>) =
        (listener.local_addr().unwrap().port(), Arc::clone(&sent));
    tokio::spawn(async move {
        while let Ok((near, _)) = listener.accept().await {
            let (mut asked, mut answer) = near.into_split();
            let (mut answered, mut ask) = TcpStream::connect(&target).await.unwrap().into_split();
            tokio::spawn(async move { tokio::io::copy(&mut answered, &mut answer).await });
            let (counter, mut chunk) = (counter.clone(), vec![0; 1 << 16]);
            tokio::spawn(async move {
                while let Ok(length @ 1..) = asked.read(&mut chunk).await {
                    // Bind, Parse or Query. A pool's own pings are off the request's path.
                    counter.fetch_add(b"BPQ".contains(&chunk[0]).into(), Ordering::SeqCst);
                    let _ = ask.write_all(&chunk[..length]).await;
                }
            });
        }
    });
    (port, sent)
}

#[tokio::test]
async fn a_search_is_three_round_trips_to_postgres() {
    let mut app = App::start().await;
    let Some(direct) = app.store.database_url.clone() else {
        return skip("needs PostgreSQL");
    };
    upload(&app.person("ana"), &shared_base(&app).await, "a.txt", "words").await;
    let mut url: url::Url = format!("{direct}&sslmode=disable").parse().unwrap();
    let target = format!("{}:{}", url.host_str().unwrap(), url.port().unwrap_or(5432));
    let (port, sent) = counting_proxy(target).await;
    url.set_host(Some("127.0.0.1")).unwrap();
    url.set_port(Some(port)).unwrap();
    app.store.database_url = Some(url.into());
    app.restart(&[]).await;
    // Background work only ever adds to a count.
    let mut fewest = usize::MAX;
    for _ in 0..30 {
        let before = sent.load(Ordering::SeqCst);
        assert_eq!(found(&app.person("ana"), "words").await, ["words"]);
        fewest = fewest.min(sent.load(Ordering::SeqCst) - before);
    }
    assert_eq!(fewest, 3);
}
