//! Leaving, coming back, and what a sync must leave alone.

use serde_json::{Value, json};

use super::{ENTERPRISE, Provider, hidden_from, person, user, with};
use crate::agents::rig::{Events, Rig};
use crate::support::{App, Client};

/// Each way in which Entra and Okta disable a user: a method and its body.
fn deactivations(name: &str) -> [(&'static str, Value); 5] {
    let patch = |operation| ("PATCH", json!({"Operations": [operation]}));
    [
        patch(json!({"op": "Replace", "path": "active", "value": "False"})),
        patch(json!({"op": "Replace", "path": "active", "value": false})),
        patch(json!({"op": "replace", "path": "active", "value": false})),
        patch(json!({"op": "replace", "value": {"active": false}})),
        ("PUT", with(user(name), "active", json!(false))),
    ]
}

fn activation() -> Value {
    json!([{"op": "Replace", "path": "active", "value": "True"}])
}

#[tokio::test]
async fn deactivating_ends_credentials_for_good_and_destroys_nothing() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let id = provider.user("lan").await;
    let (lan, path) = (app.person(&id), format!("/Users/{id}"));
    let notes = lan.create("prompt", "Notes").await;
    lan.share(&notes, "restricted", json!([{"person": "ana"}]), json!([])).await.expect(200);

    for (method, body) in deactivations("lan") {
        let (session, token) = credentials(&app, &id).await;
        assert_eq!(provider.send(method, &path, body).await.expect(200)["active"], false);
        for client in [&session, &token, &lan] {
            client.get("/v1/me").await.expect(401);
        }
        assert!(app.person("ana").sees(&notes).await);
        assert_eq!(provider.find("/Users", "active eq false").await, [id.as_str()]);

        provider.patch(&path, activation()).await.expect(200);
        assert!(lan.sees(&notes).await);
        for client in [&session, &token] {
            client.get("/v1/me").await.expect(401);
        }
    }
}

async fn credentials(app: &App, id: &str) -> (Client, Client) {
    let session = app.server.anonymous().with_header("cookie", &app.session_cookie(id).await);
    let page = session.get("/library").await.text();
    let csrf = page.split(r#"name="csrf-token" content=""#).nth(1).unwrap().split('"').next();
    let minting = session.with_header("x-csrf-token", csrf.unwrap());
    let token = minting.post("/v1/tokens", json!({"name": "Laptop"})).await.expect(201);
    let token = app.server.bearer(token["token"].as_str().unwrap());
    token.get("/v1/me").await.expect(200);
    (session, token)
}

#[tokio::test]
async fn deactivating_ends_streams_deliveries_and_approvals_and_keeps_the_history() {
    for (method, body) in deactivations("bo") {
        let rig = Rig::start().await;
        let (provider, tickets) = (Provider::of(&rig.app), rig.connect_app().await);
        rig.grant("bo", &["actions:request"]).await;
        let asked = rig.ask("bo", "Hello").await;
        let approval = rig.request(&asked.data, json!({})).await;
        rig.send("bo", &asked.conversation, "In flight").await;
        let in_flight = rig.hook.next().await;
        let queued = rig.send("bo", &asked.conversation, "Queued").await;
        let mut events = Events::open(&rig.person("bo")).await;

        provider.send(method, "/Users/bo", body).await.expect(200);
        while events.next().await.is_some() {}
        provider.patch("/Users/bo", activation()).await.expect(200);

        assert_eq!(rig.message("bo", &queued).await["delivery"]["status"], "cancelled");
        rig.call("replies", &in_flight.body["data"], json!({"text": "Hi"})).await.not_found();
        rig.decide("bo", &approval, true).await.refused(409, "already_decided");
        assert_eq!(rig.message("bo", &asked.message).await["text"], "Hello");
        assert!(tickets.calls().is_empty());
    }
}

#[tokio::test]
async fn suspended_and_disabled_never_clear_each_other() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let suspend = async |on| app.admin().patch("/v1/people/ana", json!({"suspended": on})).await;
    suspend(true).await.expect(200);
    assert_eq!(provider.patch("/Users/ana", activation()).await.expect(200)["active"], true);
    app.person("ana").get("/v1/me").await.expect(401);

    provider.send("PUT", "/Users/ana", with(user("ana"), "active", json!(false))).await.expect(200);
    suspend(false).await.expect(200);
    // Nor does saying nothing of `active` enable anyone.
    provider.send("PUT", "/Users/ana", json!({"userName": "ana@example.com"})).await.expect(200);
    provider.patch("/Users/ana", json!([{"op": "remove", "path": "active"}])).await.expect(200);
    app.person("ana").get("/v1/me").await.expect(401);
}

