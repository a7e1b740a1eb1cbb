//! What the schema lacks holds nothing up.

use serde_json::json;

use super::{ENTERPRISE, GROUP, Provider, USER, fault, person, user, with};
use crate::support::App;

const CUSTOM: &str = "urn:ietf:params:scim:schemas:extension:Acme:2.0:User";

#[tokio::test]
async fn a_custom_attribute_keeps_no_leaver_active() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let leave = json!({"op": "Replace", "path": "active", "value": "False"});
    let beside = |path: &str| json!([{"op": "Add", "path": path, "value": "7"}, leave]);
    let patches = [
        beside(&format!("{CUSTOM}:badge")),
        beside(&format!("{CUSTOM}:desks[type eq \"main\"].value")),
        beside(&format!("{ENTERPRISE}:floor")),
        beside("extension_0a1b_badge"),
        beside("name.phonetic"),
        beside("emails[type eq \"work\"].verified"),
        json!([{"op": "remove", "path": "badge"}, leave]),
        json!([{"op": "replace", "value": {"active": false, "cost center": 7, CUSTOM: {"badge": 7}}}]),
        json!([{"op": "replace", "value": {USER: {"active": false}}}]),
        json!([{"op": "replace", "value": {format!("{USER}.active"): false}}]),
    ];
    for (number, operations) in patches.into_iter().enumerate() {
        let id = provider.user(&format!("leaver{number}")).await;
        let path = format!("/Users/{id}");
        let before = provider.get(&path).await;
        let after = provider.patch(&path, operations.clone()).await.expect(200);
        assert_eq!(person(&app, &id).await["disabled"], true, "{operations}");
        let expected = with(with(before, "active", json!(false)), "meta", after["meta"].clone());
        assert_eq!(after, expected, "{operations}");
    }

    let emails = json!([{"value": "lan@example.com", "verified": true}]);
    let mut lan = with(with(user("lan"), CUSTOM, json!({"badge": [7]})), "emails", emails);
    lan[ENTERPRISE] = json!({"employeeNumber": 7});
    lan["schemas"] = json!([USER, CUSTOM]);
    let id = provider.create("/Users", lan.clone()).await;
    let put =
        provider.send("PUT", &format!("/Users/{id}"), with(lan, "active", json!(false))).await;
    assert_eq!(put.expect(200)["emails"], json!([{"value": "lan@example.com"}]));
    assert_eq!(person(&app, &id).await["disabled"], true);
    fault(&provider.filter("/Users", "badge eq \"7\"").await, 400, "invalidFilter");
}

#[tokio::test]
async fn a_group_may_carry_a_description_or_an_extension() {
    let app = App::start().await;
    let (provider, okta) = (Provider::of(&app), "urn:okta:custom:group:1.0");
    let group = |member: &str| {
        json!({"schemas": [GROUP, okta], "displayName": "Temps", "description": "Agency staff",
            okta: {"description": "Agency staff"}, "members": [{"value": member, "display": "A"}]})
    };
    let id = provider.create("/Groups", group("ana")).await;
    let path = format!("/Groups/{id}");
    provider.send("PUT", &path, group("bo")).await.expect(200);
    let operations = json!([
        {"op": "replace", "path": "description", "value": "Temps"},
        {"op": "replace", "value": {"id": id, okta: {"description": "Temps"}}},
        {"op": "add", "path": "members", "value": [{"value": "cy"}]},
    ]);
    provider.patch(&path, operations).await.expect(204);
    assert_eq!(provider.members(&id).await, ["bo", "cy"]);
}
