use serde_json::json;

use super::rig::{Events, Rig, SCOPES, text};

#[tokio::test]
async fn events_hold_ids_only_and_an_approvals_go_to_its_person_alone() {
    let rig = Rig::start().await;
    rig.grant("bo", &SCOPES).await;
    let conversation = rig.open_together(&["bo", "cy"]).await;
    let (mut bo, mut cy) =
        (Events::open(&rig.person("bo")).await, Events::open(&rig.person("cy")).await);
    let asked = rig.ask_in("bo", &conversation, "Hello").await;
    rig.call("drafts", &asked.data, json!({"text": "H"})).await.expect(200);
    let open = rig.person("bo").get(&format!("/v1/conversations/{conversation}")).await.expect(200);
    let approval = rig.request(&asked.data, json!({})).await;
    let approval_id = rig.decide("bo", &approval, false).await.expect(200)["id"].take();
    rig.hook.accept().await;
    let reply = rig.reply(&asked.data, "Hi").await;

    let about = |message| json!({"conversation_id": conversation, "message_id": message});
    for (name, data) in [
        ("message.created", about(&asked.message)),
        ("delivery.updated", about(&asked.message)),
        ("draft.updated", json!({"conversation_id": conversation, "draft_id": open["drafts"][0]})),
        ("approval.requested", json!({"approval_id": approval_id})),
        ("approval.resolved", json!({"approval_id": approval_id})),
        ("message.created", about(&reply)),
        ("delivery.updated", about(&asked.message)),
    ] {
        let wanted = Some((name.to_owned(), data));
        assert_eq!(bo.next().await, wanted);
        if !name.starts_with("approval") {
            assert_eq!(cy.next().await, wanted);
        }
    }
}

#[tokio::test]
async fn a_stream_loses_a_denied_agents_events_and_closes_on_suspension() {
    let rig = Rig::start().await;
    let (rival, _, _rival_hook) = rig.second_agent().await;
    let shared = rig.open_together(&["cy", "bo"]).await;
    let mut events = Events::open(&rig.person("bo")).await;
    rig.app.deny("helper", json!({"person": "bo"})).await;
    rig.ask_in("cy", &shared, "Not for Bo").await;

    let own = rig.send("bo", &rig.open("bo", rival).await, "For Bo").await;
    assert_eq!(events.next().await.unwrap().1["message_id"], own);
    rig.suspend("bo", true).await;
    assert_eq!(events.next().await, None);
}

#[tokio::test]
async fn a_stream_closes_with_its_credential() {
    let rig = Rig::start().await;
    let token = rig.app.admin().post("/v1/tokens", json!({"name": "Stream"})).await.expect(201);
    let mut events = Events::open(&rig.app.server.bearer(&text(&token["token"]))).await;
    rig.app.admin().delete(&format!("/v1/tokens/{}", text(&token["id"]))).await.expect(204);
    assert_eq!(events.next().await, None);
}

#[tokio::test]
async fn a_persons_oldest_stream_makes_way_for_one_too_many() {
    let rig = Rig::start().await;
    let (bo, mut streams) = (rig.person("bo"), Vec::new());
    for _ in 0..65 {
        streams.push(Events::open(&bo).await);
    }
    let message = rig.ask("bo", "Hello").await.message;
    assert_eq!(streams[0].next().await, None);
    assert_eq!(streams[1].next().await.unwrap().1["message_id"], message);
}

#[tokio::test]
async fn streams_resync_after_the_link_between_nodes_breaks() {
    if !crate::support::postgres_or_skip() {
        return; // SQLite has one node.
    }
    let store = crate::support::Store::new().await;
    let url = store.database_url.as_ref().unwrap();
    let name = format!("node_{:x}", rand::random::<u64>());
    let org = store.create_org("acme").await;
    let node = store.serve(&["--database-url", &format!("{url}&application_name={name}")]).await;
    let mut events = Events::open(&node.bearer(&org.admin_token)).await;
    let cut = viewshed_store::sql(
        "SELECT COUNT(pg_terminate_backend(pid)) FROM pg_stat_activity
         WHERE application_name = $1 AND query LIKE 'LISTEN%'",
    );
    assert_eq!(cut.bind(name).count(store.open().await.db()).await.unwrap(), 1);
    assert_eq!(events.next().await.unwrap().0, "resync");
}
