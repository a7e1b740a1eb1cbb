use serde_json::json;

use super::rig::{Rig, fields};
use crate::support::ids;

#[tokio::test]
async fn a_conversation_is_read_by_members_who_can_see_its_agent() {
    let rig = Rig::start().await;
    let conversation = rig.open_together(&["cy", "bo"]).await;
    let message = rig.ask_in("cy", &conversation, "  What is\nnew? ").await.message;
    let paths = [format!("/v1/conversations/{conversation}"), format!("/v1/messages/{message}")];
    assert_eq!(rig.person("bo").get(&paths[0]).await.expect(200)["title"], "What is new?");
    assert_eq!(
        fields(&rig.message("bo", &message).await),
        "attachments author citations conversation_id created_at delivery ending id links reasoning steps text trouble withheld"
    );

    rig.app.deny("helper", json!({"person": "bo"})).await;
    for outsider in [rig.person("bo"), rig.person("ana"), rig.app.admin()] {
        assert!(outsider.all("/v1/conversations").await.is_empty());
        for path in &paths {
            outsider.get(path).await.not_found();
        }
    }
}

#[tokio::test]
async fn only_the_starter_changes_members_and_anyone_may_leave() {
    let rig = Rig::start().await;
    let path = format!("/v1/conversations/{}", rig.open_together(&["cy", "bo"]).await);
    let (bo, cy) = (rig.person("bo"), rig.person("cy"));
    bo.send("PUT", &format!("{path}/members/ana"), "").await.refused(403, "forbidden");
    bo.delete(&format!("{path}/members/cy")).await.refused(403, "forbidden");
    bo.patch(&path, json!({"title": "Mine"})).await.refused(403, "forbidden");
    assert_eq!(cy.patch(&path, json!({"title": "Plans"})).await.expect(200)["title"], "Plans");
    bo.delete(&path).await.refused(403, "forbidden");
    cy.send("PUT", &format!("{path}/members/nobody"), "").await.not_found();
    bo.delete(&format!("{path}/members/bo")).await.expect(204);
    bo.get(&path).await.not_found();
    cy.delete(&format!("{path}/members/cy")).await.expect(204);
    assert_eq!(rig.app.store.count_rows("conversations").await, 0);
}

#[tokio::test]
async fn a_removed_person_leaves_their_conversations_and_grants_to_nobody() {
    let rig = Rig::start().await;
    rig.grant("cy", &["profile:read"]).await;
    rig.ask("cy", "Private").await;
    let shared = rig.ask_in("cy", &rig.open_together(&["cy", "bo"]).await, "Shared").await;
    rig.app.admin().delete("/v1/people/cy").await.expect(204);
    assert_eq!(rig.app.store.count_rows("messages").await, 1);
    assert_eq!(rig.message("bo", &shared.message).await["author"]["name"], json!(null));

    let namesake = json!({"kind": "person", "id": "cy", "name": "New", "email": "new@example.com"});
    rig.app.import_records(json!([namesake])).await;
    assert!(rig.person("cy").all("/v1/conversations").await.is_empty());
    assert!(rig.person("cy").all("/v1/me/grants").await.is_empty());
}

#[tokio::test]
async fn messages_and_conversations_are_paged_in_order() {
    let rig = Rig::start().await;
    let (first, second) = (rig.open("bo", "helper").await, rig.open("bo", "helper").await);
    let mut sent = Vec::new();
    for number in 0..5 {
        sent.push(rig.send("bo", &first, &format!("Message {number}")).await);
    }
    let (bo, path) = (rig.person("bo"), format!("/v1/conversations/{first}/messages?limit=2"));
    assert_eq!(ids(&bo.all(&path).await), sent);
    assert_eq!(bo.get(&format!("{path}&page=3")).await.expect(200)["items"][0]["id"], sent[4]);
    assert_eq!(ids(&bo.all("/v1/conversations?limit=1").await), [first, second]);
}

#[tokio::test]
async fn an_idempotency_key_sends_once() {
    let rig = Rig::start().await;
    let conversation = rig.open_together(&["bo", "cy"]).await;
    let path = format!("/v1/conversations/{conversation}/messages");
    let send = async |person, text: &str| {
        rig.person(person)
            .with_header("idempotency-key", "k")
            .post(&path, json!({"text": text}))
            .await
    };
    let (first, second) = tokio::join!(send("bo", "Once"), send("bo", "Once"));
    assert_eq!(first.expect(201)["id"], second.expect(201)["id"]);
    send("bo", "Other").await.refused(422, "idempotency_key_reused");
    send("cy", "Other").await.expect(201);
    assert_eq!(rig.app.store.count_rows("deliveries").await, 2);
}

#[tokio::test]
async fn a_bad_message_is_refused_with_its_cause() {
    let rig = Rig::start().await;
    let conversation = rig.open("bo", "helper").await;
    for (text, cause) in [(" \n", "empty"), ("a\0b", "NUL"), (&"é".repeat(100_001), "100000")] {
        let detail = rig.try_send("bo", &conversation, text).await.refused(422, "invalid_request");
        assert!(detail.contains(cause), "{detail}");
    }
    let blank = rig.person("bo").create("agent", "No relay yet").await;
    rig.try_send("bo", &rig.open("bo", &blank).await, "Hi").await.refused(409, "agent_unavailable");
}

#[tokio::test]
async fn deleting_an_agent_takes_all_that_was_said_to_it() {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &super::rig::SCOPES).await;
    let data = rig.ask("bo", "Hello").await.data;
    for (name, body) in super::rig::every_call() {
        assert!(rig.call(name, &data, body).await.status < 300, "{name}");
    }
    rig.person("ana").delete("/v1/resources/helper").await.expect(204);
    for table in ["agents", "agent_grants", "messages", "deliveries", "drafts", "approvals"] {
        assert_eq!(rig.app.store.count_rows(table).await, 0, "{table}");
    }
    rig.call("profile", &data, json!({})).await.refused(401, "unauthenticated");
}
