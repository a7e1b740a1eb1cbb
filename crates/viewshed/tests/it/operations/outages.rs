//! A PostgreSQL of the test's own is stopped, and put back to an earlier state, under running nodes.

use std::process::Command;

use serde_json::json;
use tempfile::TempDir;

use super::{project_path, second_node};
use crate::agents::rig::{Events, LOOPBACK, Listener, text};
use crate::knowledge::remember;
use crate::support::{App, COMPANY, Client, Store, eventually};

struct Cluster(TempDir);

impl Cluster {
    /// None on a run without PostgreSQL.
    async fn with_app() -> Option<(Self, App)> {
        std::env::var_os("VIEWSHED_TEST_POSTGRES")?;
        let cluster = Self(TempDir::new().unwrap());
        let store = Store::at(Some(cluster.run("start")));
        let org = store.create_org("acme").await;
        let app = App { server: store.serve(LOOPBACK).await, store, org };
        app.import(COMPANY).await;
        Some((cluster, app))
    }

    fn script(&self, verb: &str) -> Command {
        let mut command = Command::new(project_path("scripts/postgres"));
        command.arg(verb).arg(self.0.path());
        command
    }

    fn run(&self, verb: &str) -> String {
        let output = self.script(verb).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().into()
    }

    /// Runs a shell command in the cluster's folder while it is stopped.
    fn while_stopped(&self, command: &str) {
        self.run("stop");
        let status = Command::new("sh").args(["-c", command]).current_dir(self.0.path()).status();
        assert!(status.unwrap().success());
        self.run("start");
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        let _ = self.script("stop").output();
    }
}

async fn wait_until_ready(client: &Client) {
    eventually("the node is ready", async || {
        (client.get("/readyz").await.status == 200).then_some(())
    })
    .await;
}

#[tokio::test]
async fn without_its_database_a_node_answers_503_and_then_recovers() {
    let Some((cluster, app)) = Cluster::with_app().await else { return };
    let (second, _store) = second_node(&app.store).await;
    let (ana, hook) = (app.person("ana"), Listener::start().await);
    let agent = ana.create("agent", "Helper").await;
    let manifest = json!({"relay": {"kind": "webhook", "url": hook.url},
        "requested_scopes": [], "knowledge_bases": [], "connected_apps": []});
    ana.put(&format!("/v1/agents/{agent}/manifest"), manifest).await.expect(200);
    ana.post(&format!("/v1/agents/{agent}/credentials"), json!({})).await.expect(201);
    let session = app.server.anonymous().with_header("cookie", &app.session_cookie("ana").await);

    cluster.run("stop");
    for reply in [
        ana.get(&format!("/v1/resources/{agent}")).await,
        ana.get("/v1/resources/missing").await,
        ana.get("/v1/resources").await,
        ana.post("/v1/search", json!({"query": "anything"})).await,
        ana.post("/v1/resources", json!({"type": "prompt", "name": "Lost"})).await,
        ana.get("/v1/events").await,
        ana.get("/readyz").await,
    ] {
        reply.refused(503, "unavailable");
        assert_eq!(reply.header("retry-after"), "1");
    }
    assert_eq!(session.get("/").await.status, 503);
    assert_eq!(ana.get("/healthz").await.status, 200);

    cluster.run("start");
    let elsewhere = second.person(&app.org, "ana");
    wait_until_ready(&ana).await;
    wait_until_ready(&elsewhere).await;
    assert_eq!(ana.all("/v1/resources").await.len(), 1);
    let mut events = Events::open(&elsewhere).await;
    let made = ana.post("/v1/conversations", json!({"agent": agent})).await.expect(201);
    let messages = format!("/v1/conversations/{}/messages", text(&made["id"]));
    ana.post(&messages, json!({"text": "Back again"})).await.expect(201);
    assert_eq!(hook.accept().await["data"]["message"]["text"], "Back again");
    // A node whose listener was still reconnecting says `resync` instead.
    let (name, _) = events.next().await.unwrap();
    assert!(matches!(name.as_str(), "message.created" | "resync"), "{name}");
    assert_eq!(app.store.run(&["audit", "verify", "--org", "acme"]).await["status"], "intact");
}

#[tokio::test]
async fn a_database_put_back_takes_every_index_with_it() {
    let Some((cluster, app)) = Cluster::with_app().await else { return };
    let (second, _store) = second_node(&app.store).await;
    let (ana, bo) = (app.person("ana"), second.person(&app.org, "bo"));
    let share = async |id: &str| {
        ana.share(id, "restricted", json!([{"person": "bo"}]), json!([])).await.expect(200)
    };
    let found = async |client: &Client| {
        let items = client.post("/v1/search", json!({"query": "fact"})).await.expect(200);
        items["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| text(&item["text"]))
            .collect::<Vec<_>>()
    };
    let base = ana.create("knowledge_base", "Handbook").await;
    remember(&ana, &base, json!({"text": "An early fact"})).await;
    let kept = app.store.count_rows("audit_entries").await;
    app.admin().get("/v1/audit/checkpoint").await.expect(200);
    cluster.while_stopped("cp -a data earlier");
    wait_until_ready(&ana).await;
    wait_until_ready(&bo).await;

    share(&base).await;
    remember(&ana, &base, json!({"text": "A lost fact"})).await;
    assert_eq!(found(&bo).await.len(), 2);
    app.admin().get("/v1/audit/checkpoint").await.expect(200);
    cluster.while_stopped("rm -r data && mv earlier data");
    wait_until_ready(&ana).await;

    // As many commits as were lost, so that the revision's number is the one the second node knows.
    let other = ana.create("prompt", "Another history").await;
    remember(&ana, &base, json!({"text": "A new fact"})).await;
    assert!(!bo.sees(&base).await && found(&bo).await.is_empty());
    let elsewhere = second.person(&app.org, "ana");
    assert!(elsewhere.sees(&other).await);
    let mut facts = found(&elsewhere).await;
    facts.sort();
    assert_eq!(facts, ["A new fact", "An early fact"]);
    let message = app.store.fail(&["audit", "verify", "--org", "acme"]).await;
    assert!(message.contains(&format!("entry {} ", kept + 1)), "{message}");
}
