//! What outlives an answer, and how it is taken back: saved answers, receipts, recall and retention.

mod defusing;
mod saved;

use serde_json::{Value, json};

use crate::agents::rig::{Rig, text};

/// A whole exchange in which Helper searches for `query`, cites all it finds and answers `words`.
async fn answer(rig: &Rig, person: &str, conversation: &str, query: &str, words: &str) -> String {
    let asked = rig.ask_in(person, conversation, "Tell me").await;
    let hits = if query.is_empty() { Vec::new() } else { rig.search(&asked.data, query).await };
    let citations: Vec<&Value> = hits.iter().map(|hit| &hit["ref"]).collect();
    let reply = rig.call("replies", &asked.data, json!({"text": words, "citations": citations}));
    text(&reply.await.expect(201)["id"])
}

/// The new artifact's id.
async fn save(rig: &Rig, person: &str, message: &str) -> String {
    let path = format!("/v1/messages/{message}/artifact");
    text(&rig.person(person).post(&path, json!({"name": "Notes"})).await.expect(201)["id"])
}

/// An artifact's file, or none if it is withheld. Its content must say the same.
async fn file(rig: &Rig, person: &str, artifact: &str) -> Option<String> {
    let (client, path) = (rig.person(person), format!("/v1/resources/{artifact}"));
    let content = client.get(&path).await.expect(200)["content"].take();
    let file = client.get(&format!("{path}/file")).await;
    if content == json!({"withheld": true}) {
        file.not_found();
        return None;
    }
    assert_eq!((file.status, &content["file"]["size"]), (200, &json!(file.bytes.len())));
    Some(file.text())
}
