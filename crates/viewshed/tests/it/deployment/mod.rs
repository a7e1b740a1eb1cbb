//! What stands around a node: proxies, poolers and standbys, and parts that freeze or fill up.

mod audit_pages;
mod connections;
mod freezes;
mod long_writes;
mod outbound;
mod poolers;
mod vault;

use serde_json::json;

use crate::support::{App, Client, Reply};

/// Gives everyone the prompt `plan`, which is Max's.
async fn publish_plan(app: &App) {
    let plan = json!({"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan",
        "owner": "max", "org_wide": true});
    app.import_records(json!([plan])).await;
}

async fn hide_plan_from_bo(max: &Client) -> Reply {
    max.share("plan", "everyone", json!([]), json!([{"person": "bo"}])).await
}
