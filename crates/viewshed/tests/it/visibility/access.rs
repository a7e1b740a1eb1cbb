//! Read, write and share, as visibility and capabilities compose them.

use serde_json::json;

use crate::support::App;

async fn quotes(app: &App) -> String {
    let new = json!({"type": "prompt", "name": "Quotes", "description": "MARKER", "content": {"text": "MARKER"}});
    app.person("ana").post("/v1/resources", new).await.expect(201)["id"].as_str().unwrap().into()
}

#[tokio::test]
async fn no_capability_makes_a_resource_visible() {
    let app = App::start().await;
    let id = quotes(&app).await;
    for client in [app.admin(), app.person("dee"), app.person("max")] {
        assert!(!client.sees(&id).await);
        client.patch(&format!("/v1/resources/{id}"), json!({"name": "x"})).await.not_found();
        assert_eq!(client.get("/v1/resources").await.expect(200)["total"], 0);
    }
}

#[tokio::test]
async fn write_never_implies_share_and_share_never_implies_read() {
    let app = App::start().await;
    let (id, max, dee) = (quotes(&app).await, app.person("max"), app.person("dee"));
    let allow = json!([{"person": "max"}, {"person": "cy"}]);
    app.person("ana").share(&id, "restricted", allow, json!([])).await.expect(200);

    let edited =
        max.patch(&format!("/v1/resources/{id}"), json!({"name": "Offers"})).await.expect(200);
    assert_eq!(edited["can"], json!({"edit": true, "share": false}));
    assert!(edited.get("level").is_none() && edited.get("allow").is_none());
    max.share(&id, "private", json!([]), json!([])).await.refused(403, "forbidden");
    assert!(max.sharing(&id).await.is_null());
    app.person("cy").delete(&format!("/v1/resources/{id}")).await.refused(403, "forbidden");

    assert_eq!(dee.sharing(&id).await["name"], "Offers");
    for path in [format!("/v1/visibility/resources?ids={id}"), "/v1/visibility/inventory".into()] {
        assert!(!dee.get(&path).await.text().contains("MARKER"));
    }
    assert!(!dee.sees(&id).await);
}

#[tokio::test]
async fn an_auditor_reviews_but_does_not_share() {
    let app = App::start().await;
    let (id, eve) = (quotes(&app).await, app.person("eve"));
    let audience = eve.all(&format!("/v1/visibility/resources/{id}/audience")).await;
    assert_eq!(audience, [json!({"id": "ana", "name": "Ana", "step": "owner"})]);
    assert_eq!(eve.all("/v1/visibility/inventory").await.len(), 1);
    eve.share(&id, "private", json!([]), json!([])).await.not_found();
    app.person("ana").get("/v1/visibility/inventory").await.refused(403, "capability_required");
}

#[tokio::test]
async fn a_deny_hides_a_resource_from_its_owner_who_cannot_lift_it() {
    let app = App::start().await;
    let (id, ana) = (quotes(&app).await, app.person("ana"));
    app.person("dee")
        .share(&id, "private", json!([]), json!([{"department": "sales"}]))
        .await
        .expect(200);
    assert!(!ana.sees(&id).await);
    let lift = json!({"version": 2, "level": "private", "allow": [], "deny": []});
    ana.put(&format!("/v1/visibility/resources/{id}"), lift).await.not_found();
}

#[tokio::test]
async fn creating_needs_the_types_capability() {
    let app = App::start().await;
    app.admin()
        .patch("/v1/roles/member", json!({"capabilities": ["prompt.create"]}))
        .await
        .expect(200);
    let ana = app.person("ana");
    ana.create("prompt", "Fine").await;
    ana.post("/v1/resources", json!({"type": "agent", "name": "No"}))
        .await
        .refused(403, "capability_required");
    assert_eq!(ana.get("/v1/me").await.expect(200)["capabilities"], json!(["prompt.create"]));
}

#[tokio::test]
async fn two_organisations_may_use_the_same_ids() {
    let app = App::start().await;
    let other = app.store.create_org("other").await;
    let lines = |name: &str| {
        format!(
            r#"{{"kind":"person","id":"zed","name":"Zed","email":"zed@example.com"}}
            {{"kind":"resource","id":"r","type":"agent","name":"{name}","org_wide":true}}"#
        )
    };
    app.import(&lines("Ours")).await;
    app.server.bearer(&other.key).send("POST", "/v1/import", lines("Theirs")).await.expect(200);
    assert_eq!(app.person("zed").get("/v1/resources/r").await.expect(200)["name"], "Ours");
    assert_eq!(
        app.server.person(&other, "zed").get("/v1/resources/r").await.expect(200)["name"],
        "Theirs"
    );
    app.server.person(&other, "ana").get("/v1/me").await.refused(401, "unauthenticated");
}
