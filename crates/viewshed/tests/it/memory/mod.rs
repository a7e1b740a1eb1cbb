//! What one request may add to the server's memory, judged by its peak resident size.

mod apps;
mod bodies;
mod imports;
mod lists;
mod pages;

use serde_json::{Value, json};

use crate::agents::rig::LOOPBACK;
use crate::support::App;

/// For a request of up to a quarter of this.
pub const MIB_A_REQUEST: usize = 150;

fn status_mib(app: &App, field: &str) -> usize {
    let process = app.server.child.id().unwrap();
    let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
    let kib = status.lines().find_map(|line| line.strip_prefix(field)).unwrap();
    kib.trim_end_matches("kB").trim().parse::<usize>().unwrap() >> 10
}

/// What `work` gives, and how many MiB the server's peak rose over its size before.
pub async fn growth<T>(app: &App, work: impl Future<Output = T>) -> (T, usize) {
    let process = app.server.child.id().unwrap();
    std::fs::write(format!("/proc/{process}/clear_refs"), "5").unwrap();
    let before = status_mib(app, "VmRSS:");
    let outcome = work.await;
    let grown = status_mib(app, "VmHWM:").saturating_sub(before);
    println!("the server grew by {grown} MiB");
    (outcome, grown)
}

async fn within_bound<T>(app: &App, work: impl Future<Output = T>) -> T {
    let (outcome, grown) = growth(app, work).await;
    assert!(grown <= MIB_A_REQUEST, "one request added {grown} MiB");
    outcome
}

/// Memory that the set-up freed would otherwise hide what the next request takes.
async fn start_afresh(app: &mut App) {
    app.restart(LOOPBACK).await;
    app.admin().get("/v1/me").await.expect(200);
}

/// Imports by command, which has no limit.
async fn load(app: &App, records: impl Iterator<Item = Value>) {
    let path = app.store.path("records.jsonl");
    std::fs::write(&path, records.map(|record| format!("{record}\n")).collect::<String>()).unwrap();
    app.store.run(&["import", "--org", "acme", &path]).await;
}

/// Groups `g0` to `g3999`, enough for the most rules that a resource can have.
fn groups() -> impl Iterator<Item = Value> {
    (0..4_000)
        .map(|n| json!({"kind": "group", "id": format!("g{n}"), "name": format!("{n:x<200}")}))
}

fn rules(groups: std::ops::Range<usize>) -> Value {
    groups.map(|n| json!({"group": format!("g{n}")})).collect()
}

fn crowded_resource(id: &str) -> Value {
    json!({"kind": "resource", "id": id, "type": "prompt", "name": id, "owner": "ana",
        "allow": rules(0..2_000), "deny": rules(2_000..4_000)})
}
