use serde_json::{Value, json};

use super::{GROUP, Provider, fault, user, with};
use crate::support::App;

#[tokio::test]
async fn only_a_scim_key_of_the_organisation_gets_in() {
    let app = App::start().await;
    let narrow =
        app.store.run(&["key", "create", "--org", "acme", "--scope", "import,authzen"]).await;
    for path in
        ["/Users", "/Users/ana", "/Groups", "/Schemas", "/ServiceProviderConfig", "/Nothing"]
    {
        let path = format!("/scim/v2{path}");
        let refusal = app.server.anonymous().get(&path).await;
        fault(&refusal, 401, "");
        for secret in ["wrong", &app.org.admin_token, narrow["key"].as_str().unwrap()] {
            assert_eq!(app.server.bearer(secret).get(&path).await.wire(), refusal.wire());
        }
    }
    let other = Provider(app.server.bearer(&app.store.create_org("other").await.key));
    assert_eq!(other.delete("/Users/ana").await.wire(), other.delete("/Users/none").await.wire());
}

#[tokio::test]
async fn a_group_of_another_source_answers_as_a_missing_one() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let empty = json!({"Operations": [{"op": "remove", "path": "members"}]});
    let replacement = json!({"displayName": "Contractors", "members": []});
    for (method, body) in
        [("GET", Value::Null), ("PATCH", empty), ("PUT", replacement), ("DELETE", Value::Null)]
    {
        let local = provider.send(method, "/Groups/contractors", body.clone()).await;
        fault(&local, 404, "");
        assert_eq!(local.wire(), provider.send(method, "/Groups/none", body).await.wire());
    }
    assert_eq!(provider.get("/Groups").await["totalResults"], 0);
    assert!(provider.find("/Groups", r#"id eq "contractors""#).await.is_empty());
    assert!(provider.get("/Users/bo").await["groups"].as_array().is_none_or(Vec::is_empty));

    let theirs = provider.group("Contractors", &["ana"]).await;
    let leave = app.admin().delete(&format!("/v1/groups/{theirs}/members/ana")).await;
    leave.refused(409, "managed_elsewhere");
}

#[tokio::test]
async fn a_patch_that_is_not_understood_changes_nothing() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let path = format!("/Users/{}", provider.user("lan").await);
    let before = provider.get(&path).await;
    let many = vec![json!({"value": "a@example.com"}); 201];
    for (operation, scim_type) in [
        (json!({"op": "disable", "path": "active", "value": false}), "invalidSyntax"),
        (json!({"op": "replace", "path": "active", "value": "no"}), "invalidValue"),
        (json!({"op": "replace", "path": "active", "value": 0}), "invalidValue"),
        (json!({"op": "replace", "path": "active", "value": null}), "invalidValue"),
        (json!({"op": "replace", "path": "active"}), "invalidValue"),
        (json!({"op": "replace", "path": "/active", "value": false}), "invalidPath"),
        (json!({"op": "replace", "path": "active eq", "value": false}), "invalidPath"),
        (json!({"op": "add", "path": "badges[type is 1]", "value": "x"}), "invalidPath"),
        (json!({"op": "remove", "path": "emails[colour eq \"red\"]"}), "invalidFilter"),
        (json!({"op": "move", "path": "badge", "value": "x"}), "invalidSyntax"),
        (json!({"op": "replace", "value": false}), "invalidValue"),
        (json!({"op": "replace", "value": {"id": "ana"}}), "mutability"),
        (json!({"op": "add", "path": "groups", "value": [{"value": "contractors"}]}), "mutability"),
        (json!({"op": "add", "path": "emails[", "value": "x"}), "invalidPath"),
        (json!({"op": "add", "path": "title[type eq \"a\"]", "value": "x"}), "invalidPath"),
        (json!({"op": "add", "path": "emails[type sw \"w\"].value", "value": "x"}), "noTarget"),
        (
            json!({"op": "add", "path": "emails", "value": [{"value": "no address"}]}),
            "invalidValue",
        ),
        (json!({"op": "add", "path": "emails", "value": many}), "invalidValue"),
        (json!({"op": "add", "path": "name", "value": 7}), "invalidValue"),
        (json!({"op": "add", "path": "nickName", "value": "a\0"}), "invalidValue"),
        (json!({"op": "remove", "path": "userName"}), "mutability"),
        (json!({"op": "remove"}), "noTarget"),
    ] {
        let valid = json!({"op": "add", "path": "title", "value": "Buyer"});
        fault(&provider.patch(&path, json!([valid, operation])).await, 400, scim_type);
    }
    for body in [json!({}), json!([]), json!({"Operations": []}), user("lan")] {
        fault(&provider.send("PATCH", &path, body).await, 400, "invalidSyntax");
    }
    assert_eq!(provider.get(&path).await, before);
    fault(&provider.send("POST", "/Bulk", json!({})).await, 501, "");
    fault(&provider.send("PUT", "/Users", json!({})).await, 405, "");
}

#[tokio::test]
async fn members_are_users_and_a_refusal_keeps_them_all() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    let (outer, inner) =
        (provider.group("Outer", &["ana"]).await, provider.group("Inner", &[]).await);
    let path = format!("/Groups/{outer}");
    let add =
        |member| json!([{"op": "add", "path": "members", "value": [{"value": "bo"}, member]}]);
    for member in [json!({"value": inner}), json!({"value": "x", "type": "Group"})] {
        let detail = fault(&provider.patch(&path, add(member)).await, 400, "invalidValue");
        assert!(detail.contains("cannot be nested"), "{detail}");
    }
    fault(&provider.patch(&path, add(json!({"value": "nobody"}))).await, 400, "invalidValue");
    for (removal, scim_type) in [
        (json!({"op": "remove", "path": "members", "values": [{"value": "bo"}]}), "invalidSyntax"),
        (json!({"op": "remove", "path": "members", "value": [{"id": "bo"}]}), "invalidValue"),
        (json!({"op": "remove", "path": "members[value ne \"bo\"]"}), "invalidPath"),
        (json!({"op": "remove", "path": "members(value eq \"ana\")"}), "invalidPath"),
    ] {
        fault(&provider.patch(&path, json!([removal])).await, 400, scim_type);
    }
    assert_eq!(provider.members(&outer).await, ["ana"]);
}

#[tokio::test]
async fn names_and_ids_are_unique() {
    let app = App::start().await;
    let provider = Provider::of(&app);
    provider.user("lan").await;
    provider.group("Buyers", &[]).await;
    let own_email = || with(user("mai"), "emails", json!([{"value": "mai@example.com"}]));
    for double in [
        with(own_email(), "userName", json!("LAN@example.com")),
        with(own_email(), "userName", json!("Ana@example.com")),
        with(own_email(), "externalId", json!("ext-lan")),
        with(user("mai"), "emails", json!([{"value": "bo@example.com"}])),
    ] {
        fault(&provider.send("POST", "/Users", double.clone()).await, 409, "uniqueness");
        fault(&provider.send("PUT", "/Users/cy", double).await, 409, "uniqueness");
    }
    let double = json!({"schemas": [GROUP], "displayName": "buyers"});
    fault(&provider.send("POST", "/Groups", double).await, 409, "uniqueness");

    let at_once = (0..6).map(|_| provider.send("POST", "/Users", user("mai")));
    let replies = futures_util::future::join_all(at_once).await;
    assert_eq!(replies.iter().filter(|reply| reply.status == 201).count(), 1);
}
