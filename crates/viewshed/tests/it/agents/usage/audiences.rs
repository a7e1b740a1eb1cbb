//! A model's audience is rules like any other.

use serde_json::json;

use super::{ask, priced};
use crate::agents::rig::{LOOPBACK, Rig, text};

async fn users(rig: &Rig, people: &[&str]) -> String {
    let mut users = Vec::new();
    for person in people {
        users.extend(rig.person(person).all("/v1/me/models").await.pop().map(|_| *person));
    }
    users.join(" ")
}

#[tokio::test]
async fn deny_comes_first_and_groups_edits_only_the_allowed_groups() {
    let (mut rig, model) = priced().await;
    let all = ["ana", "bo", "cy", "max"];
    for (edit, expected) in [
        (json!({"deny": [{"group": "contractors"}]}), "ana cy max"),
        (
            json!({"everyone": false, "allow": [{"department": "sales"}, {"person": "max"}]}),
            "ana max",
        ),
        (json!({"groups": ["contractors"], "deny": [{"person": "ana"}]}), "bo max"),
        (json!({"allow": [{"group": "contractors"}, {"person": "cy"}]}), "bo cy"),
        (json!({"groups": []}), "cy"),
    ] {
        rig.app.admin().patch(&model, edit.clone()).await.expect(200);
        assert_eq!(users(&rig, &all).await, expected, "{edit}");
    }
    rig.app
        .admin()
        .patch(&model, json!({"deny": [{"person": "x"}]}))
        .await
        .refused(422, "unknown_target");
    rig.app.restart(LOOPBACK).await;
    assert_eq!(users(&rig, &all).await, "cy");
    rig.try_send("ana", &rig.open("ana", "helper").await, "Hi")
        .await
        .refused(403, "model_not_allowed");
}

#[tokio::test]
async fn a_deny_stops_a_run_between_its_steps() {
    let (rig, model) = priced().await;
    let (_, message) = ask(&rig, "bo").await;
    let request = rig.hook.next().await;
    rig.app.admin().patch(&model, json!({"deny": [{"department": "sales"}]})).await.expect(200);
    super::search(request, (1, 1));
    rig.await_status("bo", &message, "cancelled").await;
    assert!(rig.hook.is_idle().await);
}

#[tokio::test]
async fn no_change_of_the_directory_lifts_a_deny_or_keeps_an_allow() {
    let (rig, model) = priced().await;
    let admin = rig.app.admin();
    let clerk = json!([{"kind": "role", "id": "hr", "name": "HR", "capabilities": ["directory.manage"]},
        {"kind": "person", "id": "dee", "roles": ["hr"]}]);
    rig.app.import_records(clerk).await;
    let deny = json!([{"group": "contractors"}, {"person": "cy"}]);
    admin.patch(&model, json!({"deny": deny})).await.expect(200);
    let leaving = rig.person("dee").patch("/v1/people/bo", json!({"groups": []})).await;
    leaving.refused(403, "capability_required");

    admin.delete("/v1/groups/contractors").await.expect(204);
    assert_eq!(users(&rig, &["ana", "bo", "cy"]).await, "ana");
    admin.patch(&model, json!({"deny": deny})).await.expect(200);
    for id in ["bo", "cy"] {
        admin.delete(&format!("/v1/people/{id}")).await.expect(204);
        let again = json!({"name": "Again", "email": format!("{id}@example.com")});
        let heir = text(&admin.post("/v1/people", again).await.expect(201)["id"]);
        assert_eq!(users(&rig, &[&heir]).await, "", "{id}");
    }

    let allow = json!({"everyone": false, "allow": [{"department": "sales"}, {"person": "eve"}]});
    admin.patch(&model, allow).await.expect(200);
    admin.delete("/v1/departments/sales").await.expect(204);
    admin.delete("/v1/people/eve").await.expect(204);
    let eve = json!({"kind": "person", "id": "eve", "name": "Eve", "email": "eve@example.com"});
    rig.app.import_records(json!([eve])).await;
    assert_eq!(users(&rig, &["ana", "eve"]).await, "");
}
