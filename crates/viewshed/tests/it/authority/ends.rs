//! An allow rule's `until`, and a person's `ends_at`.

use std::time::Duration;

use serde_json::{Value, json};
use viewshed_core::Timestamp;
use viewshed_store::organisations;

use crate::agents::rig::{Events, Rig, SECRET_FACT, SlowRoad, text};
use crate::operations::{restore, second_node};
use crate::support::{App, Server, eventually, ids, json_lines};

/// Longer than a test takes, and shorter than a delivery lasts.
const SPAN: Duration = Duration::from_mins(5);

fn after(spans: u32) -> Value {
    json!(Timestamp::now() + SPAN * spans)
}

fn shared_until(id: &str, until: &Value) -> Value {
    json!({"kind": "resource", "id": id, "type": "prompt", "name": id, "owner": "ana",
        "allow": [{"person": "cy", "until": until}]})
}

#[tokio::test]
async fn a_kept_rule_keeps_its_end_unless_one_is_given_and_a_deny_has_none() {
    let app = App::start().await;
    let (ana, until) = (app.person("ana"), after(1));
    let id = ana.create("prompt", "Plan").await;
    let save = async |rule: Value| ana.share(&id, "restricted", json!([rule]), json!([])).await;
    let first = save(json!({"person": "cy", "until": until})).await.expect(200)["allow"][0].take();
    assert_eq!(first["until"], until);
    assert_eq!(save(json!({"person": "cy"})).await.expect(200)["allow"][0], first);
    let line = json!([{"kind": "resource", "id": id, "allow": [{"person": "cy"}]}]);
    assert_eq!(app.import_records(line).await["changes"], json!({}));

    for wrong in ["2020-01-01T00:00:00Z", "2099-01-01", "soon"] {
        save(json!({"person": "cy", "until": wrong})).await.refused(422, "invalid_request");
    }
    let deny = json!([{"person": "bo", "until": until}]);
    ana.share(&id, "private", json!([]), deny.clone()).await.refused(422, "invalid_request");
    let line = json!({"kind": "resource", "id": id, "deny": deny}).to_string();
    app.key().send("POST", "/v1/import", line).await.refused(422, "invalid_request");

    let endless = save(json!({"person": "cy", "until": null})).await.expect(200)["allow"][0].take();
    assert_eq!((&endless["id"], endless.get("until")), (&first["id"], None));
    app.store.move_clock(SPAN);
    assert!(app.person("cy").sees(&id).await);
}

#[tokio::test]
async fn at_the_instant_every_door_of_every_node_follows_and_the_trail_says_so_once() {
    let rig = Rig::start().await.with_document().await;
    let (other, other_store) = second_node(&rig.app.store).await;
    let (app, end) = (&rig.app, after(1));
    app.import_records(json!([
        {"kind": "resource", "id": "pricing", "allow": [{"person": "cy", "until": end}, {"person": "max", "until": after(3)}]},
        {"kind": "resource", "id": "helper", "org_wide": false, "allow": [{"person": "cy", "until": end}]},
        {"kind": "person", "id": "bo", "ends_at": end},
    ]))
    .await;
    let asked = rig.ask("cy", "Hello").await;
    let reaches = async |node: &Server| {
        let cy = node.person(&app.org, "cy");
        let draft = json!({"delivery_id": asked.data["delivery_id"], "text": "H"});
        [
            cy.sees("pricing").await,
            ids(&cy.all("/v1/resources").await).contains(&"pricing"),
            cy.post("/v1/search", json!({"query": "discount"})).await.text().contains(SECRET_FACT),
            cy.get(&format!("/v1/conversations/{}", asked.conversation)).await.status == 200,
            node.bearer(&rig.token).post("/v1/agent/drafts", draft).await.status == 200,
            node.person(&app.org, "bo").get("/v1/me").await.status == 200,
        ]
    };
    assert_eq!((reaches(&app.server).await, reaches(&other).await), ([true; 6], [true; 6]));
    let mut cys = Events::open(&other.person(&app.org, "cy")).await;
    let mut bos = Events::open(&other.person(&app.org, "bo")).await;

    app.store.move_clock(SPAN);
    other_store.move_clock(SPAN);
    assert_eq!(tokio::join!(reaches(&app.server), reaches(&other)), ([false; 6], [false; 6]));
    assert_eq!(bos.next().await, None);
    cys.until("resync").await;
    assert!(rig.person("max").sees("pricing").await);

    let trail = rig.person("eve").all(&format!("/v1/audit?since={}", text(&end))).await;
    let ours = trail.iter().filter(|it| it["actor"].is_null()).map(|it| text(&it["action"]));
    assert_eq!(ours.collect::<Vec<_>>(), ["sharing.changed", "sharing.changed", "person.updated"]);
    let bo = app.admin().get("/v1/people/bo").await.expect(200);
    assert_eq!((&bo["suspended"], &bo["ends_at"]), (&json!(true), &end));
}

