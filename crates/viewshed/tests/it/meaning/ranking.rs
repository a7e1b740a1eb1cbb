use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::json;

use super::{BASE, StandIn, best, hits, pending, start, system_says, until_embedded};
use crate::agents::rig::{LOOPBACK, Rig, SCOPES};
use crate::knowledge::{remember, upload};
use crate::support::eventually;

#[tokio::test]
async fn words_and_meaning_are_joined_in_every_door_and_each_works_alone() {
    let (app, stand_in) = start().await;
    let ana = app.person("ana");
    upload(&ana, BASE, "a.txt", "annual leave").await;
    remember(&ana, "me", json!({"text": "my car"})).await;
    until_embedded(&ana, BASE).await;
    until_embedded(&ana, "me").await;
    assert_eq!(stand_in.count("a.txt\nannual leave"), 1, "with its context");

    assert_eq!(best(&ana, "vacation", "both").await, "annual leave");
    assert_eq!(best(&ana, "automobile", "meaning").await, "my car");
    assert_eq!(best(&ana, "vacation", "words").await, "");
    assert_eq!(best(&ana, "cars", "both").await, "my car");
    assert_eq!(best(&app.person("bo"), "automobile", "meaning").await, "");
    assert_eq!(best(&ana, " ? ", "both").await, "");
    let by_default = ana.post("/v1/search", json!({"query": "vacation"})).await.expect(200);
    assert_eq!(by_default["items"], json!(hits(&ana, "vacation", "both").await));
    ana.post("/v1/search", json!({"query": "a", "mode": "x"}))
        .await
        .refused(422, "invalid_request");

    let portal = app.signed_in("ana").await;
    let page = portal.get("/knowledge?q=vacation").await.text();
    assert!(page.contains("annual leave") && page.contains("No passage has these words"));
    assert!(!portal.get("/knowledge?q=annual").await.text().contains("No passage has these words"));
    system_says(&app, "sent to an embedding server").await;
    let outlets = portal.get(&format!("/resources/{BASE}/outlets")).await.text();
    assert!(outlets.contains("also sent to the search server"));

    let token = portal.post("/v1/tokens", json!({"name": "MCP"})).await.expect(201);
    let mcp = (app.server.bearer(token["token"].as_str().unwrap()))
        .with_header("accept", "application/json, text/event-stream")
        .with_header("mcp-protocol-version", "2025-11-25");
    let params = json!({"name": "search_knowledge", "arguments": {"query": "vacation"}});
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params});
    assert!(mcp.post("/mcp", call).await.text().contains("annual leave"));
}

#[tokio::test]
async fn an_agents_search_goes_by_meaning_too() {
    let (mut rig, stand_in) = (Rig::start().await, StandIn::start().await);
    rig.app.restart(&[LOOPBACK, &stand_in.flags()].concat()).await;
    upload(&rig.person("ana"), "pricing", "a.txt", "car").await;
    until_embedded(&rig.person("ana"), "pricing").await;
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask("bo", "Hello").await;
    assert_eq!(rig.search(&asked.data, "automobile").await[0]["text"], "car");
}

#[tokio::test]
async fn a_passage_that_waits_for_its_vector_is_counted_and_found_first_by_its_words() {
    let (app, stand_in) = start().await;
    let ana = app.person("ana");
    upload(&ana, BASE, "a.txt", "hound").await;
    until_embedded(&ana, BASE).await;
    stand_in.behaviour().stalls_on = Some("kennel");
    upload(&ana, BASE, "b.txt", "one dog in a kennel").await;
    eventually("it is asked for", async || (stand_in.behaviour().stalled == 1).then_some(())).await;

    assert_eq!(best(&ana, "any stray dog out there", "both").await, "one dog in a kennel");
    assert_eq!(best(&ana, "dog", "meaning").await, "hound");
    assert_eq!(pending(&ana, BASE).await, 1);
    let (portal, address) = (app.signed_in("bo").await, format!("/resources/{BASE}"));
    assert!(portal.get(&address).await.text().contains("1 of 2 passages can be found by meaning"));

    stand_in.behaviour().stalls_on = None;
    until_embedded(&ana, BASE).await;
    assert!(!portal.get(&address).await.text().contains("can be found by meaning"));
}

#[tokio::test]
async fn nothing_hidden_or_deleted_changes_an_answer_on_either_node() {
    let (app, stand_in) = start().await;
    let second = app.store.serve(&stand_in.flags()).await;
    let (ana, cy) = (app.person("ana"), app.person("cy"));
    let nodes = [app.person("bo"), second.person(&app.org, "bo")];
    let mut random = StdRng::seed_from_u64(4);
    let mut words = |most| {
        let count = random.random_range(1..=most);
        (0..count).map(|_| format!("w{} ", random.random_range(0..6))).collect::<String>()
    };
    for _ in 0..12 {
        remember(&ana, BASE, json!({"text": words(6)})).await;
    }
    for node in &nodes {
        until_embedded(node, BASE).await;
    }
    let queries = [words(1), words(3), words(4)];
    let answers = async |node: usize| {
        let mut answers = Vec::new();
        for (query, mode) in itertools::iproduct!(&queries, ["both", "meaning"]) {
            answers.push(hits(&nodes[node], query, mode).await);
        }
        answers
    };
    let before = answers(0).await;
    assert!(before.iter().all(|hits| hits.len() > 2));

    let private = cy.create("knowledge_base", "Private").await;
    for round in 0..4 {
        remember(&cy, &private, json!({"text": queries[round % 3]})).await;
        remember(&ana, "me", json!({"text": words(3)})).await;
        remember(&ana, BASE, json!({"text": words(3), "conversation": "another"})).await;
        let document = upload(&ana, BASE, "gone.txt", &queries[round % 3]).await;
        until_embedded(&cy, &private).await;
        until_embedded(&ana, BASE).await;
        assert_ne!(answers(round % 2).await, before);
        ana.delete(&format!("/v1/knowledge/{BASE}/documents/{document}")).await.expect(204);
        assert_eq!([answers(0).await, answers(1).await], [before.clone(), before.clone()]);
    }
}
