//! Two nodes on one database. On SQLite they are two processes on one file.

use std::cell::Cell;

use axum::http::StatusCode;
use futures_util::future::join_all;
use serde_json::{Value, json};

use super::second_node;
use crate::agents::rig::{Events, Rig, text, webhook};
use crate::support::{Client, Server, json_lines};

/// One person's base, agent and conversation, which are about to be taken from them.
struct Holdings {
    person: String,
    base: String,
    agent: String,
    agent_token: String,
    conversation: String,
    delivery: Value,
}

impl Holdings {
    async fn make(rig: &Rig, round: usize) -> Self {
        let [person, base, agent] =
            ["person", "base", "agent"].map(|kind| format!("{kind}{round}"));
        let shared = |id, kind| {
            json!({"kind": "resource", "id": id, "type": kind, "name": id, "owner": "ana",
                "allow": [{"person": person}]})
        };
        let email = format!("{person}@example.com");
        let record = json!({"kind": "person", "id": person, "name": person, "email": email});
        let records = json!([record, shared(&base, "knowledge_base"), shared(&agent, "agent")]);
        rig.app.import_records(records).await;
        let ana = rig.person("ana");
        crate::knowledge::remember(&ana, &base, json!({"text": "A marker"})).await;
        ana.put(&format!("/v1/agents/{agent}/manifest"), webhook(&rig.hook.url)).await.expect(200);
        let agent_token = rig.rotate(&agent, json!({})).await;
        let conversation = rig.open(&person, &agent).await;
        let delivery = rig.ask_in(&person, &conversation, "Hello").await.data["delivery_id"].take();
        Self { person, base, agent, agent_token, conversation, delivery }
    }

    /// Whether each way in works: an open, a list, a search, a conversation and the agent's call.
    async fn reached(&self, rig: &Rig, node: &Server) -> [bool; 5] {
        let (person, agent) =
            (node.person(&rig.app.org, &self.person), node.bearer(&self.agent_token));
        let open = format!("/v1/resources/{}", self.base);
        let conversation = format!("/v1/conversations/{}", self.conversation);
        let replies = tokio::join!(
            person.get(&open),
            person.get("/v1/resources?type=knowledge_base"),
            person.post("/v1/search", json!({"query": "marker"})),
            person.get(&conversation),
            agent.post("/v1/agent/drafts", json!({"delivery_id": self.delivery, "text": "H"})),
        );
        let marks = [&self.base, &self.base, &self.base, &self.agent, ""];
        let mut marks = marks.into_iter();
        <[_; 5]>::from(replies).map(|reply| {
            assert!(matches!(reply.status, 200 | 401 | 404), "{reply:?}");
            reply.text().contains(marks.next().unwrap()) && reply.status == 200
        })
    }

    async fn take_away(&self, key: &Client, how: &str) {
        let both = |field: &str, value: Value| {
            [&self.base, &self.agent].map(|id| json!({"kind": "resource", "id": id, field: value}))
        };
        let records = match how {
            "deny" => both("deny", json!([{"person": self.person}])).to_vec(),
            "delete" => both("deleted", json!(true)).to_vec(),
            _ => vec![json!({"kind": "person", "id": self.person, "suspended": true})],
        };
        key.send("POST", "/v1/import", json_lines(&records)).await.expect(200);
    }
}

