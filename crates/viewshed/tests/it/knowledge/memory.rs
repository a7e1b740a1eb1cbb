use std::time::Duration;

use serde_json::json;
use viewshed_core::Timestamp;
use viewshed_store::sql;

use super::{each, found, remember, search, search_with, shared_base, upload};
use crate::support::{App, eventually};

const MINE: &str = "/v1/knowledge/me/statements";

#[tokio::test]
async fn nobody_else_reaches_a_memory_and_it_goes_with_its_person() {
    let app = App::start().await;
    let in_person = app.signed_in("bo").await;
    let audited = app.store.count_rows("audit_entries").await;
    let id = remember(&app.person("bo"), "me", json!({"text": "I am vegan"})).await;
    upload(&app.person("bo"), "me", "notes.txt", "vegan recipes").await;
    assert_eq!(each(&search(&in_person, "vegan").await, "knowledge_base"), ["me", "me"]);
    assert_eq!(app.store.count_rows("audit_entries").await, audited);

    for other in [app.admin(), app.person("dee"), app.person("max")] {
        let guesses = json!({"query": "vegan", "knowledge_bases": ["me", "bo", "memory/bo"]});
        assert!(search_with(&other, guesses).await.is_empty());
        assert!(other.all(MINE).await.is_empty());
        other.get("/v1/knowledge/memory%2Fbo/statements").await.not_found();
        other.get(&format!("/v1/passages/{id}")).await.not_found();
    }

    app.admin().delete("/v1/people/bo").await.expect(204);
    for table in ["passages", "documents", "document_files"] {
        assert_eq!(app.store.count_rows(table).await, 0, "{table}");
    }
}

#[tokio::test]
async fn a_conversation_narrows_searches_but_not_lists() {
    let app = App::start().await;
    let ana = app.person("ana");
    remember(&ana, "me", json!({"text": "note always"})).await;
    let id = remember(&ana, "me", json!({"text": "note here", "conversation": "c1"})).await;
    let within =
        async |label| search_with(&ana, json!({"query": "note", "conversation": label})).await;

    assert_eq!(found(&ana, "note").await, ["note always"]);
    assert_eq!(each(&within("c2").await, "text"), ["note always"]);
    assert_eq!(each(&within("c1").await, "text"), ["note always", "note here"]);
    let listed = ana.all(&format!("{MINE}?limit=1")).await;
    assert_eq!(each(&listed, "text"), ["note here", "note always"]);

    ana.delete(&format!("{MINE}/{id}")).await.expect(204);
    assert_eq!(each(&within("c1").await, "text"), ["note always"]);
    for bad in [" ", "a\0", &"a".repeat(8_001)] {
        ana.post(MINE, json!({"text": bad})).await.refused(422, "invalid_request");
    }
}

#[tokio::test]
async fn an_expired_statement_is_absent_at_once_and_then_deleted() {
    let app = App::start().await;
    let (ana, now) = (app.person("ana"), Timestamp::now());
    let tomorrow = now + Duration::from_secs(86_400);
    remember(&ana, "me", json!({"text": "code later", "expires_at": tomorrow})).await;
    let before = search(&ana, "code").await;
    assert_eq!(before.len(), 1);

    let refused = ana.post(MINE, json!({"text": "code then", "expires_at": now})).await;
    assert!(refused.refused(422, "invalid_request").contains("in the past"));

    let life = Duration::from_secs(600);
    let soon = Timestamp::now() + life;
    let id = remember(&ana, "me", json!({"text": "code now", "expires_at": soon})).await;
    app.store.move_clock(life);
    assert_eq!(search(&ana, "code").await, before);
    assert_eq!(each(&ana.all(MINE).await, "text"), ["code later"]);
    ana.get(&format!("/v1/passages/{id}")).await.not_found();
    eventually("it is deleted", async || {
        (app.store.count_rows("passages").await == 1).then_some(())
    })
    .await;
}

#[tokio::test]
async fn a_statement_follows_its_sources() {
    let mut app = App::start().await;
    let (bo, base) = (app.person("bo"), shared_base(&app).await);
    remember(&bo, "me", json!({"text": "my price"})).await;
    let alone = search(&bo, "price").await;
    let id = remember(&bo, "me", json!({"text": "the floor price is 40"})).await;

    // Gives it the sources that an agent's statement has, and has the index rebuilt from that.
    let update = sql("UPDATE passages SET sources = $1 WHERE id = $2");
    update.bind(json!([base]).to_string()).bind(&id).commit(&app.store.open().await).await.unwrap();
    app.server.kill().await;
    std::fs::remove_dir_all(app.store.data().join("search")).unwrap();
    app.server = app.store.serve(&[]).await;
    let bo = app.person("bo");
    assert_eq!((found(&bo, "price").await.len(), bo.all(MINE).await.len()), (2, 2));

    app.deny(&base, json!({"person": "bo"})).await;
    assert_eq!(search(&bo, "price").await, alone);
    assert_eq!(bo.get("/v1/knowledge/me/status").await.expect(200)["passages"], 1);
    assert_eq!(each(&bo.all(MINE).await, "text"), ["my price"]);
    bo.get(&format!("/v1/passages/{id}")).await.not_found();
    bo.delete(&format!("{MINE}/{id}")).await.not_found();

    app.person("ana").delete(&format!("/v1/resources/{base}")).await.expect(204);
    assert_eq!(app.store.count_rows("passages").await, 1);
}
