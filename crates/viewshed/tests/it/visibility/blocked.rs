//! What a sharer and a reviewer learn of the people whom a resource does not reach.

use serde_json::json;

use crate::support::{App, ids};

#[tokio::test]
async fn a_sharer_learns_that_someone_is_inactive_and_never_why() {
    let app = App::start().await;
    let ana = app.person("ana");
    let id = ana.create("prompt", "Quotes").await;
    let path = format!("/v1/visibility/resources/{id}");
    let allow = json!([{"person": "bo"}, {"person": "cy"}, {"person": "eve"}, {"person": "max"}]);
    let deny = json!([{"group": "contractors"}]);
    ana.share(&id, "restricted", allow.clone(), deny.clone()).await.expect(200);
    app.import_records(json!([
        {"kind": "person", "id": "cy", "suspended": true},
        {"kind": "person", "id": "eve", "disabled": true},
        {"kind": "person", "id": "dee", "deleted": true},
    ]))
    .await;

    for person in ["cy", "eve", "dee", "nobody"] {
        let answer = ana.get(&format!("{path}/explain?person={person}")).await.expect(200);
        assert_eq!(answer, json!({"visible": false, "step": "inactive", "rules": []}), "{person}");
    }
    assert_eq!(ids(&ana.all(&format!("{path}/audience")).await), ["ana", "max"]);
    let save = json!({"version": 2, "level": "restricted", "allow": allow, "deny": deny});
    assert_eq!(
        ana.post(&format!("{path}/preview"), save).await.expect(200)["blocked"],
        json!([
            {"id": "bo", "step": "deny"},
            {"id": "cy", "step": "inactive"},
            {"id": "eve", "step": "inactive"},
        ])
    );
    let record = ana.get("/v1/people/cy").await.expect(200);
    assert_eq!(record, json!({"id": "cy", "name": "Cy", "email": "cy@example.com"}));
    ana.get("/v1/people?active=false").await.refused(403, "capability_required");
}

#[tokio::test]
async fn a_trial_made_from_older_rules_is_refused() {
    let app = App::start().await;
    let ana = app.person("ana");
    let id = ana.create("prompt", "Quotes").await;
    app.deny(&id, json!({"person": "bo"})).await;
    let path = format!("/v1/visibility/resources/{id}/explain");
    let trial = |version| json!({"person": "bo", "level": "everyone", "allow": [], "deny": [], "version": version});
    ana.post(&path, trial(1)).await.refused(409, "version_conflict");
    assert_eq!(ana.post(&path, trial(2)).await.expect(200)["step"], "org_wide");
    app.person("cy").post(&path, trial(1)).await.not_found();
}

#[tokio::test]
async fn the_inventory_lists_what_denies_hide_from_a_person() {
    let app = App::start().await;
    let ana = app.person("ana");
    let denied = ana.create("prompt", "Denied").await;
    ana.create("prompt", "Only unshared").await;
    app.deny(&denied, json!({"group": "contractors"})).await;
    let path = "/v1/visibility/inventory?denied_to=bo";
    assert_eq!(ids(&app.person("dee").all(path).await), [&denied]);
    ana.get(path).await.refused(403, "capability_required");
}
