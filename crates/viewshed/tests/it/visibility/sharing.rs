use serde_json::{Value, json};
use viewshed_store::sql;

use crate::support::{App, ids};

fn none() -> Value {
    json!([])
}

#[tokio::test]
async fn a_save_is_refused_in_order_and_changes_nothing() {
    let app = App::start().await;
    let (ana, cy) = (app.person("ana"), app.person("cy"));
    let id = ana.create("agent", "Quotes").await;
    let before = ana
        .share(&id, "restricted", json!([{"person": "bo"}]), json!([{"person": "max"}]))
        .await
        .expect(200);
    let path = format!("/v1/visibility/resources/{id}");
    let save = |version, level, deny| json!({"version": version, "level": level, "allow": [], "deny": deny});

    // Each body also has every fault that is checked after its own.
    for rule in
        [json!({}), json!({"group": "a", "person": "b"}), json!({"group": "a", "pushed": true})]
    {
        cy.put(&path, save(1, "everyone", json!([rule]))).await.refused(422, "invalid_request");
    }
    cy.put(&path, json!({"version": 2, "level": "private", "allow": []}))
        .await
        .refused(422, "invalid_request");
    let unknown = json!([{"group": "nobody"}]);
    cy.put(&path, save(1, "everyone", unknown.clone())).await.not_found();
    app.person("bo")
        .put(&path, save(1, "everyone", unknown.clone()))
        .await
        .refused(403, "forbidden");
    for (route, method) in [(path.clone(), "PUT"), (format!("{path}/preview"), "POST")] {
        let send = async |body| ana.json(method, &route, body).await;
        send(save(1, "everyone", unknown.clone())).await.refused(409, "version_conflict");
        send(save(2, "everyone", unknown.clone())).await.refused(422, "unknown_target");
        assert!(
            send(save(2, "everyone", none()))
                .await
                .refused(403, "capability_required")
                .contains("agent.publish_org")
        );
        assert!(
            send(save(2, "private", none()))
                .await
                .refused(403, "capability_required")
                .contains("visibility.manage")
        );
    }
    assert_eq!(ana.sharing(&id).await, before);
}

#[tokio::test]
async fn kept_rules_keep_their_identity_and_the_level_is_derived() {
    let app = App::start().await;
    let ana = app.person("ana");
    let id = ana.create("agent", "Quotes").await;
    let (sales, deny) = (json!({"department": "sales"}), json!([{"group": "contractors"}]));
    let first = ana.share(&id, "restricted", json!([sales, sales]), deny.clone()).await.expect(200);
    assert_eq!((first["allow"].as_array().unwrap().len(), &first["version"]), (1, &json!(2)));
    assert_eq!(
        (&first["allow"][0]["name"], &first["allow"][0]["created_by"]),
        (&json!("Sales"), &json!("ana"))
    );

    let second = ana
        .share(&id, "restricted", json!([sales, {"person": "cy"}]), deny.clone())
        .await
        .expect(200);
    assert_eq!((&second["allow"][0], &second["deny"]), (&first["allow"][0], &first["deny"]));

    // Allow rules are discarded before they are checked.
    let private =
        ana.share(&id, "private", json!([{"group": "nobody"}]), deny.clone()).await.expect(200);
    assert_eq!((&private["allow"], &private["deny"]), (&none(), &first["deny"]));
    let empty = ana.share(&id, "restricted", none(), deny.clone()).await.expect(200);
    assert_eq!((&empty["level"], &empty["version"]), (&json!("private"), &json!(5)));

    app.admin().share(&id, "everyone", none(), deny.clone()).await.expect(200);
    assert_eq!(ana.share(&id, "everyone", none(), deny).await.expect(200)["level"], "everyone");
    let resource = ana.get(&format!("/v1/resources/{id}")).await.expect(200);
    assert_eq!(resource["updated_at"], resource["created_at"]);
}

#[tokio::test]
async fn a_rename_leaves_the_rules_and_a_stale_sheet_cannot_drop_a_new_deny() {
    let app = App::start().await;
    let ana = app.person("ana");
    let id = ana.create("agent", "Quotes").await;
    let allow = json!([{"department": "sales"}]);
    let mut sheet = ana.share(&id, "restricted", allow.clone(), none()).await.expect(200);
    ana.patch(&format!("/v1/resources/{id}"), json!({"name": "Offers"})).await.expect(200);
    sheet["name"] = json!("Offers");
    assert_eq!(ana.sharing(&id).await, sheet);

    app.deny(&id, json!({"group": "contractors"})).await;
    let stale =
        json!({"version": sheet["version"], "level": "restricted", "allow": allow, "deny": []});
    ana.put(&format!("/v1/visibility/resources/{id}"), stale)
        .await
        .refused(409, "version_conflict");
    assert!(!app.person("bo").sees(&id).await);
}

#[tokio::test]
async fn of_racing_saves_exactly_one_wins() {
    let app = App::start().await;
    let id = app.person("ana").create("agent", "Quotes").await;
    let (nodes, path) =
        ([&app.server, &app.store.serve(&[]).await], format!("/v1/visibility/resources/{id}"));
    let saves = ["bo", "cy", "eve", "max"].into_iter().zip(nodes.iter().cycle()).map(async |(denied, node)| {
        let save = json!({"version": 1, "level": "private", "allow": [], "deny": [{"person": denied}]});
        node.person(&app.org, "ana").put(&path, save).await.status
    });
    let mut statuses = futures_util::future::join_all(saves).await;
    statuses.sort_unstable();
    assert_eq!(statuses, [200, 409, 409, 409]);
}

