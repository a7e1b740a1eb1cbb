//! Behind a write that takes long.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use viewshed_store::{LOCK_WAIT, organisations, sql};

use super::{hide_plan_from_bo, publish_plan};
use crate::support::App;

/// The wait is a real one: if it followed the movable clock, a move would fail unrelated writes.
#[tokio::test]
async fn reads_go_on_and_queued_writers_get_503() {
    let app = App::start().await;
    publish_plan(&app).await;
    let (max, bo, store) = (app.person("max"), app.person("bo"), app.store.open().await);
    let base = max.create("knowledge_base", "Notes").await;
    let org = organisations::by_slug(store.db(), "acme").await.unwrap().unwrap().id;
    let (long_write, _) = store.lock(&org).await.unwrap();

    // More of them than a node has connections.
    let (began, upload) = (Instant::now(), format!("/v1/knowledge/{base}/documents?name=a.txt"));
    let denies = join_all((0..10).map(|_| hide_plan_from_bo(&max)));
    let uploads = join_all((0..10).map(|_| max.send("POST", &upload, "Some words")));
    let reads = async {
        tokio::time::sleep(LOCK_WAIT / 3).await;
        assert!(bo.sees("plan").await);
        bo.post("/v1/search", json!({"query": "words"})).await.expect(200);
        app.admin().get("/v1/audit").await.expect(200);
        assert!(began.elapsed() < LOCK_WAIT, "the reads waited for the writers");
        assert_eq!(bo.get("/readyz").await.status, 200);
    };
    let all = tokio::time::timeout(LOCK_WAIT * 3, async { tokio::join!(denies, uploads, reads) });
    let (denies, uploads, ()) = all.await.unwrap();
    assert!(began.elapsed() >= LOCK_WAIT);
    for reply in denies.iter().chain(&uploads) {
        reply.refused(503, "unavailable");
    }

    long_write.commit().await.unwrap();
    assert!(bo.sees("plan").await);
    assert_eq!(app.store.count_rows("documents").await, 0);
    hide_plan_from_bo(&max).await.expect(200);
}

/// This test is the node, and its one thread stands for workers that are all busy with an import.
#[tokio::test]
async fn a_node_that_only_computes_keeps_its_lock() {
    let app = App::start().await;
    publish_plan(&app).await;
    let store = app.store.open().await;
    let org = organisations::by_slug(store.db(), "acme").await.unwrap().unwrap().id;
    let (import, _) = store.lock(&org).await.unwrap();
    let max = app.person("max");
    let deny = tokio::spawn(async move { hide_plan_from_bo(&max).await });
    tokio::time::sleep(Duration::from_secs(1)).await;

    std::thread::sleep(Duration::from_secs(8));
    assert_eq!(sql("SELECT COUNT(*) FROM resources").count(&import).await.unwrap(), 1);
    import.commit().await.unwrap();
    deny.await.unwrap().expect(200);
}
