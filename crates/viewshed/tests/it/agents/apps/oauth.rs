//! What needs an authorization server that a test can hold up or change. `tests/clients` has the
//! flow itself, against the official SDK's.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use axum::extract::{Form, State};
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router};
use futures_util::future::join_all;
use serde_json::{Value, json};
use tokio::sync::RwLock;
use url::Url;

use super::APP;
use super::guarded::{CONNECTION, GuardedApp, ask_for, bearer, call_as, is_connected};
use crate::agents::rig::{LOOPBACK, Listener, Rig, serve, text};
use crate::operations::second_node;
use crate::support::{Reply, eventually};

type Fields = HashMap<String, String>;

#[derive(Default)]
struct Ledger {
    metadata: Value,
    /// Only the newest pair of tokens is good.
    issued: usize,
    requests: Vec<Fields>,
    is_down: bool,
}

#[derive(Clone)]
struct Issuer {
    app: GuardedApp,
    ledger: Arc<Mutex<Ledger>>,
    /// Token requests wait while a test holds it.
    gate: Arc<RwLock<()>>,
}

impl Issuer {
    /// Makes itself the app's authorization server.
    async fn of(app: &GuardedApp) -> Self {
        let issuer = Self { app: app.clone(), ledger: Arc::default(), gate: Arc::default() };
        let metadata = async |State(it): State<Self>| Json(it.ledger().metadata.clone());
        let register = async || Json(json!({"client_id": "registered", "redirect_uris": []}));
        let routes = Router::new()
            .route("/.well-known/oauth-authorization-server", get(metadata))
            .route("/register", post(register))
            .route("/token", post(Self::token));
        let url = serve(routes.with_state(issuer.clone())).await;
        issuer.ledger().metadata = json!({"issuer": url,
            "authorization_endpoint": format!("{url}/authorize"),
            "token_endpoint": format!("{url}/token"),
            "registration_endpoint": format!("{url}/register")});
        app.desk().metadata = Some(json!({"resource": app.url, "authorization_servers": [url]}));
        issuer
    }

    fn ledger(&self) -> MutexGuard<'_, Ledger> {
        self.ledger.lock().unwrap()
    }

    async fn token(State(it): State<Self>, Form(form): Form<Fields>) -> (StatusCode, Json<Value>) {
        it.ledger().requests.push(form.clone());
        drop(it.gate.read().await);
        let (mut ledger, refusal) = (it.ledger(), Json(json!({"error": "invalid_grant"})));
        if ledger.is_down {
            return (StatusCode::SERVICE_UNAVAILABLE, refusal);
        }
        if form.get("refresh_token").is_some_and(|it| *it != format!("refresh-{}", ledger.issued)) {
            return (StatusCode::BAD_REQUEST, refusal);
        }
        ledger.issued += 1;
        let [access, refresh] = ["access", "refresh"].map(|it| format!("{it}-{}", ledger.issued));
        it.app.desk().accepted = vec![bearer(&access)];
        let tokens = json!({"access_token": access, "refresh_token": refresh,
            "token_type": "Bearer", "expires_in": 600});
        (StatusCode::OK, Json(tokens))
    }
}

async fn start() -> (Rig, GuardedApp, Issuer) {
    let (rig, app) = (Rig::start().await, GuardedApp::accepting(&[bearer("none yet")]).await);
    let issuer = Issuer::of(&app).await;
    assert_eq!(app.save(&rig, json!({})).await["auth"], "oauth");
    (rig, app, issuer)
}

async fn authorize(rig: &Rig, person: &str) -> Reply {
    rig.person(person).send("POST", &format!("{CONNECTION}/authorize"), "").await
}

/// The query that the person would take to the authorization server.
async fn depart(rig: &Rig, person: &str) -> Fields {
    let url = Url::parse(&text(&authorize(rig, person).await.expect(200)["url"])).unwrap();
    url.query_pairs().into_owned().collect()
}

async fn come_back(rig: &Rig, person: &str, app: &str, query: &Fields) -> Reply {
    let browser = rig.app.signed_in(&format!("{person}@example.com")).await;
    browser.get(&format!("/apps/{app}/callback?code=granted&state={}", query["state"])).await
}

