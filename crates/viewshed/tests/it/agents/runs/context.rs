//! What a model is sent without asking, and how it is fitted.

use serde_json::json;

use super::{Stage, last, offered, steps};
use crate::agents::rig::{SCOPES, text};

async fn upload(stage: &Stage, name: &str, content: &str) {
    let path = format!("/v1/knowledge/pricing/documents?name={name}");
    stage.person("ana").send("POST", &path, content).await.expect(201);
}

fn sections(count: usize, word: &str) -> String {
    (0..count).map(|n| format!("# Part {n}\n\n{word}{n} {}\n\n", "filler ".repeat(40))).collect()
}

#[tokio::test]
async fn the_first_search_follows_the_conversation_and_only_cited_passages_are_citations() {
    let stage = Stage::start().await;
    upload(&stage, "leave.md", "Parental leave lasts twenty weeks.").await;
    stage.exchange("Tell me about parental leave", "It exists").await;
    let (sent, _) = stage.exchange("How long?", "Twenty").await;
    assert!(sent.contains("twenty weeks"), "{sent}");

    let (question, request) = stage.say("And the discount ceiling?").await;
    let system = text(&request.body["messages"][0]["content"]);
    let second = if system.contains("[2] leave.md") { "leave.md" } else { "discounts.txt" };
    assert!(system.contains("37 percent") && system.contains("twenty weeks"), "{system}");
    let reply = stage.finish(&question, request, "See [2].").await;
    assert_eq!(reply["text"], "See [1].");
    assert!(
        matches!(&reply["citations"].as_array().unwrap()[..], [one] if one["document"]["name"] == second)
    );

    stage.edit(|manifest| manifest["relay"]["search_first"] = false.into()).await;
    let (sent, _) = stage.exchange("The discount ceiling?", "No idea").await;
    assert!(!sent.contains("37 percent") && !sent.contains("found nothing"), "{sent}");
}

#[tokio::test]
async fn a_document_that_is_named_comes_whole_where_it_fits_and_else_in_parts() {
    let stage = Stage::start().await;
    upload(&stage, "Travel%20policy.md", &sections(20, "clause")).await;
    upload(&stage, "Manual.md", &sections(150, "topic")).await;
    for (question, is_whole) in [
        ("Summarise the travel rules", true),
        ("Explain travel-policy.MD", true),
        ("On travel", false),
    ] {
        let conversation = stage.open("bo", "helper").await;
        stage.send("bo", &conversation, question).await;
        let sent = stage.hook.next().await.complete("Yes").to_string();
        assert_eq!(sent.matches("clause").count(), if is_whole { 20 } else { 6 }, "{question}");
    }

    let (_, mut request) = stage.say("Summarise the manual").await;
    assert!(request.body.to_string().matches("topic").count() <= 6);
    let (mut from, mut read) = (Some(0), String::new());
    while let Some(next) = from {
        request =
            stage.step(request, "read_document", json!({"name": "manual.md", "from": next})).await;
        let part = last(&request);
        from = part
            .rsplit_once("from: ")
            .map(|(_, n)| n.trim_end_matches('.').parse::<u32>().unwrap());
        read += &part;
    }
    let places: Vec<_> = (0..150).map(|n| read.find(&format!("topic{n} ")).unwrap()).collect();
    assert!(places.is_sorted() && read.matches("topic").count() == 150);
}

#[tokio::test]
async fn a_prompt_fits_its_model_and_the_steps_say_what_was_left_out() {
    let stage = Stage::start().await;
    let paste = format!("first {} last", "word ".repeat(15_000));
    stage.exchange("My name is Bo", "Hello Bo").await;
    stage.exchange(&paste, "That is long").await;
    let (sent, reply) = stage.exchange("Who am I?", "Bo").await;
    for kept in ["My name is Bo", "first word", "left out to fit", "word  last"] {
        assert!(sent.contains(kept) && sent.len() < 38_000, "{kept} in {}", sent.len());
    }
    assert!(steps(&reply).contains(&"Shortened long text to fit the model (done)".into()));

    let left_out = "Left out part of the earlier conversation (done)".to_owned();
    stage.app.admin().patch(&stage.model, json!({"context_tokens": 2_000})).await.expect(200);
    for _ in 0..4 {
        stage.exchange(&paste[..900], &paste[..900]).await;
    }
    let (sent, reply) = stage.exchange("And now?", "Now").await;
    assert!(sent.len() < 5_200 && !sent.contains("My name is Bo"), "{}", sent.len());
    assert!(steps(&reply).contains(&left_out));

    stage.on_model(json!({"everyone": true, "tools": false})).await;
    stage.grant("bo", &SCOPES).await;
    let (question, request) = stage.say("Hello").await;
    assert!(offered(&request).is_empty() && !request.body.to_string().contains("And now?"));
    let steps = steps(&stage.finish(&question, request, "Hello").await);
    assert!(steps.contains(&left_out) && steps.contains(&"Left out 2 of the tools (done)".into()));
}

#[tokio::test]
async fn memory_is_always_sent_until_it_is_forgotten_or_taken_back_and_never_in_company() {
    let (stage, statements) = (Stage::start().await, "/v1/knowledge/me/statements");
    let remember =
        async |words| stage.person("bo").post(statements, json!({"text": words})).await.expect(201);
    let first = remember("I am vegan.").await;
    // More than are looked at, and none of them for this conversation.
    for _ in 0..100 {
        let elsewhere = json!({"text": "Use metres.", "conversation": "another"});
        stage.person("bo").post(statements, elsewhere).await.expect(201);
    }
    assert!(stage.exchange("Hello", "Hello, vegan").await.0.contains("I am vegan."));
    assert!(stage.exchange("Well?", "Still vegan").await.0.contains("Hello, vegan"));
    stage.person("bo").delete(&format!("{statements}/{}", text(&first["id"]))).await.expect(204);
    remember("I row.").await;
    let (sent, _) = stage.exchange("And now?", "You row").await;
    assert!(!sent.contains("vegan") && sent.contains("Well?"), "{sent}");
    assert_eq!(stage.messages("bo", &stage.conversation).await[1]["text"], "Hello, vegan");

    stage.grant("bo", &[]).await;
    assert!(!stage.exchange("And?", "No idea").await.0.contains(" row"));
    stage.grant("bo", &SCOPES).await;
    let member = format!("/v1/conversations/{}/members/ana", stage.conversation);
    stage.person("bo").send("PUT", &member, "").await.expect(204);
    let (sent, reply) = stage.exchange("Do I do sport?", "No idea").await;
    assert!(!sent.contains(" row") && !sent.contains("remember"), "{sent}");
    assert_eq!(stage.message("ana", &text(&reply["id"])).await["text"], "No idea");
}