#[tokio::test]
async fn a_node_whose_clock_is_behind_follows_one_that_nobody_asks() {
    let app = App::start().await;
    app.import_records(json!([shared_until("plan", &after(1))])).await;
    let mut command = app.store.command(&["serve", "--listen", "127.0.0.1:0"]);
    command.env("VIEWSHED_TEST_CLOCK", app.store.path("own-clock"));
    let _ahead = Server::spawn(command, app.store.path("ahead.log").as_ref()).await;
    assert!(app.person("cy").sees("plan").await);
    std::fs::write(app.store.path("own-clock"), SPAN.as_secs().to_string()).unwrap();
    eventually("it ends", async || (!app.person("cy").sees("plan").await).then_some(())).await;
}

#[tokio::test]
async fn nothing_is_answered_or_written_while_an_end_cannot_be_applied() {
    let app = App::start().await;
    app.import_records(json!([shared_until("plan", &after(1))])).await;
    let (cy, store) = (app.person("cy"), app.store.open().await);
    let org = organisations::all(store.db()).await.unwrap().remove(0).id;
    let lock = store.lock(&org).await.unwrap();
    // Too short a pause makes the race less sharp, and never makes the test fail.
    let pause = || tokio::time::sleep(Duration::from_millis(500));
    let queued_before = cy.put("/v1/library/plan", json!({"state": "shelf"}));
    let later = async {
        pause().await;
        app.store.move_clock(SPAN);
        app.server.anonymous().get("/readyz").await;
        let release = async {
            pause().await;
            drop(lock);
        };
        tokio::join!(cy.get("/v1/resources/plan"), release).0
    };
    let (written, opened) = tokio::join!(queued_before, later);
    written.not_found();
    opened.not_found();
}

#[tokio::test]
async fn passages_on_their_way_to_a_model_do_not_leave_after_an_end() {
    let rig = Rig::start().await.with_document().await;
    let mut road = SlowRoad::to(&rig.hook.url);
    rig.on_model(json!({"everyone": true, "url": road.url})).await;
    // Less than a model may stay silent.
    let span = Duration::from_mins(2);
    let allow = json!([{"department": "sales", "until": Timestamp::now() + span}]);
    rig.app.import_records(json!([{"kind": "resource", "id": "pricing", "allow": allow}])).await;
    rig.grant("bo", &["knowledge:read"]).await;
    road.stall().await;
    rig.send("bo", &rig.open("bo", "helper").await, "What discount?").await;
    let reads =
        async || rig.app.store.count_rows("audit_entries WHERE action = 'knowledge.read'").await;
    eventually("it has read", async || (reads().await > 0).then_some(())).await;
    rig.app.store.move_clock(span);
    rig.app.server.anonymous().get("/readyz").await;
    road.clear();
    let sent = rig.hook.next().await.complete("I do not know").to_string();
    assert!(sent.contains("What discount?") && !sent.contains(SECRET_FACT), "{sent}");
}

