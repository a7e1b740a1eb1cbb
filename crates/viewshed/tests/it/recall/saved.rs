use serde_json::{Value, json};

use super::{answer, file, save};
use crate::agents::rig::{Rig, SCOPES, text};
use crate::knowledge::remember;
use crate::sso::mcp::{call, mcp_client};

async fn staged() -> (Rig, String) {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &SCOPES).await;
    let conversation = rig.open("bo", "helper").await;
    (rig, conversation)
}

/// Shares it with Ana and Cy, and returns what the preview warned of.
async fn share(rig: &Rig, artifact: &str) -> Value {
    let (bo, allow) = (rig.person("bo"), json!([{"person": "ana"}, {"person": "cy"}]));
    let version = bo.sharing(artifact).await["version"].take();
    let save = json!({"version": version, "level": "restricted", "allow": allow, "deny": []});
    let preview = bo.post(&format!("/v1/visibility/resources/{artifact}/preview"), save).await;
    bo.share(artifact, "restricted", allow, json!([])).await.expect(200);
    preview.expect(200)["warnings"].take()
}

async fn over_mcp(rig: &Rig, person: &str, artifact: &str) -> String {
    let uri = json!({"uri": format!("viewshed://artifacts/{artifact}")});
    let client = mcp_client(&rig.app, person).await;
    call(&client, "resources/read", uri).await.text().replace(artifact, "ID")
}

#[tokio::test]
async fn a_saved_answer_follows_its_sources_by_every_way_out() {
    let (rig, conversation) = staged().await;
    answer(&rig, "bo", &conversation, "discount", "It is capped").await;
    let later = answer(&rig, "bo", &conversation, "", "At thirty-seven").await;
    let artifact = save(&rig, "bo", &later).await;
    assert!(!rig.person("ana").sees(&artifact).await);
    let warning = json!({"code": "source_hidden", "resource": {"id": "pricing", "name": "Price book"}, "count": null});
    assert_eq!(share(&rig, &artifact).await, json!([warning]));
    rig.person("bo").delete(&format!("/v1/conversations/{conversation}")).await.expect(204);

    let missing = over_mcp(&rig, "cy", "no_such_id").await;
    for (person, reads) in [("ana", true), ("cy", false)] {
        let expected = reads.then(|| "At thirty-seven\n".to_owned());
        assert_eq!(file(&rig, person, &artifact).await, expected);
        let page = rig.app.signed_in(person).await.get(&format!("/resources/{artifact}")).await;
        assert_eq!((page.status, page.text().contains("thirty-seven")), (200, reads));
        let read = over_mcp(&rig, person, &artifact).await;
        assert_eq!((read.contains("thirty-seven"), read == missing), (reads, !reads), "{read}");
    }

    let outlets = json!({"only": true, "to": []});
    rig.person("ana").put("/v1/knowledge/pricing/outlets", outlets).await.expect(200);
    assert_eq!(over_mcp(&rig, "ana", &artifact).await, missing);
    assert!(file(&rig, "bo", &artifact).await.is_some());
    rig.app.deny("pricing", json!({"person": "bo"})).await;
    assert_eq!(file(&rig, "bo", &artifact).await, None);

    // A new base with the old one's id opens nothing.
    rig.person("ana").delete("/v1/resources/pricing").await.expect(204);
    let base = json!({"kind": "resource", "id": "pricing", "type": "knowledge_base", "name": "New",
        "owner": "ana", "org_wide": true});
    rig.app.import_records(json!([base])).await;
    assert_eq!(file(&rig, "ana", &artifact).await, None);

    let upload = format!("/v1/resources/{artifact}/file?name=own.md");
    rig.person("bo").send("PUT", &upload, "My own").await.expect(200);
    assert_eq!(file(&rig, "cy", &artifact).await.unwrap(), "My own");
}

#[tokio::test]
async fn an_answer_from_memory_stays_its_persons_and_one_from_an_attachment_is_theirs_to_share() {
    let (rig, conversation) = staged().await;
    let plain = save(&rig, "bo", &answer(&rig, "bo", &conversation, "", "Hello").await).await;
    assert_eq!(share(&rig, &plain).await, json!([]));
    assert_eq!(file(&rig, "cy", &plain).await.unwrap(), "Hello\n");

    let (bo, other) = (rig.person("bo"), rig.open("bo", "helper").await);
    let attaching = format!("/v1/conversations/{other}/attachments?name=trip.txt");
    let attached = bo.send("POST", &attaching, "Lisbon in May").await.expect(201);
    let question = json!({"text": "Where?", "attachments": [attached["id"]]});
    bo.post(&format!("/v1/conversations/{other}/messages"), question).await.expect(201);
    let data = rig.hook.accept().await["data"].take();
    rig.call("documents", &data, json!({"name": "trip.txt"})).await.expect(200);
    let brought = save(&rig, "bo", &rig.reply(&data, "Lisbon").await).await;
    assert_eq!(share(&rig, &brought).await, json!([]));
    assert_eq!(file(&rig, "cy", &brought).await.unwrap(), "Lisbon\n");

    remember(&rig.person("bo"), "me", json!({"text": "Allergic to nuts"})).await;
    let own = save(&rig, "bo", &answer(&rig, "bo", &conversation, "nuts", "No nuts").await).await;
    assert_eq!(share(&rig, &own).await, json!([{"code": "source_personal"}]));
    assert_eq!(file(&rig, "ana", &own).await, None);
    assert_eq!(file(&rig, "bo", &own).await.unwrap(), "No nuts\n\n---\n\n1. `Statement`\n");
}

#[tokio::test]
async fn only_an_answer_that_one_can_read_is_saved() {
    let (rig, _) = staged().await;
    let conversation = rig.open_together(&["bo", "cy"]).await;
    let reply = answer(&rig, "bo", &conversation, "discount", "It is 37").await;
    let question = text(&rig.messages("bo", &conversation).await[0]["id"]);
    let try_saving = async |person, message: &str, name: &str| {
        let path = format!("/v1/messages/{message}/artifact");
        rig.person(person).post(&path, json!({"name": name})).await
    };
    try_saving("cy", &reply, "Notes").await.refused(409, "answer_withheld");
    try_saving("bo", &question, "Notes").await.refused(422, "not_an_answer");
    try_saving("bo", &reply, "").await.refused(422, "invalid_request");
    try_saving("ana", &reply, "Notes").await.not_found();
    assert_eq!(rig.app.store.count_rows("files").await, 0);
    let saved = try_saving("bo", &reply, "Q1/Q2").await.expect(201);
    assert_eq!(saved["content"]["file"]["name"], "Q1-Q2.md");
}

#[tokio::test]
async fn a_saved_answer_keeps_its_citations_and_only_the_links_that_it_was_given() {
    let (rig, conversation) = staged().await;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("bo", &SCOPES).await;
    let question = rig.send("bo", &conversation, "Discount? See https://example.com/a").await;
    let words = "37 [1], [more](https://example.com/a) ![x](https://example.com/37.png)";
    rig.hook.next().await.complete(words);
    rig.await_status("bo", &question, "answered").await;
    let reply = text(&rig.messages("bo", &conversation).await[1]["id"]);
    let saved = file(&rig, "bo", &save(&rig, "bo", &reply).await).await.unwrap();
    let expected = "37 [1], [more](https://example.com/a) x `https://example.com/37.png`\n\n\
        ---\n\n1. `discounts.txt`\n";
    assert_eq!(saved, expected);
}
