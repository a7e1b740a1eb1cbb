use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::agents::rig::{Listener, text};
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
    vec![saving.body(json!({"name": "Notes"})).into()]
}