async fn connect(rig: &Rig, person: &str) {
    assert_eq!(come_back(rig, person, "tickets", &depart(rig, person).await).await.status, 303);
}

#[tokio::test]
async fn calls_at_once_on_two_nodes_spend_a_refresh_token_once() {
    let (rig, app, issuer) = start().await;
    connect(&rig, "ana").await;
    let (second, _store) = second_node(&rig.app.store).await;
    let nodes = [rig.person("ana"), second.person(&rig.app.org, "ana")];
    let mut approvals = Vec::new();
    for number in 0..6 {
        approvals.push(ask_for(&rig, "ana", json!({"say": number})).await);
    }
    app.desk().accepted = vec![bearer("none, as the token has run out")];

    app.desk().refusals = 0;
    let held = issuer.gate.write().await;
    let decisions = approvals.iter().zip(nodes.iter().cycle()).map(async |(approval, node)| {
        node.post(&format!("{approval}/decision"), json!({"approve": true})).await.expect(200)
    });
    join_all(decisions).await;
    eventually("all wait", async || (app.desk().refusals >= 6).then_some(())).await;
    // Whichever node makes the calls, a listing on each has both need the token.
    let mut saves = Vec::new();
    for (node, refusals) in nodes.into_iter().zip(7..) {
        let content = json!({"content": {"url": app.url}});
        saves.push(tokio::spawn(async move { node.patch(APP, content).await.expect(200) }));
        eventually("it lists", async || (app.desk().refusals >= refusals).then_some(())).await;
    }
    drop(held);
    assert!(join_all(saves).await.iter().all(Result::is_ok));
    for approval in &approvals {
        rig.await_state("ana", approval, "succeeded").await;
    }
    assert_eq!(app.desk().calls, vec![bearer("access-2"); 6]);
    let requests = issuer.ledger().requests.clone();
    assert_eq!(requests.len(), 2);
    assert!(requests.iter().all(|request| request["resource"] == app.url), "{requests:?}");
}

#[tokio::test]
async fn a_token_is_renewed_before_its_end_and_an_outage_ends_no_connection() {
    let (rig, app, issuer) = start().await;
    connect(&rig, "bo").await;
    call_as(&rig, "bo", json!({})).await;
    rig.app.store.move_clock(Duration::from_secs(550));
    issuer.ledger().is_down = true;
    assert_eq!(call_as(&rig, "bo", json!({})).await["state"], "failed");
    let error = rig.person("bo").all("/v1/approvals").await[0]["error"].take();
    assert!(text(&error).contains("sign-in service"), "{error}");

    // As a node leaves it that died while it renewed.
    issuer.ledger().is_down = false;
    rig.execute("UPDATE app_connections SET claimed_until = created_at + 700000000").await;
    let approval = ask_for(&rig, "bo", json!({})).await;
    rig.decide("bo", &approval, true).await.expect(200);
    rig.app.store.move_clock(Duration::from_secs(151));
    rig.await_state("bo", &approval, "succeeded").await;
    assert_eq!(app.desk().calls, ["access-1", "access-2"].map(bearer));
}

#[tokio::test]
async fn the_first_issuer_stays_until_an_editor_starts_afresh() {
    let (rig, app, first) = start().await;
    connect(&rig, "bo").await;
    let second = Issuer::of(&app).await;
    app.save(&rig, json!({})).await;
    let refusal = authorize(&rig, "cy").await.expect(409);
    assert!(text(&refusal["detail"]).contains("another sign-in service"), "{refusal}");
    app.desk().accepted = vec![bearer("none, as the token has run out")];
    call_as(&rig, "bo", json!({})).await;
    assert_eq!([first.ledger().requests.len(), second.ledger().requests.len()], [2, 0]);

    let issuer = app.save(&rig, json!({"start_afresh": true})).await["issuer"].take();
    assert_eq!(issuer, second.ledger().metadata["issuer"]);
    assert!(!is_connected(&rig, "bo").await);
    connect(&rig, "cy").await;
}

