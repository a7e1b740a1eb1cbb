//! What a person meets before their message goes: the default agent, and what an agent asks for.

use serde_json::json;

use super::rig::{MANIFEST, Rig, webhook};

const DEFAULT: &str = "/v1/settings/default-agent";

#[tokio::test]
async fn the_portal_opens_on_the_default_agent_for_whoever_can_see_it() {
    let rig = Rig::start().await;
    let (admin, bo, cy) =
        (rig.app.admin(), rig.app.signed_in("bo").await, rig.app.signed_in("cy").await);
    rig.app.deny("helper", json!({"group": "contractors"})).await;
    let all_that_bo_gets = async || {
        [bo.get("/").await.wire(), bo.get("/chat").await.wire(), bo.get(DEFAULT).await.wire()]
    };
    let without = all_that_bo_gets().await;
    assert_eq!(cy.get("/").await.status, 200);

    let helper = json!({"agent": "helper"});
    rig.person("ana").put(DEFAULT, helper.clone()).await.refused(403, "capability_required");
    let private = rig.person("ana").create("agent", "Private").await;
    for unfit in [&private, "tickets", "no_such_id"] {
        admin.put(DEFAULT, json!({"agent": unfit})).await.not_found();
    }
    admin.put(DEFAULT, json!({})).await.refused(422, "invalid_request");
    assert_eq!(admin.put(DEFAULT, helper.clone()).await.expect(200), helper);
    assert_eq!(cy.get(DEFAULT).await.expect(200), helper);
    assert_eq!(cy.get("/").await.header("location"), "/chat");
    assert!(cy.get("/chat").await.text().contains(r#"data-agent="helper""#));
    assert_eq!(cy.get("/?view=offered").await.status, 200);
    assert_eq!(all_that_bo_gets().await, without);

    admin.put(DEFAULT, json!({"agent": null})).await.expect(200);
    assert_eq!(cy.get("/").await.status, 200);
}

#[tokio::test]
async fn an_id_that_is_used_again_is_not_the_default() {
    let rig = Rig::start().await;
    rig.app.admin().put(DEFAULT, json!({"agent": "helper"})).await.expect(200);
    rig.person("ana").delete("/v1/resources/helper").await.expect(204);
    let again = json!({"kind": "resource", "id": "helper", "type": "agent", "name": "Other",
        "owner": "cy", "org_wide": true});
    rig.app.import_records(json!([again])).await;
    assert_eq!(rig.person("bo").get(DEFAULT).await.expect(200), json!({"agent": null}));
}

#[tokio::test]
async fn a_scope_that_is_requested_later_is_offered_once() {
    let rig = Rig::start().await;
    let request = async |scopes: &[&str]| {
        let mut manifest = webhook(&rig.hook.url);
        manifest["requested_scopes"] = json!(scopes);
        rig.person("ana").put(MANIFEST, manifest).await.expect(200);
    };
    let bo = rig.app.signed_in("bo").await;
    let is_asked = async || bo.get("/chat/new/helper/consent").await.text().contains("<dialog");
    request(&["knowledge:read", "memory:read"]).await;
    assert!(is_asked().await);
    rig.grant("bo", &["knowledge:read"]).await;
    assert!(!is_asked().await, "a no is an answer");
    request(&["knowledge:read", "memory:read", "profile:read"]).await;
    assert!(is_asked().await);
    rig.grant("bo", &["knowledge:read"]).await;
    assert!(!is_asked().await, "an answer that changes nothing is one too");
}
