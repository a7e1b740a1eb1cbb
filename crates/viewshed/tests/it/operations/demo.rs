//! The demo's agents, with no key and no model.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::agents::rig::text;
use crate::support::{Client, Server, Store, eventually};

async fn become_person(demo: &Server, person: &str) -> Client {
    let entered = demo.anonymous().get(&format!("/demo/people/{person}")).await;
    let cookies = entered.headers.get_all("set-cookie").iter().map(|it| it.to_str().unwrap());
    let cookie = cookies.filter_map(|it| it.split(';').next()).find(|it| it.contains("session=vs"));
    let cookie = cookie.unwrap();
    let csrf = hex::encode(Sha256::digest(format!("csrf {}", cookie.split_once('=').unwrap().1)));
    demo.anonymous().with_header("cookie", cookie).with_header("x-csrf-token", &csrf)
}

/// Returns the path of the conversation's messages.
async fn ask(person: &Client, agent: &str, scopes: &[&str], words: &str) -> String {
    let grant = json!({"granted_scopes": scopes});
    person.put(&format!("/v1/agents/{agent}/membership"), grant).await.expect(200);
    let made = person.post("/v1/conversations", json!({"agent": agent})).await.expect(201);
    let messages = format!("/v1/conversations/{}/messages", text(&made["id"]));
    person.post(&messages, json!({"text": words})).await.expect(201);
    messages
}

async fn reply(person: &Client, messages: &str) -> Value {
    eventually("it replies", async || person.all(messages).await.get(1).cloned()).await
}

#[tokio::test]
async fn a_played_agent_uses_a_skill_and_an_app_and_says_what_stands_in_for_its_model() {
    let store = Store::new().await;
    let command = store.command(&["demo", "--listen", "127.0.0.1:0"]);
    let demo = Server::spawn(command, store.path("demo.log").as_ref()).await;
    let maya = become_person(&demo, "maya").await;
    let words = "Northwind says that we are too expensive";
    let advice = "Ask what a late delivery costs them today";

    let messages = ask(&maya, "objection-coach", &["actions:request"], words).await;
    let asked = eventually("it asks", async || maya.all("/v1/approvals").await.pop()).await;
    let note = text(&asked["arguments"]["text"]);
    assert!(
        asked["tool"] == "log_call" && note.contains(words) && note.contains(advice),
        "{asked}"
    );
    let decision = format!("/v1/approvals/{}/decision", text(&asked["id"]));
    maya.post(&decision, json!({"approve": true})).await.expect(200);
    let answer = reply(&maya, &messages).await;
    for part in ["no language model", advice, "The demo app received log_call"] {
        assert!(text(&answer["text"]).contains(part), "{answer}");
    }
    let steps = answer["steps"].as_array().unwrap().iter().map(|step| text(&step["state"]));
    assert_eq!(steps.collect::<Vec<_>>(), ["done", "done"], "{answer}");

    // Tom, a contractor, can see the skill but not the app.
    let tom = become_person(&demo, "tom").await;
    let answer =
        reply(&tom, &ask(&tom, "objection-coach", &["actions:request"], words).await).await;
    assert!(text(&answer["text"]).contains("I was offered no app"), "{answer}");

    let messages =
        ask(&maya, "handbook-guide", &["knowledge:read"], "How many days of leave?").await;
    assert!(reply(&maya, &messages).await["citations"][0].is_object());

    let alex = become_person(&demo, "alex").await;
    let model = text(&alex.all("/v1/models").await[0]["id"]);
    let tested = alex.send("POST", &format!("/v1/models/{model}/test"), "").await.expect(200);
    assert_eq!(tested["ok"], true, "{tested}");
}
