//! Made once, in a fair order, and kept for as long as their passages and their model.

use std::time::Duration;

use serde_json::json;

use super::{BASE, StandIn, best, hits, pending, sections, start, start_with, until_embedded};
use crate::knowledge::{remember, upload};
use crate::support::{Store, eventually};

const FIRST_RELEASE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");

#[tokio::test]
async fn a_restart_another_node_and_a_restored_backup_embed_nothing_again() {
    let (mut app, stand_in) = start().await;
    upload(&app.person("ana"), BASE, "a.md", &sections(70, "annual leave")).await;
    remember(&app.person("ana"), BASE, json!({"text": "annual party"})).await;
    until_embedded(&app.person("ana"), BASE).await;
    let before = hits(&app.person("ana"), "vacation w69", "both").await;
    assert!(before[0]["text"].as_str().unwrap().ends_with("w69"));

    let (file, restored) = (app.store.path("backup"), Store::new().await);
    app.store.run(&["backup", &file]).await;
    restored.copy_in(app.store.data().to_str().unwrap(), "master.key");
    restored.run(&["restore", "--move", &file]).await;
    app.restart(&stand_in.flags()).await;
    let others =
        [app.store.serve(&stand_in.flags()).await, restored.serve(&stand_in.flags()).await];
    for server in others.iter().chain([&app.server]) {
        let ana = server.person(&app.org, "ana");
        until_embedded(&ana, BASE).await;
        assert_eq!(hits(&ana, "vacation w69", "both").await, before);
    }
    assert_eq!(stand_in.count("annual"), 71);
}

#[tokio::test]
async fn vectors_go_with_their_passages() {
    let (app, _stand_in) = start().await;
    let ana = app.person("ana");
    let small = upload(&ana, BASE, "small.txt", "hound").await;
    let statement = remember(&ana, BASE, json!({"text": "car"})).await;
    upload(&ana, BASE, "large.md", &sections(300, "leave")).await;
    until_embedded(&ana, BASE).await;
    let rows = app.store.count_rows("vectors").await;
    assert_eq!(best(&ana, "dog", "meaning").await, "hound");

    ana.delete(&format!("/v1/knowledge/{BASE}/documents/{small}")).await.expect(204);
    ana.delete(&format!("/v1/knowledge/{BASE}/statements/{statement}")).await.expect(204);
    assert_eq!(app.store.count_rows("vectors").await, rows - 2);
    let rest = hits(&ana, "dog vacation", "meaning").await;
    assert!(rest.len() == 10 && rest.iter().all(|hit| hit["document"]["name"] == "large.md"));
    // A node frees their memory every five minutes.
    app.store.move_clock(Duration::from_mins(6));
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert_eq!(hits(&ana, "dog vacation", "meaning").await, rest);

    ana.delete(&format!("/v1/resources/{BASE}")).await.expect(204);
    let are_gone = async || (app.store.count_rows("vectors").await == 0).then_some(());
    eventually("they are deleted", are_gone).await;
}

#[tokio::test]
async fn a_small_upload_goes_ahead_of_large_ones_and_of_a_folder() {
    let (app, stand_in) = start().await;
    let ana = app.person("ana");
    stand_in.behaviour().stalls_on = Some("bulk");
    for number in 0..4 {
        upload(&ana, BASE, &format!("{number}.md"), &sections(200, "bulk")).await;
    }
    eventually("the server is busy", async || (stand_in.behaviour().stalled == 2).then_some(()))
        .await;
    upload(&ana, BASE, "small.txt", "urgent").await;
    let folder = app.store.path("folder");
    std::fs::create_dir(&folder).unwrap();
    for number in 0..8 {
        std::fs::write(format!("{folder}/{number}.txt"), "bulk from a folder").unwrap();
    }
    app.store.run(&["knowledge", "add", "--org", "acme", BASE, &folder]).await;
    let are_queued =
        async || (app.store.count_rows("jobs WHERE kind LIKE 'emb%'").await == 13).then_some(());
    eventually("the folder is queued", are_queued).await;

    stand_in.behaviour().stalls_on = None;
    until_embedded(&ana, BASE).await;
    let embedded = stand_in.behaviour().embedded.clone();
    let ahead = embedded.iter().take_while(|text| !text.contains("urgent"));
    // Three batches had begun, and two more jobs may start beside it.
    assert!(ahead.filter(|text| text.contains("bulk")).count() <= 3 * 32 + 2);
    assert_eq!(stand_in.count("bulk"), 808);
}

