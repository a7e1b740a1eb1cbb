//! Finding a conversation by its words.

use serde_json::json;

use crate::agents::rig::{Rig, SCOPES, text};

async fn found(rig: &Rig, person: &str, query: &str) -> Vec<String> {
    let query: String = url::form_urlencoded::byte_serialize(query.as_bytes()).collect();
    let path = format!("/v1/conversations?q={query}");
    let (client, mut ids) = (rig.person(person), Vec::new());
    let total = client.get(&path).await.expect(200)["total"].take();
    loop {
        let page = client.get(&format!("{path}&limit=1&page={}", ids.len() + 1)).await.expect(200);
        ids.extend(page["items"].as_array().unwrap().iter().map(|item| text(&item["id"])));
        if page["next_cursor"].is_null() {
            break;
        }
    }
    assert_eq!(total, ids.len());
    assert_eq!(crate::support::ids(&client.all(&path).await), ids);
    ids
}

#[tokio::test]
async fn every_word_must_be_in_the_title_or_a_message_however_it_is_typed() {
    let rig = Rig::start().await;
    let leave = rig.ask("bo", "Hợp đồng và nghỉ phép: INV-2041, 100% (東京の会議)").await;
    rig.reply(&leave.data, "Twenty days of annual leave").await;
    let other = rig.ask("bo", "The annual party").await.conversation;
    rig.ask("ana", "Annual secrets").await;
    let leave = leave.conversation;
    for query in
        ["HOP dong", "nghỉ  twenty", "inv-2041", "2041", "leav", "会議", "100%", "\"days\""]
    {
        assert_eq!(found(&rig, "bo", query).await, [&*leave], "{query}");
    }
    for query in ["secrets", "party leave", "eave", "%", "_", "'; --"] {
        assert_eq!(found(&rig, "bo", query).await, [""; 0], "{query}");
    }
    for query in ["annual", " "] {
        assert_eq!(found(&rig, "bo", query).await, [&*other, &*leave]);
    }
    let path = "/v1/conversations?q=annual&agent=nobody";
    assert_eq!(rig.person("bo").get(path).await.expect(200)["total"], 0);
    rig.person("bo").get(&format!("/v1/conversations?q={}", "a".repeat(501))).await.expect(422);
}

#[tokio::test]
async fn it_follows_every_change_at_once() {
    let rig = Rig::start().await;
    let asked = rig.ask("bo", "apple").await;
    let (id, bo) = (asked.conversation.as_str(), rig.person("bo"));
    let path = format!("/v1/conversations/{id}");
    let finds = async |person, query| found(&rig, person, query).await == [id];
    assert!(!finds("bo", "banana").await && !finds("ana", "apple").await);
    rig.reply(&asked.data, "banana").await;
    assert!(finds("bo", "banana").await);
    bo.post(&format!("/v1/messages/{}/retry", asked.message), json!({"text": "cherry"}))
        .await
        .expect(201);
    assert!(finds("bo", "cherry").await);
    assert!(!finds("bo", "apple").await && !finds("bo", "banana").await);
    bo.patch(&path, json!({"title": "damson"})).await.expect(200);
    assert!(finds("bo", "damson cherry").await);
    bo.send("PUT", &format!("{path}/members/ana"), "").await.expect(204);
    assert!(finds("ana", "cherry").await);
    bo.delete(&format!("{path}/members/ana")).await.expect(204);
    assert!(!finds("ana", "cherry").await);
    rig.person("ana").share("helper", "private", json!([]), json!([])).await.expect(200);
    assert!(!finds("bo", "cherry").await);
}

#[tokio::test]
async fn withheld_text_matches_nothing() {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &SCOPES).await;
    let conversation = rig.open_together(&["bo", "cy"]).await;
    let asked = rig.ask_in("bo", &conversation, "How much?").await;
    rig.search(&asked.data, "discount").await;
    rig.reply(&asked.data, "The ceiling is 37").await;
    let finds = async |person, query| !found(&rig, person, query).await.is_empty();
    assert!(finds("bo", "ceiling").await && finds("cy", "much").await);
    assert!(!finds("cy", "ceiling").await && !finds("cy", "much ceiling").await);
    let ana = rig.person("ana");
    ana.share("pricing", "restricted", json!([{"person": "cy"}]), json!([])).await.expect(200);
    assert!(!finds("bo", "ceiling").await && finds("cy", "ceiling").await);

    // A base that takes a deleted one's id opens nothing.
    ana.delete("/v1/resources/pricing").await.expect(204);
    let namesake = json!({"kind": "resource", "id": "pricing", "type": "knowledge_base",
        "name": "New", "owner": "ana", "org_wide": true});
    rig.app.import_records(json!([namesake])).await;
    assert!(!finds("cy", "ceiling").await);
}
