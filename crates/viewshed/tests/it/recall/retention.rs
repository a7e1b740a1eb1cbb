use std::time::Duration;

use serde_json::{Value, json};

use super::{PLANTED, answer, assert_among, file, holders, save};
use crate::agents::rig::{Rig, SCOPES, text};
use crate::support::{Reply, eventually, ids};

const RETENTION: &str = "/v1/settings/retention";
const DAY: Duration = Duration::from_hours(24);

async fn set(rig: &Rig, query: &str, days: Value) -> Reply {
    rig.app.admin().put(&format!("{RETENTION}{query}"), json!({"conversation_days": days})).await
}

#[tokio::test]
async fn a_conversation_past_its_time_is_gone_at_once_and_for_good() {
    let rig = Rig::start().await;
    let bo = rig.person("bo");
    rig.grant("bo", &SCOPES).await;
    let old = rig.open("bo", "helper").await;
    let attaching = format!("/v1/conversations/{old}/attachments");
    let attached = bo.send("POST", &format!("{attaching}?name=a.txt"), PLANTED).await.expect(201);
    let asked = rig.ask_in("bo", &old, PLANTED).await;
    let approval = rig.request(&asked.data, json!({"title": PLANTED})).await;
    let reply = rig.reply(&asked.data, "Kept").await;
    let artifact = save(&rig, "bo", &reply).await;
    rig.decide("bo", &approval, false).await.expect(200);
    rig.reply(&rig.hook.accept().await["data"], PLANTED).await;
    rig.ask("cy", PLANTED).await;
    rig.suspend("cy", true).await;
    rig.app.store.move_clock(DAY);
    let recent = rig.open("bo", "helper").await;
    answer(&rig, "bo", &recent, "", "Hello").await;
    let planted = ["conversations", "messages", "approvals", "attachment_files", "the backup"];
    assert_among(&planted, &holders(&rig.app.store).await);

    // With the sweep held back, only the reads themselves can leave it out.
    assert_eq!(set(&rig, "", json!(2)).await.expect(200)["conversations"], 0);
    let hold_back = "UPDATE jobs SET due_at = 9000000000000000 WHERE kind = 'retention'";
    eventually("the first sweep has ended", async || {
        let waiting = "jobs WHERE kind = 'retention' AND lease IS NULL
            AND due_at > (SELECT MAX(created_at) + 500000000 FROM messages)";
        (rig.app.store.count_rows(waiting).await == 1).then_some(())
    })
    .await;
    rig.execute(hold_back).await;
    let search = format!("/v1/conversations?q={PLANTED}");
    let reads = [
        format!("/v1/conversations/{old}"),
        format!("/v1/conversations/{old}/messages"),
        format!("{attaching}/{}", text(&attached["id"])),
        format!("/v1/messages/{reply}"),
        approval,
    ];
    for path in &reads {
        assert_eq!(bo.get(path).await.status, 200, "{path}");
    }
    assert_eq!(bo.all(&search).await.len(), 1);
    let assert_gone = async || {
        for path in &reads {
            bo.get(path).await.not_found();
        }
        rig.try_send("bo", &old, "Are you there?").await.not_found();
        assert_eq!(ids(&bo.all("/v1/conversations").await), [&recent]);
        assert!(bo.all(&search).await.is_empty() && bo.all("/v1/approvals").await.is_empty());
        assert_eq!(rig.person("ana").all("/v1/agents/helper/deliveries").await.len(), 1);
    };
    rig.app.store.move_clock(DAY);
    assert_gone().await;
    assert_eq!(rig.app.store.count_rows("conversations").await, 3);

    set(&rig, "", Value::Null).await.expect(200);
    assert_gone().await;
    let swept = async || (rig.app.store.count_rows("conversations").await == 1).then_some(());
    eventually("they are deleted", swept).await;
    assert_eq!(holders(&rig.app.store).await, [""; 0]);
    assert_eq!(file(&rig, "bo", &artifact).await.unwrap(), "Kept\n");
}

#[tokio::test]
async fn a_period_is_previewed_checked_and_audited() {
    let rig = Rig::start().await;
    let (bo, conversation) = (rig.person("bo"), rig.open("bo", "helper").await);
    answer(&rig, "bo", &conversation, "", "Hello").await;
    rig.app.store.move_clock(3 * DAY);
    let change = json!({"conversation_days": 2, "conversations": 1, "messages": 2});
    assert_eq!(set(&rig, "?dry_run=true", json!(2)).await.expect(200), change);
    assert_eq!(set(&rig, "?dry_run=true", json!(36_500)).await.expect(200)["conversations"], 0);
    for days in [json!(0), json!(-1), json!(36_501), json!("2")] {
        set(&rig, "", days).await.refused(422, "invalid_request");
    }
    rig.app.admin().put(RETENTION, json!({})).await.refused(422, "invalid_request");
    bo.put(RETENTION, json!({"conversation_days": 2})).await.refused(403, "capability_required");
    assert_eq!(bo.get(RETENTION).await.expect(200), json!({"conversation_days": null}));
    assert_eq!(bo.all("/v1/conversations").await.len(), 1);

    assert_eq!(set(&rig, "", json!(2)).await.expect(200), change);
    assert!(bo.all("/v1/conversations").await.is_empty());
    assert_eq!(bo.get(RETENTION).await.expect(200), json!({"conversation_days": 2}));
    assert_eq!(rig.app.admin().all("/v1/audit?action=retention.changed").await[0]["after"], change);
}
