//! Whose secret a call carries, and when a connection ends.

use serde_json::{Value, json};

use super::APP;
use super::guarded::{CONNECTION, GuardedApp, ask_for, bearer, call_as, is_connected, tool};
use crate::agents::rig::{LOOPBACK, Rig};
use crate::operations::{readmit, restore, tamper};
use crate::support::{Reply, eventually};

fn secret_of(person: &str) -> String {
    format!("{person}-key-marker")
}

async fn paste(rig: &Rig, person: &str, secret: &str) -> Reply {
    rig.person(person).put(CONNECTION, json!({"secret": secret})).await
}

async fn connect(rig: &Rig, person: &str) {
    assert_eq!(
        paste(rig, person, &secret_of(person)).await.expect(200),
        json!({"connected": true})
    );
}

async fn personal_app(rig: &Rig) -> GuardedApp {
    let keys = ["ana", "bo", "cy", "max"].map(|person| bearer(&secret_of(person)));
    let app = GuardedApp::accepting(&keys).await;
    app.save(rig, json!({"auth": "personal"})).await;
    app
}

#[tokio::test]
async fn a_call_carries_its_own_persons_secret_which_shows_nowhere() {
    let mut rig = Rig::start().await;
    rig.app.restart(&[LOOPBACK, &["--log-level", "trace"]].concat()).await;
    let app = personal_app(&rig).await;
    app.desk().tools[0]["description"] = json!("For $HEADER");
    let mut seen = String::new();
    for person in ["ana", "bo"] {
        connect(&rig, person).await;
        let outcome = call_as(&rig, person, json!({})).await;
        let echo =
            json!({"you": ["authorization: [secret]"], "[secret]": "is yours", "said": null});
        assert_eq!(outcome["result"]["structuredContent"], echo);
        let refused = call_as(&rig, person, json!({"then": "refuse"})).await;
        assert_eq!(refused["result"]["content"][0]["text"], "No, authorization: [secret]");
        seen += &format!("{outcome}{refused}");
        for path in [APP, CONNECTION, "/v1/approvals", "/v1/me/connections"] {
            seen += &rig.person(person).get(path).await.expect(200).to_string();
        }
    }
    assert_eq!(app.desk().calls, ["ana", "ana", "bo", "bo"].map(|it| bearer(&secret_of(it))));
    assert!(!is_connected(&rig, "cy").await);

    seen += &rig.person("eve").get("/v1/audit?limit=200").await.expect(200).to_string();
    seen += &rig.app.store.text(&["export", "--org", "acme"]).await;
    seen += &rig.app.store.text(&["backup", "-"]).await;
    seen += &rig.app.server.log();
    assert!(seen.contains("For authorization: [secret]") && seen.contains("connection.created"));
    assert!(!seen.contains("key-marker"), "{seen}");
}

#[tokio::test]
async fn a_secret_is_sent_as_the_app_wants_it_however_it_was_pasted() {
    let rig = Rig::start().await;
    let basic = "authorization: Basic YW5hQGV4YW1wbGUuY29tOnRva2VuLW1hcmtlcg==";
    let encoded = basic.rsplit(' ').next().unwrap();
    for (content, header) in [
        (json!({"secret": "Bearer token-marker\n"}), "authorization: Bearer token-marker"),
        (json!({"secret": "ana@example.com:token-marker", "scheme": "Basic"}), basic),
        (json!({"secret": encoded, "scheme": "Basic"}), basic),
        (json!({"secret": format!("basic {encoded}"), "scheme": "Basic"}), basic),
        (
            json!({"secret": "token-marker", "header": "X-API-Key:", "scheme": ""}),
            "x-api-key: token-marker",
        ),
    ] {
        let app = GuardedApp::accepting(&[header.into()]).await;
        assert_eq!(app.save(&rig, content).await["error"], Value::Null, "{header}");
        // A save that names only the address keeps the rest.
        app.save(&rig, json!({})).await;
        let outcome = call_as(&rig, "bo", json!({"say": "token-marker"})).await;
        assert_eq!(app.desk().calls, [header]);
        let result = outcome["result"].to_string();
        assert!(!result.contains("marker") && !result.contains(encoded), "{result}");
    }
}

