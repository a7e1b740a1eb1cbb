//! What an admin sets for a server that needs it.

use serde_json::json;

use super::{ask, hello, played};
use crate::agents::rig::Listener;

#[tokio::test]
async fn headers_are_sent_never_shown_and_discarded_at_a_new_address() {
    let headers = json!({"Api-Key": " azure-marker ", "authorization": "Basic basic-marker"});
    let (rig, model) = played(json!({"headers": headers})).await;
    let admin = rig.app.admin();
    let shown = admin.patch(&model, json!({"name": "Azure"})).await.expect(200);
    assert_eq!(shown["header_names"], json!(["api-key", "authorization"]));
    let question = ask(&rig, "Hello").await;
    let request = rig.hook.next().await;
    assert_eq!(request.headers["api-key"], "azure-marker");
    let authorization: Vec<_> = request.headers.get_all("authorization").iter().collect();
    assert_eq!(authorization, ["Basic basic-marker"]);
    request.answer(hello());
    question.reply().await;
    let audit = admin.get("/v1/audit").await.expect(200).to_string();
    assert!(audit.contains("api-key"));
    for seen in [shown.to_string(), audit, rig.app.store.text(&["backup", "-"]).await] {
        assert!(!seen.contains("-marker"), "{seen}");
    }

    let moved = Listener::start().await;
    let shown = admin.patch(&model, json!({"url": moved.url})).await.expect(200);
    assert_eq!(shown["header_names"], json!([]));
    ask(&rig, "Hello").await;
    let headers = moved.next().await.headers;
    assert!(!headers.contains_key("api-key") && !headers.contains_key("authorization"));
}

#[tokio::test]
async fn body_adds_and_removes_fields() {
    let body = json!({"temperature": 0.2, "user": null, "chat_template_kwargs": {"a": null}});
    let (rig, model) = played(json!({"body": body})).await;
    let shown = rig.app.admin().get(&model).await.expect(200);
    assert_eq!(shown["body"], body);
    assert_eq!((&shown["context_tokens"], &shown["tools"]), (&json!(16_000), &json!(true)));
    ask(&rig, "Hello").await;
    let mut sent = rig.hook.next().await.answer(hello());
    assert!(sent["messages"].take().is_array());
    let expected = json!({"model": "small-1", "stream": true, "messages": null, "temperature": 0.2,
        "stream_options": {"include_usage": true}, "chat_template_kwargs": {"a": null}});
    assert_eq!(sent, expected);
    let cleared = rig.app.admin().patch(&model, json!({"body": null})).await.expect(200);
    assert_eq!(cleared["body"], json!({}));
}

#[tokio::test]
async fn bad_settings_are_refused_by_name_and_change_nothing() {
    let (rig, model) = played(json!({"headers": {"api-key": "kept"}})).await;
    let (admin, long) = (rig.app.admin(), "x".repeat(16_001));
    let before = admin.get(&model).await.expect(200);
    for (edit, cause) in [
        (json!({"body": {"messages": []}}), "body cannot set messages"),
        (json!({"body": {"Tools": null}}), "body cannot set Tools"),
        (json!({"body": {"n": 2}}), "body cannot set n"),
        (json!({"body": {"stop": long}}), "body is over the limit"),
        (json!({"body": [1]}), "body"),
        (json!({"headers": {"Host": "elsewhere"}}), "headers cannot set host"),
        (json!({"headers": {"two words": "x"}}), "a header's name is one word"),
        (json!({"headers": {"a": "x\r\nb: y"}}), "line break"),
        (json!({"headers": {"a": " "}}), "a header has no value"),
        (json!({"headers": {"a": "x", "A": "y"}}), "given twice"),
        (json!({"context_tokens": 999}), "context_tokens must be from 1000"),
    ] {
        let refused = admin.patch(&model, edit).await;
        assert!(refused.status == 422 && refused.text().contains(cause), "{}", refused.text());
    }
    assert_eq!(admin.get(&model).await.expect(200), before);
}

#[tokio::test]
async fn a_new_address_is_no_longer_an_outlet() {
    let (rig, model) = played(json!({})).await;
    let (ana, outlets) = (rig.person("ana"), "/v1/knowledge/pricing/outlets");
    let named = json!({"only": true, "to": [model.trim_start_matches("/v1/models/")]});
    ana.put(outlets, named).await.expect(200);
    let moved = Listener::start().await;
    for (edit, left) in [(json!({"name": "Renamed"}), 1), (json!({"url": moved.url}), 0)] {
        rig.app.admin().patch(&model, edit).await.expect(200);
        assert_eq!(ana.get(outlets).await.expect(200)["to"].as_array().unwrap().len(), left);
    }
}
