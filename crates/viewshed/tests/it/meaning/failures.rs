//! Whatever happens to the model, search goes by words and System says why.

use axum::Router;
use axum::http::StatusCode;
use serde_json::json;
use tokio::net::TcpListener;

use super::{BASE, best, hits, pending, start, start_with, system_says, until_embedded};
use crate::knowledge::upload;
use crate::support::{App, Server, Store};

async fn goes_by_words(app: &App, system: &str) -> String {
    let ana = app.person("ana");
    assert_eq!(best(&ana, "annual", "both").await, "annual leave");
    let page = system_says(app, system).await;
    assert_eq!(hits(&ana, "annual", "both").await, hits(&ana, "annual", "words").await);
    let by_meaning = ana.post("/v1/search", json!({"query": "annual", "mode": "meaning"})).await;
    by_meaning.refused(409, "meaning_unavailable");
    page
}

/// Starts the server again with the default model, which it must get from a hub that answers so.
async fn restart_with_hub(app: &mut App, status: StatusCode) {
    let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let mut command = app.store.command(&["serve", "--listen=127.0.0.1:0", "--rate-limit=0"]);
    command.env_remove("VIEWSHED_EMBEDDING_MODEL").env_remove("HF_HUB_OFFLINE");
    command.env("HF_ENDPOINT", format!("http://{}", listener.local_addr().unwrap()));
    command.env("HF_HUB_CACHE", app.store.path("cache"));
    let hub = Router::new().fallback(async move || (status, "not a model"));
    tokio::spawn(axum::serve(listener, hub).into_future());
    app.server.kill().await;
    app.server = Server::spawn(command, app.store.path("hub.log").as_ref()).await;
}

#[tokio::test]
async fn none_a_wrong_folder_no_hub_and_a_damaged_download() {
    let mut app = start_with(&[]).await;
    upload(&app.person("ana"), BASE, "a.txt", "annual leave").await;
    goes_by_words(&app, "started without an embedding model").await;

    let folder = app.store.path("no-such-folder");
    app.restart(&["--embedding-model", &folder]).await;
    assert!(goes_by_words(&app, "folder cannot be read").await.contains(&folder));
    assert_eq!(pending(&app.person("ana"), BASE).await, 1);
    let base = app.signed_in("bo").await.get(&format!("/resources/{BASE}")).await.text();
    assert!(base.contains("not working at the moment") && !base.contains(&folder));

    restart_with_hub(&mut app, StatusCode::BAD_GATEWAY).await;
    goes_by_words(&app, "could not be fetched").await;
    restart_with_hub(&mut app, StatusCode::OK).await;
    goes_by_words(&app, "files are damaged").await;
}

#[tokio::test]
async fn a_server_that_fails_or_hangs_is_used_again_when_it_is_back() {
    let (app, stand_in) = start().await;
    let ana = app.person("ana");
    upload(&ana, BASE, "a.txt", "annual leave").await;
    until_embedded(&ana, BASE).await;

    stand_in.behaviour().is_down = true;
    upload(&ana, BASE, "b.txt", "car").await;
    assert!(goes_by_words(&app, "embedding server is failing").await.contains("503"));
    stand_in.behaviour().is_down = false;
    until_embedded(&ana, BASE).await;
    assert_eq!(best(&ana, "automobile", "both").await, "car");
    assert_eq!(stand_in.count("annual leave"), 1);

    stand_in.behaviour().stalls_on = Some("");
    goes_by_words(&app, "did not answer in 5 seconds").await;
    assert!(!app.server.log().contains("annual"));
}

#[tokio::test]
async fn a_text_that_the_server_refuses_holds_up_no_other() {
    let (app, stand_in) = start().await;
    let ana = app.person("ana");
    stand_in.behaviour().refuses = Some("poison");
    let long = format!("{}poison", "hound ".repeat(50));
    upload(&ana, BASE, "a.md", &format!("# A\ncar\n# B\npoison\n# C\n{long}")).await;
    until_embedded(&ana, BASE).await;
    assert!(best(&ana, "automobile", "meaning").await.ends_with("car"));
    assert!(best(&ana, "dog", "meaning").await.ends_with(&long), "by its beginning");
    assert_eq!(hits(&ana, "poison", "both").await.len(), 2);
    assert!(best(&ana, "automobile", "meaning").await.ends_with("car"));
}

#[tokio::test]
async fn a_server_and_none_cannot_both_be_meant() {
    let serve = ["serve", "--listen=127.0.0.1:0", "--embedding-model=None", "--embedding-url=x"];
    assert!(Store::at(None).fail(&serve).await.contains("leave one out"));
}
