use serde_json::json;

use super::{person, upload};
use crate::support::App;

#[tokio::test]
async fn an_upload_can_do_only_what_its_uploader_could() {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "role", "id": "hr", "name": "HR", "capabilities": ["directory.manage"]},
        {"kind": "person", "id": "cy", "roles": ["hr"]},
        {"kind": "group", "id": "admins", "name": "Admins", "roles": ["admin"]},
        {"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan", "org_wide": true,
            "deny": [{"group": "contractors"}]},
    ]))
    .await;
    let (ana, cy) = (app.person("ana"), app.person("cy"));
    let harmless = "email,name\nlan@example.com,Lan";
    upload(&ana, harmless).await.refused(403, "capability_required");
    ana.get("/v1/people.csv").await.refused(403, "capability_required");
    upload(&cy, harmless).await.expect(200);

    let (promotion, release) =
        ("email,groups\ncy@example.com,Admins", "email,groups\nbo@example.com,");
    for file in [promotion, release] {
        for path in ["/v1/people.csv", "/v1/people.csv?dry_run=true"] {
            let detail = cy.send("POST", path, file).await.refused(403, "capability_required");
            assert!(detail.starts_with("row 2: "), "{detail}");
        }
    }
    assert!(!app.person("bo").sees("plan").await);

    let path = app.store.path("people.csv");
    std::fs::write(&path, release).unwrap();
    app.store.run(&["import", "--org", "acme", "--lift-denies", &path]).await;
    assert!(app.person("bo").sees("plan").await);
}

#[tokio::test]
async fn a_providers_groups_are_neither_left_nor_joined() {
    let app = App::start().await;
    let group = json!({"displayName": "Interns", "members": [{"value": "bo"}]});
    let interns = app.key().post("/scim/v2/Groups", group).await.expect(201)["id"].clone();
    for groups in ["", "Interns"] {
        upload(&app.admin(), format!("email,groups\nbo@example.com,{groups}")).await.expect(200);
        assert_eq!(person(&app, "bo").await["groups"], json!([interns]));
    }
    let joining = upload(&app.admin(), "email,groups\nana@example.com,Interns").await;
    joining.refused(409, "managed_elsewhere");
}
