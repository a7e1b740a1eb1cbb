//! Stores and directories from before there was a role `finance`, or rules on a model.

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::support::{App, Store};

const FIXTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");

#[tokio::test]
async fn an_old_store_keeps_its_own_finance_its_admins_and_its_models_groups() {
    let old = std::fs::read_to_string(format!("{FIXTURE}/backup.jsonl")).unwrap();
    let org = old.split('"').find(|word| word.starts_with("org_")).unwrap();
    let general = r#"["visibility.manage","directory.manage","audit.read","settings.manage"]"#;
    let rows = |table: &str| match table {
        "roles" => json!([[org, "finance", "Accounts", "[]"], [org, "root", "Root", general]]),
        "units" => json!([
            [org, "group", "here", "Here", "[]", "local", false],
            [org, "group", "gone", "Gone", "[]", "local", true]
        ]),
        "models" => {
            let (url, groups) = ("https://models.example", r#"["gone","here"]"#);
            json!([[org, "m", "M", url, "m", null, false, groups, null, 1]])
        }
        _ => json!([]),
    };
    let mut backup = String::new();
    for line in old.lines().filter(|line| !line.starts_with("{\"sha256\"")) {
        let table = serde_json::from_str::<Value>(line).unwrap()["table"]["name"].clone();
        backup += &format!("{line}\n");
        backup +=
            &crate::support::json_lines(rows(table.as_str().unwrap_or("")).as_array().unwrap());
    }
    let hash = Sha256::digest(&backup).iter().map(|byte| format!("{byte:02x}")).collect::<Vec<_>>();
    backup += &format!("{}\n", json!({"sha256": hash.concat()}));
    let store = Store::new().await;
    store.copy_in(FIXTURE, "master.key");
    std::fs::write(store.path("backup"), backup).unwrap();
    store.run(&["restore", "--move", &store.path("backup")]).await;
    let boss = json!({"kind": "person", "id": "boss", "name": "Boss", "email": "boss@example.com",
        "roles": ["admin"]});
    std::fs::write(store.path("boss"), boss.to_string()).unwrap();
    store.run(&["import", "--org", "acme", &store.path("boss")]).await;
    let key = store.run(&["key", "create", "--org", "acme", "--scope", "act_as"]).await;
    let server = store.serve(&[]).await;
    let admin = server.bearer(key["key"].as_str().unwrap()).with_header("viewshed-act-as", "boss");

    let model = admin.get("/v1/models/m").await.expect(200);
    assert_eq!(
        (&model["groups"], &model["allow"]),
        (&json!(["here"]), &json!([{"group": "here"}]))
    );
    assert!(admin.get("/v1/roles/root").await.text().contains("usage.read"));
    let own = json!({"id": "finance", "name": "Accounts", "capabilities": [], "built_in": false});
    assert_eq!(admin.get("/v1/roles/finance").await.expect(200), own);
    assert!(admin.all("/v1/usage").await.is_empty());
}

#[tokio::test]
async fn an_import_may_bring_its_own_finance_until_the_built_in_one_is_given() {
    let (app, path) = (App::start().await, "/v1/roles/finance");
    let (admin, role) = (app.admin(), json!({"kind": "role", "id": "finance", "name": "Accounts"}));
    admin.patch(path, json!({"name": "Accounts"})).await.refused(422, "built_in_role");
    app.import_records(json!([role, {"kind": "person", "id": "cy", "roles": ["finance"]}])).await;
    app.person("cy").get("/v1/usage").await.refused(403, "capability_required");
    assert!(app.store.text(&["export", "--org", "acme"]).await.contains("Accounts"));

    admin.delete(path).await.expect(204);
    assert_eq!(admin.get(path).await.expect(200)["capabilities"], json!(["usage.read"]));
    app.person("cy").get("/v1/usage").await.refused(403, "capability_required");
    admin.patch("/v1/people/cy", json!({"roles": ["finance"]})).await.expect(200);
    assert_eq!(app.key().send("POST", "/v1/import", role.to_string()).await.status, 422);
    app.person("cy").get("/v1/usage").await.expect(200);
}
