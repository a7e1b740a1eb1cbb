//! The database is the truth, whatever happens to a node's search index.

use std::fs;

use serde_json::json;
use viewshed_store::sql;

use super::{found, remember, search, shared_base, upload};
use crate::support::{App, eventually};

#[tokio::test]
async fn every_node_finds_what_another_acknowledged() {
    let app = App::start().await;
    let second = app.store.serve(&[]).await;
    let (nodes, base) =
        ([app.person("ana"), second.person(&app.org, "ana")], shared_base(&app).await);
    for round in 0..6 {
        let (writer, reader) = (&nodes[round % 2], &nodes[1 - round % 2]);
        upload(writer, &base, "a.txt", &format!("edition {round}")).await;
        let id = remember(writer, "me", json!({"text": "edition notes and more"})).await;
        assert_eq!(found(reader, "edition").await[0], format!("edition {round}"));
        assert_eq!(search(reader, "edition").await, search(writer, "edition").await);
        writer.delete(&format!("/v1/knowledge/me/statements/{id}")).await.expect(204);
        assert_eq!(found(reader, "edition").await.len(), 1);
    }
}

#[tokio::test]
async fn a_lost_or_damaged_index_is_rebuilt() {
    let mut app = App::start().await;
    upload(&app.person("ana"), &shared_base(&app).await, "a.md", "# One\nword\n# Two\nword word")
        .await;
    let before = search(&app.person("ana"), "word").await;
    let folder = app.store.data().join("search");

    app.restart(&[]).await;
    assert_eq!(search(&app.person("ana"), "word").await, before);
    assert!(!app.server.log().contains("rebuilding"), "a whole index is kept");

    app.server.kill().await;
    let segments =
        fs::read_dir(&folder).unwrap().next().unwrap().unwrap().path().join("1/segments");
    for file in fs::read_dir(segments).unwrap().map(|file| file.unwrap().path()) {
        if file.extension().is_some_and(|extension| extension == "idx") {
            fs::write(file, "damaged").unwrap();
        }
    }
    app.server = app.store.serve(&[]).await;
    assert_eq!(search(&app.person("ana"), "word").await, before);
    assert!(app.server.log().contains("rebuilding the search index"));

    // In one step, since the running server may be writing there.
    fs::rename(&folder, app.store.path("lost")).unwrap();
    remember(&app.person("ana"), "me", json!({"text": "another word"})).await;
    assert_eq!(found(&app.person("ana"), "word").await.len(), 3);
}

#[tokio::test]
async fn an_index_from_another_history_is_rebuilt() {
    let app = App::start().await;
    let ana = app.person("ana");
    remember(&ana, "me", json!({"text": "kept"})).await;
    remember(&ana, "me", json!({"text": "undone"})).await;
    assert_eq!(found(&ana, "undone").await, ["undone"]);

    // As after a restore, the next statement takes the position that the undone one had.
    let store = app.store.open().await;
    for table in ["passages", "passage_log"] {
        sql(format!("DELETE FROM {table} WHERE position > 2")).commit(&store).await.unwrap();
    }
    remember(&ana, "me", json!({"text": "later"})).await;
    assert!(found(&ana, "undone").await.is_empty());
    assert_eq!(found(&ana, "kept later").await, ["kept", "later"]);
}

#[tokio::test]
async fn the_index_of_a_node_that_left_is_deleted() {
    let mut app = App::start().await;
    let mut second = app.store.serve(&[]).await;
    remember(&app.person("ana"), "me", json!({"text": "word"})).await;
    for node in [app.person("ana"), second.person(&app.org, "ana")] {
        assert_eq!(found(&node, "word").await, ["word"]);
    }
    let mut orgs = fs::read_dir(app.store.data().join("search")).unwrap();
    let spare = orgs.next().unwrap().unwrap().path().join("2/segments");
    assert!(spare.exists());

    second.kill().await;
    app.restart(&[]).await;
    eventually("it is deleted", async || (!spare.exists()).then_some(())).await;
    assert_eq!(found(&app.person("ana"), "word").await, ["word"]);
}