#[tokio::test]
async fn what_does_not_fit_is_refused_with_its_cause_and_changes_nothing() {
    let rig = Rig::start().await;
    let app = personal_app(&rig).await;
    connect(&rig, "bo").await;
    for (mut content, field) in [
        (json!({"auth": "personal", "secret": "s"}), "content.secret"),
        (json!({"auth": "shared", "client_id": "c"}), "content.client_id"),
        (json!({"auth": "oauth", "client_secret": "s"}), "content.client_secret"),
        (json!({"auth": "mine"}), "content.auth"),
        (json!({"header": "Host"}), "content.header"),
        (json!({"header": "Mcp-Name"}), "content.header"),
        (json!({"header": " "}), "content.header"),
        (json!({"scheme": "Bearer x\r\nHost: y"}), "content.scheme"),
    ] {
        content["url"] = json!(app.url);
        let refusal = rig.person("ana").patch(APP, json!({"content": content})).await.expect(422);
        assert!(refusal["detail"].as_str().unwrap().contains(field), "{refusal}");
    }
    paste(&rig, "bo", "mistyped").await.refused(422, "secret_refused");
    paste(&rig, "bo", " ").await.refused(422, "invalid_request");
    let (elsewhere, secret) = (format!("{CONNECTION}?host=was.example"), secret_of("cy"));
    rig.person("bo").put(&elsewhere, json!({"secret": secret})).await.refused(409, "app_changed");
    let authorize = format!("{CONNECTION}/authorize");
    rig.person("bo").send("POST", &authorize, "").await.refused(409, "wrong_auth");

    call_as(&rig, "bo", json!({})).await;
    assert_eq!(app.desk().calls, [bearer(&secret_of("bo"))]);
}

#[tokio::test]
async fn tools_are_listed_only_with_an_editors_connection() {
    let rig = Rig::start().await;
    let app = personal_app(&rig).await;
    let relist = async || {
        app.desk().listings.clear();
        rig.execute("UPDATE connected_apps SET listed_at = NULL").await;
        let tools = rig.person("cy").get(APP).await.expect(200)["content"]["tools"].take();
        (tools.as_array().unwrap().len(), app.desk().listings.clone())
    };
    connect(&rig, "bo").await;
    assert_eq!(relist().await, (0, vec![]));
    connect(&rig, "max").await;
    connect(&rig, "ana").await;
    assert_eq!(relist().await, (1, vec![bearer(&secret_of("max"))]));

    rig.app.import_records(json!([{"kind": "person", "id": "max", "roles": []}])).await;
    assert_eq!(relist().await, (1, vec![bearer(&secret_of("ana"))]));
    rig.person("ana").delete(CONNECTION).await.expect(204);
    app.desk().tools.push(tool("another"));
    assert_eq!(relist().await, (1, vec![]));
    let error = rig.person("ana").get(APP).await.expect(200)["content"]["error"].take();
    assert_eq!(error, "an editor of the app must connect their own account first");
}

#[tokio::test]
async fn a_connection_ends_when_its_secret_would_go_elsewhere_or_its_person_leaves() {
    let rig = Rig::start().await;
    let (app, other) = (personal_app(&rig).await, GuardedApp::accepting(&[]).await);
    let (outlets, membership) = ("/v1/knowledge/pricing/outlets", "/v1/agents/helper/membership");
    rig.person("ana").put(outlets, json!({"only": true, "to": ["tickets"]})).await.expect(200);
    for (to, content, stays, outlets_left) in [
        (&app, json!({}), true, 1),
        (&app, json!({"auth": "personal", "header": "authorization", "scheme": "Token"}), true, 1),
        (&app, json!({"header": "X-Request-Id"}), false, 1),
        (&app, json!({"auth": "oauth"}), false, 1),
        (&app, json!({"start_afresh": true}), false, 1),
        (&other, json!({"auth": "personal"}), false, 0),
    ] {
        let usual = json!({"auth": "personal", "header": "Authorization", "scheme": "Bearer"});
        app.save(&rig, usual).await;
        connect(&rig, "bo").await;
        let choice = json!({"granted_scopes": ["actions:request"], "unasked_apps": ["tickets"]});
        rig.person("bo").put(membership, choice).await.expect(200);
        to.save(&rig, content.clone()).await;
        let unasked = rig.person("bo").get(membership).await.expect(200)["unasked_apps"].take();
        assert_eq!(unasked == json!(["tickets"]), stays, "{content}");
        assert_eq!(is_connected(&rig, "bo").await, stays, "{content}");
        assert_eq!(rig.app.store.count_rows("app_connections").await, usize::from(stays));
        let named = rig.person("ana").get(outlets).await.expect(200)["to"].take();
        assert_eq!(named.as_array().unwrap().len(), outlets_left, "{content}");
    }
    assert_eq!(other.desk().listings, [""; 0]);

    for person in ["bo", "cy"] {
        connect(&rig, person).await;
    }
    rig.suspend("bo", true).await;
    rig.suspend("bo", false).await;
    assert_eq!([is_connected(&rig, "bo").await, is_connected(&rig, "cy").await], [false, true]);
    assert_eq!(rig.person("cy").all("/v1/me/connections").await[0]["app"]["name"], "Tickets");
    rig.app.deny("tickets", json!({"person": "cy"})).await;
    assert_eq!(rig.person("cy").get("/v1/me/connections").await.expect(200)["total"], 0);
    rig.person("ana").delete(APP).await.expect(204);
    assert_eq!(rig.app.store.count_rows("app_connections").await, 0);
}

