//! A node, or one process of a PostgreSQL of the test's own, is stopped with SIGSTOP.

use std::time::{Duration, Instant};

use futures_util::future::join_all;
use serde_json::json;
use tokio::task::JoinHandle;
use viewshed_store::{Store, Transaction, signals, sql};

use super::{hide_plan_from_bo, publish_plan};
use crate::operations::cluster::Cluster;
use crate::operations::second_node;
use crate::support::{App, Frozen, Reply, eventually};

/// The server's processes that meet a condition, once there are `count` of them.
async fn processes(store: &Store, condition: &str, count: usize) -> Vec<i32> {
    eventually(condition, async || {
        let query = sql(format!("SELECT pid FROM pg_stat_activity WHERE {condition}"));
        let found: Vec<(i32,)> = query.all(store.db()).await.unwrap();
        (found.len() >= count).then(|| found.into_iter().map(|(id,)| id).collect())
    })
    .await
}

/// Has a request take the organisation's lock, and keeps it there until the barrier is dropped.
/// Returns the barrier, the request, and the id of its server process.
async fn hold_up_a_change(app: &App, store: &Store) -> (Transaction, JoinHandle<Reply>, i32) {
    let barrier = store.begin().await.unwrap();
    sql("LOCK TABLE resources IN EXCLUSIVE MODE").execute(&barrier).await.unwrap();
    let (ana, prompt) = (app.person("ana"), json!({"type": "prompt", "name": "Lost"}));
    let change = tokio::spawn(async move { ana.post("/v1/resources", prompt).await });
    (barrier, change, processes(store, "wait_event = 'relation'", 1).await[0])
}

#[tokio::test]
async fn a_deny_passes_a_frozen_node_that_holds_the_lock() {
    let Some((_cluster, app)) = Cluster::with_app().await else { return };
    publish_plan(&app).await;
    let ((second, _folder), store) = (second_node(&app.store).await, app.store.open().await);
    let (barrier, change, _) = hold_up_a_change(&app, &store).await;
    let frozen = Frozen::process(app.server.child.id().unwrap());
    barrier.commit().await.unwrap();

    let began = Instant::now();
    hide_plan_from_bo(&second.person(&app.org, "max")).await.expect(200);
    eprintln!("the deny took {:?}", began.elapsed());
    assert!(began.elapsed() < Duration::from_secs(15));

    drop(frozen);
    change.await.unwrap().refused(503, "unavailable");
    assert!(!app.person("bo").sees("plan").await);
    assert_eq!(app.store.count_rows("resources").await, 1);
    app.person("ana").create("prompt", "Saved").await;
}

/// Six uploads take turns at one hold. Left to the server, each would keep it for a whole time-out.
#[tokio::test]
async fn a_deny_passes_a_frozen_node_whose_writers_are_queued() {
    let Some((_cluster, app)) = Cluster::with_app().await else { return };
    publish_plan(&app).await;
    let ((second, _folder), store) = (second_node(&app.store).await, app.store.open().await);
    let (ana, mut uploads) = (app.person("ana"), Vec::new());
    for name in ["A", "B", "C", "D", "E", "F"] {
        let base = ana.create("knowledge_base", name).await;
        uploads.push(format!("/v1/knowledge/{base}/documents?name=a.txt"));
    }
    let barrier = store.begin().await.unwrap();
    sql("UPDATE organisations SET slug = slug").execute(&barrier).await.unwrap();
    let uploading = tokio::spawn(async move {
        join_all(uploads.iter().map(|path| ana.send("POST", path, "Some words"))).await
    });
    processes(&store, "wait_event = 'advisory'", 4).await;
    let frozen = Frozen::process(app.server.child.id().unwrap());
    barrier.commit().await.unwrap();

    let began = Instant::now();
    hide_plan_from_bo(&second.person(&app.org, "max")).await.expect(200);
    eprintln!("the deny took {:?}", began.elapsed());
    assert!(began.elapsed() < Duration::from_secs(15));

    drop(frozen);
    let saved = uploading.await.unwrap().iter().filter(|reply| reply.status != 503).count();
    assert_eq!(app.store.count_rows("documents").await, saved);
    assert!(!app.person("bo").sees("plan").await);
}

/// Nothing can take its lock away, so the best that a node can do is to say so.
#[tokio::test]
async fn a_frozen_server_process_gives_every_writer_503_until_it_thaws() {
    let Some((_cluster, app)) = Cluster::with_app().await else { return };
    publish_plan(&app).await;
    let ((second, _folder), store) = (second_node(&app.store).await, app.store.open().await);
    let (barrier, change, process) = hold_up_a_change(&app, &store).await;
    let frozen = Frozen::process(process);
    barrier.commit().await.unwrap();

    let (began, nodes) =
        (Instant::now(), [&app.server, &second].map(|it| it.person(&app.org, "max")));
    let writers = async {
        for reply in join_all(nodes.iter().map(hide_plan_from_bo)).await {
            reply.refused(503, "unavailable");
        }
        eprintln!("the queued writers waited {:?}", began.elapsed());
        change.await.unwrap().refused(503, "unavailable");
        eprintln!("the stuck one waited {:?}", began.elapsed());
    };
    tokio::time::timeout(Duration::from_secs(120), writers).await.unwrap();
    let all_say = async |status| {
        for node in &nodes {
            let says = async || (node.get("/readyz").await.status == status).then_some(());
            eventually("readiness changes", says).await;
        }
    };
    all_say(503).await;
    assert!(second.log().contains(&format!("process {process} ")), "{}", second.log());
    assert!(app.person("bo").sees("plan").await);

    drop(frozen);
    all_say(200).await;
    hide_plan_from_bo(&nodes[0]).await.expect(200);
    assert_eq!(app.store.count_rows("resources").await, 1);
}

#[tokio::test]
async fn a_listener_notices_a_silent_server_and_outlasts_a_quiet_one() {
    let Some((_cluster, url)) = Cluster::start() else { return };
    let store = crate::support::Store::at(Some(url)).open().await;
    let listen = async || signals::Listener::connect(&store).await.unwrap().unwrap();
    let mut deaf = listen().await;
    let frozen = Frozen::process(processes(&store, "query LIKE 'LISTEN%'", 1).await[0]);
    let mut sound = listen().await;

    let notice_and_send = async {
        assert_eq!(deaf.next().await, None);
        drop(frozen);
        let transaction = store.begin().await.unwrap();
        signals::send(&transaction, vec!["hello".into()]).await;
        transaction.commit().await.unwrap();
    };
    let both = async { tokio::join!(notice_and_send, sound.next()).1 };
    assert_eq!(tokio::time::timeout(Duration::from_secs(60), both).await, Ok(Some("hello".into())));
}
