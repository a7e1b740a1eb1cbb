//! When a call is asked about, made unasked, or refused.

use serde_json::{Value, json};

use super::{Stage, call, last, offered, steps};
use crate::agents::rig::{Rig, SCOPES, TicketApp, action, text};

/// In a new conversation: whether a call after `question` is asked about. Either way the run ends.
async fn asks(stage: &Stage, people: &[&str], question: &str) -> bool {
    let conversation = stage.open_together(people).await;
    let question = stage.send("bo", &conversation, question).await;
    call(stage.hook.next().await, &[("open_ticket", json!({}))]);
    let denying = async {
        stage.decide("bo", &stage.pending().await.0, false).await.expect(200);
        std::future::pending().await
    };
    let request =
        tokio::select! { request = stage.hook.next() => request, never = denying => never };
    let is_denied = last(&request).contains("denied");
    request.complete("Done");
    stage.await_status("bo", &question, "answered").await;
    is_denied
}

#[tokio::test]
async fn an_auto_tool_runs_unasked_only_by_choice_alone_and_with_nothing_to_leak() {
    let stage = Stage::start().await;
    stage.set_policy("auto").await;
    assert!(asks(&stage, &["bo"], "Hello").await);
    stage.unasked().await;
    assert!(!asks(&stage, &["bo"], "Hello").await);
    let made = stage.person("bo").all("/v1/approvals").await.remove(0);
    assert_eq!((&made["automatic"], &made["state"]), (&json!(true), &json!("succeeded")));
    assert!(asks(&stage, &["bo", "ana"], "Hello").await);
    assert!(asks(&stage, &["bo"], "What discount?").await);
    stage.set_outlets(json!({"only": false, "to": ["tickets"]})).await;
    assert!(!asks(&stage, &["bo"], "What discount?").await);
    stage.set_policy("ask").await;
    assert!(asks(&stage, &["bo"], "Hello").await);
    stage.set_policy("auto").await;
    stage
        .person("bo")
        .post("/v1/knowledge/me/statements", json!({"text": "Tea"}))
        .await
        .expect(201);
    assert!(asks(&stage, &["bo"], "Hello").await);
    assert_eq!(stage.tickets.calls().len(), 2);
}

#[tokio::test]
async fn dont_ask_again_lasts_until_the_app_moves() {
    let stage = Stage::start().await;
    let chosen = async || {
        stage.person("bo").get("/v1/agents/helper/membership").await.expect(200)["unasked_apps"]
            .take()
    };
    stage.set_policy("auto").await;
    let (_, request) = stage.say("Hello").await;
    call(request, &[("open_ticket", json!({"n": 1}))]);
    let (approval, card) = stage.pending().await;
    assert_eq!((&card["offers_unasked"], chosen().await), (&json!(true), json!([])));
    let decision = json!({"approve": true, "unasked": true});
    stage.person("bo").post(&format!("{approval}/decision"), decision).await.expect(200);
    let request = stage.step(stage.hook.next().await, "open_ticket", json!({"n": 2})).await;
    assert_eq!((last(&request).as_str(), chosen().await), ("Ticket 42", json!(["tickets"])));
    stage.connect_app().await;
    assert_eq!(chosen().await, json!([]));
}

#[tokio::test]
async fn what_is_off_or_kept_in_is_never_offered_for_approval() {
    let stage = Stage::start().await;
    let model = stage.model.rsplit('/').next().unwrap();
    stage.set_outlets(json!({"only": true, "to": [model]})).await;
    let (question, request) = stage.say("What discount?").await;
    let request = stage.step(request, "open_ticket", json!({"title": "37"})).await;
    assert!(last(&request).contains("keeps its text from this app"), "{}", last(&request));
    let reply = stage.finish(&question, request, "It is 37").await;
    assert_eq!(steps(&reply)[1], "Tickets: open_ticket (refused)");

    stage.set_outlets(json!({"only": true, "to": []})).await;
    stage.set_policy("off").await;
    let (_, request) = stage.say("What discount?").await;
    assert!(
        !request.body.to_string().contains("It is 37")
            && !request.body.to_string().contains("percent")
    );
    assert!(!offered(&request).contains(&"open_ticket".into()));
    assert!(stage.person("bo").all("/v1/approvals").await.is_empty());
}

