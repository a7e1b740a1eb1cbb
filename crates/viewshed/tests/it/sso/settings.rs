use serde_json::json;
use viewshed_store::sql;

use super::browser::{Away, Company, cookie, who};
use super::provider::{SECRET, with};

#[tokio::test]
async fn the_secret_is_sealed_and_each_change_is_flagged() {
    let company = Company::start(json!({})).await;
    let shown = company.admin().get("/v1/sign-in").await;
    assert_eq!(shown.expect(200)["has_secret"], true);
    company.configure(json!({"client_secret": null, "scopes": "email"})).await.expect(200);
    assert_eq!(who(&company.sign_in("ana", json!({})).await).await, "ana");
    let moved = company.configure(json!({"client_secret": null, "client_id": "another"})).await;
    moved.refused(422, "secret_required");

    let store = company.store.open().await;
    let row = sql("SELECT settings, sealed_secret FROM sso_providers").one(store.db()).await;
    let (settings, sealed): (String, Vec<u8>) = row.unwrap();
    company.admin().delete("/v1/sign-in").await.expect(204);
    company.admin().get("/v1/sign-in").await.not_found();
    let entries = sql(
        "SELECT action, flag, state_after FROM audit_entries WHERE action LIKE 'sign_in.%' ORDER BY position",
    );
    let entries: Vec<(String, String, Option<String>)> = entries.all(store.db()).await.unwrap();
    let actions: Vec<_> = entries.iter().map(|entry| entry.0.as_str()).collect();
    assert_eq!(actions, ["sign_in.changed", "sign_in.changed", "sign_in.deleted"]);
    assert!(entries.iter().all(|entry| entry.1 == "sign_in_control"));
    let everything =
        format!("{shown:?} {settings} {} {entries:?}", String::from_utf8_lossy(&sealed));
    assert!(!everything.contains(SECRET));
}

#[tokio::test]
async fn settings_are_not_replaced_from_an_older_state() {
    let company = Company::start(json!({})).await;
    let admin = company.admin();
    let as_read = admin.with_header("if-match", admin.get("/v1/sign-in").await.header("etag"));
    as_read.put("/v1/sign-in", company.settings(json!({"scopes": "email"}))).await.expect(200);
    let stale = as_read.put("/v1/sign-in", company.settings(json!({}))).await;
    stale.refused(412, "precondition_failed");
    assert_eq!(admin.get("/v1/sign-in").await.expect(200)["settings"]["scopes"], "email");
}

#[tokio::test]
async fn only_a_manager_of_settings_reads_or_changes_them() {
    let company = Company::start(json!({})).await;
    for (method, path, body) in [
        ("GET", "/v1/sign-in", json!({})),
        ("PUT", "/v1/sign-in", company.settings(json!({}))),
        ("DELETE", "/v1/sign-in", json!({})),
        ("GET", "/v1/sign-in/attempts", json!({})),
        ("DELETE", "/v1/sign-in/pins", json!({})),
        ("DELETE", "/v1/sign-in/pins/ana", json!({})),
        ("POST", "/v1/sign-in/first-admin", json!({"person": "dee"})),
    ] {
        company.person("dee").json(method, path, body).await.refused(403, "capability_required");
    }
    let dee = company.sign_in("dee", json!({})).await;
    assert_eq!(dee.get("/system/sign-in/test").await.status, 403);
}

