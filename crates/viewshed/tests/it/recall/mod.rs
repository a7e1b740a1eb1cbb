//! What outlives an answer, and how it is taken back: saved answers, receipts, recall and retention.

mod defusing;
mod receipts;
mod retention;
mod saved;
mod taking_back;

use serde_json::{Value, json};
use viewshed_store::backup::{Dump, latest_format, tables};

use crate::agents::rig::{Rig, text};
use crate::support::Store;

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

const PLANTED: &str = "aardwolf";

/// Every table, search index file and new backup that holds [`PLANTED`].
async fn holders(store: &Store) -> Vec<String> {
    let has_it = |bytes: &[u8]| bytes.windows(PLANTED.len()).any(|it| it == PLANTED.as_bytes());
    let (opened, mut found) = (store.open().await, Vec::new());
    let dump = Dump::begin(&opened).await.unwrap();
    for table in tables(latest_format()).await.unwrap() {
        let holds = |cell: &viewshed_store::Value| match cell {
            viewshed_store::Value::Text(Some(text)) => text.contains(PLANTED),
            viewshed_store::Value::Bytes(Some(bytes)) => has_it(bytes),
            _ => false,
        };
        let mut is_held = false;
        let note = |row: Vec<viewshed_store::Value>| {
            is_held |= row.iter().any(holds);
            true
        };
        dump.rows(&table, note).await.unwrap();
        found.extend(is_held.then_some(table.name));
    }
    let folders = walkdir::WalkDir::new(store.data().join("search")).into_iter().flatten();
    let mut indexes = folders.filter(|folder| folder.file_name() == "segments");
    found.extend(indexes.any(|folder| is_in_index(folder.path())).then(|| "the index".into()));
    let backup = store.path(&format!("{:x}.backup", rand::random::<u64>()));
    store.run(&["backup", &backup]).await;
    found.extend(has_it(&std::fs::read(backup).unwrap()).then(|| "the backup".into()));
    found
}

/// Counts the passages that have been removed and not yet erased, which no search would show.
fn is_in_index(folder: &std::path::Path) -> bool {
    let index = tantivy::Index::open_in_dir(folder).unwrap();
    let term = tantivy::Term::from_field_text(index.schema().get_field("terms").unwrap(), PLANTED);
    index.reader().unwrap().searcher().doc_freq(&term).unwrap() > 0
}

fn assert_among(expected: &[&str], found: &[String]) {
    let missing: Vec<_> =
        expected.iter().filter(|it| !found.iter().any(|one| one == **it)).collect();
    assert!(missing.is_empty(), "the test planted nothing in {missing:?}");
}

/// Has the played Helper call `function`, and leaves its request to the model to be answered.
fn call_function(request: crate::agents::rig::Received, function: &str, arguments: Value) {
    let id = format!("call_{}", request.body["messages"].as_array().unwrap().len());
    let call = json!({"index": 0, "id": id,
        "function": {"name": function, "arguments": arguments.to_string()}});
    request.stream().delta(json!({"tool_calls": [call]})).end();
}
