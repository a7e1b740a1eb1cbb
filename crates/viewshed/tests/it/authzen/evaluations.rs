use serde_json::{Value, json};

use super::{ask, decide, question, start, with};

#[tokio::test]
async fn read_write_and_share_are_the_apis_own() {
    let app = start().await;
    for (person, id, expected) in [
        ("ana", "quotes", [true, true, true]),
        ("ANA@example.com", "quotes", [true, true, true]),
        ("bo", "quotes", [false, false, false]),
        ("bo", "handbook", [true, false, false]),
        ("max", "handbook", [true, true, false]),
        ("dee", "quotes", [false, false, true]),
        ("nobody", "handbook", [false, false, false]),
    ] {
        for (action, expected) in ["read", "write", "share"].into_iter().zip(expected) {
            let decision = decide(&app, question(person, action, id)).await;
            assert_eq!(decision, expected, "{person} {action} {id}");
        }
    }
}

#[tokio::test]
async fn whatever_is_unknown_is_denied() {
    let app = start().await;
    let good = || question("ana", "read", "quotes");
    for request in [
        question("ana", "delete", "quotes"),
        question("ana\0", "read", "quotes"),
        with(good(), "subject", json!({"type": "group", "id": "ana"})),
        with(good(), "resource", json!({"type": "agent", "id": "quotes"})),
        with(good(), "resource", json!({"type": "record", "id": "quotes"})),
    ] {
        assert!(!decide(&app, request).await);
    }
}

#[tokio::test]
async fn a_change_binds_the_next_decision() {
    let app = start().await;
    app.deny("handbook", json!({"person": "bo"})).await;
    assert!(!decide(&app, question("bo", "read", "handbook")).await);
    app.admin().patch("/v1/people/ana", json!({"suspended": true})).await.expect(200);
    assert!(!decide(&app, question("ana", "share", "quotes")).await);
}

#[tokio::test]
async fn a_batch_takes_defaults_whole_and_stops_where_asked() {
    let app = start().await;
    let items = json!([
        {},
        {"resource": {"type": "prompt", "id": "draft"}},
        {"resource": {"type": "prompt"}},
        "nonsense",
        {"subject": {"type": "user", "id": "bo"}, "resource": {"type": "prompt", "id": "handbook"}},
    ]);
    let batch = || with(question("ana", "read", "quotes"), "evaluations", items.clone());
    let decisions = async |semantic: Value| {
        let request = with(batch(), "options", json!({"evaluations_semantic": semantic}));
        let answer = ask(&app, "evaluations", request).await.expect(200);
        let each = answer["evaluations"].as_array().unwrap().iter();
        each.map(|item| item["decision"].as_bool().unwrap()).collect::<Vec<_>>()
    };
    assert_eq!(decisions(Value::Null).await, [true, false, false, false, true]);
    assert_eq!(decisions(json!("deny_on_first_deny")).await, [true, false]);
    assert_eq!(decisions(json!("permit_on_first_permit")).await, [true]);
    let answer = ask(&app, "evaluations", batch()).await.expect(200);
    assert_eq!(answer["evaluations"][2]["context"]["error"]["message"], "resource.id is missing");

    let single = ask(&app, "evaluations", with(batch(), "evaluations", json!([]))).await;
    assert_eq!(single.expect(200), json!({"decision": true}));
    for (name, value) in [
        ("options", json!({"evaluations_semantic": "some"})),
        ("evaluations", json!({})),
        ("evaluations", json!(vec![json!({}); 10_001])),
    ] {
        ask(&app, "evaluations", with(batch(), name, value)).await.expect(400);
    }
}
