use super::{Case, hidden_resource, probe};
use crate::support::App;

pub async fn cases(app: &App) -> Vec<Case> {
    let id = hidden_resource(app, "prompt").await;
    vec![
        probe("GET /v1/visibility/resources/{id}/history", &id).into(),
        // Both need `audit.read`, whatever they are asked for.
        Case::TakesNoHiddenId("GET /v1/audit"),
        Case::TakesNoHiddenId("GET /v1/audit/checkpoint"),
    ]
}
