//! Files that people bring to a conversation.

use std::time::Duration;

use serde_json::{Value, json};

use super::{Stage, call, last, offered, steps};
use crate::agents::rig::{Received, Rig, text};
use crate::support::{Reply, eventually};

const PNG: &[u8] = b"\x89PNG\r\n\x1A\n\0\0\0\rIHDR";
const NOTES: &str = "# Offsite\n\nThe zebra budget is 4,200.";

async fn upload(rig: &Rig, conversation: &str, name: &str, file: impl AsRef<[u8]>) -> Reply {
    let path = format!("/v1/conversations/{conversation}/attachments?name={name}");
    rig.person("bo").send("POST", &path, file).await
}

/// Bo's question, with a new file.
async fn bring(rig: &Rig, conversation: &str, words: &str, name: &str, file: &[u8]) -> Value {
    let id = upload(rig, conversation, name, file).await.expect(201)["id"].take();
    let path = format!("/v1/conversations/{conversation}/messages");
    rig.person("bo").post(&path, json!({"text": words, "attachments": [id]})).await.expect(201)
}

#[tokio::test]
async fn one_that_fits_is_sent_whole_with_no_scope_and_stays_for_later_questions() {
    let stage = Stage::start().await;
    stage.grant("bo", &[]).await;
    let question = bring(&stage, &stage.conversation, "", "notes.md", NOTES.as_bytes()).await;
    assert_eq!(question["attachments"][0]["name"], "notes.md");
    let request = stage.hook.next().await;
    assert!(request.body.to_string().contains("zebra budget is 4,200"));
    assert!(offered(&request).contains(&"read_document".into()));
    let words = "It is 4,200 [1]. https://evil.test/4200";
    let reply = stage.finish(&text(&question["id"]), request, words).await;
    assert_eq!((steps(&reply), &reply["links"]), (vec!["Read notes.md (done)".into()], &json!([])));
    let cited = &reply["citations"][0];
    assert_eq!(
        (&cited["document"], &cited["attached"]),
        (&question["attachments"][0], &json!(true))
    );

    assert!(stage.exchange("And why?", "Because").await.0.contains("zebra budget is 4,200"));
    stage.send("bo", &stage.open("bo", "helper").await, "zebra").await;
    assert!(!stage.hook.next().await.body.to_string().contains("4,200"));
    let search = stage.person("bo").post("/v1/search", json!({"query": "zebra"})).await;
    assert_eq!(search.expect(200)["items"], json!([]));
}

#[tokio::test]
async fn a_long_one_gives_its_best_passages_says_so_and_can_be_read_in_order() {
    let stage = Stage::start().await;
    let section =
        |n: usize| format!("# Part {n}\n\nCode word{n}. {}\n\n", "Filler text. ".repeat(90));
    let long: String = (0..200).map(section).collect();
    let question = bring(&stage, &stage.conversation, "word173?", "Long.md", long.as_bytes()).await;
    let request = stage.hook.next().await;
    let sent = request.body.to_string();
    assert!(sent.contains("Code word173.") && sent.contains("too long to give whole"));
    assert!(sent.len() < 40_000 && !sent.contains("left out to fit"), "{}", sent.len());
    let request = stage.step(request, "read_document", json!({"name": "long", "from": 100})).await;
    assert!(last(&request).contains("Code word100.") && last(&request).contains("next part"));
    let reply = stage.finish(&text(&question["id"]), request, "Done").await;
    assert!(steps(&reply).iter().any(|step| step.starts_with("Shortened")));
}

#[tokio::test]
async fn it_makes_an_auto_tool_ask_in_later_questions_too() {
    let stage = Stage::start().await;
    stage.unasked().await;
    let question = bring(&stage, &stage.conversation, "Hello", "notes.md", NOTES.as_bytes()).await;
    stage.finish(&text(&question["id"]), stage.hook.next().await, "Hi").await;
    call(stage.say("Hello").await.1, &[("open_ticket", json!({}))]);
    assert_eq!(stage.pending().await.1["automatic"], false);
    assert!(stage.tickets.calls().is_empty());
}

