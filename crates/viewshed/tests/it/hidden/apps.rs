use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::agents::rig::TicketApp;
use crate::support::App;

pub async fn cases(app: &App) -> Vec<Case> {
    let (id, server) = (hidden_resource(app, "connected_app").await, TicketApp::start().await);
    let (ana, secret) = (app.person("ana"), json!({"secret": "ana-secret"}));
    let content = json!({"content": {"url": server.url, "auth": "personal"}});
    ana.patch(&format!("/v1/resources/{id}"), content).await.expect(200);
    ana.put(&format!("/v1/apps/{id}/connection"), secret.clone()).await.expect(200);
    let probes = [
        probe("GET /v1/apps/{id}/connection", &id),
        probe("PUT /v1/apps/{id}/connection", &id).body(secret),
        probe("DELETE /v1/apps/{id}/connection", &id),
        probe("POST /v1/apps/{id}/connection/authorize", &id),
        probe("PUT /v1/apps/{id}/tools/{name}", &id)
            .url("/v1/apps/$ID/tools/open_ticket")
            .body(json!({"policy": "off"})),
    ];
    probes
        .into_iter()
        .map(Case::from)
        .chain([Case::TakesNoHiddenId("GET /v1/me/connections")])
        .collect()
}
