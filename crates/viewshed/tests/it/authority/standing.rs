//! Standing denies. Ana and Bo are in Sales, Cy is in Legal, and Bo is a contractor.

use serde_json::{Value, json};

use crate::operations::{restore, second_node};
use crate::sso::browser::Company;
use crate::support::{App, Reply, eventually, ids, json_lines};

const PATH: &str = "/v1/standing-denies";

fn legal_from_contractors() -> Value {
    json!({"owners": {"department": "legal"}, "deny": {"group": "contractors"}})
}

async fn make(app: &App, terms: Value) -> String {
    let made = app.person("dee").post(PATH, terms).await.expect(201);
    format!("{PATH}/{}", made["id"].as_str().unwrap())
}

fn prompt(id: &str, owner: &str) -> Value {
    json!({"kind": "resource", "id": id, "type": "prompt", "name": id, "owner": owner, "org_wide": true})
}

async fn replace_denies(app: &App, id: &str) -> Value {
    let line = json!({"kind": "resource", "id": id, "deny": []}).to_string();
    app.key().send("POST", "/v1/import?replace_denies=true", line).await.expect(200)
}

async fn export(app: &App, org: &str) -> String {
    app.store.text(&["export", "--org", org]).await
}

#[tokio::test]
async fn the_preview_says_who_loses_what_and_making_it_does_just_that() {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "person", "id": "lee", "name": "Lee", "email": "lee@example.com",
            "department": "legal", "groups": ["contractors"]},
        prompt("open", "cy"), prompt("lees", "lee"), prompt("anas", "ana"),
        {"kind": "resource", "id": "sales", "type": "agent", "name": "For Sales", "owner": "cy",
            "allow": [{"department": "sales"}]},
        {"kind": "resource", "id": "own", "type": "prompt", "name": "Own", "owner": "cy"},
    ]))
    .await;
    let (dee, entries) = (app.person("dee"), app.store.count_rows("audit_entries").await);
    let preview =
        dee.post(&format!("{PATH}?dry_run=true"), legal_from_contractors()).await.expect(200);
    let listed = |part: &str| ids(preview[part]["items"].as_array().unwrap());
    assert_eq!((listed("resources"), listed("skipped")), (vec!["open", "sales"], vec!["lees"]));
    assert_eq!(
        preview["lose"],
        json!({"total": 2, "items": [
            {"id": "bo", "name": "Bo", "resources": 2}, {"id": "lee", "name": "Lee", "resources": 1},
        ]})
    );
    assert_eq!(app.store.count_rows("audit_entries").await, entries);

    let path = make(&app, legal_from_contractors()).await;
    assert_eq!(ids(&app.person("bo").all("/v1/resources?sort=name").await), ["anas", "lees"]);
    let (open, own) = (dee.sharing("open").await, dee.sharing("own").await);
    assert_eq!((&open["version"], &open["deny"][0]["standing"]), (&json!(2), &json!(true)));
    assert_eq!((&own["version"], &own["deny"]), (&json!(1), &json!([])));

    dee.delete(&path).await.expect(204);
    dee.get(&path).await.not_found();
    assert_eq!(replace_denies(&app, "open").await["changes"], json!({}));
    assert!(!app.person("bo").sees("open").await);
    app.import_records(json!([prompt("later", "cy")])).await;
    assert!(app.person("bo").sees("later").await);
    let trail = app.person("eve").all("/v1/audit?action=standing_deny").await;
    assert_eq!(trail.len(), 2);
}

