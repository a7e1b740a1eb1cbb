use serde_json::{Value, json};

use crate::support::{App, ids};

/// Hana keeps the directory, and holds nothing else.
async fn start() -> App {
    let app = App::start().await;
    app.import(
        r#"{"kind":"role","id":"hr","name":"HR","capabilities":["directory.manage"]}
        {"kind":"person","id":"hana","name":"Hana","email":"hana@example.com","roles":["hr"]}
        {"kind":"group","id":"reviewers","name":"Reviewers","roles":["compliance"]}
        {"kind":"resource","id":"r","type":"agent","name":"R","owner":"cy","org_wide":true,"deny":[{"group":"contractors"}]}"#,
    )
    .await;
    app
}

#[tokio::test]
async fn anyone_searches_names_and_gets_nothing_more() {
    let app = start().await;
    let ana = app.person("ana");
    assert_eq!(
        ana.all("/v1/people?q=BO").await,
        [json!({"id": "bo", "name": "Bo", "email": "bo@example.com"})]
    );
    assert_eq!(
        ana.all("/v1/groups?q=contr").await,
        [json!({"id": "contractors", "name": "Contractors", "size": 1})]
    );
    for path in ["/v1/groups/contractors/members", "/v1/people?department=sales", "/v1/roles"] {
        ana.get(path).await.refused(403, "capability_required");
    }
    for (method, path) in [
        ("PATCH", "/v1/people/bo"),
        ("DELETE", "/v1/groups/contractors"),
        ("PUT", "/v1/groups/reviewers/members/ana"),
    ] {
        ana.json(method, path, json!({})).await.refused(403, "capability_required");
    }
    assert_eq!(
        ids(&app.person("hana").all("/v1/people?department=sales&limit=1").await),
        ["ana", "bo"]
    );
}

#[tokio::test]
async fn nobody_hands_out_what_they_lack() {
    let app = start().await;
    let hana = app.person("hana");
    let attempts: [(&str, &str, Value); 9] = [
        ("PATCH", "/v1/people/hana", json!({"roles": ["hr", "admin"]})),
        ("PATCH", "/v1/people/ana", json!({"groups": ["reviewers"]})),
        ("PATCH", "/v1/people/dee", json!({"email": "hana2@example.com"})),
        (
            "POST",
            "/v1/people",
            json!({"name": "X", "email": "x@example.com", "roles": ["auditor"]}),
        ),
        ("PUT", "/v1/groups/reviewers/members/hana", Value::Null),
        ("PATCH", "/v1/groups/contractors", json!({"roles": ["auditor"]})),
        ("PATCH", "/v1/roles/hr", json!({"capabilities": ["directory.manage", "audit.read"]})),
        ("PATCH", "/v1/roles/curator", json!({"capabilities": []})),
        ("POST", "/v1/roles", json!({"name": "X", "capabilities": ["audit.read"]})),
    ];
    for (method, path, body) in attempts {
        hana.json(method, path, body).await.refused(403, "capability_required");
    }
    hana.patch("/v1/people/ana", json!({"roles": ["hr"]})).await.expect(200);
    app.admin()
        .patch("/v1/roles/admin", json!({"capabilities": []}))
        .await
        .refused(422, "built_in_role");

    app.admin().put("/v1/groups/reviewers/members/cy", Value::Null).await.expect(204);
    app.person("cy").get("/v1/visibility/inventory").await.expect(200);
    app.admin().delete("/v1/groups/reviewers").await.expect(204);
    app.person("cy").get("/v1/visibility/inventory").await.refused(403, "capability_required");
    app.admin().delete("/v1/roles/hr").await.expect(204);
    assert_eq!(hana.get("/v1/me").await.expect(200)["roles"], json!([]));
}

#[tokio::test]
async fn leaving_what_a_deny_names_needs_visibility_manage() {
    let app = start().await;
    let hana = app.person("hana");
    hana.patch("/v1/people/ana", json!({"department": "legal"})).await.expect(200);
    app.deny("r", json!({"department": "legal"})).await;
    hana.patch("/v1/people/ana", json!({"department": null}))
        .await
        .refused(403, "capability_required");
    hana.patch("/v1/people/bo", json!({"groups": []})).await.refused(403, "capability_required");
    hana.delete("/v1/groups/contractors/members/bo").await.refused(403, "capability_required");
    app.admin().delete("/v1/groups/contractors/members/bo").await.expect(204);
    assert!(app.person("bo").sees("r").await);
}

#[tokio::test]
async fn deleting_a_group_or_department_never_lifts_a_deny() {
    let app = start().await;
    let (hana, dee) = (app.person("hana"), app.person("dee"));
    app.deny("r", json!({"department": "sales"})).await;
    hana.delete("/v1/groups/contractors").await.expect(204);
    hana.delete("/v1/departments/sales").await.expect(204);
    hana.patch("/v1/people/ana", json!({"department": "legal"})).await.expect(200);
    app.import(r#"{"kind":"person","id":"bo","groups":[]}"#).await;
    assert!(!app.person("ana").sees("r").await && !app.person("bo").sees("r").await);
    assert!(hana.all("/v1/groups?q=contr").await.is_empty());
    let reuse = json!({"kind": "group", "id": "contractors", "name": "Contractors"});
    app.key().post("/v1/import", reuse).await.refused(422, "id_retired");

    let state =
        dee.share("r", "everyone", json!([]), json!([{"group": "contractors"}])).await.expect(200);
    assert_eq!(
        (&state["deny"][0]["name"], &state["deny"][0]["deleted"]),
        (&json!("Contractors"), &json!(true))
    );
    assert!(app.person("ana").sees("r").await && !app.person("bo").sees("r").await);
    let anew = json!([{"group": "contractors"}, {"department": "sales"}]);
    dee.share("r", "everyone", json!([]), anew).await.refused(422, "unknown_target");
}

#[tokio::test]
async fn the_two_flags_are_independent() {
    let app = start().await;
    app.import(r#"{"kind":"person","id":"ana","suspended":true,"disabled":true}"#).await;
    let ana = app.admin().patch("/v1/people/ana", json!({"suspended": false})).await.expect(200);
    assert_eq!((&ana["suspended"], &ana["disabled"]), (&json!(false), &json!(true)));
    app.person("ana").get("/v1/me").await.refused(401, "unauthenticated");
    app.admin()
        .patch("/v1/people/ana", json!({"disabled": false}))
        .await
        .refused(422, "invalid_request");
}

#[tokio::test]
async fn an_email_belongs_to_one_person() {
    let app = start().await;
    let new = |email: &str| json!({"name": "X", "email": email});
    app.admin().post("/v1/people", new("ANA@example.com")).await.refused(409, "email_taken");
    // The first admin's own record in the real directory.
    app.admin().post("/v1/people", new("admin@example.com")).await.expect(201);
    app.admin().post("/v1/people", new("admin@example.com")).await.refused(409, "email_taken");
}
