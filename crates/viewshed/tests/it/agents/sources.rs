//! Answers follow their sources. Bo can read the price book and Cy cannot.

use serde_json::{Value, json};

use super::rig::{Rig, SCOPES, SECRET_FACT, text};

async fn unequal() -> (Rig, String) {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &SCOPES).await;
    rig.grant("cy", &SCOPES).await;
    let conversation = rig.open_together(&["bo", "cy"]).await;
    (rig, conversation)
}

#[track_caller]
fn assert_withheld(shown: &Value) {
    assert_eq!((&shown["withheld"], &shown["text"]), (&json!(true), &json!(null)), "{shown}");
    assert!(shown["citations"].as_array().is_none_or(Vec::is_empty), "{shown}");
}

#[tokio::test]
async fn a_private_base_gives_others_nothing_through_a_shared_agent() {
    let (rig, _) = unequal().await;
    let asked = rig.ask("cy", "Discounts?").await;
    assert!(rig.search(&asked.data, "discount").await.is_empty());
    let reply = rig.reply(&asked.data, "I found nothing").await;
    assert_eq!(rig.message("cy", &reply).await["withheld"], false);
}

#[tokio::test]
async fn an_unbound_base_is_not_searched() {
    let (rig, _) = unequal().await;
    let own = rig.person("ana").create("knowledge_base", "Own").await;
    let statement = json!({"text": "A private discount"});
    rig.person("ana").post(&format!("/v1/knowledge/{own}/statements"), statement).await.expect(201);
    rig.grant("ana", &SCOPES).await;
    let hits = rig.search(&rig.ask("ana", "Discounts?").await.data, "discount").await;
    assert_eq!(hits.iter().map(|hit| &hit["text"]).collect::<Vec<_>>(), [SECRET_FACT]);
}

#[tokio::test]
async fn a_draft_and_an_uncited_reply_are_withheld_from_who_cannot_read_the_base() {
    let (rig, conversation) = unequal().await;
    let data = rig.ask_in("bo", &conversation, "Discounts?").await.data;
    rig.search(&data, "discount").await;
    rig.call("drafts", &data, json!({"text": "37"})).await.expect(200);
    let open = rig.person("cy").get(&format!("/v1/conversations/{conversation}")).await.expect(200);
    let draft = format!("/v1/drafts/{}", text(&open["drafts"][0]));
    assert_eq!(rig.person("bo").get(&draft).await.expect(200)["text"], "37");
    assert_withheld(&rig.person("cy").get(&draft).await.expect(200));

    let reply = rig.reply(&data, SECRET_FACT).await;
    assert_eq!(rig.message("bo", &reply).await["text"], SECRET_FACT);
    let seen = rig.messages("cy", &conversation).await;
    assert_eq!(seen[0]["text"], "Discounts?");
    assert_withheld(&seen[1]);
}

#[tokio::test]
async fn history_is_the_senders_and_passes_its_sources_on() {
    let (rig, conversation) = unequal().await;
    let first = rig.ask_in("bo", &conversation, "Discounts?").await.data;
    rig.search(&first, "discount").await;
    rig.reply(&first, SECRET_FACT).await;

    let by_cy = rig.ask_in("cy", &conversation, "What did it say?").await.data;
    assert_eq!(by_cy["history"], json!([{"role": "user", "text": "Discounts?"}]));
    let to_cy = rig.reply(&by_cy, "Nothing").await;
    assert_eq!(rig.message("cy", &to_cy).await["text"], "Nothing");

    let by_bo = rig.ask_in("bo", &conversation, "Say it again").await.data;
    assert_eq!(by_bo["history"][1], json!({"role": "assistant", "text": SECRET_FACT}));
    assert_withheld(&rig.message("cy", &rig.reply(&by_bo, SECRET_FACT).await).await);
}

