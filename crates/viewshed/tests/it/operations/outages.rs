//! A PostgreSQL of the test's own is stopped, and put back to an earlier state, under running nodes.

use serde_json::json;

use super::cluster::Cluster;
use super::second_node;
use crate::agents::rig::{Events, Listener, text};
use crate::knowledge::remember;
use crate::support::{Client, eventually};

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
    // So that it is the first node's sealer that finds where the trail was cut.
    let frozen = crate::support::Frozen::process(second.child.id().unwrap());
    cluster.while_stopped("rm -r data && mv earlier data");
    wait_until_ready(&ana).await;
    app.admin().get("/v1/audit/checkpoint").await.expect(200);
    drop(frozen);
    wait_until_ready(&bo).await;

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

#[tokio::test]
async fn a_standby_is_unavailable_until_it_is_the_primary() {
    let Some((cluster, app)) = Cluster::with_app().await else { return };
    let record = json!({"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan", "org_wide": true});
    app.import_records(json!([record])).await;
    let bo = app.person("bo");
    cluster.while_stopped("cp -a data standby && touch standby/standby.signal");
    wait_until_ready(&bo).await;
    app.deny("plan", json!({"person": "bo"})).await;

    // The address now leads to a standby that has not heard of the deny.
    cluster.while_stopped("mv data primary && mv standby data");
    for reply in [
        bo.get("/v1/resources/plan").await,
        bo.post("/v1/resources", json!({"type": "prompt", "name": "Lost"})).await,
        bo.get("/readyz").await,
    ] {
        reply.refused(503, "unavailable");
    }
    assert!(app.store.fail(&["export", "--org", "acme"]).await.contains("standby"));

    cluster.while_stopped("rm -r data && mv primary data");
    wait_until_ready(&bo).await;
    assert!(!bo.sees("plan").await);
    bo.create("prompt", "Saved").await;
}
