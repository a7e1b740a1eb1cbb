use serde_json::{Value, json};

use super::browser::Company;
use super::mcp::{call, result};
use super::provider::{new_key, now, sign_with, with};
use crate::support::{Client, Reply, eventually};

fn claims(company: &Company, name: &str, changes: Value) -> Value {
    let audience = json!({"aud": format!("{}/mcp", company.server.url)});
    with(company.provider.claims(name, audience), changes)
}

fn holder(company: &Company, name: &str, changes: Value) -> Client {
    company.server.bearer(&company.provider.sign("at+jwt", &claims(company, name, changes)))
}

async fn list(client: &Client) -> Reply {
    call(client, "prompts/list", json!({})).await
}

async fn titles(client: &Client) -> Vec<Value> {
    let listed = result(client, "prompts/list", json!({})).await;
    listed["prompts"].as_array().unwrap().iter().map(|prompt| prompt["title"].clone()).collect()
}

#[tokio::test]
async fn a_client_finds_the_issuer_and_its_token_opens_only_mcp() {
    let company = Company::start(json!({"mcp_scopes": "openid viewshed"})).await;
    let (anyone, url) = (company.server.anonymous(), &company.server.url);
    let path = "/.well-known/oauth-protected-resource/mcp";
    let challenge = format!("Bearer resource_metadata=\"{url}{path}\"");
    assert_eq!(list(&anyone).await.header("www-authenticate"), challenge);
    let metadata = anyone.get(path).await.expect(200);
    assert_eq!(metadata["resource"], format!("{url}/mcp"));
    assert_eq!(metadata["authorization_servers"], json!([company.provider.issuer]));
    assert_eq!(metadata["scopes_supported"], json!(["openid", "viewshed"]));

    company.person("ana").create("prompt", "Mine").await;
    let ana = holder(&company, "ana", json!({"aud": ["account", metadata["resource"]]}));
    assert_eq!(titles(&ana).await, ["Mine"]);
    assert!(titles(&holder(&company, "cy", json!({}))).await.is_empty());
    ana.get("/v1/me").await.refused(401, "unauthenticated");
    let invited = company.admin().post("/v1/people/ana/invitation", json!({})).await;
    invited.refused(409, "already_signed_in");

    company.configure(json!({"enabled": false})).await.expect(200);
    assert_eq!(list(&ana).await.status, 401);
}

#[tokio::test]
async fn every_bad_token_gets_the_same_401_and_the_admin_the_cause() {
    let company = Company::start(json!({})).await;
    let refusal = list(&company.server.anonymous()).await.wire();
    list(&holder(&company, "ana", json!({}))).await.expect(200);
    for (changes, code) in [
        (json!({"aud": "https://payroll.example/mcp"}), "wrong_audience"),
        (json!({"at_hash": "x"}), "invalid_token"),
        (json!({"aud": "viewshed"}), "wrong_audience"),
        (json!({"nbf": now() + 3600}), "invalid_token"),
        (json!({"aud": null}), "wrong_audience"),
        (json!({"sub": "newcomer"}), "already_pinned"),
        (
            json!({"sub": "x", "email": "cy@example.com", "email_verified": false}),
            "email_unverified",
        ),
    ] {
        assert_eq!(list(&holder(&company, "ana", changes)).await.wire(), refusal, "{code}");
        assert_eq!(company.last_attempt().await["refusal"]["code"], code);
    }
    let unsigned = sign_with(&*new_key(), "at+jwt", &claims(&company, "ana", json!({})));
    for client in [
        holder(&company, "ana", json!({"exp": now() - 5})),
        holder(&company, "ana", json!({"iss": format!("{}/other", company.provider.issuer)})),
        company.server.bearer(&unsigned),
        company.server.bearer("a.b.c"),
    ] {
        assert_eq!(list(&client).await.wire(), refusal);
    }
}

#[tokio::test]
async fn a_token_from_before_a_suspension_stays_dead() {
    let company = Company::start(json!({})).await;
    let old = holder(&company, "ana", json!({}));
    list(&old).await.expect(200);
    for suspended in [true, false] {
        company.admin().patch("/v1/people/ana", json!({"suspended": suspended})).await.expect(200);
        assert_eq!(list(&old).await.status, 401);
    }
    let is_let_in = async || list(&holder(&company, "ana", json!({}))).await.status == 200;
    eventually("a token from a later second works", async || is_let_in().await.then_some(())).await;
}

#[tokio::test]
async fn a_token_from_before_a_restore_stays_dead() {
    let mut company = Company::start(json!({})).await;
    company.configure(json!({"mcp_audience": "api-app"})).await.expect(200);
    let old = company.provider.sign("at+jwt", &claims(&company, "ana", json!({"aud": "api-app"})));
    list(&company.server.bearer(&old)).await.expect(200);
    let backup = company.store.text(&["backup", "-"]).await;
    crate::operations::restore(&mut company.app, &backup, &[]).await;
    assert_eq!(list(&company.server.bearer(&old)).await.status, 401);
    let is_let_in = async || list(&holder(&company, "ana", json!({}))).await.status == 200;
    eventually("a token from a later second works", async || is_let_in().await.then_some(())).await;
}

#[tokio::test]
async fn a_token_waits_for_fresh_groups_like_any_other() {
    let company = Company::start(json!({"groups_claim": "groups"})).await;
    let ana = holder(&company, "ana", json!({}));
    assert_eq!(list(&ana).await.status, 401);
    assert_eq!(company.last_attempt().await["refusal"]["code"], "claims_too_old");
    company.sign_in("ana", json!({"groups": []})).await;
    list(&ana).await.expect(200);
}

#[tokio::test]
async fn a_token_may_have_its_own_audience_and_subject() {
    let settings = json!({"match_by": "external_id", "id_claim": "oid", "mcp_id_claim": "oid", "mcp_audience": "api-app"});
    let company = Company::start(settings).await;
    let zoe = company.provision("zoe@example.com", "object-1").await;
    company.person(&zoe).create("prompt", "Hers").await;
    let token =
        holder(&company, "zoe", json!({"aud": "api-app", "sub": "pairwise", "oid": "object-1"}));
    assert_eq!(titles(&token).await, ["Hers"]);
    company.sign_in("zoe", json!({"oid": "object-1"})).await;
    assert_eq!(titles(&token).await, ["Hers"]);
}

#[tokio::test]
async fn organisations_that_share_an_issuer_are_told_apart_by_address() {
    let company = Company::start(json!({})).await;
    let other = company.store.create_org("other").await;
    let other_admin = company.server.bearer(&other.admin_token);
    other_admin.put("/v1/sign-in", company.settings(json!({}))).await.expect(200);
    assert_eq!(list(&holder(&company, "admin", json!({}))).await.status, 401);

    let metadata =
        company.server.anonymous().get("/.well-known/oauth-protected-resource/mcp/acme").await;
    let acme = holder(&company, "admin", json!({"aud": metadata.expect(200)["resource"]}));
    let ping = json!({"jsonrpc": "2.0", "id": 1, "method": "ping"});
    for (client, path, status) in [
        (&acme, "/mcp/acme", 200),
        (&acme, "/mcp/other", 401),
        (&other_admin, "/mcp/other", 200),
        (&other_admin, "/mcp/acme", 401),
    ] {
        let client = client.with_header("accept", "application/json, text/event-stream");
        assert_eq!(client.post(path, ping.clone()).await.status, status, "{path}");
    }
}