#[tokio::test]
async fn settings_that_cannot_work_are_refused_with_the_cause() {
    let company = Company::start(json!({})).await;
    let issuer = &company.provider.issuer;
    for (changes, code, cause) in [
        (json!({"issuer": null}), "invalid_request", "issuer is empty"),
        (json!({"issuer": "id.example.com"}), "invalid_request", "not a valid"),
        (json!({"issuer": format!("{issuer}/")}), "provider_unusable", "exactly as the provider"),
        (json!({"issuer": format!("{issuer}/realm")}), "provider_unusable", "404"),
        (json!({"client_id": "a\u{0}"}), "invalid_request", "client_id"),
        (json!({"mcp_audience": "viewshed"}), "invalid_request", "ID token"),
        (json!({"match_by": "external_id", "id_claim": "email"}), "invalid_request", "match_by"),
    ] {
        let detail = company.configure(changes).await.refused(422, code);
        assert!(detail.contains(cause), "{detail}");
    }
    let pasted = json!({"issuer": format!(" {issuer}/.well-known/openid-configuration\n"), "client_secret": format!("{SECRET} ")});
    assert_eq!(company.configure(pasted).await.expect(200)["settings"]["issuer"], *issuer);
    company.sign_in("ana", json!({})).await;

    company.configure(json!({"client_secret": "expired"})).await.expect(200);
    let detail = company.refused(company.attempt("ana", json!({})).await, "provider_refused").await;
    assert!(detail.contains("invalid_client") && detail.contains("client secret"), "{detail}");

    // A node that was not told to allow the stand-in does not call it.
    let guarded = company.store.serve(&[]).await;
    let admin = guarded.bearer(&company.org.admin_token);
    let saved = admin.put("/v1/sign-in", company.settings(json!({}))).await;
    assert!(saved.refused(422, "invalid_request").contains("--allow-egress"));
}

#[tokio::test]
async fn switching_it_off_stops_a_sign_in_that_is_under_way() {
    let company = Company::start(json!({})).await;
    let away = company.leave().await;
    company.configure(json!({"enabled": false})).await.expect(200);
    let reply = away.come_back(&company.server, &company.answer(&away, "ana", json!({}))).await;
    company.refused(reply, "not_configured").await;
    assert!(!company.server.anonymous().get("/sign-in").await.text().contains("/sign-in/oidc"));
}

#[tokio::test]
async fn a_test_sign_in_changes_nothing_and_leads_to_linking_the_first_admin() {
    let settings = json!({"match_by": "external_id", "groups_claim": "groups"});
    let company = Company::start(with(settings.clone(), json!({"enabled": false}))).await;
    let record = company.provision("it-lead@example.com", "sub-lead").await;
    let admin = company
        .server
        .anonymous()
        .with_header("cookie", &company.session_cookie(&company.org.admin).await);
    let audited = company.store.count_rows("audit_entries").await;

    for (claims, refusal) in
        [(json!({}), json!("groups_missing")), (json!({"groups": ["it"]}), json!(null))]
    {
        let away = Away::from(&admin.get("/system/sign-in/test").await);
        let back = away.come_back(&company.server, &company.answer(&away, "lead", claims)).await;
        assert_eq!(
            (back.header("location"), cookie(&back, "viewshed_session")),
            ("/system/sign-in#test", None)
        );
        assert_eq!(company.last_attempt().await["refusal"]["code"], refusal);
    }
    let test = company.last_attempt().await;
    assert_eq!((&test["person"], &test["groups"]), (&json!(record), &json!(["it"])));
    assert_eq!(company.store.count_rows("audit_entries").await, audited);

    assert!(admin.get("/system/sign-in").await.text().contains("/v1/sign-in/first-admin"));
    company.admin().post("/v1/sign-in/first-admin", json!({"person": record})).await.expect(204);
    company.configure(settings).await.expect(200);
    company.sign_in("lead", json!({"groups": []})).await.get("/v1/sign-in").await.expect(200);
}

#[tokio::test]
async fn a_flood_of_one_refusal_does_not_push_out_another() {
    let company = Company::start(json!({})).await;
    company.refused(company.attempt("zoe", json!({})).await, "no_account").await;
    let away = company.leave().await;
    for _ in 0..25 {
        away.come_back(&company.server, "state=wrong").await;
    }
    let attempts = company.admin().all("/v1/sign-in/attempts?limit=8").await;
    assert_eq!((attempts.len(), &attempts[20]["account"]), (21, &json!("zoe@example.com")));
}
