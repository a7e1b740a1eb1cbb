//! AuthZEN: the same answers as the API, in the standard's forms.

mod evaluations;
mod searches;

use serde_json::{Value, json};

use crate::support::{App, Reply};

const ENDPOINTS: [&str; 5] =
    ["evaluation", "evaluations", "search/subject", "search/resource", "search/action"];

/// `quotes` is Ana's, for Sales but not contractors. `handbook` is Cy's, for everyone. `draft` is
/// Cy's alone.
async fn start() -> App {
    let app = App::start().await;
    let prompt = |id, owner| json!({"kind": "resource", "id": id, "type": "prompt", "name": id, "owner": owner});
    let mut records = [prompt("quotes", "ana"), prompt("handbook", "cy"), prompt("draft", "cy")];
    records[0]["allow"] = json!([{"department": "sales"}]);
    records[0]["deny"] = json!([{"group": "contractors"}]);
    records[1]["org_wide"] = true.into();
    app.import_records(json!(records)).await;
    app
}

fn question(person: &str, action: &str, prompt: &str) -> Value {
    json!({
        "subject": {"type": "user", "id": person},
        "action": {"name": action},
        "resource": {"type": "prompt", "id": prompt},
    })
}

fn with(mut request: Value, name: &str, value: Value) -> Value {
    request[name] = value;
    request
}

async fn ask(app: &App, endpoint: &str, request: Value) -> Reply {
    app.key().post(&format!("/access/v1/{endpoint}"), request).await
}

async fn decide(app: &App, request: Value) -> bool {
    let answer = ask(app, "evaluation", request).await.expect(200);
    assert_eq!(answer.as_object().unwrap().len(), 1, "a decision carries no reason");
    answer["decision"].as_bool().unwrap()
}

#[tokio::test]
async fn hidden_equals_missing_at_every_endpoint() {
    let app = start().await;
    let other = app.store.create_org("other").await;
    let foreign = json!({"kind": "resource", "id": "foreign", "type": "prompt", "name": "F", "org_wide": true});
    app.server.bearer(&other.key).post("/v1/import", foreign).await.expect(200);

    let batch = |person, action, id| json!({"evaluations": [question(person, action, id)]});
    for action in ["read", "write", "share"] {
        for (person, id) in
            [("bo", "quotes"), ("max", "quotes"), ("ana", "draft"), ("ana", "foreign")]
        {
            for endpoint in ["evaluation", "evaluations", "search/action"] {
                let form = if endpoint == "evaluations" { batch } else { question };
                let hidden = ask(&app, endpoint, form(person, action, id)).await;
                let missing = ask(&app, endpoint, form(person, action, "no_such_id")).await;
                assert_eq!((hidden.status, hidden.wire()), (200, missing.wire()), "{endpoint}");
            }
        }
    }
    let audience = async |id| ask(&app, "search/subject", question("", "read", id)).await.wire();
    assert_eq!(audience("foreign").await, audience("no_such_id").await);

    let first_page = with(question("ana", "read", ""), "page", json!({"limit": 1}));
    let with_hidden = ask(&app, "search/resource", first_page.clone()).await.wire();
    app.import_records(json!([{"kind": "resource", "id": "draft", "deleted": true}])).await;
    assert_eq!(ask(&app, "search/resource", first_page).await.wire(), with_hidden);
}

#[tokio::test]
async fn only_an_authzen_key_gets_an_answer() {
    let app = start().await;
    let narrow = app.store.run(&["key", "create", "--org", "acme", "--scope", "act_as,scim"]).await;
    for endpoint in ENDPOINTS {
        for secret in ["wrong", &app.org.admin_token, narrow["key"].as_str().unwrap()] {
            let path = format!("/access/v1/{endpoint}");
            let reply =
                app.server.bearer(secret).post(&path, question("ana", "read", "quotes")).await;
            assert!(reply.expect(401).is_string());
        }
    }
}

#[tokio::test]
async fn a_malformed_request_is_a_400_with_its_request_id() {
    let app = start().await;
    let good = || question("ana", "read", "quotes");
    let client = app.key().with_header("x-request-id", "trace-7");
    for endpoint in ENDPOINTS {
        let path = format!("/access/v1/{endpoint}");
        let extra = with(good(), "unknown", json!([1]));
        let answered = client.post(&path, with(extra, "context", json!({"ip": "x"}))).await;
        assert_eq!((answered.status, answered.header("x-request-id")), (200, "trace-7"));
        for (name, value) in [
            ("subject", Value::Null),
            ("subject", json!("ana")),
            ("subject", json!(["user", "ana"])),
            ("subject", json!({"id": "ana"})),
            ("subject", json!({"type": "user", "id": 7})),
            ("resource", Value::Null),
            ("resource", json!({"id": "quotes"})),
            ("resource", json!({"type": "prompt", "id": "quotes", "properties": 1})),
            ("action", json!({})),
            ("action", json!({"name": 7})),
            ("context", json!("now")),
        ] {
            let reply = client.post(&path, with(good(), name, value)).await;
            assert!(reply.expect(400).as_str().unwrap().contains(name), "{reply:?}");
            assert_eq!(reply.header("x-request-id"), "trace-7");
        }
        for body in ["", "{", "[]"] {
            client
                .with_header("content-type", "application/json")
                .send("POST", &path, body)
                .await
                .expect(400);
        }
        let as_text = client.with_header("content-type", "text/plain");
        as_text.send("POST", &path, good().to_string()).await.expect(400);
    }
    for (name, value) in [("subject", json!({"type": "user"})), ("action", Value::Null)] {
        ask(&app, "evaluation", with(good(), name, value.clone())).await.expect(400);
        ask(&app, "search/resource", with(good(), name, value)).await.expect(400);
    }
}

#[tokio::test]
async fn the_metadata_names_every_endpoint_under_the_public_url() {
    let app = App::start_with(&["--public-url", "https://ai.example.com"]).await;
    let metadata =
        app.server.anonymous().get("/.well-known/authzen-configuration").await.expect(200);
    assert_eq!(metadata["policy_decision_point"], "https://ai.example.com");
    let names = [
        "access_evaluation",
        "access_evaluations",
        "search_subject",
        "search_resource",
        "search_action",
    ];
    for (name, path) in names.iter().zip(ENDPOINTS) {
        assert_eq!(
            metadata[format!("{name}_endpoint")],
            format!("https://ai.example.com/access/v1/{path}")
        );
    }
}
