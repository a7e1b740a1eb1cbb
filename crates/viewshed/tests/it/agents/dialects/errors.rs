//! What a server's error tells the admin who tests, and the agent's owner.

use serde_json::{Value, json};

use super::{ask, events, hello, played, refusal, streamed, test};
use crate::agents::rig::{SECRET_FACT, text};

fn openai(message: &str, code: &str) -> Value {
    json!({"error": {"message": message, "type": "invalid_request_error", "param": null, "code": code}})
}

const NEEDS_NO_EFFORT: &str = "Function tools with reasoning_effort are not supported for small-1 in \
    /v1/chat/completions. To use function tools, use /v1/responses or set reasoning_effort to 'none'.";
const NEEDS_FLAGS: &str =
    "\"auto\" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set";

#[tokio::test]
async fn a_refusal_of_tools_reaches_the_owner_and_nothing_is_dropped_to_get_round_it() {
    let (rig, model) = played(json!({})).await;
    let _app = rig.connect_app().await;
    rig.grant("bo", &["actions:request"]).await;
    let vllm =
        json!({"object": "error", "message": NEEDS_FLAGS, "type": "BadRequestError", "code": 400});
    for (error, words) in [(openai(NEEDS_NO_EFFORT, ""), NEEDS_NO_EFFORT), (vllm, NEEDS_FLAGS)] {
        let question = ask(&rig, "Open a ticket").await;
        assert!(rig.hook.next().await.answer(refusal(400, error))["tools"].is_array());
        let told = question.last_error().await;
        assert!(told.starts_with(&format!("the server answered HTTP 400: {words}")), "{told}");
    }
    let body = json!({"reasoning_effort": "none", "parallel_tool_calls": false});
    for (edit, has_tools) in [(json!({"body": body}), true), (json!({"tools": false}), false)] {
        rig.app.admin().patch(&model, edit).await.expect(200);
        let question = ask(&rig, "Open a ticket").await;
        let sent = rig.hook.next().await.answer(hello());
        assert_eq!(sent["reasoning_effort"], "none");
        assert_eq!(
            ["tools", "parallel_tool_calls"].map(|it| sent.get(it).is_some()),
            [has_tools; 2]
        );
        question.reply().await;
    }
}

#[tokio::test]
async fn what_trying_again_cannot_help_is_named_and_tried_once() {
    let (rig, model) = played(json!({})).await;
    let quota = "You exceeded your current quota, please check your plan and billing details.";
    let gemini = json!([{"error": {"code": 400, "status": "INVALID_ARGUMENT",
        "message": "API key not valid. Please pass a valid API key."}}]);
    let llama = json!({"error": {"code": 400, "type": "exceed_context_size_error",
        "message": "the request exceeds the available context size, try increasing it"}});
    for (status, error, trouble, words) in [
        (429, openai(quota, "insufficient_quota"), "out_of_quota", "(insufficient_quota)"),
        (
            401,
            openai("Incorrect API key provided", "invalid_api_key"),
            "key_refused",
            "Incorrect API key",
        ),
        (400, gemini, "key_refused", "API key not valid"),
        (400, llama, "too_long", "exceeds the available context size"),
        (
            404,
            json!({"error": "model 'small-1' not found"}),
            "refused",
            "model 'small-1' not found",
        ),
    ] {
        let question = ask(&rig, "Hello").await;
        rig.hook.next().await.answer(refusal(status, error.clone()));
        let told = question.last_error().await;
        assert!(told.contains(words), "{told}");
        let (result, _) = test(&rig, &model, vec![refusal(status, error)]).await;
        assert_eq!(result["answer"]["trouble"], trouble);
        assert!(text(&result["answer"]["error"]).contains(words), "{result}");
    }
    let question = ask(&rig, "Hello").await;
    rig.hook.next().await.answer(refusal(429, openai("Rate limit reached", "rate_limit_exceeded")));
    rig.hook.next().await.answer(hello());
    assert_eq!(question.reply().await["text"], "Hello");
}

