//! What a reviewer can tell from the trail, and find in it.

use serde_json::{Value, json};

use crate::support::{App, Store};

async fn latest(app: &App) -> Value {
    app.person("eve").get("/v1/audit?limit=1").await.expect(200)["items"][0].take()
}

async fn drawn(app: &App, path: &str) -> String {
    let page = app.signed_in("dee").await.get(path).await;
    assert_eq!(page.status, 200);
    page.text()
}

#[tokio::test]
async fn a_capability_given_to_everyone_is_flagged_and_named() {
    let app = App::start().await;
    let role = app.admin().get("/v1/roles/member").await.expect(200);
    let mut capabilities = role["capabilities"].as_array().unwrap().clone();
    capabilities.retain(|capability| capability != "skill.create");
    let edit = |capabilities: &[Value]| json!({"capabilities": capabilities});
    capabilities.push("settings.manage".into());
    app.admin().patch("/v1/roles/member", edit(&capabilities)).await.expect(200);
    assert_eq!(latest(&app).await["flag"], "self_grant");
    let page = drawn(&app, "/review/audit?topic=flagged").await;
    assert!(page.contains("Capabilities added: Manage system settings (settings.manage)<"));
    assert!(page.contains("Capabilities removed: Skill: Create (skill.create)<"));

    capabilities.pop();
    app.admin().patch("/v1/roles/member", edit(&capabilities)).await.expect(200);
    assert_eq!(latest(&app).await["flag"], Value::Null);
    app.import(r#"{"kind":"role","id":"member","capabilities":["audit.read"]}"#).await;
    assert_eq!(latest(&app).await["flag"], "everyone_grant");
}

#[tokio::test]
async fn whatever_gives_the_actor_another_way_to_a_capability_is_flagged() {
    let app = App::start().await;
    app.import(
        r#"{"kind":"role","id":"own","name":"Own"}
        {"kind":"role","id":"shared","name":"Shared role"}
        {"kind":"role","id":"foreign","name":"Foreign"}
        {"kind":"group","id":"other","name":"Other"}
        {"kind":"person","id":"bo","roles":["admin","own"]}"#,
    )
    .await;
    let more = json!({"capabilities": ["audit.read"]});
    for (path, change, is_flagged) in [
        ("/v1/groups/other", json!({"roles": ["foreign"]}), false),
        ("/v1/groups/contractors", json!({"roles": ["shared"]}), true),
        ("/v1/groups/contractors", json!({"name": "Freelancers"}), false),
        ("/v1/roles/foreign", more.clone(), false),
        ("/v1/roles/shared", more.clone(), true),
        ("/v1/roles/own", more, true),
        ("/v1/groups/contractors", json!({"roles": []}), false),
    ] {
        app.person("bo").patch(path, change.clone()).await.expect(200);
        assert_eq!(latest(&app).await["flag"] == "self_grant", is_flagged, "{path} {change}");
    }
    let page = drawn(&app, "/review/audit").await;
    assert!(
        page.contains("Roles added: Shared role") && page.contains("Roles removed: Shared role")
    );
}

#[tokio::test]
async fn history_shows_a_push_apart_from_an_offer() {
    let app = App::start().await;
    let allow =
        json!([{"department": "sales", "pushed": true}, {"department": "legal", "pushed": false}]);
    for (kind, lines) in [
        ("prompt", &["Shared with Sales, and put on their shelf<", "Shared with Legal<"][..]),
        ("knowledge_base", &["Shared with Sales, Legal<"]),
    ] {
        let id = app.person("max").create(kind, "Guide").await;
        app.person("max").share(&id, "restricted", allow.clone(), json!([])).await.expect(200);
        let page = drawn(&app, &format!("/resources/{id}/history")).await;
        assert!(lines.iter().all(|line| page.contains(line)), "{page}");
    }
}

#[tokio::test]
async fn the_trail_is_searched_by_name_also_after_a_rename_or_a_removal() {
    let app = App::start().await;
    app.import(r#"{"kind":"person","id":"thu","name":"Đỗ Thư","email":"t@example.com"}"#).await;
    let (thu, eve) = (app.person("thu"), app.person("eve"));
    let path = format!("/v1/resources/{}", thu.create("prompt", "Báo \"giá\"").await);
    app.person("ana").create("prompt", "Other 100%").await;
    let found = async |query: &str| {
        let entries = eve.all(&format!("/v1/audit?limit=2&q={query}")).await;
        let actions = entries.iter().rev().map(|entry| entry["action"].as_str().unwrap());
        actions.collect::<Vec<_>>().join(" ")
    };
    assert_eq!(found("BAO").await, "resource.created");
    assert_eq!(found("%25").await, "resource.created");
    assert_eq!(found("contractors").await, "group.created");

    thu.patch(&path, json!({"name": "Quotes"})).await.expect(200);
    thu.delete(&path).await.expect(204);
    app.admin().delete("/v1/people/thu").await.expect(204);
    let life = "resource.created resource.updated resource.deleted";
    assert_eq!((found("%22gia").await, found("quotes").await), (life.into(), life.into()));
    assert_eq!(found("do+thu").await, format!("person.created {life} person.deleted"));
    assert_eq!(found("do+thu&action=person").await, "person.created person.deleted");
    assert_eq!(found("nobody").await, "");
    assert_eq!(eve.get("/v1/audit?q=quotes&format=jsonl").await.text().lines().count(), 3);
    assert!(drawn(&app, "/review/audit?q=quotes").await.contains("3 entries"));
    app.person("ana").get("/v1/audit?q=quotes").await.refused(403, "capability_required");

    let team = |n| json!({"kind": "group", "id": format!("t{n}"), "name": format!("Team {n}")});
    app.import_records((0..=10_000).map(team).collect()).await;
    eve.get("/v1/audit?q=team").await.refused(422, "too_many_names");
    assert!(drawn(&app, "/review/audit?q=team").await.contains("Too many names match"));
}

#[tokio::test]
async fn a_restore_is_put_into_words_in_both_languages() {
    let app = App::start().await;
    app.import(r#"{"kind":"person","id":"eve","locale":"vi"}"#).await;
    let (backup, store) = (app.store.path("backup"), Store::new().await);
    app.store.text(&["backup", &backup]).await;
    std::fs::create_dir_all(store.data()).unwrap();
    std::fs::copy(app.store.data().join("master.key"), store.data().join("master.key")).unwrap();
    store.text(&["restore", &backup]).await;
    let app = App { server: store.serve(&[]).await, store, org: app.org.clone() };
    for (person, words) in [
        ("dee", ["Backup restored", "Everything went back to ", "sessions and keys ended: "]),
        ("eve", ["Đã khôi phục bản sao lưu", "trở về thời điểm ", "đã bị chấm dứt: "]),
    ] {
        let page = app.signed_in(person).await.get("/review/audit?topic=flagged").await.text();
        assert!(words.iter().all(|words| page.contains(words)) && !page.contains('⟦'), "{page}");
    }
}
