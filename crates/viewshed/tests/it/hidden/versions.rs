use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::support::App;

pub async fn cases(app: &App) -> Vec<Case> {
    let id = hidden_resource(app, "prompt").await;
    let edit = json!({"content": {"text": "Secret"}});
    app.person("ana").patch(&format!("/v1/resources/{id}"), edit).await.expect(200);
    let probes = [
        probe("GET /v1/resources/{id}/versions", &id),
        probe("GET /v1/resources/{id}/versions/{n}", &id).url("/v1/resources/$ID/versions/1"),
        probe("POST /v1/resources/{id}/versions/{n}/restore", &id)
            .url("/v1/resources/$ID/versions/1/restore"),
    ];
    probes.map(Case::from).into()
}
