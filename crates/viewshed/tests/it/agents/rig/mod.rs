//! A company with one webhook agent, whose server the test plays by hand.

mod app;
mod listener;
mod stall;
mod stream;

pub use app::TicketApp;
pub use listener::{Listener, Received};
use serde_json::{Value, json};
pub use stall::SlowRoad;
pub use stream::Events;
use viewshed_store::sql;

use crate::support::{App, Client, Reply, eventually};

pub const LOOPBACK: &[&str] = &["--allow-egress", "127.0.0.0/8"];
/// How long a node that has died holds its jobs.
pub const LEASE: std::time::Duration = std::time::Duration::from_secs(12);
pub const SCOPES: [&str; 5] =
    ["knowledge:read", "memory:read", "memory:write", "actions:request", "profile:read"];
pub const MANIFEST: &str = "/v1/agents/helper/manifest";
pub const SECRET_FACT: &str = "The discount ceiling is 37 percent.";

/// Ana owns all three. Everyone sees the agent and the app; only Sales (Ana and Bo) the base.
const RESOURCES: &str = r#"
{"kind":"resource","id":"helper","type":"agent","name":"Helper","owner":"ana","org_wide":true}
{"kind":"resource","id":"pricing","type":"knowledge_base","name":"Price book","owner":"ana","allow":[{"department":"sales"}]}
{"kind":"resource","id":"tickets","type":"connected_app","name":"Tickets","owner":"ana","org_wide":true}
"#;

pub struct Rig {
    pub app: App,
    pub hook: Listener,
    pub token: String,
}

/// A message that has been sent, and the `data` of its delivery.
pub struct Asked {
    pub conversation: String,
    pub message: String,
    pub data: Value,
}

pub fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text")).into()
}

pub fn fields(value: &Value) -> String {
    let mut names: Vec<&str> = value.as_object().unwrap().keys().map(String::as_str).collect();
    names.sort_unstable();
    names.join(" ")
}

pub fn webhook(url: &str) -> Value {
    manifest(json!({"kind": "webhook", "url": url}))
}

pub fn manifest(relay: Value) -> Value {
    json!({"relay": relay, "requested_scopes": SCOPES,
        "knowledge_bases": ["pricing"], "connected_apps": ["tickets"]})
}

impl Rig {
    pub async fn start() -> Self {
        let (app, hook) = (App::start_with(LOOPBACK).await, Listener::start().await);
        app.import(RESOURCES).await;
        app.person("ana").put(MANIFEST, webhook(&hook.url)).await.expect(200);
        let mut rig = Self { app, hook, token: String::new() };
        rig.token = rig.rotate("helper", json!({})).await;
        rig
    }

    /// Puts [`SECRET_FACT`] in the bound base.
    pub async fn with_document(self) -> Self {
        let path = "/v1/knowledge/pricing/documents?name=discounts.txt";
        self.person("ana").send("POST", path, SECRET_FACT).await.expect(201);
        self
    }

    /// Moves Helper to a model that the rig's listener serves, and returns the model's path.
    pub async fn on_model(&self, fields: Value) -> String {
        let mut model = json!({"name": "Small", "url": format!("{}/v1", self.hook.url),
            "model": "small-1", "api_key": "key-marker"});
        model.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        let id = text(&self.app.admin().post("/v1/models", model).await.expect(201)["id"]);
        let relay = json!({"kind": "model", "model": id, "instructions": "Be brief."});
        self.person("ana").put(MANIFEST, manifest(relay)).await.expect(200);
        format!("/v1/models/{id}")
    }

    /// Points the bound app at an MCP server.
    pub async fn connect_app(&self) -> TicketApp {
        let app = TicketApp::start().await;
        let content = json!({"content": {"url": app.url, "secret": "app-secret-marker"}});
        self.person("ana").patch("/v1/resources/tickets", content).await.expect(200);
        app
    }

    /// Another agent of Ana's that everyone sees: its id, token and server.
    pub async fn second_agent(&self) -> (&'static str, String, Listener) {
        let record = json!({"kind": "resource", "id": "rival", "type": "agent", "name": "Rival",
            "owner": "ana", "org_wide": true});
        self.app.import_records(json!([record])).await;
        let hook = Listener::start().await;
        self.person("ana").put("/v1/agents/rival/manifest", webhook(&hook.url)).await.expect(200);
        ("rival", self.rotate("rival", json!({})).await, hook)
    }

    pub async fn rotate(&self, agent: &str, body: Value) -> String {
        let path = format!("/v1/agents/{agent}/credentials");
        text(&self.person("ana").post(&path, body).await.expect(201)["token"])
    }

    pub fn person(&self, id: &str) -> Client {
        self.app.person(id)
    }

    pub async fn grant(&self, person: &str, scopes: &[&str]) {
        let grant = json!({"granted_scopes": scopes});
        self.person(person).put("/v1/agents/helper/membership", grant).await.expect(200);
    }

    pub async fn suspend(&self, person: &str, suspended: bool) {
        let path = format!("/v1/people/{person}");
        self.app.admin().patch(&path, json!({"suspended": suspended})).await.expect(200);
    }

    pub async fn open(&self, person: &str, agent: &str) -> String {
        let made = self.person(person).post("/v1/conversations", json!({"agent": agent})).await;
        text(&made.expect(201)["id"])
    }

