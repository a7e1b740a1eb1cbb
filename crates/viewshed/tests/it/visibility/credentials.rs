use serde_json::json;
use viewshed_store::sql;

use crate::support::{App, Client, eventually};

async fn token_of(app: &App, person: &str) -> (String, Client) {
    let made =
        app.signed_in(person).await.post("/v1/tokens", json!({"name": "Mine"})).await.expect(201);
    (made["id"].as_str().unwrap().into(), app.server.bearer(made["token"].as_str().unwrap()))
}

#[tokio::test]
async fn every_bad_credential_gets_the_same_401() {
    let app = App::start().await;
    app.import(r#"{"kind":"person","id":"bo","suspended":true}"#).await;
    let secret =
        |made: serde_json::Value, field: &str| app.server.bearer(made[field].as_str().unwrap());
    let narrow = secret(
        app.store.run(&["key", "create", "--org", "acme", "--scope", "authzen"]).await,
        "key",
    );
    let mcp_only = secret(
        app.admin().post("/v1/tokens", json!({"name": "M", "mcp_only": true})).await.expect(201),
        "token",
    );
    let session = app.session_cookie("ana").await;
    let clients = [
        app.server.bearer(&format!("{}0", app.org.admin_token)),
        app.server.bearer("vst_00000000000000000000_0"),
        app.server.bearer(session.split_once('=').unwrap().1),
        app.server
            .anonymous()
            .with_header("cookie", &format!("viewshed_session={}", app.org.admin_token)),
        app.key(),
        app.person("bo"),
        app.person("nobody"),
        app.admin().with_header("viewshed-act-as", "ana"),
        narrow.with_header("viewshed-act-as", "ana"),
        mcp_only,
    ];
    let expected = app.server.anonymous().get("/v1/me").await.wire();
    for client in clients {
        assert_eq!(client.get("/v1/me").await.wire(), expected);
    }
    for client in [app.admin(), narrow] {
        assert_eq!(client.send("POST", "/v1/import", "").await.wire(), expected);
    }
}

#[tokio::test]
async fn a_token_is_its_owners_alone() {
    let app = App::start().await;
    let (id, ana) = token_of(&app, "ana").await;
    app.person("ana")
        .post("/v1/tokens", json!({"name": "By a key"}))
        .await
        .refused(403, "forbidden");
    app.admin().delete(&format!("/v1/tokens/{id}")).await.not_found();
    let listed = eventually("its use is noted", async || {
        ana.all("/v1/tokens").await.pop().filter(|token| token["last_used_at"].is_string())
    });
    assert!(listed.await.get("token").is_none());
    ana.delete(&format!("/v1/tokens/{id}")).await.expect(204);
    ana.get("/v1/me").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn suspending_ends_tokens_and_sessions_for_good() {
    let app = App::start().await;
    let (_, token) = token_of(&app, "ana").await;
    let session = app.server.anonymous().with_header("cookie", &app.session_cookie("ana").await);
    let own = token.create("prompt", "Mine").await;
    for suspended in [true, false] {
        app.admin().patch("/v1/people/ana", json!({"suspended": suspended})).await.expect(200);
        assert_eq!(
            (token.get("/v1/me").await.status, session.get("/v1/me").await.status),
            (401, 401)
        );
    }
    assert!(app.person("ana").sees(&own).await);
}

#[tokio::test]
async fn an_expired_token_is_refused() {
    let mut app = App::start().await;
    let past = json!({"name": "Old", "expires_at": "2020-01-01T00:00:00Z"});
    app.admin().post("/v1/tokens", past).await.refused(422, "invalid_request");
    sql("UPDATE credentials SET expires_at = 1").commit(&app.store.open().await).await.unwrap();
    app.restart(&[]).await;
    app.admin().get("/v1/me").await.refused(401, "unauthenticated");
}

#[tokio::test]
async fn a_session_changes_nothing_without_its_csrf_token() {
    let app = App::start().await;
    let session = app.server.anonymous().with_header("cookie", &app.session_cookie("ana").await);
    let new = json!({"type": "prompt", "name": "Forged"});
    session.post("/v1/resources", new.clone()).await.refused(403, "csrf_failed");
    session
        .with_header("x-csrf-token", "guess")
        .post("/v1/resources", new)
        .await
        .refused(403, "csrf_failed");
    assert!(session.all("/v1/resources").await.is_empty());
}

#[tokio::test]
async fn only_someone_who_has_never_signed_in_can_be_invited() {
    let app = App::start().await;
    let invite = async |by: &Client| by.send("POST", "/v1/people/ana/invitation", "").await;
    invite(&app.person("dee")).await.refused(403, "capability_required");
    invite(&app.person(&app.org.admin)).await.refused(403, "forbidden");
    let link = invite(&app.admin()).await.expect(201);
    app.server.spend_link(link["url"].as_str().unwrap()).await;
    invite(&app.admin()).await.refused(409, "already_signed_in");
}

#[tokio::test]
async fn only_a_command_makes_the_wide_keys_and_a_revocation_binds_at_once() {
    let app = App::start().await;
    let new = |scope: &str| json!({"name": "K", "scopes": [scope]});
    app.admin().post("/v1/keys", new("act_as")).await.refused(403, "forbidden");
    app.person("ana").post("/v1/keys", new("scim")).await.refused(403, "capability_required");
    app.admin().post("/v1/keys", new("scim")).await.expect(201);

    let keys = app.store.run(&["key", "list", "--org", "acme"]).await;
    assert!(!keys.to_string().contains("vsk_"));
    app.store
        .run(&["key", "revoke", "--org", "acme", keys["items"][1]["id"].as_str().unwrap()])
        .await;
    app.person("ana").get("/v1/me").await.refused(401, "unauthenticated");
}
