//! Each change to a prompt, a skill or an agent's instructions keeps the one before.

use serde_json::{Value, json};

use crate::agents::rig::{MANIFEST, Rig, text, webhook};
use crate::support::{App, Client, Store, zip};

fn skill_md(description: &str) -> String {
    format!("---\nname: quoting\ndescription: {description}\n---\nSee the rates.")
}

async fn write(client: &Client, path: &str, text: &str) -> Value {
    client.patch(path, json!({"content": {"text": text}})).await.expect(200)
}

async fn upload(client: &Client, path: &str, description: &str, files: &[(&str, &str)]) -> Value {
    let skill_md = skill_md(description);
    let folder = zip(&[&[("SKILL.md", skill_md.as_str())], files].concat());
    client.send("PUT", &format!("{path}/archive"), folder).await.expect(200)
}

async fn numbers(client: &Client, path: &str) -> Vec<i64> {
    let all = client.all(&format!("{path}/versions?limit=30")).await;
    all.iter().map(|item| item["version"].as_i64().unwrap()).collect()
}

async fn restore(client: &Client, path: &str, version: i64) -> Value {
    client.send("POST", &format!("{path}/versions/{version}/restore"), "").await.expect(200)
}

async fn file(client: &Client, path: &str, name: &str) -> String {
    client.get(&format!("{path}/files?name={name}")).await.text()
}

#[tokio::test]
async fn a_prompt_keeps_each_change_for_its_editors_alone() {
    let app = App::start().await;
    let (ana, max) = (app.person("ana"), app.person("max"));
    let new = json!({"type": "prompt", "name": "Greeting", "content": {"text": "Hello"}});
    let id = text(&ana.post("/v1/resources", new).await.expect(201)["id"]);
    let path = format!("/v1/resources/{id}");
    let readers = json!([{"person": "bo"}, {"person": "max"}]);
    ana.share(&id, "restricted", readers, json!([])).await.expect(200);
    write(&max, &path, "Hello, {{name}}").await;
    write(&ana, &path, "Hello, {{name}}").await;
    ana.patch(&path, json!({"name": "Welcome"})).await.expect(200);

    let all = ana.all(&format!("{path}/versions")).await;
    let who: Value = all.iter().map(|item| json!([item["version"], item["by"]["name"]])).collect();
    assert_eq!(who, json!([[2, "Max"], [1, "Ana"]]));
    let stale = ana.with_header("if-match", ana.get(&path).await.header("etag"));
    let restored = restore(&ana, &path, 1).await;
    assert_eq!((&restored["version"], &restored["content"]["text"]), (&json!(3), &json!("Hello")));
    let now = app.person("bo").get(&path).await.expect(200);
    assert_eq!((&now["name"], &now["content"]["text"]), (&json!("Welcome"), &json!("Hello")));
    assert_eq!(stale.patch(&path, json!({"name": "Lost"})).await.status, 412);
    let second = ana.get(&format!("{path}/versions/2")).await.expect(200);
    assert_eq!(second["content"]["text"], "Hello, {{name}}");

    for (method, end) in [("GET", ""), ("GET", "/1"), ("POST", "/1/restore")] {
        let url = format!("{path}/versions{end}");
        app.person("bo").send(method, &url, "").await.refused(403, "forbidden");
    }
    for missing in ["0", "4", "-1", "x", "99999999999999999999"] {
        ana.get(&format!("{path}/versions/{missing}")).await.not_found();
        ana.send("POST", &format!("{path}/versions/{missing}/restore"), "").await.not_found();
    }

    ana.delete(&path).await.expect(204);
    let again =
        json!({"kind": "resource", "id": id, "type": "prompt", "name": "New", "owner": "ana"});
    app.import_records(json!([again])).await;
    assert_eq!(numbers(&ana, &path).await, [0; 0]);
}

#[tokio::test]
async fn a_skill_comes_back_with_its_files_which_are_kept_once_and_for_a_hundred_versions() {
    let app = App::start().await;
    let ana = app.person("ana");
    let path = format!("/v1/resources/{}", ana.create("skill", "Quoting").await);
    upload(&ana, &path, "One", &[("a.md", "old"), ("b.md", "old"), ("logo.txt", "logo")]).await;
    upload(&ana, &path, "One", &[("a.md", "new"), ("moved.txt", "logo")]).await;
    write(&ana, &path, &skill_md("Three")).await;
    assert_eq!(app.store.count_rows("former_files").await, 1);

    let restored = restore(&ana, &path, 1).await;
    assert_eq!(restored["content"]["files"].as_array().unwrap().len(), 3);
    for (name, content) in [("a.md", "old"), ("b.md", "old"), ("logo.txt", "logo")] {
        assert_eq!(file(&ana, &path, name).await, content);
    }
    ana.get(&format!("{path}/files?name=moved.txt")).await.not_found();
    restore(&ana, &path, 3).await;
    assert_eq!(file(&ana, &path, "a.md").await, "new");

    for number in 6..=103 {
        write(&ana, &path, &skill_md(&format!("Number {number}"))).await;
    }
    assert_eq!(numbers(&ana, &path).await, (4..=103).rev().collect::<Vec<_>>());
    assert_eq!(app.store.count_rows("former_files").await, 1);
    restore(&ana, &path, 4).await;
    assert_eq!(file(&ana, &path, "b.md").await, "old");
    ana.get(&format!("{path}/versions/4")).await.not_found();
    restore(&ana, &path, 5).await;
    assert_eq!(file(&ana, &path, "a.md").await, "new");
    ana.delete(&path).await.expect(204);
    assert_eq!(
        app.store.count_rows("former_files").await + app.store.count_rows("versions").await,
        0
    );
}

