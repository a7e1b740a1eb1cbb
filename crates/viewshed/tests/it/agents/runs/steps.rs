use axum::http::StatusCode;
use serde_json::json;

use super::{Stage, call, last, offered, steps};
use crate::agents::rig::{Events, MANIFEST, SECRET_FACT, text};
use crate::operations::second_node;

#[tokio::test]
async fn a_run_loads_reads_acts_and_replies_once() {
    let stage = Stage::start().await;
    let (question, request) = stage.say("Hello").await;
    let all = ["search_knowledge", "read_document", "load_skill", "remember", "open_ticket"];
    assert_eq!(offered(&request), all);
    let system = text(&request.body["messages"][0]["content"]);
    assert!(system.contains("- triage: Sorts tickets") && system.contains("found nothing"));
    assert!(!system.contains("floor"), "{system}");

    let request = stage.step(request, "load_skill", json!({"name": "triage"})).await;
    assert!(last(&request).ends_with("ask for the floor.\n\nIts other files: floors.md"));
    let sent = &request.body["messages"];
    assert_eq!((&sent[2]["content"], &sent[3]["role"]), (&json!("One moment."), &json!("tool")));
    assert_eq!(sent[3]["tool_call_id"], sent[2]["tool_calls"][0]["id"]);
    let request =
        stage.step(request, "load_skill", json!({"name": "triage", "file": "floors.md"})).await;
    assert!(last(&request).starts_with("Floor 3"));
    let request = stage.step(request, "search_knowledge", json!({"query": "ceiling"})).await;
    assert_eq!(last(&request), format!("[1] discounts.txt\n{SECRET_FACT}"));
    let request = stage.step(request, "read_document", json!({"name": "DISCOUNTS"})).await;
    assert!(last(&request).starts_with("[1] discounts.txt\nThe discount"));

    call(request, &[("open_ticket", json!({"title": "Printer"}))]);
    let (approval, card) = stage.pending().await;
    let read = json!([{"kind": "knowledge_base", "name": "Price book"}, {"kind": "skill", "name": "Triage"}]);
    assert_eq!(card["read"], read);
    let waiting = stage.message("bo", &question).await;
    assert_eq!(waiting["delivery"]["status"], "delivered");
    assert_eq!(steps(&waiting).pop().unwrap(), "Tickets: open_ticket (waiting)");
    assert_eq!(stage.messages("bo", &stage.conversation).await.len(), 1);
    stage.decide("bo", &approval, true).await.expect(200);
    let request = stage.hook.next().await;
    assert_eq!(last(&request), "Ticket 42");
    let reply = stage.finish(&question, request, " Opened [1]. ").await;
    assert_eq!((&reply["text"], &reply["ending"]), (&json!("Opened [1]."), &json!(null)));
    assert_eq!(reply["citations"][0]["document"]["name"], "discounts.txt");
    let expected = [
        "Searched Price book (empty)",
        "Loaded Triage (done)",
        "Searched Price book (done)",
        "Read discounts.txt (done)",
        "Tickets: open_ticket (done)",
    ];
    assert_eq!(steps(&reply), expected);
    assert!(steps(&stage.message("bo", &question).await).is_empty());

    let (sent, reply) = stage.exchange("Thanks", "Welcome").await;
    assert!(sent.contains("Ticket 42") && sent.contains("ask for the floor"), "{sent}");
    assert_eq!(reply["citations"], json!([]));
}

#[tokio::test]
async fn a_models_mistakes_go_back_to_it_and_its_last_step_has_no_tools() {
    let stage = Stage::start().await;
    for wrong in [0, 41] {
        let mut manifest = stage.person("ana").get(MANIFEST).await.expect(200);
        manifest["relay"]["max_steps"] = wrong.into();
        stage.person("ana").put(MANIFEST, manifest).await.refused(422, "invalid_request");
    }
    stage.edit(|manifest| manifest["relay"]["max_steps"] = 3.into()).await;
    let (question, request) = stage.say("Hello").await;
    let mistakes = [
        ("open_tickets", json!({}), "no such tool. The tools are: search_knowledge"),
        ("open_ticket", json!("{\"title\":"), "not a JSON object"),
        ("search_knowledge", json!({}), "`query` is missing"),
        ("read_document", json!({"name": "a", "from": "x"}), "`from` is wrong"),
        ("read_document", json!({"name": "salaries"}), "no document has that name"),
        ("load_skill", json!({"name": "cooking"}), "The skills are: triage"),
        ("remember", json!({"text": " "}), "text is empty"),
    ];
    call(request, &mistakes.clone().map(|(name, arguments, _)| (name, arguments)));
    let request = stage.hook.next().await;
    for (place, (.., told)) in mistakes.iter().enumerate() {
        let result = text(&request.body["messages"][3 + place]["content"]);
        assert!(result.starts_with("Error: ") && result.contains(told), "{result}");
    }
    let request = stage.step(request, "search_knowledge", json!({"query": "zebra"})).await;
    assert_eq!((last(&request).as_str(), request.body.get("tools")), ("Nothing was found.", None));
    call(request, &[("open_ticket", json!({}))]);
    stage.await_status("bo", &question, "answered").await;
    assert_eq!(stage.messages("bo", &stage.conversation).await[1]["ending"], "steps");
    assert!(stage.person("bo").all("/v1/approvals").await.is_empty());
}