#[tokio::test]
async fn revoking_a_base_takes_back_its_answers_approvals_and_memories() {
    let (rig, conversation) = unequal().await;
    let (bo, data) = (rig.person("bo"), rig.ask_in("bo", &conversation, "Discounts?").await.data);
    let hit = rig.search(&data, "discount").await.remove(0);
    rig.call("memories", &data, json!({"text": "Ceiling: 37"})).await.expect(201);
    let approval = rig.request(&data, json!({"ceiling": 37})).await;
    let reply = json!({"text": "37", "citations": [hit["ref"]]});
    let reply = text(&rig.call("replies", &data, reply).await.expect(201)["id"]);
    let cited = rig.message("bo", &reply).await["citations"][0].take();
    assert_eq!(cited["document"]["name"], "discounts.txt");
    let passage = bo.get(&format!("/v1/passages/{}", text(&cited["passage_id"]))).await;
    assert_eq!(passage.expect(200)["text"], SECRET_FACT);

    // This answer comes from the memory alone, which came from the base.
    rig.grant("bo", &["memory:read"]).await;
    let later = rig.ask("bo", "Remember?").await.data;
    assert_eq!(rig.search(&later, "ceiling").await.len(), 1);
    let remembered = rig.reply(&later, "37").await;

    rig.app.deny("pricing", json!({"person": "bo"})).await;
    assert_withheld(&rig.message("bo", &reply).await);
    assert_withheld(&rig.message("bo", &remembered).await);
    let approval = bo.get(&approval).await.expect(200);
    assert_eq!((&approval["withheld"], &approval["arguments"]), (&json!(true), &json!(null)));
    assert!(rig.search(&later, "ceiling").await.is_empty());
    assert!(bo.all("/v1/knowledge/me/statements").await.is_empty());
}

#[tokio::test]
async fn a_new_base_with_a_deleted_ones_id_does_not_open_its_answers() {
    let (rig, conversation) = unequal().await;
    let data = rig.ask_in("bo", &conversation, "Discounts?").await.data;
    rig.search(&data, "discount").await;
    let reply = rig.reply(&data, SECRET_FACT).await;
    rig.person("ana").delete("/v1/resources/pricing").await.expect(204);
    let again = json!({"kind": "resource", "id": "pricing", "type": "knowledge_base", "name": "New",
        "owner": "cy"});
    rig.app.import_records(json!([again])).await;
    assert_withheld(&rig.message("cy", &reply).await);
}

#[tokio::test]
async fn one_members_memory_is_not_carried_to_another() {
    let (rig, conversation) = unequal().await;
    let memory = json!({"text": "Bo is allergic to peanuts"});
    rig.person("bo").post("/v1/knowledge/me/statements", memory).await.expect(201);
    let data = rig.ask_in("bo", &conversation, "Lunch?").await.data;
    assert_eq!(rig.search(&data, "peanuts").await.len(), 1);
    let reply = rig.reply(&data, "No peanuts").await;
    assert_eq!(rig.message("bo", &reply).await["text"], "No peanuts");
    assert_withheld(&rig.message("cy", &reply).await);
    let data = rig.ask_in("cy", &conversation, "Why?").await.data;
    assert!(rig.search(&data, "peanuts").await.is_empty());

    rig.grant("bo", &["knowledge:read"]).await;
    assert!(rig.search(&rig.ask("bo", "Lunch?").await.data, "peanuts").await.is_empty());
}

#[tokio::test]
async fn a_memory_can_be_kept_to_one_conversation() {
    let (rig, conversation) = unequal().await;
    let data = rig.ask_in("bo", &conversation, "Hello").await.data;
    let memory = json!({"text": "Likes tea", "this_conversation_only": true});
    rig.call("memories", &data, memory).await.expect(201);
    assert_eq!(
        rig.search(&rig.ask_in("bo", &conversation, "Here").await.data, "tea").await.len(),
        1
    );
    assert!(rig.search(&rig.ask("bo", "There").await.data, "tea").await.is_empty());
}

#[tokio::test]
async fn the_audit_trail_has_grants_and_reads_but_no_text() {
    let (rig, conversation) = unequal().await;
    let data = rig.ask_in("bo", &conversation, "message-marker").await.data;
    rig.search(&data, "discount query-marker").await;
    rig.request(&data, json!({"title": "argument-marker"})).await;
    let query =
        "SELECT action, COALESCE(resource, ''), COALESCE(state_after, '') FROM audit_entries";
    let store = rig.app.store.open().await;
    let entries: Vec<(String, String, String)> =
        viewshed_store::sql(query).all(store.db()).await.unwrap();
    for wanted in [
        ("grant.changed", "helper"),
        ("knowledge.read", "pricing"),
        ("approval.requested", "tickets"),
    ] {
        assert!(entries.iter().any(|entry| (&*entry.0, &*entry.1) == wanted), "{wanted:?}");
    }
    assert!(!format!("{entries:?}{}", rig.app.server.log()).contains("marker"));
}
