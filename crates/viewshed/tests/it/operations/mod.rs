//! Running it: the audit trail, backups, several nodes, crashes and a proxy.

mod audit_api;
mod audit_chain;
mod backup;
mod certificates;
pub mod cluster;
mod crashes;
mod demo;
mod first_release;
mod help;
mod nodes;
mod outages;
mod proxy;
mod releases;
mod serving;

use serde_json::Value;
use viewshed_store::sql;

use crate::agents::rig::{LOOPBACK, text};
use crate::support::{App, Server, Store};

/// Runs statements straight on the database, as whoever holds it could.
pub async fn tamper(store: &Store, statements: &[&str]) {
    let database = store.open().await;
    let transaction = database.begin().await.unwrap();
    for statement in statements {
        sql(statement.to_string()).execute(&transaction).await.unwrap();
    }
    transaction.commit().await.unwrap();
    database.close().await;
}

/// Gives `to` the master key of `from`.
pub fn share_master_key(from: &Store, to: &Store) {
    std::fs::create_dir_all(to.data()).unwrap();
    std::fs::copy(from.data().join("master.key"), to.data().join("master.key")).unwrap();
}

/// Replaces the app's store and server with ones made from `backup`. Returns what the command said.
pub async fn restore(app: &mut App, backup: &str, flags: &[&str]) -> Value {
    let store = Store::new().await;
    share_master_key(&app.store, &store);
    std::fs::write(store.path("backup"), backup).unwrap();
    let printed = store.run(&[&["restore", &store.path("backup")], flags].concat()).await;
    app.server = store.serve(LOOPBACK).await;
    app.store = store;
    printed
}

/// Gives the app a new service key, as a restore ends the old one.
pub async fn readmit(app: &mut App) {
    let create = ["key", "create", "--org", "acme", "--scope", "act_as,import,authzen,scim"];
    app.org.key = text(&app.store.run(&create).await["key"]);
}

/// Import lines for `count` prompts of Ana's, whose ids start with `prefix`.
fn prompts(prefix: &str, count: usize) -> String {
    let line = |number| {
        let id = format!("{prefix}{number}");
        let record = serde_json::json!({"kind": "resource", "id": id, "type": "prompt", "name": id, "owner": "ana"});
        format!("{record}\n")
    };
    (0..count).map(line).collect()
}

/// A file or folder of the repository.
fn project_path(path: &str) -> String {
    format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))
}

/// Another node on the same database. On PostgreSQL it shares only the master key with the first.
/// Keep the store for as long as the server.
pub async fn second_node(first: &Store) -> (Server, Store) {
    let own = Store::at(first.database_url.clone());
    share_master_key(first, &own);
    let store = if first.database_url.is_some() { &own } else { first };
    (store.serve(LOOPBACK).await, own)
}
