use std::os::unix::fs::PermissionsExt;

use viewshed_store::sql;

use crate::support::{App, Store};

#[tokio::test]
async fn a_first_serve_prints_how_its_admin_gets_in_once() {
    let store = Store::new().await;
    let mut server = store.serve(&[]).await;
    let me =
        server.bearer(server.started["token"].as_str().unwrap()).get("/v1/me").await.expect(200);
    assert_eq!(
        (&me["id"], me["capabilities"].as_array().unwrap().len()),
        (&server.started["admin"], 23)
    );
    assert_eq!(server.anonymous().get("/readyz").await.status, 200);
    let cookie = server.spend_link(server.started["sign_in_url"].as_str().unwrap()).await;
    assert_eq!(
        server.anonymous().with_header("cookie", &cookie).get("/v1/me").await.expect(200),
        me
    );
    assert_eq!(
        std::fs::metadata(store.data().join("master.key")).unwrap().permissions().mode() & 0o777,
        0o600
    );
    server.kill().await;
    assert!(store.serve(&[]).await.started.get("token").is_none());
}

#[tokio::test]
async fn a_commands_refusal_names_its_cause() {
    let store = Store::new().await;
    store.create_org("acme").await;
    let failures: [(&[&str], &str); 6] = [
        (&["org", "create", "acme", "--admin-email", "a@example.com"], "already an organisation"),
        (&["org", "create", "Not A Slug", "--admin-email", "a@example.com"], "not a slug"),
        (&["org", "create", "new", "--admin-email", "nobody"], "not an email"),
        (&["export", "--org", "acne"], "this store has: acme"),
        (&["import", "--org", "acme", "absent.jsonl"], "cannot read absent.jsonl"),
        (&["key", "create", "--org", "acme", "--scope", "root"], "act_as"),
    ];
    for (arguments, cause) in failures {
        let message = store.fail(arguments).await;
        assert!(message.contains(cause), "{message}");
    }
}

#[tokio::test]
async fn an_unreadable_deny_shuts_its_organisation_and_no_other() {
    let mut app = App::start().await;
    let other = app.store.create_org("other").await;
    app.import(r#"{"kind":"resource","id":"r","type":"agent","name":"R","org_wide":true,"deny":[{"person":"bo"}]}"#).await;
    sql("UPDATE resources SET deny_rules = '[{}]'").commit(&app.store.open().await).await.unwrap();
    app.restart(&[]).await;
    app.person("bo").get("/v1/resources/r").await.refused(503, "unavailable");
    app.server.bearer(&other.admin_token).get("/v1/me").await.expect(200);
}
