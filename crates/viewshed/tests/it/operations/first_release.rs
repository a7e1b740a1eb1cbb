//! What release 0.1.0 stored is searched and changed like anything else.

use serde_json::json;

use super::releases::Fixture;
use crate::support::{Store, ids};

async fn check(fixture: &Fixture, store: &Store) {
    let server = store.serve(&[]).await;
    let [ana, bo, cy] = ["ana", "bo", "cy"].map(|id| fixture.person(&server, id));
    let everything = ["greeting", "handbook", "helper", "plan"];
    assert_eq!(ids(&ana.all("/v1/resources?sort=name").await), everything);
    assert_eq!(ids(&bo.all("/v1/resources?sort=name").await), ["greeting", "helper"]);
    cy.get("/v1/me").await.refused(401, "unauthenticated");

    assert_eq!(
        bo.get("/v1/resources/greeting").await.expect(200)["content"]["text"],
        "Xin chào, {{name}}"
    );
    assert_eq!(ids(&bo.all("/v1/library?state=removed").await), ["greeting"]);
    assert_eq!(ana.get("/v1/resources/plan/file").await.text(), "The plan");
    let found = ana.post("/v1/search", json!({"query": "holiday"})).await.expect(200);
    assert_eq!(found["items"].as_array().unwrap().len(), 2);
    let granted = bo.get("/v1/agents/helper/membership").await.expect(200);
    assert_eq!(granted["granted_scopes"], json!(["knowledge:read"]));
    let conversation = format!("/v1/conversations/{}", ids(&bo.all("/v1/conversations").await)[0]);
    assert_eq!(bo.all(&format!("{conversation}/messages")).await[0]["text"], "Hello");

    ana.share("plan", "restricted", json!([{"person": "bo"}]), json!([])).await.expect(200);
    assert!(bo.sees("plan").await);
    assert_eq!(ana.all("/v1/visibility/resources/plan/history").await.len(), 2);
}

#[tokio::test]
async fn the_first_releases_store_opens() {
    let fixture = Fixture::named("0.1.0");
    check(&fixture, &fixture.store().await).await;
}

#[tokio::test]
async fn the_first_releases_backup_restores() {
    let fixture = Fixture::named("0.1.0");
    check(&fixture, &fixture.restored().await).await;
}
