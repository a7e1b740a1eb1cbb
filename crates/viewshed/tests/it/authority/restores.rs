use serde_json::{Value, json};

use crate::agents::rig::{LOOPBACK, Rig, SCOPES, text};
use crate::operations::{readmit, restore};
use crate::support::eventually;

async fn restore_entry(rig: &Rig) -> Value {
    rig.person("eve").all("/v1/audit?action=store.restored").await.remove(0)
}

#[tokio::test]
async fn a_restore_repeats_no_action_and_sends_nothing_that_waited() {
    let mut rig = Rig::start().await;
    let tickets = rig.connect_app().await;
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask("bo", "Open two tickets").await;
    let pending = rig.request(&asked.data, json!({"title": "Pending"})).await;
    let approved = rig.request(&asked.data, json!({"title": "Approved"})).await;
    let queued = rig.send("bo", &rig.open("bo", "helper").await, "Queued").await;
    let _in_flight = rig.hook.next().await;
    // As between a decision and the worker that takes it up.
    rig.app.server.kill().await;
    rig.execute("UPDATE approvals SET state = 'approved' WHERE arguments LIKE '%Approved%'").await;
    rig.execute("UPDATE jobs SET due_at = 1 WHERE kind = 'action'").await;
    let backup = rig.app.store.text(&["backup", "-"]).await;
    rig.app.server = rig.app.store.serve(LOOPBACK).await;
    rig.decide("bo", &pending, true).await.expect(200);
    eventually("both have run", async || (tickets.calls().len() == 2).then_some(())).await;

    let printed = restore(&mut rig.app, &backup, &[]).await;
    readmit(&mut rig.app).await;
    let ended = &printed["ended"][0];
    assert_eq!(
        [&ended["approvals_cancelled"], &ended["approvals_unknown"], &ended["deliveries"]],
        [1; 3]
    );
    assert_eq!(rig.person("bo").get(&pending).await.expect(200)["state"], "cancelled");
    assert_eq!(rig.person("bo").get(&approved).await.expect(200)["state"], "unknown");
    assert_eq!(rig.message("bo", &queued).await["delivery"]["status"], "cancelled");
    rig.decide("bo", &pending, true).await.refused(409, "already_decided");

    // Work that is made later is done, so what waited would have been done by now.
    rig.token = rig.rotate("helper", json!({})).await;
    rig.call("actions", &asked.data, crate::agents::rig::action(json!({}))).await.not_found();
    rig.send("bo", &asked.conversation, "Later").await;
    while rig.hook.accept().await["data"]["message"]["text"] != "Later" {}
    assert_eq!(tickets.calls().len(), 2);
}

#[tokio::test]
async fn a_restore_ends_every_credential_and_says_so() {
    let mut rig = Rig::start().await;
    let cookie = rig.app.session_cookie("bo").await;
    let link = text(&rig.app.store.run(&["sign-in-link", "--org", "acme", "cy"]).await["url"]);
    let backup = rig.app.store.text(&["backup", "-"]).await;
    let printed = restore(&mut rig.app, &backup, &[]).await;

    let anonymous = rig.app.server.anonymous();
    for client in [rig.app.admin(), rig.person("ana"), anonymous.with_header("cookie", &cookie)] {
        client.get("/v1/me").await.expect(401);
    }
    rig.call("profile", &json!({"delivery_id": "x"}), json!({})).await.expect(401);
    assert_eq!(anonymous.get(&link[link.find("/sign-in").unwrap()..]).await.status, 401);

    assert!(backup.contains(&text(&printed["taken_at"])));
    let command = text(&printed["ended"][0]["sign_in"]);
    let url =
        rig.app.store.run(&command.split(' ').skip(1).collect::<Vec<_>>()).await["url"].take();
    let admin = anonymous.with_header("cookie", &rig.app.server.spend_link(&text(&url)).await);
    assert_eq!(admin.get("/v1/me").await.expect(200)["roles"], json!(["admin"]));

    readmit(&mut rig.app).await;
    let entry = restore_entry(&rig).await;
    assert_eq!((&entry["flag"], &entry["after"]["credentials"]), (&json!("restored"), &json!(5)));
    assert_eq!(rig.app.store.run(&["audit", "verify", "--org", "acme"]).await["status"], "intact");
}

#[tokio::test]
async fn a_move_keeps_credentials_and_waiting_work() {
    let mut rig = Rig::start().await;
    let tickets = rig.connect_app().await;
    rig.grant("bo", &SCOPES).await;
    let asked = rig.ask("bo", "Open a ticket").await;
    let pending = rig.request(&asked.data, json!({})).await;
    rig.app.server.kill().await;
    let backup = rig.app.store.text(&["backup", "-"]).await;

    assert_eq!(restore(&mut rig.app, &backup, &["--move"]).await["ended"], json!([]));
    rig.reply(&asked.data, "Asked").await;
    rig.decide("bo", &pending, true).await.expect(200);
    rig.await_state("bo", &pending, "succeeded").await;
    assert_eq!(tickets.calls().len(), 1);
    let entry = restore_entry(&rig).await;
    assert_eq!((&entry["flag"], &entry["after"]["moved"]), (&json!("restored"), &json!(true)));
}