#[tokio::test]
async fn a_run_waits_for_its_persons_own_account_and_keeps_the_result_from_others() {
    let stage = Stage::start().await;
    let content = json!({"content": {"url": stage.tickets.url, "auth": "personal"}});
    stage.person("ana").patch("/v1/resources/tickets", content).await.expect(200);
    let connect = async |person| {
        let secret = json!({"secret": format!("secret-of-{person}")});
        stage.person(person).put("/v1/apps/tickets/connection", secret).await.expect(200)
    };
    connect("ana").await;
    let conversation = stage.open_together(&["bo", "ana"]).await;
    let question = stage.send("bo", &conversation, "Hello").await;
    call(stage.hook.next().await, &[("open_ticket", json!({}))]);
    let (approval, card) = stage.pending().await;
    assert_eq!(card["connect"], true);
    let approved = stage.decide("bo", &approval, true).await.expect(200);
    assert_eq!((&approved["state"], &approved["connect"]), (&json!("approved"), &json!(true)));
    connect("bo").await;
    stage.hook.next().await.complete("Ticket 42 is yours");
    assert_eq!(
        stage.tickets.calls(),
        [json!({"arguments": {}, "authorization": "Bearer secret-of-bo"})]
    );
    stage.await_status("bo", &question, "answered").await;
    assert_eq!(stage.messages("bo", &conversation).await[1]["withheld"], false);
    let hers = stage.messages("ana", &conversation).await.remove(1);
    assert_eq!((&hers["withheld"], &hers["steps"]), (&json!(true), &json!([])));
}

async fn webhook_with_tools() -> (Rig, TicketApp, Value) {
    let Stage { rig, tickets, .. } = Stage::start().await;
    let ana = rig.person("ana");
    ana.put(crate::agents::rig::MANIFEST, crate::agents::rig::webhook(&rig.hook.url))
        .await
        .expect(200);
    let rig = Rig { token: rig.rotate("helper", json!({})).await, ..rig };
    ana.put("/v1/apps/tickets/tools/open_ticket", json!({"policy": "auto"})).await.expect(200);
    let choice = json!({"granted_scopes": SCOPES, "unasked_apps": ["tickets"]});
    rig.person("bo").put("/v1/agents/helper/membership", choice).await.expect(200);
    let data = rig.ask("bo", "Hello").await.data;
    (rig, tickets, data)
}

#[tokio::test]
async fn a_webhook_agent_has_the_same_powers_and_always_asks() {
    let (rig, tickets, data) = webhook_with_tools().await;
    let listed = rig.call("skills", &data, json!({})).await.expect(200);
    assert_eq!(listed, json!({"items": [{"name": "triage", "description": "Sorts tickets"}]}));
    let file = rig.call("skills", &data, json!({"name": "triage", "file": "floors.md"})).await;
    assert_eq!(file.expect(200)["text"], "Floor 3 is Legal.");
    let part = rig.call("documents", &data, json!({"name": "discounts.txt"})).await.expect(200);
    assert!(text(&part["items"][0]["text"]).contains("37") && part["next"].is_null());

    let approval = rig.request(&data, json!({})).await;
    assert_eq!(rig.person("bo").get(&approval).await.expect(200)["state"], "pending");
    rig.decide("bo", &approval, true).await.expect(200);
    let next = rig.hook.accept().await["data"].take();
    assert_eq!((&next["scopes"], tickets.calls().len()), (&data["scopes"], 1));
    for n in 1..20 {
        rig.request(&next, json!({"n": n})).await;
    }
    rig.call("actions", &next, action(json!({"n": 20}))).await.refused(429, "too_many_calls");

    let (ana, outlets) = (rig.person("ana"), "/v1/knowledge/pricing/outlets");
    ana.put(outlets, json!({"only": true, "to": ["helper"]})).await.expect(200);
    rig.call("actions", &data, action(json!({"n": 21}))).await.refused(403, "outlet_refused");
    ana.put(outlets, json!({"only": true, "to": []})).await.expect(200);
    assert!(rig.search(&data, "discount").await.is_empty());
    rig.app.deny("triage", json!({"person": "bo"})).await;
    for (name, hidden) in [("skills", "triage"), ("documents", "discounts.txt")] {
        let wire = async |asked| rig.call(name, &data, json!({"name": asked})).await;
        wire(hidden).await.not_found();
        assert_eq!(wire(hidden).await.wire(), wire("missing").await.wire());
    }
}
