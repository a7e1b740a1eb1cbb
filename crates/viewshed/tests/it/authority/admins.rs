use serde_json::{Value, json};

use crate::support::{App, json_lines};

/// Hana only manages the directory. Ana is an admin herself, and Cy through a group.
async fn with_manager() -> App {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "role", "id": "hr", "name": "HR", "capabilities": ["directory.manage"]},
        {"kind": "group", "id": "admins", "name": "Admins", "roles": ["admin"]},
        {"kind": "person", "id": "hana", "name": "Hana", "email": "hana@example.com", "roles": ["hr"]},
        {"kind": "person", "id": "ana", "roles": ["admin"]},
        {"kind": "person", "id": "cy", "groups": ["admins"]},
        {"kind": "person", "id": "dee", "suspended": true},
    ]))
    .await;
    app
}

#[tokio::test]
async fn nobody_takes_away_a_capability_that_they_lack() {
    let app = with_manager().await;
    let (hana, before) = (app.person("hana"), app.store.text(&["export", "--org", "acme"]).await);
    for (method, path, body) in [
        ("PATCH", "/v1/people/ana", json!({"roles": []})),
        ("PATCH", "/v1/people/ana", json!({"suspended": true})),
        ("PATCH", "/v1/people/cy", json!({"suspended": true})),
        ("PATCH", "/v1/people/cy", json!({"groups": []})),
        ("PATCH", "/v1/people/dee", json!({"suspended": false})),
        ("PATCH", "/v1/groups/admins", json!({"roles": []})),
        ("DELETE", "/v1/people/ana", Value::Null),
        ("DELETE", "/v1/people/dee", Value::Null),
        ("DELETE", "/v1/groups/admins", Value::Null),
        ("DELETE", "/v1/groups/admins/members/cy", Value::Null),
    ] {
        hana.json(method, path, body).await.refused(403, "capability_required");
    }
    let sheet = hana.send("POST", "/v1/people.csv", "email,groups\ncy@example.com,\n").await;
    assert!(sheet.status >= 400 && sheet.text().contains("capability"), "{sheet:?}");
    assert_eq!(app.store.text(&["export", "--org", "acme"]).await, before);

    hana.patch("/v1/people/ana", json!({"name": "Ana Lee", "department": "legal"}))
        .await
        .expect(200);
    hana.patch("/v1/people/bo", json!({"suspended": true})).await.expect(200);
    hana.delete("/v1/people/bo").await.expect(204);
}

#[tokio::test]
async fn the_last_admin_cannot_step_down() {
    let app = App::start().await;
    let (admin, id) = (app.admin(), &app.org.admin);
    let own = format!("/v1/people/{id}");
    // An admin who cannot sign in does not count.
    app.import_records(
        json!([{"kind": "person", "id": "bo", "roles": ["admin"], "suspended": true}]),
    )
    .await;
    admin.patch(&own, json!({"roles": []})).await.refused(409, "last_admin");
    admin.patch(&own, json!({"suspended": true})).await.refused(409, "last_admin");
    admin.delete(&own).await.refused(409, "last_admin");
    for (field, value) in
        [("roles", json!([])), ("suspended", json!(true)), ("deleted", json!(true))]
    {
        let lines = json_lines(&[json!({"kind": "person", "id": id, field: value})]);
        for path in ["/v1/import", "/v1/import?dry_run=true"] {
            app.key().send("POST", path, &lines).await.refused(409, "last_admin");
        }
    }

    let everything = admin.get("/v1/me").await.expect(200)["capabilities"].take();
    app.import_records(json!([
        {"kind": "role", "id": "root", "name": "Root", "capabilities": everything},
        {"kind": "group", "id": "it", "name": "IT", "roles": ["root"]},
        {"kind": "person", "id": "ana", "groups": ["it"]},
    ]))
    .await;
    admin.patch(&own, json!({"roles": []})).await.expect(200);
    for (method, path, body) in [
        ("DELETE", "/v1/groups/it/members/ana", Value::Null),
        ("DELETE", "/v1/groups/it", Value::Null),
        ("PATCH", "/v1/groups/it", json!({"roles": []})),
        ("PATCH", "/v1/roles/root", json!({"capabilities": ["audit.read"]})),
        ("DELETE", "/v1/roles/root", Value::Null),
    ] {
        app.person("ana").json(method, path, body).await.refused(409, "last_admin");
    }

    // The provider has the last word, and a command names the next admin.
    app.key().delete("/scim/v2/Users/ana").await.expect(204);
    app.person("ana").get("/v1/me").await.expect(401);
    app.admin().patch("/v1/me", json!({"locale": "vi"})).await.expect(200);
    app.import_records(json!([{"kind": "person", "id": "cy", "roles": ["admin"]}])).await;
}