#[tokio::test]
async fn ends_outlive_an_export_and_a_backup_and_need_no_server() {
    let mut app = App::start().await;
    let end = after(1);
    // More than one commit takes.
    let mut records: Vec<_> =
        (0..2_500).map(|number| shared_until(&format!("r{number}"), &end)).collect();
    records.push(json!({"kind": "person", "id": "bo", "ends_at": end}));
    app.import(&json_lines(&records)).await;
    let exported = app.store.text(&["export", "--org", "acme"]).await;
    assert_eq!(exported.matches(&text(&end)).count(), records.len());
    let backup = app.store.path("backup");
    app.store.run(&["backup", &backup]).await;
    restore(&mut app, &std::fs::read_to_string(backup).unwrap(), &["--move"]).await;
    assert_eq!(app.store.text(&["export", "--org", "acme"]).await, exported);

    app.server.kill().await;
    app.store.move_clock(SPAN);
    let ended = app.store.text(&["export", "--org", "acme"]).await;
    assert!(!ended.contains(r#""person":"cy""#) && ended.contains(r#""suspended":true"#));

    // The earlier file brings nothing back.
    app.restart(&[]).await;
    assert_eq!(app.import(&exported).await["changes"], json!({}));
}

#[tokio::test]
async fn an_end_date_needs_what_suspending_needs_and_leaves_an_admin() {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "role", "id": "clerk", "name": "Clerk", "capabilities": ["directory.manage"]},
        {"kind": "person", "id": "ana", "roles": ["clerk"]},
        {"kind": "person", "id": "dee", "ends_at": after(1)},
    ]))
    .await;
    let (ana, admin, ending) = (app.person("ana"), app.admin(), json!({"ends_at": after(1)}));
    for change in [json!({"ends_at": after(2)}), json!({"ends_at": null})] {
        ana.patch("/v1/people/dee", change).await.refused(403, "capability_required");
    }
    ana.patch("/v1/people/bo", ending.clone()).await.expect(200);
    let passed = json!({"ends_at": "2020-01-01T00:00:00Z"});
    assert_eq!(ana.patch("/v1/people/cy", passed.clone()).await.expect(200)["suspended"], true);

    let own = format!("/v1/people/{}", app.org.admin);
    for change in [&ending, &passed] {
        admin.patch(&own, change.clone()).await.refused(409, "last_admin");
    }
    admin
        .patch("/v1/people/max", json!({"roles": ["admin"], "ends_at": after(1)}))
        .await
        .expect(200);
    for change in [ending, json!({"suspended": true}), json!({"roles": []})] {
        admin.patch(&own, change).await.refused(409, "last_admin");
    }

    let session = app.signed_in("bo").await;
    app.store.move_clock(SPAN);
    let back = ana.patch("/v1/people/bo", json!({"suspended": false})).await.expect(200);
    assert_eq!((&back["suspended"], &back["ends_at"]), (&json!(false), &Value::Null));
    assert_eq!(app.person("bo").get("/v1/me").await.status, 200);
    assert_eq!(session.get("/v1/me").await.status, 401);
}

#[tokio::test]
async fn ends_that_are_a_moment_apart_share_a_commit() {
    let app = App::start().await;
    let first = Timestamp::now() + Duration::from_secs(3);
    let end = |number: u64| json!(first + Duration::from_millis(5 * number));
    let mut records: Vec<_> =
        (0..150).map(|it| shared_until(&format!("r{it}"), &end(it))).collect();
    records.extend([
        shared_until("later", &after(1)),
        json!({"kind": "person", "id": "bo", "ends_at": end(150)}),
    ]);
    app.import(&json_lines(&records)).await;
    let (cy, commits) = (app.person("cy"), app.store.count_rows("change_log").await);
    let has_ended = async || (app.person("bo").get("/v1/me").await.status == 401).then_some(());
    eventually("the last has ended", has_ended).await;
    assert_eq!(ids(&cy.all("/v1/resources").await), ["later"]);
    assert!(app.store.count_rows("change_log").await <= commits + 1);
}
