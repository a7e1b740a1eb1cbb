//! Setting where a base's text may go, and what that means for a person's own client.

use serde_json::{Value, json};

use super::rig::{Rig, SCOPES, SECRET_FACT, text, webhook};
use crate::knowledge::{remember, upload};
use crate::sso::mcp::{mcp_client, result};
use crate::support::Client;

const OUTLETS: &str = "/v1/knowledge/pricing/outlets";

async fn model(rig: &Rig) -> String {
    let model = json!({"name": "Small", "url": rig.hook.url, "model": "small-1"});
    text(&rig.app.admin().post("/v1/models", model).await.expect(201)["id"])
}

async fn named(client: &Client) -> Value {
    client.get(OUTLETS).await.expect(200)["to"].take()
}

#[tokio::test]
async fn whoever_may_share_a_base_replaces_its_outlets() {
    let rig = Rig::start().await;
    let (ana, model) = (rig.person("ana"), model(&rig).await);
    let first = ana.get(OUTLETS).await;
    assert_eq!(first.expect(200), json!({"only": false, "to": []}));
    let new = json!({"only": true, "to": ["tickets", model, "helper", "tickets"]});
    rig.person("bo").get(OUTLETS).await.expect(403);
    rig.person("bo").put(OUTLETS, new.clone()).await.expect(403);
    ana.get("/v1/knowledge/me/outlets").await.not_found();
    ana.get("/v1/knowledge/tickets/outlets").await.not_found();

    let as_first_read = ana.with_header("if-match", first.header("etag"));
    let saved = as_first_read.put(OUTLETS, new).await;
    assert_eq!(saved.expect(200), json!({"only": true, "to": [model, "helper", "tickets"]}));
    assert_eq!(ana.get(OUTLETS).await.wire(), saved.wire());
    let none = json!({"only": false, "to": []});
    as_first_read.put(OUTLETS, none.clone()).await.refused(412, "precondition_failed");

    let (prompt, unset) = (ana.create("prompt", "Hi").await, ana.create("agent", "New").await);
    for to in [json!([prompt]), json!([unset]), json!(vec!["tickets"; 1_001])] {
        ana.put(OUTLETS, json!({"only": false, "to": to})).await.expect(422);
    }
    ana.put(OUTLETS, json!({"to": []})).await.expect(422);
    assert_eq!(ana.get(OUTLETS).await.expect(200), saved.expect(200));

    assert_eq!(ana.put(OUTLETS, none.clone()).await.expect(200), none);
    let trail = rig.app.admin().all("/v1/audit?action=outlets.changed").await;
    assert_eq!(trail.len(), 2);
    assert!(trail.iter().any(|it| it["before"] == saved.expect(200) && it["after"] == none));
}

#[tokio::test]
async fn an_outlet_that_the_reader_cannot_see_is_as_if_missing() {
    let rig = Rig::start().await;
    let (ana, admin) = (rig.person("ana"), rig.app.admin());
    let private = ana.create("connected_app", "Payroll").await;
    ana.put(OUTLETS, json!({"only": true, "to": ["tickets"]})).await.expect(200);
    let before = admin.get(OUTLETS).await;
    ana.put(OUTLETS, json!({"only": true, "to": ["tickets", private]})).await.expect(200);
    assert_eq!(admin.get(OUTLETS).await.wire(), before.wire());

    let hidden = admin.put(OUTLETS, json!({"only": true, "to": [private]})).await;
    hidden.not_found();
    let missing = admin.put(OUTLETS, json!({"only": true, "to": ["nothing"]})).await;
    assert_eq!(hidden.wire(), missing.wire());

    admin.put(OUTLETS, before.expect(200)).await.expect(200);
    assert_eq!(named(&ana).await, json!(["tickets"]));
}

