//! What the migration to runs makes of answers that were stored before it.

use serde_json::json;

use super::Stage;
use crate::agents::rig::text;

const MIGRATION: &str = include_str!("../../../../../viewshed-store/migrations/0018_runs.sql");

#[tokio::test]
async fn an_old_answer_has_no_live_link_and_only_a_called_app_stays_its_source() {
    let mut stage = Stage::start().await;
    stage.edit(|manifest| manifest["skills"] = json!([])).await;
    stage.unasked().await;
    let unused = text(&stage.exchange("Hello", "I can open tickets").await.1["id"]);
    stage.conversation = stage.open("bo", "helper").await;
    let (question, request) = stage.say("Hello").await;
    let request = stage.step(request, "open_ticket", json!({})).await;
    let used = text(&stage.finish(&question, request, "Ticket 42").await["id"]);

    stage.execute("DELETE FROM delivery_sources WHERE kind = 'resource'").await;
    stage.execute("UPDATE delivery_sources SET kind = 'resource'").await;
    stage.execute("UPDATE messages SET links = NULL").await;
    for statement in MIGRATION.split(";\n").filter(|statement| statement.contains("\nUPDATE ")) {
        stage.execute(statement).await;
    }
    assert_eq!(stage.message("bo", &unused).await["links"], json!([]));
    stage.person("ana").delete("/v1/resources/tickets").await.expect(204);
    assert_eq!(stage.message("bo", &unused).await["withheld"], false);
    assert_eq!(stage.message("bo", &used).await["withheld"], true);
}