#[tokio::test]
async fn an_owner_is_told_nothing_that_the_server_repeats() {
    let (rig, _) = played(json!({"headers": {"api-key": "azure7secret"}})).await;
    let rig = rig.with_document().await;
    rig.grant("bo", &["knowledge:read"]).await;
    let words = "The discount for Zoltán\nKovacs is not to be found, pin 90210";
    let echoes: [fn(&Value) -> Value; 9] = [
        |sent| openai(&format!("Invalid request: {sent}"), ""),
        |sent| openai(&format!("Invalid {}", text(&sent["messages"][1]["content"])), "Kovacs"),
        |sent| json!({"detail": [{"loc": ["body", "messages"], "msg": "Invalid", "input": sent}]}),
        |_| {
            openai(
                "Invalid: Zolt\\u00e1n\\nKovacs Zolt%C3%A1n KOVAC... Wm9sdGFuIEtvdmFjcyBpcyBub3Q",
                "",
            )
        },
        |_| openai(&format!("Invalid near {SECRET_FACT}"), ""),
        |_| openai("Invalid key key-marker, key-****rker or azure7secret.", ""),
        |_| openai("Invalid call 'thirtyseven off for the Hungarian'", ""),
        |_| openai("Invalid:pin=90210;name=kovacs", ""),
        |sent| openai(&format!("Invalid for {}", text(&sent["user"])), ""),
    ];
    let private = [
        "zolt",
        "kova",
        "902",
        "discount",
        "ceiling",
        "37",
        "rker",
        "azure7",
        "wm9s",
        "hungar",
        "to be found",
        "usr_",
        "brief",
    ];
    let is_clean = |told: &str| private.iter().all(|word| !told.to_lowercase().contains(word));
    for echo in echoes {
        let question = ask(&rig, words).await;
        let request = rig.hook.next().await;
        assert!(request.body.to_string().contains("ceiling"));
        let error = echo(&request.body);
        request.answer(refusal(400, error));
        let told = question.last_error().await;
        assert!(is_clean(&told) && told.starts_with("the server answered HTTP 400"), "{told}");
    }
    // Once the model has begun, an error may quote words of its own that never arrived.
    let question = ask(&rig, words).await;
    let error = json!({"error": {"code": 400, "message": "Failed to parse input at Hungarian thirtyseven"}});
    rig.hook.next().await.answer(events([format!("data: {error}\n\n")]));
    let told = question.last_error().await;
    assert_eq!(told, "the model's server reported an error: Failed to parse input at …");
}

#[tokio::test]
async fn a_test_tries_an_answer_and_a_call_and_gives_the_servers_own_error() {
    let (rig, model) = played(json!({"daily_messages": 1})).await;
    rig.person("ana")
        .send("POST", &format!("{model}/test"), "")
        .await
        .refused(403, "capability_required");
    rig.app.admin().send("POST", "/v1/models/none/test", "").await.not_found();
    let calls = |arguments| {
        let function = json!({"name": "get_ticket", "arguments": arguments});
        streamed(
            json!([{"tool_calls": [{"index": 0, "id": "a", "function": function}]}]),
            "tool_calls",
        )
    };
    let (result, sent) = test(&rig, &model, vec![hello(), calls("{\"number\":42}")]).await;
    let passed = json!({"ok": true, "streamed": true, "error": null, "trouble": null});
    assert_eq!(result, json!({"ok": true, "answer": passed, "tool_call": passed}));
    assert!(sent[0]["stream"] == true && sent[0].get("tools").is_none());
    assert_eq!(sent[1]["tools"][0]["function"]["name"], "get_ticket");

    let own =
        openai("No \"tools\" on Basic tier, key-marker: see https://example.com/tiers", "tier");
    let shown = "the server answered HTTP 400: No \"tools\" on Basic tier, … see https://example.com/tiers (tier)";
    for (answer, error) in [
        (refusal(400, own), shown),
        (hello(), "the model did not call the tool that it was asked to"),
        (calls("{\"number\":"), "the model garbled its call of the tool"),
    ] {
        let (result, _) = test(&rig, &model, vec![hello(), answer]).await;
        assert_eq!((&result["ok"], &result["answer"]), (&json!(false), &passed));
        assert_eq!(result["tool_call"]["error"], error);
    }
    let (result, _) = test(&rig, &model, vec![refusal(200, json!({"status": "up"}))]).await;
    assert_eq!(result["answer"]["error"], "the server's answer is not a chat completion");
    assert_eq!(result["tool_call"], Value::Null);
}
