//! What a run's answer is made from, and what losing it does.

use serde_json::json;

use super::{Stage, call, last, offered};
use crate::agents::rig::{Events, TicketApp, text};

#[tokio::test]
async fn what_was_only_offered_withholds_nothing_from_the_asker_and_nothing_once_deleted() {
    let stage = Stage::start().await;
    let member = format!("/v1/conversations/{}/members/cy", stage.conversation);
    stage.person("bo").send("PUT", &member, "").await.expect(204);
    let reply = text(&stage.exchange("Hello", "I can open tickets").await.1["id"]);
    let withheld = async |person| stage.message(person, &reply).await["withheld"] == true;
    assert_eq!(stage.message("cy", &reply).await["steps"], json!([]));
    for offered in ["tickets", "triage"] {
        stage.app.deny(offered, json!({"person": "bo"})).await;
        stage.app.deny(offered, json!({"person": "cy"})).await;
        assert!(!withheld("bo").await && withheld("cy").await);
        stage.person("ana").delete(&format!("/v1/resources/{offered}")).await.expect(204);
        assert!(!withheld("bo").await && !withheld("cy").await);
    }
}

#[tokio::test]
async fn a_loaded_skill_is_a_source_and_an_open_page_hears_of_its_loss() {
    let stage = Stage::start().await;
    let (question, request) = stage.say("Hello").await;
    let request = stage.step(request, "load_skill", json!({"name": "triage"})).await;
    let reply = text(&stage.finish(&question, request, "Which floor?").await["id"]);
    let mut events = Events::open(&stage.person("bo")).await;
    stage.app.deny("triage", json!({"person": "bo"})).await;
    events.until("resync").await;
    let reply = stage.message("bo", &reply).await;
    assert_eq!((&reply["withheld"], &reply["steps"]), (&json!(true), &json!([])));
    assert!(!stage.exchange("Well?", "Yes").await.0.contains("floor"));
}

#[tokio::test]
async fn losing_what_a_run_has_read_ends_it_before_its_next_step() {
    for loss in ["deny", "scope", "binding", "outlets"] {
        let stage = Stage::start().await;
        let (question, request) = stage.say("What discount?").await;
        call(request, &[("open_ticket", json!({"title": "37"}))]);
        let (approval, _) = stage.pending().await;
        match loss {
            "deny" => stage.app.deny("pricing", json!({"person": "bo"})).await,
            "scope" => stage.grant("bo", &["actions:request"]).await,
            "binding" => stage.edit(|manifest| manifest["knowledge_bases"] = json!([])).await,
            _ => stage.set_outlets(json!({"only": true, "to": []})).await,
        }
        stage.decide("bo", &approval, true).await.expect(200);
        stage.await_status("bo", &question, "cancelled").await;
        assert_eq!(stage.message("bo", &question).await["trouble"], "access_changed");
        assert!(stage.hook.is_idle().await, "{loss}");
        assert_eq!(stage.tickets.calls().is_empty(), ["deny", "outlets"].contains(&loss), "{loss}");
    }
}

#[tokio::test]
async fn losing_what_it_has_not_read_only_takes_that_away() {
    let stage = Stage::start().await;
    let (question, request) = stage.say("Hello").await;
    for resource in ["tickets", "pricing"] {
        stage.app.deny(resource, json!({"person": "bo"})).await;
    }
    call(
        request,
        &[("open_ticket", json!({})), ("search_knowledge", json!({"query": "discount"}))],
    );
    let request = stage.hook.next().await;
    assert_eq!(last(&request), "Nothing was found.");
    assert!(!offered(&request).contains(&"open_ticket".into()));
    assert_eq!(stage.finish(&question, request, "Sorry").await["text"], "Sorry");
}

#[tokio::test]
async fn only_addresses_that_the_model_was_given_whole_may_be_links() {
    let stage = Stage::start().await;
    let path = "/v1/knowledge/pricing/documents?name=form.txt";
    let form = "The rebate form (https://forms.example.com/rebate?v=2) goes to desk@example.com.";
    stage.person("ana").send("POST", path, form).await.expect(201);
    let (question, request) = stage.say("Rebate form? Not https://old.example/x.").await;
    let request = stage.step(request, "https://evil.example/37", json!({})).await;
    let words = "[Here](https://forms.example.com/rebate?v=2), https://forms.example.co, \
        https://old.example/x/37, https://evil.example/37, <desk@example.com>";
    let reply = stage.finish(&question, request, words).await;
    let given = [
        "https://old.example/x",
        "https://forms.example.com/rebate?v=2",
        "mailto:desk@example.com",
        "desk@example.com",
    ];
    assert_eq!(reply["links"], json!(given));
}

#[tokio::test]
async fn an_address_does_not_become_a_link_by_way_of_memory_or_an_app() {
    let (stage, made_up) = (Stage::start().await, "https://evil.example/37");
    let echo =
        TicketApp::answering(&format!("Opened {made_up} as https://tickets.example/42")).await;
    let content = json!({"content": {"url": echo.url, "auth": "shared"}});
    stage.person("ana").patch("/v1/resources/tickets", content).await.expect(200);
    for (function, given) in
        [("remember", json!([])), ("open_ticket", json!(["https://tickets.example/42"]))]
    {
        let (question, request) = stage.say("What discount?").await;
        call(request, &[(function, json!({"text": made_up}))]);
        stage.decide("bo", &stage.pending().await.0, true).await.expect(200);
        let words = format!("<{made_up}> <https://tickets.example/42>");
        assert_eq!(stage.finish(&question, stage.hook.next().await, &words).await["links"], given);
    }
    let (sent, reply) = stage.exchange("Again?", &format!("<{made_up}>")).await;
    assert!(sent.contains(&format!("Memory\\n{made_up}")), "{sent}");
    assert_eq!(reply["links"], json!([]));
}

#[tokio::test]
async fn the_others_can_manage_a_conversation_that_its_starter_has_left() {
    let stage = Stage::start().await;
    let path = format!("/v1/conversations/{}", stage.open_together(&["bo", "cy"]).await);
    stage.person("cy").delete(&path).await.refused(403, "forbidden");
    stage.person("bo").delete(&format!("{path}/members/bo")).await.expect(204);
    let renamed = stage.person("cy").patch(&path, json!({"title": "Ours"})).await.expect(200);
    assert_eq!(renamed["can_manage"], true);
    stage.person("cy").delete(&path).await.expect(204);
}