#[tokio::test]
async fn no_node_gives_the_old_answer_after_a_change_is_acknowledged() {
    let rig = Rig::start().await;
    let (second, _store) = second_node(&rig.app.store).await;
    let nodes = [&rig.app.server, &second];
    for (round, how) in ["deny", "suspend", "delete"].repeat(4).into_iter().enumerate() {
        let holdings = Holdings::make(&rig, round).await;
        let (writer, other) = (nodes[round % 2], nodes[1 - round % 2]);
        assert_eq!(holdings.reached(&rig, other).await, [true; 5]);

        let acknowledged = Cell::new(false);
        let change = async {
            holdings.take_away(&writer.bearer(&rig.app.org.key), how).await;
            acknowledged.set(true);
            assert_eq!(holdings.reached(&rig, other).await, [false; 5], "after a {how}");
        };
        let read = async |node| {
            while !acknowledged.get() {
                holdings.reached(&rig, node).await;
            }
            assert_eq!(holdings.reached(&rig, node).await, [false; 5], "after a {how}");
        };
        let write = async |node: &Server| {
            while !acknowledged.get() {
                node.person(&rig.app.org, "cy").create("prompt", "Meanwhile").await;
            }
        };
        // Every other pair of rounds leaves the other node idle, so that nothing else wakes it.
        let busy = if round % 4 < 2 { &nodes[..] } else { &[] };
        let (reads, writes) = (busy.iter().copied().map(&read), busy.iter().copied().map(&write));
        tokio::join!(change, join_all(reads), join_all(writes));
    }
}

#[tokio::test]
async fn of_two_saves_on_two_nodes_one_wins() {
    let rig = Rig::start().await;
    let (second, _store) = second_node(&rig.app.store).await;
    let nodes = [rig.person("ana"), second.person(&rig.app.org, "ana")];
    for version in 1..=10 {
        let save = json!({"version": version, "level": "restricted", "allow": [{"person": "cy"}], "deny": []});
        let saves =
            nodes.iter().map(|node| node.put("/v1/visibility/resources/pricing", save.clone()));
        let mut statuses: Vec<u16> =
            join_all(saves).await.iter().map(|reply| reply.status).collect();
        statuses.sort_unstable();
        assert_eq!(statuses, [200, 409]);
    }
}

#[tokio::test]
async fn events_cross_nodes_and_obey_the_other_nodes_deny() {
    let rig = Rig::start().await;
    if !crate::support::postgres_or_skip() {
        return; // Events travel between nodes through PostgreSQL.
    }
    let (second, _store) = second_node(&rig.app.store).await;
    let (rival, _, _rival_hook) = rig.second_agent().await;
    let shared = rig.open_together(&["cy", "bo"]).await;
    let mut events = Events::open(&second.person(&rig.app.org, "bo")).await;
    let heard = rig.ask_in("cy", &shared, "For both").await.message;
    assert_eq!(events.until("message.created").await["message_id"], heard);

    rig.app.deny("helper", json!({"person": "bo"})).await;
    rig.ask_in("cy", &shared, "Not for Bo").await;
    let own = rig.send("bo", &rig.open("bo", rival).await, "For Bo").await;
    assert_eq!(events.until("message.created").await["message_id"], own);
    rig.suspend("bo", true).await;
    while events.next().await.is_some() {}
}

#[tokio::test]
async fn two_nodes_deliver_in_order_and_stop_at_a_deny() {
    let rig = Rig::start().await;
    let (second, _store) = second_node(&rig.app.store).await;
    let conversation = rig.open_together(&["cy", "bo"]).await;
    let (nodes, mut last) = ([rig.person("bo"), second.person(&rig.app.org, "bo")], String::new());
    for number in 0..8 {
        let path = format!("/v1/conversations/{conversation}/messages");
        let sent = nodes[number % 2].post(&path, json!({"text": number.to_string()})).await;
        last = text(&sent.expect(201)["id"]);
    }
    for number in 0..6 {
        assert_eq!(rig.hook.accept().await["data"]["message"]["text"], number.to_string());
    }
    let in_flight = rig.hook.next().await;
    let deny = json!({"kind": "resource", "id": "helper", "deny": [{"person": "bo"}]});
    second.bearer(&rig.app.org.key).send("POST", "/v1/import", deny.to_string()).await.expect(200);
    in_flight.answer(StatusCode::OK);
    rig.await_status("cy", &last, "cancelled").await;
    assert!(rig.hook.is_idle().await);
}
