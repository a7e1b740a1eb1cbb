//! Knowledge bases, memory, search and SharePoint.

mod command;
mod documents;
mod index;
mod load;
mod memory;
mod microsoft;
mod outages;
mod permissions;
mod reading;
mod search;
pub mod sharepoint;

pub use microsoft::LIBRARY;
use serde_json::{Value, json};

use crate::support::{App, Client, Reply};

/// A base of Ana's that Sales can read.
async fn shared_base(app: &App) -> String {
    let ana = app.person("ana");
    let base = ana.create("knowledge_base", "Handbook").await;
    ana.share(&base, "restricted", json!([{"department": "sales"}]), json!([])).await.expect(200);
    base
}

async fn send_file(client: &Client, base: &str, name: &str, file: impl AsRef<[u8]>) -> Reply {
    client.send("POST", &format!("/v1/knowledge/{base}/documents?name={name}"), file).await
}

pub async fn upload(client: &Client, base: &str, name: &str, text: &str) -> String {
    id_of(&send_file(client, base, name, text).await.expect(201))
}

pub async fn remember(client: &Client, base: &str, statement: Value) -> String {
    id_of(&client.post(&format!("/v1/knowledge/{base}/statements"), statement).await.expect(201))
}

fn id_of(item: &Value) -> String {
    item["id"].as_str().unwrap().into()
}

fn each<'a>(items: &'a [Value], field: &str) -> Vec<&'a str> {
    items.iter().map(|item| item[field].as_str().unwrap()).collect()
}

async fn search_with(client: &Client, search: Value) -> Vec<Value> {
    client.post("/v1/search", search).await.expect(200)["items"].as_array().unwrap().clone()
}

async fn search(client: &Client, query: &str) -> Vec<Value> {
    search_with(client, json!({"query": query})).await
}

/// The texts that a query finds, best first.
async fn found(client: &Client, query: &str) -> Vec<String> {
    each(&search(client, query).await, "text").into_iter().map(String::from).collect()
}
