use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::agents::rig::{Listener, text};
use crate::knowledge::upload;
use crate::support::App;

pub async fn cases(app: &App) -> Vec<Case> {
    let (ana, hook) = (app.person("ana"), Listener::start().await);
    let agent = hidden_resource(app, "agent").await;
    let manifest = json!({"relay": {"kind": "webhook", "url": hook.url}});
    ana.put(&format!("/v1/agents/{agent}/manifest"), manifest).await.expect(200);
    let keys = ana.post(&format!("/v1/agents/{agent}/credentials"), json!({})).await.expect(201);
    let chat = ana.post("/v1/conversations", json!({"agent": agent})).await.expect(201);
    let messages = format!("/v1/conversations/{}/messages", text(&chat["id"]));
    ana.post(&messages, json!({"text": "Hello"})).await.expect(201);
    let reply = json!({"delivery_id": hook.accept().await["data"]["delivery_id"], "text": "Hi"});
    let reply = app.server.bearer(&text(&keys["token"])).post("/v1/agent/replies", reply).await;
    let saving = probe("POST /v1/messages/{id}/artifact", &text(&reply.expect(201)["id"]));
    let base = hidden_resource(app, "knowledge_base").await;
    let document = upload(&ana, &base, "plan.txt", "secret plan").await;
    let of_it = |operation, last: &str| {
        probe(operation, &base).url(format!("/v1/knowledge/$ID/documents/{document}/{last}")).into()
    };
    vec![
        saving.body(json!({"name": "Notes"})).into(),
        probe("GET /v1/knowledge/{kb}/former-documents", &base).into(),
        of_it("GET /v1/knowledge/{kb}/documents/{id}/receipts", "receipts"),
        of_it("POST /v1/knowledge/{kb}/documents/{id}/recall", "recall"),
        Case::TakesNoHiddenId("GET /v1/settings/retention"),
        Case::TakesNoHiddenId("PUT /v1/settings/retention"),
    ]
}