#[tokio::test]
async fn an_id_that_is_used_again_inherits_no_outlet() {
    let rig = Rig::start().await;
    let (ana, model) = (rig.person("ana"), model(&rig).await);
    let renew = async |id: &str, kind: &str| {
        ana.delete(&format!("/v1/resources/{id}")).await.expect(204);
        let record =
            json!({"kind": "resource", "id": id, "type": kind, "name": "New", "owner": "ana"});
        rig.app.import_records(json!([record])).await;
    };
    ana.put(OUTLETS, json!({"only": true, "to": [model, "helper", "tickets"]})).await.expect(200);
    renew("tickets", "connected_app").await;
    rig.app.admin().delete(&format!("/v1/models/{model}")).await.expect(204);
    assert_eq!(named(&ana).await, json!(["helper"]));
    renew("pricing", "knowledge_base").await;
    assert_eq!(ana.get(OUTLETS).await.expect(200), json!({"only": false, "to": []}));
}

#[tokio::test]
async fn an_entry_counts_while_the_bases_owner_sees_it_and_ends_with_its_address() {
    let rig = Rig::start().await.with_document().await;
    let base = json!({"kind": "resource", "id": "pricing", "owner": "cy"});
    rig.app.import_records(json!([base])).await;
    let cy = rig.person("cy");
    cy.put(OUTLETS, json!({"only": true, "to": ["helper"]})).await.expect(200);
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask("bo", "What can I offer?").await;
    assert_eq!(rig.search(&asked.data, "discount").await.len(), 1);

    let ana = rig.person("ana");
    for (deny, found) in [(json!([{"person": "cy"}]), 0), (json!([]), 1)] {
        rig.app.admin().share("helper", "everyone", json!([]), deny).await.expect(200);
        let asked = rig.ask("bo", "And now?").await;
        assert_eq!(rig.search(&asked.data, "discount").await.len(), found);
    }

    let moved = webhook(&format!("{}/elsewhere", rig.hook.url));
    ana.put("/v1/agents/helper/manifest", moved).await.expect(200);
    assert_eq!(cy.get(OUTLETS).await.expect(200), json!({"only": true, "to": []}));
    assert_eq!(rig.app.admin().all("/v1/audit?action=outlet.removed").await.len(), 1);
}

#[tokio::test]
async fn a_base_that_goes_only_where_it_names_adds_nothing_over_mcp() {
    let rig = Rig::start().await;
    let (ana, bo) = (rig.person("ana"), rig.person("bo"));
    let client = mcp_client(&rig.app, "bo").await;
    let call = async |name: &str, arguments: Value| {
        result(&client, "tools/call", json!({"name": name, "arguments": arguments})).await
    };
    let search = async || {
        call("search_knowledge", json!({"query": "discount"})).await["structuredContent"]["items"]
            .take()
    };
    remember(&bo, "me", json!({"text": "Asks for a discount at lunch"})).await;
    let without_the_base = search().await;

    upload(&ana, "pricing", "discounts.txt", SECRET_FACT).await;
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask("bo", "What can I offer?").await;
    rig.search(&asked.data, "ceiling").await;
    let learnt = json!({"text": "May give a discount of 37"});
    assert!(rig.call("memories", &asked.data, learnt).await.status < 300);
    let all = search().await;
    assert_eq!(all.as_array().unwrap().len(), 3);

    ana.put(OUTLETS, json!({"only": true, "to": ["helper"]})).await.expect(200);
    assert_eq!(search().await, without_the_base, "scores included");
    let memory = all.as_array().unwrap().iter().find(|it| it["by_agent"] == true).unwrap();
    assert_eq!(
        call("forget", json!({"id": memory["id"]})).await,
        call("forget", json!({"id": "psg_missing"})).await
    );
    let own = bo.post("/v1/search", json!({"query": "discount"})).await.expect(200);
    assert_eq!(own["items"].as_array().unwrap().len(), 3);

    ana.put(OUTLETS, json!({"only": false, "to": ["helper"]})).await.expect(200);
    assert_eq!(search().await, all);
}
