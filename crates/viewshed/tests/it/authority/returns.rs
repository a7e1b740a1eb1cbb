//! Someone who is removed and added again is still denied.

use serde_json::{Value, json};

use crate::agents::rig::text;
use crate::operations::tamper;
use crate::support::{App, json_lines};

/// Everyone sees both, but for Cy (`salaries`) and the contractor Bo (`plans`).
async fn with_denies() -> App {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "resource", "id": "salaries", "type": "prompt", "name": "Salaries", "org_wide": true, "deny": [{"person": "cy"}]},
        {"kind": "resource", "id": "plans", "type": "prompt", "name": "Plans", "org_wide": true, "deny": [{"group": "contractors"}]},
        {"kind": "role", "id": "hr", "name": "HR", "capabilities": ["directory.manage"]},
        {"kind": "person", "id": "hana", "name": "Hana", "email": "hana@example.com", "roles": ["hr"]},
    ]))
    .await;
    app
}

fn line(id: &str, email: &str) -> Value {
    json!({"kind": "person", "id": id, "name": "Again", "email": email})
}

async fn id_of(app: &App, email: &str) -> String {
    text(&app.admin().all(&format!("/v1/people?q={email}")).await[0]["id"])
}

#[tokio::test]
async fn an_address_that_comes_back_by_any_route_brings_its_denies() {
    let mut app = with_denies().await;
    for route in ["api", "import", "spreadsheet", "scim"] {
        let old = id_of(&app, "cy@example.com").await;
        app.person("hana").delete(&format!("/v1/people/{old}")).await.expect(204);
        app.restart(&[]).await;
        let (hana, key, email) = (app.person("hana"), app.key(), "CY@example.com");
        let added = match route {
            "api" => hana.post("/v1/people", json!({"name": "Cy", "email": email})).await,
            "import" => key.send("POST", "/v1/import", json_lines(&[line("cy2", email)])).await,
            "spreadsheet" => {
                hana.send("POST", "/v1/people.csv", format!("email,name\n{email},Cy\n")).await
            }
            _ => {
                key.post("/scim/v2/Users", json!({"userName": email, "externalId": "first"})).await
            }
        };
        assert!(
            added.status < 300 && !added.text().contains("sharing.changed") || route == "import",
            "{added:?}"
        );
        let new = id_of(&app, email).await;
        assert!(new != old && app.person(&new).sees("plans").await);
        assert!(!app.person(&new).sees("salaries").await, "{route}");
    }

    // A provider deletes a user, and makes the same human anew.
    let old = id_of(&app, "cy@example.com").await;
    app.key().delete(&format!("/scim/v2/Users/{old}")).await.expect(204);
    let user = json!({"userName": "cy@example.com", "externalId": "second"});
    let new = text(&app.key().post("/scim/v2/Users", user).await.expect(201)["id"]);
    assert!(new != old && !app.person(&new).sees("salaries").await);

    // It is an ordinary rule, which compliance can lift.
    app.person("dee").share("salaries", "everyone", json!([]), json!([])).await.expect(200);
    assert!(app.person(&new).sees("salaries").await);
}

#[tokio::test]
async fn a_dry_run_says_so_and_one_file_cannot_get_round_it() {
    let app = with_denies().await;
    let file = json_lines(&[
        json!({"kind": "person", "id": "cy", "deleted": true}),
        line("cy2", "cy@example.com"),
        json!({"kind": "person", "id": "cy2", "deleted": true}),
        line("cy3", "cy@example.com"),
        line("newcomer", "new@example.com"),
    ]);
    let tried = app.key().send("POST", "/v1/import?dry_run=true", &file).await.expect(200);
    assert_eq!(tried["changes"]["deny.inherited"], 2);
    assert_eq!(app.import(&file).await["changes"], tried["changes"]);
    assert!(!app.person("cy3").sees("salaries").await);
    assert!(app.person("newcomer").sees("salaries").await);
}

#[tokio::test]
async fn coming_back_is_no_way_out_of_a_denied_group() {
    let app = with_denies().await;
    let hana = app.person("hana");
    let add = async |groups| {
        hana.post("/v1/people", json!({"name": "Bo", "email": "bo@example.com", "groups": groups}))
            .await
    };
    hana.delete("/v1/people/bo").await.expect(204);
    assert!(add(json!([])).await.refused(403, "capability_required").contains("Contractors"));
    let again = text(&add(json!(["contractors"])).await.expect(201)["id"]);

    hana.delete(&format!("/v1/people/{again}")).await.expect(204);
    hana.delete("/v1/groups/contractors").await.expect(204);
    assert!(!app.person(&text(&add(json!([])).await.expect(201)["id"])).sees("plans").await);
}

#[tokio::test]
async fn an_export_carries_the_hash_and_not_the_address() {
    let app = with_denies().await;
    for leaver in ["cy", "bo", "eve"] {
        app.admin().delete(&format!("/v1/people/{leaver}")).await.expect(204);
    }
    app.admin().delete("/v1/groups/contractors").await.expect(204);
    let export = app.store.text(&["export", "--org", "acme"]).await;
    assert!(!export.contains("cy@") && !export.contains("\"eve\""), "{export}");

    let other = app.store.create_org("other").await;
    let again = json_lines(&[line("cy2", "cy@example.com"), line("bo2", "bo@example.com")]);
    for file in [export, again] {
        app.server.bearer(&other.key).send("POST", "/v1/import", file).await.expect(200);
    }
    assert!(!app.server.person(&other, "cy2").sees("salaries").await);
    assert!(!app.server.person(&other, "bo2").sees("plans").await);
}

#[tokio::test]
async fn someone_removed_before_hashes_were_kept_gets_one_from_the_trail() {
    let mut app = with_denies().await;
    app.admin().delete("/v1/people/cy").await.expect(204);
    tamper(&app.store, &["UPDATE people SET past = NULL"]).await;
    app.restart(&[]).await;
    app.import_records(json!([line("cy2", "cy@example.com")])).await;
    assert!(!app.person("cy2").sees("salaries").await);
}

#[tokio::test]
async fn two_addresses_are_not_one_and_a_stored_pair_blocks_no_suspension() {
    let mut app = App::start().await;
    for email in ["a@x.test,b@x.test", "a@x.test;b", "<a@x.test>", "mailto:a@x.test", "a@x.test,"] {
        let added = app.admin().post("/v1/people", json!({"name": "A", "email": email})).await;
        assert!(added.refused(422, "invalid_request").contains("not an email address"));
    }
    let guest = json!({"name": "A", "email": "o'hara_x.test#EXT#@tenant.test"});
    app.admin().post("/v1/people", guest).await.expect(201);

    tamper(&app.store, &["UPDATE people SET email = 'a@x.test,b@x.test' WHERE id = 'bo'"]).await;
    app.restart(&[]).await;
    app.admin().patch("/v1/people/bo", json!({"suspended": true})).await.expect(200);
}
