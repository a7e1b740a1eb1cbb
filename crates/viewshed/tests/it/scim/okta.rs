use serde_json::json;

use super::{ENTERPRISE, GROUP, Provider, person, sorted, user, with};
use crate::support::App;

#[tokio::test]
async fn a_user_is_created_with_a_password_and_replaced_whole() {
    let app = App::start().await;
    let okta = Provider::of(&app);
    let mut sent = user("lan");
    sent["password"] = "placeholder-Zx9".into();
    sent["groups"] = json!([]);
    sent["locale"] = "en_GB".into();
    sent["title"] = "Buyer".into();
    sent[ENTERPRISE] = json!({"department": "Sales"});
    let id = okta.create("/Users", sent).await;
    let path = format!("/Users/{id}");
    let mut read = okta.get(&path).await;
    assert!(read["password"].is_null());
    assert_eq!(person(&app, &id).await["locale"], "en-GB");

    // Okta sends back what it read, with `id` and `meta`.
    app.person(&id).patch("/v1/me", json!({"locale": "vi"})).await.expect(200);
    read["displayName"] = "Lan Tran".into();
    read.as_object_mut().unwrap().retain(|name, _| name != "title" && name != ENTERPRISE);
    let replaced = okta.send("PUT", &path, read).await.expect(200);
    assert!(replaced["title"].is_null());
    let lan = person(&app, &id).await;
    assert_eq!(
        json!([lan["name"], lan["department"], lan["locale"]]),
        json!(["Lan Tran", null, "vi"])
    );
}

#[tokio::test]
async fn groups_are_renamed_without_a_path_and_their_members_replaced() {
    let app = App::start().await;
    let okta = Provider::of(&app);
    let id = okta.group("Buyers", &["ana"]).await;
    let path = format!("/Groups/{id}");
    let rename = json!([{"op": "replace", "value": {"id": id, "displayName": "Purchasing"}}]);
    okta.patch(&path, rename).await.expect(204);
    assert_eq!(
        app.admin().get(&format!("/v1/groups/{id}")).await.expect(200)["name"],
        "Purchasing"
    );
    assert_eq!(okta.members(&id).await, ["ana"]);

    let member = |id| json!({"value": id, "display": format!("{id}@example.com")});
    let swap = json!([
        {"op": "remove", "path": "members[value eq \"ana\"]"},
        {"op": "add", "path": "members", "value": [member("bo")]},
    ]);
    okta.patch(&path, swap).await.expect(204);
    assert_eq!(okta.members(&id).await, ["bo"]);
    let all = json!([{"op": "replace", "path": "members", "value": [member("cy"), member("dee")]}]);
    okta.patch(&path, all).await.expect(204);
    assert_eq!(okta.members(&id).await, ["cy", "dee"]);

    let bare = json!({"schemas": [GROUP], "id": id, "displayName": "Buying"});
    let kept = okta.send("PUT", &path, bare.clone()).await.expect(200);
    assert_eq!(sorted(&kept["members"], "value"), ["cy", "dee"]);
    let whole = with(bare.clone(), "members", json!([member("dee"), member("eve")]));
    okta.send("PUT", &path, whole).await.expect(200);
    assert_eq!(okta.members(&id).await, ["dee", "eve"]);
    assert_eq!(okta.get("/Users/eve").await["groups"], json!([{"value": id, "display": "Buying"}]));
    okta.send("PUT", &path, with(bare, "members", json!([]))).await.expect(200);
    assert!(okta.members(&id).await.is_empty());
}

#[tokio::test]
async fn pages_hold_everyone_once_even_when_names_change() {
    let app = App::start().await;
    let okta = Provider::of(&app);
    let mut seen = Vec::new();
    for start in [1, 4, 7] {
        let page = okta.get(&format!("/Users?startIndex={start}&count=3")).await;
        assert_eq!(json!([page["totalResults"], page["startIndex"]]), json!([7, start]));
        assert_eq!(page["itemsPerPage"], if start == 7 { 1 } else { 3 });
        seen.extend(sorted(&page["Resources"], "id"));
        let rename = json!([{"op": "replace", "path": "displayName", "value": "Zed"}]);
        okta.patch("/Users/ana", rename).await.expect(200);
    }
    assert_eq!(seen, ["ana", "bo", "cy", "dee", "eve", "max", app.org.admin.as_str()]);
    for query in ["count=0", "count=-5", "startIndex=9223372036854775807"] {
        let page = okta.get(&format!("/Users?{query}")).await;
        assert_eq!(json!([page["totalResults"], page["Resources"]]), json!([7, []]), "{query}");
    }
}
