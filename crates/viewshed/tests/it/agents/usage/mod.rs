//! What models cost, who may use them, and budgets.

mod audiences;
mod budgets;
mod ledger;
mod reports;
mod upgrade;

use serde_json::{Value, json};

use super::rig::{Received, Rig};

/// Helper, on a model for everyone at 2 and 10 for a million tokens. Returns the model's path too.
async fn priced() -> (Rig, String) {
    let rig = Rig::start().await;
    let model =
        rig.on_model(json!({"everyone": true, "price": {"input": 2, "output": "10"}})).await;
    (rig, model)
}

/// Answers as OpenAI does, with the count in an event of its own after the last choice.
fn answer_with(request: Received, delta: Value, (input, output): (u32, u32)) -> Value {
    let usage = json!({"prompt_tokens": input, "completion_tokens": output});
    let events = [
        json!({"choices": [{"delta": delta}], "usage": null}),
        json!({"choices": [{"delta": {}, "finish_reason": "stop"}], "usage": null}),
        json!({"choices": [], "usage": usage}),
    ];
    let body = events.map(|event| format!("data: {event}\n\n")).concat() + "data: [DONE]\n\n";
    request.answer(([("content-type", "text/event-stream")], body))
}

fn answer(request: Received, tokens: (u32, u32)) -> Value {
    answer_with(request, json!({"content": "Hello"}), tokens)
}

/// Calls a tool, so that the run makes another step.
fn search(request: Received, tokens: (u32, u32)) {
    let function = json!({"name": "search_knowledge", "arguments": "{\"query\":\"discount\"}"});
    answer_with(request, json!({"tool_calls": [{"index": 0, "function": function}]}), tokens);
}

/// A message in a new conversation. Returns the two ids.
async fn ask(rig: &Rig, person: &str) -> (String, String) {
    let conversation = rig.open(person, "helper").await;
    let message = rig.send(person, &conversation, "Hello").await;
    (conversation, message)
}

/// A whole answer. Returns its conversation.
async fn spend(rig: &Rig, person: &str, tokens: (u32, u32)) -> String {
    let (conversation, message) = ask(rig, person).await;
    answer(rig.hook.next().await, tokens);
    rig.await_status(person, &message, "answered").await;
    conversation
}

async fn usage(rig: &Rig, by: &str) -> Vec<Value> {
    rig.app.admin().all(&format!("/v1/usage?by={by}")).await
}

/// Each item's name, messages and cost.
fn brief(items: &[Value]) -> Value {
    items.iter().map(|item| json!([item["name"], item["messages"], item["cost"]])).collect()
}