#[tokio::test]
async fn a_deleted_user_is_revived_with_their_denies() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let id = provider.user("lan").await;
    let (lan, path) = (app.person(&id), format!("/Users/{id}"));
    let (notes, group) = (lan.create("prompt", "Notes").await, provider.group("All", &[&id]).await);
    let plan = hidden_from(&app, json!({"person": id})).await;

    provider.delete(&path).await.expect(204);
    lan.get("/v1/me").await.expect(401);
    assert_eq!(provider.delete(&path).await.wire(), provider.delete("/Users/none").await.wire());
    provider.patch(&path, activation()).await.expect(404);
    assert!(provider.find("/Users", r#"externalId eq "ext-lan""#).await.is_empty());
    assert_eq!(provider.get("/Users").await["totalResults"], 7);
    assert!(provider.members(&group).await.is_empty());

    let renamed = with(user("lan"), "userName", json!("lan.tran@example.com"));
    assert_eq!(provider.create("/Users", renamed).await, id);
    assert!(lan.sees(&notes).await && !lan.sees(plan).await);

    app.admin().delete(&format!("/v1/people/{id}")).await.expect(204);
    provider.patch(&path, activation()).await.expect(404);
    assert_eq!(provider.user("lan").await, id);
    assert!(!lan.sees(plan).await);
}

#[tokio::test]
async fn someone_whom_an_import_brings_back_can_be_deactivated() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let titled = with(user("cy"), "title", json!("Counsel"));
    provider.send("PUT", "/Users/cy", titled).await.expect(200);
    app.admin().delete("/v1/people/cy").await.expect(204);
    app.import(crate::support::COMPANY).await;

    assert_eq!(provider.find("/Users", r#"externalId eq "ext-cy""#).await, ["cy"]);
    let [(method, body), ..] = deactivations("cy");
    assert!(provider.send(method, "/Users/cy", body).await.expect(200)["title"].is_null());
    app.person("cy").get("/v1/me").await.expect(401);
}

#[tokio::test]
async fn a_newcomer_with_a_leavers_address_inherits_nothing() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let leaver = provider.user("lan").await;
    let notes = app.person(&leaver).create("prompt", "Notes").await;
    provider.delete(&format!("/Users/{leaver}")).await.expect(204);

    let newcomer = provider.create("/Users", with(user("lan"), "externalId", json!("other"))).await;
    assert_eq!(person(&app, &newcomer).await["email"], "lan@example.com");
    assert!(!app.person(&newcomer).sees(&notes).await);
}

#[tokio::test]
async fn a_sync_keeps_local_groups_roles_and_departments() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let plan = hidden_from(&app, json!({"group": "contractors"})).await;
    assert_eq!(provider.get("/Users/bo").await[ENTERPRISE]["department"], "Sales");
    let retitle = json!([{"op": "add", "path": "title", "value": "Buyer"}]);
    for id in ["bo", "dee"] {
        let path = format!("/Users/{id}");
        provider.patch(&path, retitle.clone()).await.expect(200);
        provider.send("PUT", &path, with(user(id), "groups", json!([]))).await.expect(200);
    }
    let namesake = provider.group("Contractors", &["bo"]).await;
    provider.delete(&format!("/Groups/{namesake}")).await.expect(204);

    let bo = person(&app, "bo").await;
    assert_eq!(json!([bo["groups"], bo["department"]]), json!([["contractors"], "sales"]));
    assert_eq!(person(&app, "dee").await["roles"], json!(["compliance"]));
    assert!(!app.person("bo").sees(plan).await);
}

#[tokio::test]
async fn deleting_a_group_lifts_no_deny() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let group = provider.group("Interns", &["ana"]).await;
    let plan = hidden_from(&app, json!({"group": group})).await;
    provider.delete(&format!("/Groups/{group}")).await.expect(204);
    assert!(!app.person("ana").sees(plan).await && app.person("cy").sees(plan).await);
    assert_ne!(provider.group("Interns", &[]).await, group);
}

#[tokio::test]
async fn the_first_admin_is_one_user_even_when_the_directory_lists_them_too() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let email = person(&app, &app.org.admin).await["email"].clone();
    let filter = format!("userName eq {email}");
    assert_eq!(provider.find("/Users", &filter).await, [app.org.admin.as_str()]);
    app.import_records(json!([{"kind": "person", "id": "boss", "name": "Boss", "email": email}]))
        .await;
    assert_eq!(provider.find("/Users", &filter).await, ["boss"]);
    assert_eq!(provider.get("/Users").await["totalResults"], 7);
}