#[tokio::test]
async fn a_sign_in_is_good_once_for_its_own_app_as_it_was_and_not_for_long() {
    let (rig, app, issuer) = start().await;
    let twin = json!({"type": "connected_app", "name": "Twin", "content": {"url": app.url}});
    let twin = text(&rig.person("bo").post("/v1/resources", twin).await.expect(201)["id"]);
    let refused = async |app: &str, query: &Fields| {
        let page = come_back(&rig, "bo", app, query).await;
        assert_eq!(page.status, 409);
        assert!(page.text().contains("you did not begin this sign-in"));
    };
    refused(&twin, &depart(&rig, "bo").await).await;

    let query = depart(&rig, "bo").await;
    app.save(&rig, json!({"start_afresh": true})).await;
    refused("tickets", &query).await;

    let query = depart(&rig, "bo").await;
    rig.app.store.move_clock(Duration::from_mins(16));
    refused("tickets", &query).await;

    let query = depart(&rig, "bo").await;
    assert_eq!(come_back(&rig, "bo", "tickets", &query).await.status, 303);
    refused("tickets", &query).await;
    assert_eq!(issuer.ledger().requests.len(), 1);

    // Its pages are no different for a hidden app and a missing one.
    let cy = rig.app.signed_in("cy@example.com").await;
    for page in ["connect", "callback?state=s&code=c"] {
        assert_eq!(cy.get(&format!("/apps/{twin}/{page}")).await.status, 404);
    }
}

#[tokio::test]
async fn a_server_that_would_lead_a_token_or_a_browser_astray_is_refused() {
    let (mut rig, app, issuer) = start().await;
    let closed = Listener::start().await;
    let honest = issuer.ledger().metadata.clone();
    let host = |url: &str| Url::parse(url).unwrap().authority().to_owned();
    let (app_host, issuer_host) = (host(&app.url), host(&text(&honest["issuer"])));
    rig.app.restart(&["--allow-egress", &app_host, "--allow-egress", &issuer_host]).await;
    let refused = async |cause: &str| {
        let refusal = authorize(&rig, "bo").await.expect(409);
        assert!(text(&refusal["detail"]).contains(cause), "{refusal}");
    };
    for (field, value, cause) in [
        ("authorization_endpoint", json!("javascript:alert(1)"), "not a valid http"),
        ("token_endpoint", json!(closed.url), "--allow-egress"),
        ("registration_endpoint", json!(closed.url), "did not register"),
        ("registration_endpoint", Value::Null, "registered by hand"),
        ("code_challenge_methods_supported", json!(["plain"]), "S256"),
        ("issuer", json!(closed.url), "did not describe itself"),
    ] {
        issuer.ledger().metadata[field] = value;
        refused(cause).await;
        issuer.ledger().metadata = honest.clone();
    }
    for (resource, server, cause) in [
        (&app.url, &json!(closed.url), "--allow-egress"),
        (&closed.url, &honest["issuer"], "offers no sign-in"),
    ] {
        app.desk().metadata =
            Some(json!({"resource": resource, "authorization_servers": [server]}));
        refused(cause).await;
    }
    assert!(closed.is_idle().await);
}

#[tokio::test]
async fn a_client_by_hand_comes_before_a_metadata_document_and_that_before_registering() {
    let (mut rig, app, issuer) = start().await;
    issuer.ledger().metadata["client_id_metadata_document_supported"] = json!(true);
    assert_eq!(depart(&rig, "bo").await["client_id"], "registered");

    rig.app.restart(&[LOOPBACK, &["--public-url", "https://viewshed.example"]].concat()).await;
    let query = depart(&rig, "bo").await;
    let document = rig.app.server.anonymous().get("/apps/tickets/client.json").await.expect(200);
    assert_eq!(query["client_id"], "https://viewshed.example/apps/tickets/client.json");
    assert_eq!(document["client_id"], query["client_id"]);
    assert_eq!(document["redirect_uris"], json!([query["redirect_uri"]]));
    let missing = rig.app.server.anonymous().get("/apps/missing/client.json").await.expect(200);
    assert_eq!(missing.to_string(), document.to_string().replace("tickets", "missing"));

    app.save(&rig, json!({"client_id": "by-hand"})).await;
    assert_eq!(depart(&rig, "bo").await["client_id"], "by-hand");
}
