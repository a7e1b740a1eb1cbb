use serde_json::json;

use super::{Case, hidden_resource, probe};
use crate::support::App;

pub async fn cases(app: &App) -> Vec<Case> {
    let id = hidden_resource(app, "agent").await;
    vec![
        probe("POST /v1/news/seen", &id).body(json!({"ids": ["$ID"]})).answers(200).into(),
        Case::TakesNoHiddenId("GET /v1/news"),
        probe("PUT /v1/settings/default-agent", &id).body(json!({"agent": "$ID"})).into(),
        Case::TakesNoHiddenId("GET /v1/settings/default-agent"),
    ]
}