#[tokio::test]
async fn a_secret_that_the_app_refuses_ends_only_its_own_connection() {
    for greets_anyone in [false, true] {
        let rig = Rig::start().await;
        let app = personal_app(&rig).await;
        for person in ["ana", "bo"] {
            connect(&rig, person).await;
        }
        app.desk().accepted = vec![bearer(&secret_of("ana"))];
        app.desk().greets_anyone = greets_anyone;
        let approval = ask_for(&rig, "bo", json!({})).await;
        rig.decide("bo", &approval, true).await.expect(200);
        eventually("it has ended", async || (!is_connected(&rig, "bo").await).then_some(())).await;
        assert!(is_connected(&rig, "ana").await);
        assert_eq!(app.desk().calls, [""; 0]);

        // A call that was sent is never sent again. One that was not waits for a new secret.
        app.desk().accepted.push(bearer("renewed-key"));
        paste(&rig, "bo", "renewed-key").await.expect(200);
        rig.await_state("bo", &approval, if greets_anyone { "failed" } else { "succeeded" }).await;
        assert_eq!(app.desk().calls, vec![bearer("renewed-key"); usize::from(!greets_anyone)]);
    }
}

#[tokio::test]
async fn an_approved_call_waits_for_its_own_person_to_connect() {
    let rig = Rig::start().await;
    let app = personal_app(&rig).await;
    let approval = ask_for(&rig, "bo", json!({})).await;
    rig.decide("bo", &approval, true).await.expect(200);
    eventually("it asks to connect", async || {
        (rig.person("bo").get(&approval).await.expect(200)["connect"] == true).then_some(())
    })
    .await;
    for person in ["ana", "bo"] {
        connect(&rig, person).await;
    }
    rig.await_state("bo", &approval, "succeeded").await;
    assert_eq!(app.desk().calls, [bearer(&secret_of("bo"))]);
}

#[tokio::test]
async fn a_stored_secret_opens_for_nobody_else() {
    let rig = Rig::start().await;
    let app = personal_app(&rig).await;
    for person in ["ana", "bo"] {
        connect(&rig, person).await;
    }
    let copy = "UPDATE app_connections
        SET sealed_secret = (SELECT sealed_secret FROM app_connections WHERE person = 'ana')";
    tamper(&rig.app.store, &[copy]).await;
    let approval = ask_for(&rig, "bo", json!({})).await;
    rig.decide("bo", &approval, true).await.expect(200);
    eventually("it has ended", async || (!is_connected(&rig, "bo").await).then_some(())).await;
    assert_eq!(app.desk().calls, [""; 0]);
}

#[tokio::test]
async fn a_restore_ends_connections_and_a_move_keeps_them() {
    let mut rig = Rig::start().await;
    let app = personal_app(&rig).await;
    connect(&rig, "bo").await;
    let backup = rig.app.store.text(&["backup", "-"]).await;
    assert_eq!(restore(&mut rig.app, &backup, &["--move"]).await["unopened_secrets"], json!([]));
    call_as(&rig, "bo", json!({})).await;
    assert_eq!(app.desk().calls, [bearer(&secret_of("bo"))]);

    assert_eq!(restore(&mut rig.app, &backup, &[]).await["ended"][0]["app_connections"], 1);
    readmit(&mut rig.app).await;
    assert!(!is_connected(&rig, "bo").await);
}

#[tokio::test]
async fn the_sharing_preview_names_one_account_for_everyone() {
    let rig = Rig::start().await;
    let app = GuardedApp::accepting(&[]).await;
    for (content, warnings) in [
        (json!({"secret": "s"}), json!([{"code": "shared_account"}])),
        (json!({"auth": "personal"}), json!([])),
    ] {
        app.save(&rig, content).await;
        let path = "/v1/visibility/resources/tickets/preview";
        let save =
            json!({"version": 1, "level": "restricted", "allow": [{"person": "max"}], "deny": []});
        let preview = rig.person("ana").post(path, save).await.expect(200);
        assert_eq!(preview["warnings"], warnings);
    }
}
