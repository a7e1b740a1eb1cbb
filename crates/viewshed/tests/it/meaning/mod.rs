//! Search by meaning: its ranking, its vectors' life, and what happens without a model.

mod failures;
mod ranking;
mod real_model;
mod stand_in;
mod vectors;

use serde_json::{Value, json};
pub use stand_in::StandIn;

use crate::support::{App, Client, eventually};

/// A server that embeds with a stand-in, and a base of Ana's that Sales can read.
async fn start() -> (App, StandIn) {
    let stand_in = StandIn::start().await;
    (start_with(&stand_in.flags()).await, stand_in)
}

const BASE: &str = "handbook";

async fn start_with(flags: &[&str]) -> App {
    let app = App::start_with(flags).await;
    let base = json!({"kind": "resource", "id": BASE, "type": "knowledge_base", "name": "Handbook",
        "owner": "ana", "allow": [{"department": "sales"}]});
    app.import_records(json!([base])).await;
    app
}

async fn pending(client: &Client, base: &str) -> Value {
    client.get(&format!("/v1/knowledge/{base}/status")).await.expect(200)["pending"].take()
}

pub async fn until_embedded(client: &Client, base: &str) {
    eventually("all is embedded", async || (pending(client, base).await == 0).then_some(())).await;
}

async fn hits(client: &Client, query: &str, mode: &str) -> Vec<Value> {
    let mut answer =
        client.post("/v1/search", json!({"query": query, "mode": mode})).await.expect(200);
    serde_json::from_value(answer["items"].take()).unwrap()
}

/// The text of the best hit, or nothing.
async fn best(client: &Client, query: &str, mode: &str) -> String {
    hits(client, query, mode).await.first().map_or("", |hit| hit["text"].as_str().unwrap()).into()
}

/// A Markdown file of `count` passages that hold `marker`.
fn sections(count: usize, marker: &str) -> String {
    (0..count).map(|number| format!("# Part {number}\n{marker} w{number}\n")).collect()
}

/// Waits until System says `words`, and returns the page.
async fn system_says(app: &App, words: &str) -> String {
    let admin = app.signed_in(&app.org.admin).await;
    let says = async || Some(admin.get("/system").await.text()).filter(|page| page.contains(words));
    eventually(words, says).await
}