#[tokio::test]
async fn two_models_keep_apart_and_one_that_nobody_uses_goes_after_a_week() {
    let (app, first) = start().await;
    let second = StandIn::start().await;
    second.behaviour().weights = 1;
    let (mut other, plain) = (app.store.serve(&second.flags()).await, app.store.serve(&[]).await);
    let nodes = [&app.server, &other, &plain].map(|server| server.person(&app.org, "ana"));
    for (node, text) in nodes.iter().zip(["kept leave", "kept car", "kept hound"]) {
        upload(node, BASE, &format!("{}.txt", &text[5..]), text).await;
    }
    for node in &nodes[..2] {
        until_embedded(node, BASE).await;
        assert_eq!(best(node, "vacation", "meaning").await, "kept leave");
        assert_eq!(best(node, "automobile", "meaning").await, "kept car");
        assert_eq!(best(node, "dog", "meaning").await, "kept hound");
    }
    assert_eq!([first.count("kept"), second.count("kept")], [3, 3]);
    assert_eq!(app.store.count_rows("vectors").await, 6);

    other.kill().await;
    app.store.move_clock(Duration::from_hours(8 * 24));
    let is_gone = async || (app.store.count_rows("vector_spaces").await == 1).then_some(());
    eventually("the unused model is deleted", is_gone).await;
    assert_eq!(app.store.count_rows("vectors").await, 3);
    assert_eq!(best(&nodes[0], "dog", "meaning").await, "kept hound");
}

#[tokio::test]
async fn a_server_that_changes_its_model_under_the_same_name_has_all_embedded_afresh() {
    let (app, stand_in) = start().await;
    let ana = app.person("ana");
    upload(&ana, BASE, "a.txt", "kept leave").await;
    until_embedded(&ana, BASE).await;
    stand_in.behaviour().weights = 1;
    upload(&ana, BASE, "b.txt", "kept car").await;
    until_embedded(&ana, BASE).await;
    assert_eq!(best(&ana, "vacation", "meaning").await, "kept leave");
    assert_eq!(best(&ana, "automobile", "meaning").await, "kept car");
    assert_eq!(app.store.count_rows("vectors").await, 3, "nothing new joined the old space");
}

#[tokio::test]
async fn a_store_of_the_first_release_is_embedded_in_the_background() {
    let (store, stand_in) = (Store::at(None), StandIn::start().await);
    store.copy_in(FIRST_RELEASE, "master.key");
    store.copy_in(FIRST_RELEASE, "viewshed.db");
    let server = store.serve(&stand_in.flags()).await;
    let key = std::fs::read_to_string(format!("{FIRST_RELEASE}/service.key")).unwrap();
    let ana = server.bearer(key.trim()).with_header("viewshed-act-as", "ana");
    until_embedded(&ana, "handbook").await;
    until_embedded(&ana, "me").await;
    let (words, meaning) =
        (hits(&ana, "holiday", "words").await, hits(&ana, "holiday", "meaning").await);
    assert_eq!(words.len(), 2);
    assert!(words.iter().all(|hit| meaning.iter().any(|other| other["id"] == hit["id"])));
}

#[tokio::test]
async fn what_was_stored_without_a_model_waits_for_one_only_once_there_is_one() {
    let mut app = start_with(&[]).await;
    upload(&app.person("ana"), BASE, "a.md", &sections(3, "leave")).await;
    assert_eq!(pending(&app.person("ana"), BASE).await, 0);
    let stand_in = StandIn::start().await;
    stand_in.behaviour().stalls_on = Some("");
    app.restart(&stand_in.flags()).await;
    let ana = app.person("ana");
    eventually("it is ready", async || (ana.get("/readyz").await.status == 200).then_some(()))
        .await;
    assert_eq!(pending(&ana, BASE).await, 3);
    assert_eq!(hits(&ana, "leave", "both").await, hits(&ana, "leave", "words").await);

    stand_in.behaviour().stalls_on = None;
    until_embedded(&ana, BASE).await;
    assert_eq!(hits(&ana, "vacation", "both").await.len(), 3);
}