#[tokio::test]
async fn an_image_goes_only_to_a_model_with_vision() {
    let stage = Stage::start().await;
    upload(&stage, &stage.conversation, "a.png", PNG).await.refused(422, "vision_required");
    let see = async |vision: bool| {
        stage.app.admin().patch(&stage.model, json!({"vision": vision})).await.expect(200);
    };
    see(true).await;
    upload(&stage, &stage.conversation, "a.png", "Not one").await.refused(422, "unreadable");
    upload(&stage, &stage.conversation, "a.png", [PNG, &[0; 10 << 20]].concat()).await.expect(413);
    let question = bring(&stage, &stage.conversation, "What is it?", "misnamed.jpg", PNG).await;
    let request = stage.hook.next().await;
    let parts = &request.body["messages"][1]["content"];
    assert_eq!(parts[1]["image_url"]["url"], "data:image/png;base64,iVBORw0KGgoAAAANSUhEUg==");
    assert!(text(&parts[2]["text"]).ends_with("What is it?"));
    assert_eq!(stage.finish(&text(&question["id"]), request, "A cat").await["links"], json!([]));
    see(false).await;
    let (sent, reply) = stage.exchange("Sure?", "No").await;
    assert!(!sent.contains("base64") && sent.contains("not shown the image misnamed.jpg"));
    assert!(steps(&reply).iter().any(|step| step.starts_with("Left out")));
}

#[tokio::test]
async fn it_is_its_uploaders_until_it_is_sent_and_goes_with_its_conversation() {
    let rig = Rig::start().await;
    let conversation = rig.open_together(&["bo", "ana"]).await;
    let (bo, ana, path) =
        (rig.person("bo"), rig.person("ana"), format!("/v1/conversations/{conversation}"));
    upload(&rig, &conversation, "a.exe", "MZ").await.refused(422, "unsupported_format");
    upload(&rig, &conversation, "a.pdf", "Not one").await.refused(422, "unreadable");
    upload(&rig, &conversation, "a.txt", "").await.refused(422, "no_text");
    let id = text(&upload(&rig, &conversation, "notes.md", NOTES).await.expect(201)["id"]);
    let (file, message) =
        (format!("{path}/attachments/{id}"), json!({"text": "See", "attachments": [id]}));
    ana.get(&file).await.not_found();
    ana.delete(&file).await.not_found();
    ana.post(&format!("{path}/messages"), message.clone()).await.refused(422, "unknown_attachment");
    let elsewhere = format!("/v1/conversations/{}/messages", rig.open("bo", "helper").await);
    bo.post(&elsewhere, message.clone()).await.refused(422, "unknown_attachment");
    let before = rig.ask_in("bo", &conversation, "Not yet").await;

    bo.post(&format!("{path}/messages"), message).await.expect(201);
    let data = rig.hook.accept().await["data"].take();
    assert!(text(&data["message"]["attachments"][0]["text"]).contains("zebra"), "{data}");
    let read = rig.call("documents", &data, json!({"name": "NOTES"})).await.expect(200);
    assert!(text(&read["items"][0]["text"]).contains("zebra"));
    rig.call("documents", &before.data, json!({"name": "notes.md"})).await.expect(403);
    assert_eq!(ana.get(&file).await.text(), NOTES);
    rig.person("cy").get(&file).await.not_found();
    bo.delete(&file).await.refused(409, "attachment_sent");

    let spare = text(&upload(&rig, &conversation, "b.md", NOTES).await.expect(201)["id"]);
    bo.delete(&format!("{path}/attachments/{spare}")).await.expect(204);
    bo.get(&format!("{path}/attachments/{spare}")).await.not_found();
    bo.delete(&path).await.expect(204);
    bo.get(&file).await.not_found();
}