#[tokio::test]
async fn each_step_has_its_own_retries_even_after_nothing_but_mistakes() {
    let stage = Stage::start().await;
    let (question, mut request) = stage.say("Hello").await;
    for _ in 0..2 {
        request = stage.step(request, "no_such_tool", json!({})).await;
    }
    request.answer(StatusCode::SERVICE_UNAVAILABLE);
    let again = stage.hook.next().await;
    assert_eq!(stage.finish(&question, again, "Done").await["text"], "Done");
}

#[tokio::test]
async fn calls_made_together_wait_together_and_hold_up_no_later_message() {
    let stage = Stage::start().await;
    let (question, request) = stage.say("Open two").await;
    let ticket = |title| ("open_ticket", json!({"title": title}));
    call(request, &[ticket("A"), ticket("B"), ticket("A")]);
    stage.pending().await;
    let cards = stage.person("bo").all("/v1/approvals").await;
    assert_eq!(cards.len(), 2);
    assert_eq!(stage.app.store.count_rows("jobs WHERE kind = 'play'").await, 0);
    stage.exchange("Meanwhile", "Yes?").await;

    // Each decision gives the run another hour.
    for card in cards {
        assert!(stage.hook.is_idle().await);
        stage.app.store.move_clock(std::time::Duration::from_mins(7));
        let (path, approves) =
            (format!("/v1/approvals/{}", text(&card["id"])), card["arguments"]["title"] == "A");
        stage.decide("bo", &path, approves).await.expect(200);
    }
    let request = stage.hook.next().await;
    let results = [3, 4, 5].map(|place| text(&request.body["messages"][place]["content"]));
    assert!(results[0] == "Ticket 42" && results[1].contains("denied") && results[2] == results[0]);
    stage.app.store.move_clock(std::time::Duration::from_mins(50));
    request.complete("One is open");
    // The jump may have cost the step its lease.
    tokio::select! {
        () = stage.await_status("bo", &question, "answered") => {}
        _ = async { loop { stage.hook.next().await.complete("One is open"); } } => {}
    }
    assert_eq!(stage.tickets.calls().len(), 1);
}

#[tokio::test]
async fn a_message_leads_to_twenty_actions_at_most() {
    let stage = Stage::start().await;
    stage.unasked().await;
    let (question, mut request) = stage.say("Hello").await;
    for step in 0..3 {
        let tickets: Vec<_> = (0..7).map(|n| ("open_ticket", json!({"n": [step, n]}))).collect();
        call(request, &tickets);
        request = stage.hook.next().await;
    }
    assert!(last(&request).contains("can lead to 20 actions"), "{}", last(&request));
    stage.finish(&question, request, "Done").await;
    assert_eq!(stage.tickets.calls().len(), 20);
}

#[tokio::test]
async fn a_statement_is_kept_only_once_its_words_are_confirmed() {
    let stage = Stage::start().await;
    let memory = async || stage.person("bo").all("/v1/knowledge/me/statements").await;
    let (question, mut request) = stage.say("What discount?").await;
    for (words, confirms) in [("Bo likes coffee.", false), ("Bo likes tea.", true)] {
        call(request, &[("remember", json!({"text": words}))]);
        let (approval, card) = stage.pending().await;
        assert_eq!((&card["kind"], &card["app"]), (&json!("memory"), &json!(null)));
        assert!(card["arguments"]["text"] == words && memory().await.is_empty());
        stage.decide("bo", &approval, confirms).await.expect(200);
        request = stage.hook.next().await;
    }
    stage.finish(&question, request, "Noted").await;
    assert_eq!(memory().await[0]["text"], "Bo likes tea.");
    stage.app.deny("pricing", json!({"person": "bo"})).await;
    assert!(memory().await.is_empty());
}