#[tokio::test]
async fn only_a_reviewer_makes_one_and_only_of_units_that_exist() {
    let app = App::start().await;
    let path = make(&app, legal_from_contractors()).await;
    for outsider in ["ana", "eve"].map(|id| app.person(id)) {
        for (method, path) in [("GET", PATH), ("GET", &path), ("DELETE", &path)] {
            outsider.send(method, path, "").await.refused(403, "capability_required");
        }
        for path in [PATH, &format!("{PATH}?dry_run=true")] {
            outsider.post(path, legal_from_contractors()).await.refused(403, "capability_required");
        }
    }
    let contractors = json!({"group": "contractors"});
    for (terms, code) in [
        (json!({"deny": contractors}), "invalid_request"),
        (json!({"owners": null, "deny": {"person": "bo"}}), "invalid_request"),
        (json!({"owners": contractors, "deny": contractors}), "invalid_request"),
        (json!({"owners": null, "types": [], "deny": contractors}), "invalid_request"),
        (json!({"owners": {"group": "none"}, "deny": contractors}), "unknown_target"),
    ] {
        app.person("dee").post(PATH, terms).await.refused(422, code);
    }

    // No rule names the group yet, and still leaving it lifts a deny.
    app.import_records(json!([
        {"kind": "role", "id": "clerk", "name": "Clerk", "capabilities": ["directory.manage"]},
        {"kind": "person", "id": "ana", "roles": ["clerk"]},
    ]))
    .await;
    let leaving = app.person("ana").delete("/v1/groups/contractors/members/bo").await;
    leaving.refused(403, "capability_required");

    let id = path.rsplit('/').next().unwrap();
    for change in [json!({"deleted": true}), json!({"deny": {"department": "sales"}})] {
        let mut line = change;
        (line["kind"], line["id"]) = (json!("standing_deny"), json!(id));
        app.key()
            .send("POST", "/v1/import", line.to_string())
            .await
            .refused(422, "invalid_request");
    }
}

#[tokio::test]
async fn an_owner_sees_the_rule_coming_and_cannot_drop_it() {
    let app = App::start().await;
    make(&app, legal_from_contractors()).await;
    let (cy, sales) = (app.person("cy"), json!([{"department": "sales"}]));
    let id = cy.create("prompt", "Advice").await;
    let coming = &cy.sharing(&id).await["standing_denies"][0];
    assert_eq!(
        (&coming["owners"]["name"], &coming["deny"]["name"]),
        (&json!("Legal"), &json!("Contractors"))
    );
    let anas = app.person("ana").create("prompt", "Pitch").await;
    assert_eq!(app.person("ana").sharing(&anas).await.get("standing_denies"), None);

    let (path, mut save) = (
        format!("/v1/visibility/resources/{id}"),
        json!({"version": 1, "level": "restricted", "allow": sales, "deny": []}),
    );
    let preview = cy.post(&format!("{path}/preview"), save.clone()).await.expect(200);
    assert_eq!(ids(preview["gain"]["items"].as_array().unwrap()), ["ana"]);
    save["person"] = json!("bo");
    assert_eq!(cy.post(&format!("{path}/explain"), save).await.expect(200)["step"], "deny");

    let saved = cy.share(&id, "restricted", sales.clone(), json!([])).await.expect(200);
    assert_eq!((&saved["version"], &saved["deny"][0]["group"]), (&json!(2), &json!("contractors")));
    assert_eq!(saved, cy.sharing(&id).await);
    cy.share(&id, "restricted", sales, json!([])).await.refused(403, "capability_required");
}

