use serde_json::json;

use super::{Provider, hidden_from, person, user, with};
use crate::support::App;

fn contractors() -> serde_json::Value {
    json!({"user_type": "Contractor", "group": "contractors"})
}

#[tokio::test]
async fn a_contractor_is_never_briefly_an_employee() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let plan = hidden_from(&app, json!({"group": "contractors"})).await;
    let typed = |name, user_type| with(user(name), "userType", json!(user_type));
    let earlier = provider.create("/Users", typed("mai", "CONTRACTOR")).await;
    let mapping = app.admin().post("/v1/user-types", contractors()).await.expect(201);
    assert_eq!(mapping["size"], 2);
    assert!(!app.person(&earlier).sees(plan).await);

    let commits = app.store.count_rows("change_log").await;
    let id = provider.create("/Users", typed("lan", "contractor")).await;
    assert_eq!(app.store.count_rows("change_log").await, commits + 1);
    assert!(!app.person(&id).sees(plan).await);

    provider.send("PUT", &format!("/Users/{id}"), typed("lan", "Employee")).await.expect(200);
    assert!(app.person(&id).sees(plan).await);
    // Bo was put there by hand, so no type takes him out.
    provider.send("PUT", "/Users/bo", typed("bo", "Employee")).await.expect(200);
    assert!(!app.person("bo").sees(plan).await);
}

#[tokio::test]
async fn a_mapped_group_has_no_other_editor_until_it_is_unmapped() {
    let app = App::start().await;
    let (provider, admin) = (Provider::of(&app), app.admin());
    admin.post("/v1/user-types", contractors()).await.expect(201);
    assert_eq!(admin.all("/v1/user-types").await[0]["user_type"], "contractor");
    admin.delete("/v1/groups/contractors/members/bo").await.refused(409, "managed_elsewhere");
    provider.delete("/Groups/contractors").await.expect(404);
    assert_eq!(provider.get("/Groups").await["totalResults"], 0);

    admin.delete("/v1/user-types/CONTRACTOR").await.expect(204);
    admin.delete("/v1/user-types/contractor").await.not_found();
    assert_eq!(person(&app, "bo").await["groups"], json!(["contractors"]));
    admin.delete("/v1/groups/contractors/members/bo").await.expect(204);

    let theirs = json!({"user_type": "Intern", "group": provider.group("Interns", &[]).await});
    admin.post("/v1/user-types", theirs).await.refused(409, "managed_elsewhere");
}

#[tokio::test]
async fn mapping_hands_out_no_capability_that_the_mapper_lacks() {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "role", "id": "it", "name": "IT", "capabilities": ["settings.manage", "directory.manage"]},
        {"kind": "person", "id": "cy", "roles": ["it"]},
        {"kind": "group", "id": "admins", "name": "Admins", "roles": ["admin"]},
    ]))
    .await;
    let admins = json!({"user_type": "Employee", "group": "admins"});
    app.person("cy").post("/v1/user-types", admins).await.refused(403, "capability_required");
    app.person("ana")
        .post("/v1/user-types", contractors())
        .await
        .refused(403, "capability_required");
    app.person("ana").get("/v1/user-types").await.refused(403, "capability_required");
    app.person("cy").post("/v1/user-types", contractors()).await.expect(201);
    app.person("ana").delete("/v1/user-types/contractor").await.refused(403, "capability_required");
}
