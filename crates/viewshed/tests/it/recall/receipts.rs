use std::time::Duration;

use serde_json::{Value, json};
use viewshed_core::Id;

use super::answer;
use crate::agents::rig::{LOOPBACK, Rig, SCOPES, soon, text};
use crate::knowledge::{remember, upload};
use crate::support::{App, eventually};

async fn receipts(app: &App, document: &str) -> Vec<Value> {
    app.person("eve").all(&format!("{document}/receipts?limit=2")).await
}

#[tokio::test]
async fn receipts_say_who_was_given_it_and_outlast_the_document_and_the_chat() {
    let rig = Rig::start().await.with_document().await;
    let (ana, bo) = (rig.person("ana"), rig.person("bo"));
    let id = upload(&ana, "pricing", "plan.txt", "The merger is in May").await;
    let document = format!("/v1/knowledge/pricing/documents/{id}");
    bo.post("/v1/search", json!({"query": "discount"})).await.expect(200);
    assert!(receipts(&rig.app, &document).await.is_empty());

    let search = async || bo.post("/v1/search", json!({"query": "merger"})).await.expect(200);
    let passage = text(&search().await["items"][0]["id"]);
    ana.get(&format!("/v1/passages/{passage}")).await.expect(200);
    assert_eq!(ana.get(&format!("{document}/file")).await.status, 200);
    rig.grant("ana", &SCOPES).await;
    let conversation = rig.open("ana", "helper").await;
    answer(&rig, "ana", &conversation, "merger", "In May").await;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("ana", &SCOPES).await;
    rig.send("ana", &conversation, "Which merger?").await;
    rig.hook.next().await.complete("That one");
    let first = receipts(&rig.app, &document).await.remove(0);
    search().await;
    ana.delete(&document).await.expect(204);
    ana.delete(&format!("/v1/conversations/{conversation}")).await.expect(204);

    let all = receipts(&rig.app, &document).await;
    let brief = |it: &Value| {
        json!([it["person"]["name"], it["way"], it["agent"]["name"], it["model"], it["server"]])
    };
    let expected = json!([
        ["Bo", "search", null, null, null],
        ["Ana", "opened", null, null, null],
        ["Ana", "downloaded", null, null, null],
        ["Ana", "agent", "Helper", null, "127.0.0.1"],
        ["Ana", "agent", "Helper", "Small", null],
    ]);
    assert_eq!(all.iter().map(brief).collect::<Value>(), expected);
    assert!(all[0]["first_at"] == first["first_at"] && all[0]["last_at"] != first["last_at"]);
    ana.get(&format!("{document}/receipts")).await.refused(403, "capability_required");
    rig.person("eve").get("/v1/knowledge/pricing/documents/doc_none/receipts").await.not_found();
}

#[tokio::test]
async fn a_search_waits_for_no_write_and_a_clean_stop_loses_no_receipt() {
    let Rig { mut app, .. } = Rig::start().await;
    let id = upload(&app.person("ana"), "pricing", "plan.txt", "The merger is in May").await;
    let search = async |person| {
        let found = app.person(person).post("/v1/search", json!({"query": "merger"})).await;
        assert_eq!(found.expect(200)["items"].as_array().unwrap().len(), 1);
    };
    let store = app.store.open().await;
    let query = viewshed_store::sql("SELECT id FROM organisations");
    let (org,): (Id,) = query.one(store.db()).await.unwrap();
    let locked = store.lock(&org).await.unwrap();
    soon("a search while nothing can be written", search("ana")).await;
    drop(locked);
    search("bo").await;

    let process = app.server.child.id().unwrap().to_string();
    assert!(std::process::Command::new("kill").arg(process).status().unwrap().success());
    assert!(app.server.child.wait().await.unwrap().success());
    app.server = app.store.serve(LOOPBACK).await;
    assert_eq!(receipts(&app, &format!("/v1/knowledge/pricing/documents/{id}")).await.len(), 2);
}

#[tokio::test]
async fn a_crash_loses_no_receipt() {
    let Rig { mut app, .. } = Rig::start().await;
    let id = upload(&app.person("ana"), "pricing", "plan.txt", "The merger is in May").await;
    let store = app.store.open().await;
    let org = viewshed_store::organisations::all(store.db()).await.unwrap().remove(0).id;
    let locked = store.lock(&org).await.unwrap();
    app.person("bo").post("/v1/search", json!({"query": "merger"})).await.expect(200);
    app.server.kill().await;
    drop(locked);
    app.server = app.store.serve(LOOPBACK).await;
    let all = receipts(&app, &format!("/v1/knowledge/pricing/documents/{id}")).await;
    assert_eq!((all.len(), &all[0]["person"]["id"]), (1, &json!("bo")));
    let journal = || app.store.data().join("receipts").read_dir().unwrap().count();
    eventually("the journal is empty", async || (journal() == 0).then_some(())).await;
}

#[tokio::test]
async fn a_key_that_reaches_conversations_or_memory_is_audited_once_an_hour() {
    let mut app = App::start().await;
    let audited = async |app: &App| -> Vec<String> {
        let entries = app.admin().all("/v1/audit?action=act_as.used").await;
        assert!(entries.iter().all(|entry| !entry["credential"].is_null()));
        entries.iter().rev().map(|entry| text(&entry["actor"])).collect()
    };
    let (ana, bo, cy) = (app.person("ana"), app.person("bo"), app.person("cy"));
    let statement = remember(&ana, "me", json!({"text": "Likes tea"})).await;
    remember(&cy, "me", json!({"text": "Likes tea"})).await;
    ana.get("/v1/resources").await.expect(200);
    cy.post("/v1/search", json!({"query": "coffee"})).await.expect(200);
    app.admin().get("/v1/conversations").await.expect(200);
    assert!(audited(&app).await.is_empty());

    ana.delete(&format!("/v1/knowledge/%6De/statements/{statement}")).await.expect(204);
    tokio::join!(bo.all("/v1/conversations"), bo.all("/v1/approvals"));
    cy.post("/v1/search", json!({"query": "tea"})).await.expect(200);
    app.restart(&[]).await;
    app.person("ana").all("/v1/conversations").await;
    assert_eq!(audited(&app).await, ["ana", "bo", "cy"]);
    app.store.move_clock(Duration::from_hours(1));
    app.person("ana").all("/v1/knowledge/me/statements").await;
    assert_eq!(audited(&app).await, ["ana", "bo", "cy", "ana"]);
}