#[tokio::test]
async fn what_a_reviewer_drops_stays_dropped_in_an_export_and_a_backup_too() {
    let mut app = App::start().await;
    app.import_records(json!([prompt("freed", "cy"), prompt("kept", "cy")])).await;
    let path = make(&app, legal_from_contractors()).await;
    app.person("dee").share("freed", "everyone", json!([]), json!([])).await.expect(200);
    let (cy, sales) = (app.person("cy"), json!([{"department": "sales"}]));
    cy.share("freed", "private", json!([]), json!([])).await.expect(200);
    cy.share("freed", "restricted", sales, json!([])).await.expect(200);
    for department in ["sales", "legal"] {
        app.import_records(json!([{"kind": "person", "id": "cy", "department": department}])).await;
    }
    assert_eq!(ids(&app.person("bo").all("/v1/resources").await), ["freed"]);

    let (exported, other) = (export(&app, "acme").await, app.store.create_org("other").await);
    let import = async || app.server.bearer(&other.key).send("POST", "/v1/import", &exported).await;
    import().await.expect(200);
    assert_eq!(import().await.expect(200)["changes"], json!({}));
    assert_eq!(ids(&app.server.person(&other, "bo").all("/v1/resources").await), ["freed"]);
    let again = export(&app, "other").await;
    assert!(exported.lines().all(|line| again.contains(line)), "{exported}\n{again}");

    let before = app.person("dee").get(&path).await.expect(200);
    assert_eq!(before["except"], json!(["freed"]));
    let backup = app.store.path("backup");
    app.store.run(&["backup", &backup]).await;
    restore(&mut app, &std::fs::read_to_string(backup).unwrap(), &["--move"]).await;
    assert_eq!(app.person("dee").get(&path).await.expect(200), before);
    assert_eq!(export(&app, "acme").await, exported);

    // Another resource under the same id is not freed.
    let gone = json!({"kind": "resource", "id": "freed", "deleted": true});
    app.import_records(json!([gone, prompt("freed", "cy")])).await;
    assert!(!app.person("bo").sees("freed").await);
}

#[tokio::test]
async fn its_deleted_groups_stand_for_whoever_was_in_them() {
    let app = App::start().await;
    make(&app, legal_from_contractors()).await;
    app.admin().delete("/v1/groups/contractors").await.expect(204);
    app.admin().delete("/v1/departments/legal").await.expect(204);
    let cy = app.person("cy");
    let id = cy.create("prompt", "Advice").await;
    cy.share(&id, "restricted", json!([{"department": "sales"}]), json!([])).await.expect(200);
    assert!(app.person("ana").sees(&id).await && !app.person("bo").sees(&id).await);
    assert_eq!(app.person("dee").all(PATH).await[0]["deny"]["deleted"], true);
}

#[tokio::test]
async fn an_owner_who_joins_by_a_claim_or_by_scim_brings_the_rule_in_that_commit() {
    let company = Company::start(json!({"groups_claim": "groups"})).await;
    company.sign_in("cy", json!({"groups": ["finance"]})).await;
    let groups = company.admin().all("/v1/groups?q=finance").await;
    let terms = json!({"owners": {"group": groups[0]["id"]}, "deny": {"group": "contractors"}});
    company.admin().post(PATH, terms).await.expect(201);
    company.import_records(json!([prompt("plan", "ana")])).await;
    let bo = company.sign_in("bo", json!({"groups": []})).await;
    assert!(bo.sees("plan").await);
    company.sign_in("ana", json!({"groups": ["finance"]})).await;
    assert!(!bo.sees("plan").await);

    let app = App::start().await;
    let group = json!({"schemas": ["urn:ietf:params:scim:schemas:core:2.0:Group"], "displayName": "Finance"});
    let group = app.key().post("/scim/v2/Groups", group).await.expect(201)["id"].take();
    make(&app, json!({"owners": {"group": group}, "deny": {"group": "contractors"}})).await;
    app.import_records(json!([prompt("plan", "ana")])).await;
    let commits = app.store.count_rows("change_log").await;
    let join = json!({"schemas": ["urn:ietf:params:scim:api:messages:2.0:PatchOp"],
        "Operations": [{"op": "add", "path": "members", "value": [{"value": "ana"}]}]});
    let joined =
        app.key().patch(&format!("/scim/v2/Groups/{}", group.as_str().unwrap()), join).await;
    assert!(joined.status < 300, "{joined:?}");
    assert_eq!(app.store.count_rows("change_log").await, commits + 1);
    assert!(!app.person("bo").sees("plan").await);
}

