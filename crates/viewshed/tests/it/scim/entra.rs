use serde_json::json;

use super::{ENTERPRISE, GROUP, Provider, USER, person};
use crate::support::App;

#[tokio::test]
async fn a_user_reads_back_as_sent_and_fills_the_directory() {
    let app = App::start().await;
    let entra = Provider::of(&app);
    assert!(entra.find("/Users", r#"userName eq "5f1c0d0e-probe""#).await.is_empty());

    let sent = json!({
        "schemas": [USER, ENTERPRISE], "externalId": "0a21F0f2", "userName": "Lan.Tran@Example.com",
        "active": true, "title": "Buyer", "preferredLanguage": "vi-VN", "roles": [],
        "name": {"formatted": "Trần Lan", "familyName": "Trần", "givenName": "Lan"},
        "emails": [{"primary": true, "type": "work", "value": "Lan@Example.com"}],
        "addresses": [{"type": "work", "locality": "Huế", "primary": true}],
        "meta": {"resourceType": "User"}, ENTERPRISE: {"department": "SALES", "employeeNumber": "7"},
    });
    let reply = entra.send("POST", "/Users", sent.clone()).await;
    let made = reply.expect(201);
    assert_eq!(reply.header("location"), made["meta"]["location"]);
    assert_eq!(reply.header("content-type"), "application/scim+json");
    for (name, value) in sent.as_object().unwrap() {
        assert!(["meta", "roles"].contains(&name.as_str()) || made[name] == *value, "{name}");
    }
    let id = made["id"].as_str().unwrap();
    let lan = person(&app, id).await;
    assert_eq!(
        json!([lan["name"], lan["email"], lan["department"], lan["locale"]]),
        json!(["Trần Lan", "Lan@Example.com", "sales", "vi-VN"])
    );
    for filter in [
        r#"userName eq "lan.tran@example.com""#,
        r#"externalId eq "0a21F0f2""#,
        r#"emails[type eq "work"].value eq "lan@example.com""#,
        r#"emails[type eq "work"].Value eq "lan@example.com" and active eq true"#,
    ] {
        assert_eq!(entra.find("/Users", filter).await, [id], "{filter}");
    }
    assert!(entra.find("/Users", r#"externalId eq "0a21f0f2""#).await.is_empty());
}

#[tokio::test]
async fn attributes_change_one_by_one_or_without_a_path() {
    let app = App::start().await;
    let entra = Provider::of(&app);
    let id = entra.user("lan").await;
    let (path, department) = (format!("/Users/{id}"), format!("{ENTERPRISE}:department"));
    let one_by_one = json!([
        {"op": "Add", "path": "emails[type eq \"work\"].Value", "value": "first@example.com"},
        {"op": "Replace", "path": "emails[type eq \"work\"].value", "value": "new@example.com"},
        {"op": "Replace", "path": "phoneNumbers[type eq \"mobile\"].value", "value": "555"},
        {"op": "Add", "path": "roles[primary eq \"True\"].value", "value": "Buyer"},
        {"op": "Add", "path": "name.givenName", "value": "Lan"},
        {"op": "Replace", "path": "name.familyName", "value": "Tran"},
        {"op": "Add", "path": department, "value": "Research"},
        {"op": "Add", "path": "manager", "value": [{"$ref": null, "value": "cy"}]},
        {"op": "Replace", "path": format!("{ENTERPRISE}:manager"), "value": "ana"},
    ]);
    let user = entra.patch(&path, one_by_one).await.expect(200);
    assert_eq!(user["emails"], json!([{"type": "work", "value": "new@example.com"}]));
    assert_eq!(user["roles"], json!([{"primary": true, "value": "Buyer"}]));
    assert_eq!(user[ENTERPRISE], json!({"department": "Research", "manager": {"value": "ana"}}));
    let manager = format!(r#"id eq "{id}" and manager eq "ana""#);
    assert_eq!(entra.find("/Users", &manager).await, [id.as_str()]);
    let lan = person(&app, &id).await;
    assert_eq!(json!([lan["name"], lan["email"]]), json!(["Lan Tran", "new@example.com"]));
    assert_eq!(app.admin().all("/v1/departments?q=research").await[0]["id"], lan["department"]);

    let value = json!({"name.givenName": "Mai", "userName": "mai", &department: "Legal"});
    let user = entra.patch(&path, json!([{"op": "replace", "value": value}])).await.expect(200);
    assert_eq!(user["name"], json!({"givenName": "Mai", "familyName": "Tran"}));
    assert_eq!(person(&app, &id).await["department"], "legal");
    assert_eq!(entra.find("/Users", r#"userName eq "MAI""#).await, [id.as_str()]);
    assert!(entra.find("/Users", r#"userName eq "lan@example.com""#).await.is_empty());

    entra.patch(&path, json!([{"op": "Remove", "path": department}])).await.expect(200);
    assert!(person(&app, &id).await["department"].is_null());
}

#[tokio::test]
async fn a_group_arrives_empty_and_changes_member_by_member() {
    let app = App::start().await;
    let entra = Provider::of(&app);
    let microsoft = "http://schemas.microsoft.com/2006/11/ResourceManagement/ADSCIM/2.0/Group";
    let empty = json!({"schemas": [GROUP, microsoft], "externalId": "8aa1", "displayName": "Buyers",
        "members": [], "meta": {"resourceType": "Group"}});
    let id = entra.create("/Groups", empty).await;
    let path = format!("/Groups/{id}");
    let members = ["ana", "bo", "cy", "dee"].map(|id| json!({"$ref": null, "value": id}));
    for _ in 0..2 {
        entra
            .patch(&path, json!([{"op": "Add", "path": "members", "value": members}]))
            .await
            .expect(204);
    }
    let removals = json!([
        {"op": "Remove", "path": "members", "value": [{"$ref": null, "value": "bo"}]},
        {"op": "remove", "path": "members[value eq \"dee\"]"},
        {"op": "Remove", "path": "members", "value": []},
        {"op": "Replace", "path": "displayName", "value": "Purchasing"},
    ]);
    entra.patch(&path, removals).await.expect(204);
    assert_eq!(entra.members(&id).await, ["ana", "cy"]);
    assert_eq!(person(&app, "ana").await["groups"], json!([id]));

    let brief = entra.get(&format!("{path}?excludedAttributes=members")).await;
    assert!(brief["members"].is_null() && brief["displayName"] == "Purchasing");
    for (filter, found) in [
        (r#"displayName eq "purchasing""#.into(), 1),
        (r#"displayName eq "Buyers""#.into(), 0),
        (r#"externalId eq "8aa1""#.into(), 1),
        (format!(r#"id eq "{id}" and members eq "ana""#), 1),
        (format!(r#"id eq "{id}" and members[value eq "bo"]"#), 0),
        (r#"members.value eq "cy" and members.value eq "ana""#.into(), 1),
    ] {
        assert_eq!(entra.find("/Groups", &filter).await.len(), found, "{filter}");
    }

    entra.patch(&path, json!([{"op": "Remove", "path": "members"}])).await.expect(204);
    assert!(entra.members(&id).await.is_empty());
    entra.delete(&path).await.expect(204);
    entra.delete(&path).await.expect(404);
}
