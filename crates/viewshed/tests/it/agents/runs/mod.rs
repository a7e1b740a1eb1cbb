//! Runs of several steps, with the test in the model's part.

mod attachments;
mod bases;
mod context;
mod crashes;
mod defusing;
mod finding;
mod hostile;
mod openai;
mod retries;
mod sources;
mod steps;
mod tools;
mod upgrade;

use std::ops::Deref;

use serde_json::{Value, json};

use super::rig::{Received, Rig, SCOPES, TicketApp, text};
use crate::support::{eventually, zip};

const SKILL: &str = "---\nname: triage\ndescription: Sorts tickets\n---\nAlways ask for the floor.";

/// Helper is played, with the price book, the ticket app and a skill. Bo has granted it everything.
struct Stage {
    rig: Rig,
    tickets: TicketApp,
    model: String,
    conversation: String,
}

impl Deref for Stage {
    type Target = Rig;

    fn deref(&self) -> &Rig {
        &self.rig
    }
}

impl Stage {
    async fn start() -> Self {
        let rig = Rig::start().await.with_document().await;
        let tickets = rig.connect_app().await;
        let model = rig.on_model(json!({"everyone": true})).await;
        let skill = json!({"kind": "resource", "id": "triage", "type": "skill", "name": "Triage",
            "owner": "ana", "org_wide": true});
        rig.app.import_records(json!([skill])).await;
        let folder = zip(&[("SKILL.md", SKILL), ("floors.md", "Floor 3 is Legal.")]);
        rig.person("ana").send("PUT", "/v1/resources/triage/archive", folder).await.expect(200);
        let conversation = rig.open("bo", "helper").await;
        let stage = Self { rig, tickets, model, conversation };
        stage.edit(|manifest| manifest["skills"] = json!(["triage"])).await;
        stage.grant("bo", &SCOPES).await;
        stage
    }

    async fn edit(&self, change: impl FnOnce(&mut Value)) {
        let mut manifest = self.person("ana").get(super::rig::MANIFEST).await.expect(200);
        change(&mut manifest);
        self.person("ana").put(super::rig::MANIFEST, manifest).await.expect(200);
    }

    async fn set_policy(&self, policy: &str) {
        let path = "/v1/apps/tickets/tools/open_ticket";
        self.person("ana").put(path, json!({"policy": policy})).await.expect(200);
    }

    async fn set_outlets(&self, outlets: Value) {
        self.person("ana").put("/v1/knowledge/pricing/outlets", outlets).await.expect(200);
    }

    /// Makes the tool `auto`, and has Bo choose that.
    async fn unasked(&self) {
        self.set_policy("auto").await;
        let choice = json!({"granted_scopes": SCOPES, "unasked_apps": ["tickets"]});
        self.person("bo").put("/v1/agents/helper/membership", choice).await.expect(200);
    }

    /// Bo's question, and the first request that it leads to.
    async fn say(&self, words: &str) -> (String, Received) {
        (self.send("bo", &self.conversation, words).await, self.hook.next().await)
    }

    /// Makes one call, and returns the next request.
    async fn step(&self, request: Received, name: &str, arguments: Value) -> Received {
        call(request, &[(name, arguments)]);
        self.hook.next().await
    }

    /// The path of Bo's one pending approval, and what it says.
    async fn pending(&self) -> (String, Value) {
        let first = async || self.person("bo").all("/v1/approvals?state=pending").await.pop();
        let approval = eventually("it asks", first).await;
        (format!("/v1/approvals/{}", text(&approval["id"])), approval)
    }

    /// Ends the run, and returns its reply as Bo gets it.
    async fn finish(&self, question: &str, request: Received, words: &str) -> Value {
        request.complete(words);
        self.await_status("bo", question, "answered").await;
        self.messages("bo", &self.conversation).await.pop().unwrap()
    }

    /// A whole exchange: what the model was sent, and the reply.
    async fn exchange(&self, words: &str, answer: &str) -> (String, Value) {
        let (question, request) = self.say(words).await;
        (request.body.to_string(), self.finish(&question, request, answer).await)
    }
}

fn call(request: Received, calls: &[(&str, Value)]) {
    let earlier = request.body["messages"].as_array().unwrap().len();
    let call = |(index, (name, arguments)): (usize, &(&str, Value))| {
        let arguments = arguments.as_str().map_or_else(|| arguments.to_string(), Into::into);
        json!({"index": index, "id": format!("call_{earlier}_{index}"),
            "function": {"name": name, "arguments": arguments}})
    };
    let calls: Value = calls.iter().enumerate().map(call).collect();
    request.stream().say("One moment.").delta(json!({"tool_calls": calls})).end();
}

/// The content of a request's last message.
fn last(request: &Received) -> String {
    text(&request.body["messages"].as_array().unwrap().last().unwrap()["content"])
}

fn offered(request: &Received) -> Vec<String> {
    let tools = request.body["tools"].as_array().into_iter().flatten();
    tools.map(|tool| text(&tool["function"]["name"])).collect()
}

fn steps(message: &Value) -> Vec<String> {
    let steps = message["steps"].as_array().unwrap().iter();
    steps.map(|step| format!("{} ({})", text(&step["label"]), text(&step["state"]))).collect()
}