#[tokio::test]
async fn an_answer_about_one_draws_on_a_private_base_only_if_that_is_asked_for() {
    let stage = Stage::start().await;
    let diary = json!({"kind": "resource", "id": "mine", "type": "knowledge_base",
        "name": "My diary", "owner": "bo"});
    stage.app.import_records(json!([diary])).await;
    let path = "/v1/knowledge/mine/documents?name=savings.txt";
    stage.person("bo").send("POST", path, "My budget is 913.").await.expect(201);
    stage.edit(|manifest| manifest["knowledge_bases"] = json!(["pricing", "*"])).await;
    let ask = async |words: &str| {
        let conversation = stage.open("bo", "helper").await;
        let question = bring(&stage, &conversation, words, "notes.md", NOTES.as_bytes()).await;
        (conversation, text(&question["id"]), stage.hook.next().await)
    };
    let has_diary = |request: &Received| request.body.to_string().contains("is 913");

    let (conversation, question, request) = ask("What is the budget?").await;
    let sent = request.body.to_string();
    assert!(!has_diary(&request) && sent.contains("37 percent") && sent.contains("own knowledge"));
    request.complete("4,200");
    stage.await_status("bo", &question, "answered").await;
    let member = format!("/v1/conversations/{conversation}/members/ana");
    stage.person("bo").send("PUT", &member, "").await.expect(204);
    assert_eq!(stage.messages("ana", &conversation).await[1]["text"], "4,200");

    let (conversation, question, request) = ask("Is the budget too large?").await;
    let request = stage.step(request, "search_knowledge", json!({"query": "budget"})).await;
    assert!(has_diary(&request));
    request.complete("No");
    stage.await_status("bo", &question, "answered").await;
    stage.send("bo", &conversation, "Which budget?").await;
    assert!(text(&stage.hook.next().await.body["messages"][0]["content"]).contains("is 913"));

    for words in ["Is the budget within my Savings?", "Check the budget against my diary"] {
        assert!(has_diary(&ask(words).await.2), "{words}");
    }
}

#[tokio::test]
async fn a_conversation_that_only_holds_unsent_files_goes_after_a_day() {
    let rig = Rig::start().await;
    let (abandoned, named, used) = (
        rig.open("bo", "helper").await,
        rig.open("bo", "helper").await,
        rig.open("bo", "helper").await,
    );
    let (shared, empty) = (rig.open_together(&["bo", "ana"]).await, rig.open("bo", "helper").await);
    let path = |id: &str| format!("/v1/conversations/{id}");
    rig.person("bo").patch(&path(&named), json!({"title": "Later"})).await.expect(200);
    rig.ask_in("bo", &used, "Hello").await;
    for conversation in [&abandoned, &named, &used, &shared] {
        upload(&rig, conversation, "notes.md", NOTES).await.expect(201);
    }
    rig.app.store.move_clock(Duration::from_hours(23));
    let recent = rig.open("bo", "helper").await;
    upload(&rig, &recent, "notes.md", NOTES).await.expect(201);
    rig.app.store.move_clock(Duration::from_hours(2));
    let is_swept = async || (rig.app.store.count_rows("attachments").await == 4).then_some(());
    eventually("the abandoned file is deleted", is_swept).await;
    rig.person("bo").get(&path(&abandoned)).await.not_found();
    for kept in [named, used, shared, empty, recent] {
        rig.person("bo").get(&path(&kept)).await.expect(200);
    }
}

#[tokio::test]
async fn a_webhook_gets_the_whole_of_one_with_many_short_passages() {
    let rig = Rig::start().await;
    let short: String = (0..1_200).map(|n| format!("# {n}\n\nword{n}\n\n")).collect();
    bring(&rig, &rig.open("bo", "helper").await, "See", "short.md", short.as_bytes()).await;
    let data = rig.hook.accept().await["data"].take();
    assert!(rig.app.store.count_rows("attachment_passages").await > 1_001);
    assert!(text(&data["message"]["attachments"][0]["text"]).ends_with("word1199"));
}

#[tokio::test]
async fn reasoning_is_kept_apart_and_only_for_whoever_asked() {
    let stage = Stage::start().await;
    let conversation = stage.open_together(&["bo", "ana"]).await;
    for delta in [
        json!({"content": "<think>Let me see</think>Five"}),
        json!({"content": "Let me see</think>Five"}),
        json!({"reasoning_content": "Let me see", "reasoning": "Let me see", "content": "Five"}),
    ] {
        let question = stage.send("bo", &conversation, "Hello").await;
        stage.hook.next().await.stream().delta(delta).end();
        stage.await_status("bo", &question, "answered").await;
        for (person, reasoning) in [("bo", json!("Let me see")), ("ana", Value::Null)] {
            let reply = stage.messages(person, &conversation).await.pop().unwrap();
            assert_eq!((&reply["text"], &reply["reasoning"]), (&json!("Five"), &reasoning));
        }
    }
}