#[tokio::test]
async fn stopping_keeps_what_was_written_and_cancels_what_waits() {
    let stage = Stage::start().await;
    let stop = async |person, id: &str| {
        stage.person(person).post(&format!("/v1/messages/{id}/stop"), json!({})).await
    };
    let mut events = Events::open(&stage.person("bo")).await;
    let (question, request) = stage.say("Tell a story").await;
    let _writing = request.stream().say("Once upon");
    events.until("draft.updated").await;
    stop("ana", &question).await.not_found();
    assert_eq!(stop("bo", &question).await.expect(200)["delivery"]["status"], "cancelled");
    let reply = stage.messages("bo", &stage.conversation).await.remove(1);
    assert_eq!((&reply["text"], &reply["ending"]), (&json!("Once upon"), &json!("stopped")));

    let (question, request) = stage.say("Open a ticket").await;
    assert_eq!(request.body["messages"][2]["content"], "Once upon");
    call(request, &[("open_ticket", json!({}))]);
    let (approval, _) = stage.pending().await;
    stop("bo", &question).await.expect(200);
    stage.decide("bo", &approval, true).await.refused(409, "already_decided");
    let (question, request) = stage.say("Hello").await;
    stage.finish(&question, request, "Hello").await;
    stop("bo", &question).await.refused(409, "already_answered");
    assert!(stage.tickets.calls().is_empty());
}

#[tokio::test]
async fn a_stopped_reply_cites_what_it_had_cited_on_any_node() {
    let stage = Stage::start().await;
    let path = "/v1/knowledge/pricing/documents?name=floors.txt";
    stage.person("ana").send("POST", path, "No discount on floor 3.").await.expect(201);
    let mut other = None;
    if stage.app.store.database_url.is_some() {
        other = Some(second_node(&stage.app.store).await);
    }
    let mut nodes = vec![stage.person("bo")];
    nodes.extend(other.as_ref().map(|(node, _)| node.person(&stage.app.org, "bo")));
    for bo in nodes {
        let (mut events, conversation) =
            (Events::open(&bo).await, stage.open("bo", "helper").await);
        let question = stage.send("bo", &conversation, "discount ceiling").await;
        let request = stage.hook.next().await;
        assert!(text(&request.body["messages"][0]["content"]).contains("[2] floors.txt"));
        let _writing = request.stream().say("Not there [2], and");
        events.until("draft.updated").await;

        bo.post(&format!("/v1/messages/{question}/stop"), json!({})).await.expect(200);
        let reply = stage.messages("bo", &conversation).await.remove(1);
        assert_eq!(reply["text"], "Not there [1], and");
        assert_eq!(reply["citations"][0]["document"]["name"], "floors.txt");
        assert!(reply["citations"][1].is_null());
    }
}

#[tokio::test]
async fn a_silent_models_request_ends_with_its_conversation_or_its_agent() {
    let stage = Stage::start().await;
    let (_, request) = stage.say("Hello").await;
    let conversation = format!("/v1/conversations/{}", stage.conversation);
    stage.person("bo").delete(&conversation).await.expect(204);
    request.hung_up().await;

    stage.send("bo", &stage.open("bo", "helper").await, "Hello").await;
    let request = stage.hook.next().await;
    stage.person("ana").send("PUT", "/v1/agents/helper/takedown", "").await.expect(204);
    request.hung_up().await;
}

#[tokio::test]
async fn a_failed_answer_names_its_cause_costs_nothing_and_is_not_asked_twice() {
    let stage = Stage::start().await;
    stage.app.admin().patch(&stage.model, json!({"daily_messages": 1})).await.expect(200);
    let (question, request) = stage.say("Anyone there?").await;
    request.answer(axum::http::StatusCode::UNAUTHORIZED);
    stage.await_status("bo", &question, "failed").await;
    assert_eq!(stage.message("bo", &question).await["trouble"], "key_refused");
    let (sent, _) = stage.exchange("Anyone there?", "Yes").await;
    assert_eq!(sent.matches("Anyone there?").count(), 1, "{sent}");
    stage.try_send("bo", &stage.conversation, "More").await.refused(429, "budget_exhausted");
}