#[tokio::test]
async fn a_spreadsheets_report_does_not_count_the_hidden_resources_that_get_the_rule() {
    let app = App::start().await;
    make(&app, legal_from_contractors()).await;
    app.import_records(json!([
        {"kind": "role", "id": "clerk", "name": "Clerk", "capabilities": ["directory.manage"]},
        {"kind": "person", "id": "bo", "roles": ["clerk"]},
        {"kind": "resource", "id": "secret", "type": "prompt", "name": "Secret", "owner": "ana",
            "allow": [{"person": "cy"}]},
    ]))
    .await;
    for path in ["/v1/people.csv?dry_run=true", "/v1/people.csv"] {
        let report =
            app.person("bo").send("POST", path, "email,department\nana@example.com,Legal").await;
        assert_eq!(report.expect(200)["changes"], json!({"person.updated": 1}));
    }
    assert_eq!(app.person("dee").sharing("secret").await["deny"][0]["group"], "contractors");
}

#[tokio::test]
async fn many_resources_get_the_rule_in_steps_that_nodes_follow_and_a_crash_does_not_end() {
    const COUNT: usize = 9_000;
    let mut app = App::start().await;
    let records: Vec<_> = (0..COUNT).map(|number| prompt(&format!("r{number}"), "cy")).collect();
    app.import(&json_lines(&records)).await;
    let (other, _store) = second_node(&app.store).await;
    let total = |reply: Reply| reply.expect(200)["total"].take();
    let made = app.person("dee").post(PATH, legal_from_contractors()).await;
    assert!(matches!(made.status, 201 | 202), "{made:?}");
    let is_done = async |app: &App| {
        let all = app.person("dee").all(PATH).await;
        all.iter().all(|standing| standing["pending"] == 0).then_some(())
    };
    eventually("it is spread", async || is_done(&app).await).await;
    assert_eq!(total(other.person(&app.org, "bo").get("/v1/resources").await), 0);
    assert_eq!(app.store.count_rows("change_log WHERE changes IS NULL").await, 0);
    drop(other);

    let terms = json!({"owners": null, "deny": {"department": "sales"}});
    let request =
        app.person("dee").request("POST", PATH).header("content-type", "application/json");
    let making = tokio::spawn(request.body(terms.to_string()).send());
    let is_stored = async || (app.store.count_rows("standing_denies").await == 2).then_some(());
    eventually("it is stored", is_stored).await;
    app.restart(&[]).await;
    making.abort();
    app.store.move_clock(crate::agents::rig::LEASE);
    eventually("it is spread after the crash", async || is_done(&app).await).await;
    assert_eq!(total(app.person("ana").get("/v1/resources").await), 0);
    assert_eq!(total(app.person("max").get("/v1/resources").await), COUNT);
}

#[tokio::test]
async fn a_full_list_of_denies_takes_the_rule_and_can_still_be_saved() {
    let app = App::start().await;
    let person = |id: &str, email: &str| json!({"kind": "person", "id": id, "name": id, "email": format!("{email}@example.com")});
    let names: Vec<String> = (0..2_000).map(|number| format!("p{number}")).collect();
    let mut deny: Vec<Value> = names.iter().map(|id| json!({"person": id})).collect();
    let mut full = prompt("full", "cy");
    full["deny"] = json!(deny);
    app.import_records(names.iter().map(|id| person(id, id)).chain([full]).collect()).await;
    make(&app, legal_from_contractors()).await;
    // Someone who returns takes over a deny, which is one more again.
    app.import_records(json!([{"kind": "person", "id": "p0", "deleted": true}])).await;
    app.import_records(json!([person("heir", "p0")])).await;
    deny.extend([json!({"group": "contractors"}), json!({"person": "heir"})]);

    let cy = app.person("cy");
    cy.patch("/v1/resources/full", json!({"name": "Renamed"})).await.expect(200);
    let allow = json!([{"department": "sales"}]);
    let saved = cy.share("full", "restricted", allow.clone(), json!(deny)).await.expect(200);
    assert_eq!(saved["deny"].as_array().unwrap().len(), 2_002);
    assert!(!app.person("bo").sees("full").await);
    deny.push(json!({"person": "max"}));
    let refusal = cy.share("full", "restricted", allow, json!(deny)).await;
    assert!(refusal.refused(422, "invalid_request").contains("2000"));
}
