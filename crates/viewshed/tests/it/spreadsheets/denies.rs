//! A cell lifts a deny only when that was asked for.

use serde_json::json;

use super::upload;
use crate::support::App;

#[tokio::test]
async fn leaving_a_denied_unit_is_refused_unless_asked_for() {
    let app = App::start().await;
    app.import_records(json!([{"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan",
        "org_wide": true, "deny": [{"group": "contractors"}, {"department": "legal"}]}]))
        .await;
    let file = "email,department,groups\nana@example.com,Legal,\nbo@example.com,Sales,Ops\ncy@example.com,,";
    let path = app.store.path("people.csv");
    std::fs::write(&path, file).unwrap();
    let refusals = [
        app.store.fail(&["import", "--org", "acme", &path]).await,
        app.store.fail(&["import", "--org", "acme", "--dry-run", &path]).await,
        upload(&app.admin(), file).await.refused(409, "lifts_deny"),
    ];
    for refusal in refusals {
        assert!(
            refusal.contains(r#"row 3: bo@example.com would leave "Contractors""#),
            "{refusal}"
        );
        assert!(refusal.contains(r#"row 4: cy@example.com would leave "Legal""#), "{refusal}");
    }
    let trial =
        app.admin().send("POST", "/v1/people.csv?dry_run=true&lift_denies=true", file).await;
    let report = trial.expect(200);
    assert_eq!(report["rows_lifting_denies"], 2);
    assert_eq!(report["people"][0]["lifts_denies_of"], json!([]));
    assert_eq!(report["people"][1]["lifts_denies_of"], json!(["Contractors"]));
    assert!(!app.person("bo").sees("plan").await && !app.person("cy").sees("plan").await);

    app.store.run(&["import", "--org", "acme", "--lift-denies", &path]).await;
    assert!(app.person("bo").sees("plan").await && app.person("cy").sees("plan").await);
}

#[tokio::test]
async fn someone_who_comes_back_is_held_to_their_denies() {
    let app = App::start().await;
    app.import_records(json!([{"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan",
        "org_wide": true, "deny": [{"group": "contractors"}, {"person": "cy"}]}]))
        .await;
    for leaver in ["bo", "cy"] {
        app.admin().delete(&format!("/v1/people/{leaver}")).await.expect(204);
    }
    // Putting them back unasked would also give them all that the group is allowed.
    for file in ["email,name,groups\nbo@example.com,Bo,", "email,name\nbo@example.com,Bo"] {
        let outside = upload(&app.admin(), file).await;
        assert!(outside.refused(409, "lifts_deny").contains("Contractors"));
    }

    let file = "email,name,groups\nbo@example.com,Bo,Contractors\ncy@example.com,Cy,\nlan@example.com,Lan,";
    let report = app.admin().send("POST", "/v1/people.csv?dry_run=true", file).await.expect(200);
    assert_eq!(report["people"][0]["joins"], json!(["Contractors"]));
    assert_eq!(report["people"][1]["takes_denies"], true);
    assert_eq!(report["people"][2]["takes_denies"], false);
}