#[tokio::test]
async fn a_skill_takes_its_description_from_its_file_until_it_has_its_own() {
    let app = App::start().await;
    let ana = app.person("ana");
    let new = json!({"type": "skill", "name": "Quoting", "content": {"text": skill_md("One")}});
    let made = ana.post("/v1/resources", new).await.expect(201);
    let path = format!("/v1/resources/{}", text(&made["id"]));
    assert_eq!(made["description"], "One");
    assert_eq!(upload(&ana, &path, "Two", &[]).await["description"], "Two");
    ana.patch(&path, json!({"description": "Mine"})).await.expect(200);
    assert_eq!(write(&ana, &path, &skill_md("Three")).await["description"], "Mine");
    assert_eq!(
        ana.patch(&path, json!({"description": ""})).await.expect(200)["description"],
        "Three"
    );
}

#[tokio::test]
async fn restoring_an_agent_brings_back_its_instructions_and_nothing_else() {
    let rig = Rig::start().await;
    let (ana, path) = (rig.person("ana"), "/v1/resources/helper");
    assert_eq!(numbers(&ana, path).await, [0; 0]);
    rig.on_model(json!({"everyone": true})).await;
    ana.put(MANIFEST, webhook("http://127.0.0.1:9/address-marker")).await.expect(200);
    let refused = ana.send("POST", &format!("{path}/versions/1/restore"), "").await;
    refused.refused(409, "not_on_a_model");

    rig.on_model(json!({"name": "Other", "everyone": true})).await;
    let mut manifest = ana.get(MANIFEST).await.expect(200);
    manifest["relay"]["instructions"] = "Be thorough.".into();
    (manifest["knowledge_bases"], manifest["connected_apps"]) = (json!([]), json!([]));
    let mut expected = ana.put(MANIFEST, manifest).await.expect(200);
    rig.grant("bo", &["memory:read"]).await;
    assert_eq!(numbers(&ana, path).await, [2, 1]);

    let restored = restore(&ana, path, 1).await;
    assert_eq!(restored["content"], json!({"text": "Be brief.", "files": []}));
    expected["relay"]["instructions"] = "Be brief.".into();
    assert_eq!(ana.get(MANIFEST).await.expect(200), expected);
    let granted = rig.person("bo").get("/v1/agents/helper/membership").await.expect(200);
    assert_eq!(granted["granted_scopes"], json!(["memory:read"]));
    rig.send("bo", &rig.open("bo", "helper").await, "Hello").await;
    assert!(rig.hook.next().await.body.to_string().contains("Be brief."));
}

/// The fixtures have no skill and no played agent, so the migration's own statements are run here.
#[tokio::test]
async fn what_was_stored_before_versions_is_the_first() {
    let rig = Rig::start().await;
    rig.on_model(json!({})).await;
    let ana = rig.person("ana");
    let skill = format!("/v1/resources/{}", ana.create("skill", "Quoting").await);
    let other = format!("/v1/resources/{}", ana.create("skill", "Other").await);
    for path in [&skill, &other] {
        upload(&ana, path, "One", &[("a.md", "old")]).await;
    }
    let migration =
        include_str!("../../../../viewshed-store/migrations/0021_versions_and_client_calls.sql");
    rig.execute("DELETE FROM versions").await;
    for statement in migration.split(';').filter(|it| it.trim_start().starts_with("INSERT")) {
        rig.execute(statement).await;
    }

    let first = ana.get("/v1/resources/helper/versions/1").await.expect(200);
    assert_eq!((&first["by"], &first["content"]["text"]), (&Value::Null, &json!("Be brief.")));
    let first = ana.get(&format!("{other}/versions/1")).await.expect(200);
    assert_eq!(first["content"]["files"][0]["name"], "a.md");
    upload(&ana, &skill, "Two", &[("a.md", "new")]).await;
    restore(&ana, &skill, 1).await;
    assert_eq!(file(&ana, &skill, "a.md").await, "old");
}

#[tokio::test]
async fn the_first_releases_prompt_is_its_first_version() {
    const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");
    let store = Store::new().await;
    store.copy_in(FIXTURE, "master.key");
    store.run(&["restore", "--move", &format!("{FIXTURE}/backup.jsonl")]).await;
    let server = store.serve(&[]).await;
    let key = std::fs::read_to_string(format!("{FIXTURE}/service.key")).unwrap();
    let ana = server.bearer(key.trim()).with_header("viewshed-act-as", "ana");
    write(&ana, "/v1/resources/greeting", "Hello").await;
    let restored = restore(&ana, "/v1/resources/greeting", 1).await;
    assert_eq!(restored["content"]["text"], "Xin chào, {{name}}");
}