    /// A conversation with Helper that the first of `people` started.
    pub async fn open_together(&self, people: &[&str]) -> String {
        let conversation = self.open(people[0], "helper").await;
        for person in &people[1..] {
            let path = format!("/v1/conversations/{conversation}/members/{person}");
            self.person(people[0]).send("PUT", &path, "").await.expect(204);
        }
        conversation
    }

    pub async fn try_send(&self, person: &str, conversation: &str, text: &str) -> Reply {
        let path = format!("/v1/conversations/{conversation}/messages");
        self.person(person).post(&path, json!({"text": text})).await
    }

    pub async fn send(&self, person: &str, conversation: &str, words: &str) -> String {
        text(&self.try_send(person, conversation, words).await.expect(201)["id"])
    }

    /// Sends a message, and accepts its delivery.
    pub async fn ask_in(&self, person: &str, conversation: &str, words: &str) -> Asked {
        let message = self.send(person, conversation, words).await;
        let data = self.hook.accept().await["data"].take();
        assert_eq!(data["message"]["text"], words);
        self.await_status(person, &message, "delivered").await;
        Asked { conversation: conversation.into(), message, data }
    }

    pub async fn ask(&self, person: &str, words: &str) -> Asked {
        self.ask_in(person, &self.open(person, "helper").await, words).await
    }

    /// Calls as Helper, with the id of the delivery whose `data` is given.
    pub async fn call(&self, name: &str, data: &Value, body: Value) -> Reply {
        self.call_as(&self.token, name, data, body).await
    }

    pub async fn call_as(&self, token: &str, name: &str, data: &Value, mut body: Value) -> Reply {
        body["delivery_id"] = data["delivery_id"].clone();
        self.app.server.bearer(token).post(&format!("/v1/agent/{name}"), body).await
    }

    pub async fn search(&self, data: &Value, query: &str) -> Vec<Value> {
        let found = self.call("search", data, json!({"query": query})).await.expect(200);
        found["items"].as_array().unwrap().clone()
    }

    pub async fn reply(&self, data: &Value, words: &str) -> String {
        text(&self.call("replies", data, json!({"text": words})).await.expect(201)["id"])
    }

    /// Asks to call the app's tool, and returns the approval's path.
    pub async fn request(&self, data: &Value, arguments: Value) -> String {
        let asked = self.call("actions", data, action(arguments)).await.expect(202);
        format!("/v1/approvals/{}", text(&asked["id"]))
    }

    pub async fn decide(&self, person: &str, approval: &str, approve: bool) -> Reply {
        self.person(person).post(&format!("{approval}/decision"), json!({"approve": approve})).await
    }

    pub async fn message(&self, person: &str, id: &str) -> Value {
        self.person(person).get(&format!("/v1/messages/{id}")).await.expect(200)
    }

    pub async fn messages(&self, person: &str, conversation: &str) -> Vec<Value> {
        self.person(person).all(&format!("/v1/conversations/{conversation}/messages")).await
    }

    pub async fn await_status(&self, person: &str, message: &str, status: &str) {
        eventually(&format!("the delivery is {status}"), async || {
            (self.message(person, message).await["delivery"]["status"] == status).then_some(())
        })
        .await;
    }

    pub async fn await_state(&self, person: &str, approval: &str, state: &str) -> Value {
        eventually(&format!("the approval is {state}"), async || {
            Some(self.person(person).get(approval).await.expect(200))
                .filter(|approval| approval["state"] == state)
        })
        .await
    }

    /// Changes rows directly.
    pub async fn execute(&self, statement: &'static str) {
        assert_ne!(sql(statement).commit(&self.app.store.open().await).await.unwrap(), 0);
    }

    /// How many rows there are of all that an agent can write.
    pub async fn footprint(&self) -> Vec<usize> {
        let (store, mut counts) = (self.app.store.open().await, Vec::new());
        // The key that the tests act with is audited for reading, this count's own reads included.
        let audited = "audit_entries WHERE action <> 'act_as.used'";
        for table in ["messages", "approvals", "delivery_passages", "passages", audited] {
            counts.push(
                sql(format!("SELECT COUNT(*) FROM {table}")).count(store.db()).await.unwrap(),
            );
        }
        // SQLite's one node keeps drafts in memory, so they are counted as a member sees them.
        let listed = self.person("cy").get("/v1/conversations").await.text();
        counts.push(listed.matches("drf_").count());
        counts
    }
}

pub fn action(arguments: Value) -> Value {
    json!({"app": "tickets", "tool": "open_ticket", "arguments": arguments})
}

/// A valid body for each call.
pub fn every_call() -> [(&'static str, Value); 8] {
    [
        ("drafts", json!({"text": "Hel"})),
        ("search", json!({"query": "discount"})),
        ("documents", json!({"name": "discounts.txt"})),
        ("skills", json!({})),
        ("memories", json!({"text": "Likes tea"})),
        ("profile", json!({})),
        ("actions", action(json!({"title": "Printer"}))),
        ("replies", json!({"text": "Hello"})),
    ]
}

/// Fails instead of hanging.
pub async fn soon<T>(what: &str, future: impl Future<Output = T>) -> T {
    let limit = std::time::Duration::from_secs(60);
    tokio::time::timeout(limit, future)
        .await
        .unwrap_or_else(|_| panic!("gave up waiting for {what}"))
}

pub async fn serve(router: axum::Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    url
}