#[tokio::test]
async fn a_preview_names_who_gains_and_loses_and_warns() {
    let app = App::start().await;
    app.import(r#"{"kind":"group","id":"interns","name":"Interns"}"#).await;
    let ana = app.person("ana");
    let id = ana.create("prompt", "Quotes").await;
    let before = ana.share(&id, "restricted", json!([{"person": "bo"}]), none()).await.expect(200);
    let deny = json!([{"department": "sales"}, {"group": "interns"}]);
    let save = json!({"version": 2, "level": "restricted", "allow": [{"department": "legal"}], "deny": deny});
    let preview =
        ana.post(&format!("/v1/visibility/resources/{id}/preview"), save).await.expect(200);
    assert_eq!(
        preview,
        json!({
            "gain": {"total": 1, "items": [{"id": "cy", "name": "Cy"}]},
            "lose": {"total": 2, "items": [{"id": "ana", "name": "Ana"}, {"id": "bo", "name": "Bo"}]},
            "warnings": [{"code": "hides_from_self"}, {"code": "empty_group", "group": {"id": "interns", "name": "Interns"}}],
            "blocked": [{"id": "ana", "step": "deny"}],
        })
    );
    assert_eq!(ana.sharing(&id).await, before);
}

#[tokio::test]
async fn removing_an_owner_breaks_no_list_and_a_transfer_keeps_the_denies() {
    let app = App::start().await;
    let (ana, dee) = (app.person("ana"), app.person("dee"));
    let (shared, private) =
        (ana.create("agent", "Shared").await, ana.create("agent", "Private").await);
    let deny = json!([{"group": "contractors"}]);
    ana.share(&shared, "restricted", json!([{"department": "legal"}]), deny.clone())
        .await
        .expect(200);
    app.admin().patch("/v1/people/ana", json!({"suspended": true})).await.expect(200);
    assert_eq!(dee.all("/v1/visibility/inventory?owner_inactive=true").await.len(), 2);
    app.admin().delete("/v1/people/ana").await.expect(204);

    assert_eq!(app.person("cy").all("/v1/resources").await[0]["owner"], Value::Null);
    assert_eq!(
        ids(&dee.all("/v1/visibility/inventory?ownerless=true&level=private").await),
        [&private]
    );
    assert_eq!(ids(&dee.all("/v1/visibility/inventory?visible_to=cy").await), [&shared]);
    dee.share(&shared, "private", none(), deny).await.refused(422, "resource_unreachable");

    let owner = format!("/v1/visibility/resources/{shared}/owner");
    app.person("cy").put(&owner, json!({"person": "cy"})).await.refused(403, "capability_required");
    dee.put(&owner, json!({"person": "ana"})).await.refused(422, "unknown_target");
    let state = dee.put(&owner, json!({"person": "bo"})).await.expect(200);
    assert_eq!((&state["version"], &state["deny"][0]["group"]), (&json!(4), &json!("contractors")));
    assert_eq!(ids(&dee.all("/v1/visibility/inventory?owner=bo").await), [&shared]);
    assert!(!app.person("bo").sees(&shared).await);
}

#[tokio::test]
async fn states_come_in_the_order_asked_and_at_most_200() {
    let app = App::start().await;
    let ana = app.person("ana");
    let (a, b, theirs) = (
        ana.create("skill", "A").await,
        ana.create("skill", "B").await,
        app.person("cy").create("skill", "C").await,
    );
    let states =
        ana.get(&format!("/v1/visibility/resources?ids={b},{theirs},none,{a}")).await.expect(200);
    assert_eq!(ids(states["items"].as_array().unwrap()), [&b, &a]);
    ana.get(&format!("/v1/visibility/resources?ids={}", ["x"; 201].join(",")))
        .await
        .refused(422, "too_many_ids");
}

#[tokio::test]
async fn a_change_is_audited_with_its_states_and_sharing_with_oneself_is_flagged() {
    let app = App::start().await;
    let new = json!({"type": "prompt", "name": "Quotes", "description": "MARKER", "content": {"text": "MARKER"}});
    let made = app.person("ana").post("/v1/resources", new).await.expect(201);
    let id = made["id"].as_str().unwrap();
    app.person("dee").share(id, "restricted", json!([{"person": "dee"}]), none()).await.expect(200);

    type Row = (String, String, String, Option<String>, Option<String>, String);
    let query =
        "SELECT action, actor, credential, flag, state_before, state_after FROM audit_entries
         WHERE resource = $1 ORDER BY position";
    let entries: Vec<Row> = sql(query).bind(id).all(app.store.open().await.db()).await.unwrap();
    let [created, (action, actor, key, flag, before, after)] = &entries[..] else {
        panic!("{entries:?}")
    };
    assert_eq!((created.0.as_str(), &created.3, &created.4), ("resource.created", &None, &None));
    assert_eq!(
        (action.as_str(), actor.as_str(), flag.as_deref()),
        ("sharing.changed", "dee", Some("self_grant"))
    );
    assert!(
        key.starts_with("key_")
            && before.as_ref() == Some(&created.5)
            && after.contains(r#"{"person":"dee"}"#)
    );
    assert!(!format!("{entries:?}").contains("MARKER"));
}
