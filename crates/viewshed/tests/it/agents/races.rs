//! Chat runs beside changes of access. Once one of those is acknowledged, on any node, nothing is
//! given, sent, shown or done on the state before it.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::{Value, json};
use viewshed_store::{organisations, sql};

use super::rig::{Events, MANIFEST, Rig, SCOPES, SECRET_FACT, SlowRoad, action, text, webhook};
use crate::operations::second_node;
use crate::support::{Server, Store, eventually};

/// Ways in which Bo's delivery loses the price book.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Loss {
    /// Of the base and the app.
    Deny,
    DenyOfAgent,
    Suspension,
    RevokedGrant,
}

const LOSSES: [Loss; 4] = [Loss::Deny, Loss::DenyOfAgent, Loss::Suspension, Loss::RevokedGrant];

/// A rig, and the node that changes are made through.
struct Race {
    rig: Rig,
    other: Option<(Server, Store)>,
}

impl Race {
    async fn start() -> Self {
        let rig = Rig::start().await.with_document().await;
        let mut race = Self { rig, other: None };
        if race.rig.app.store.database_url.is_some() {
            race.other = Some(second_node(&race.rig.app.store).await);
        }
        race.restore().await;
        race
    }

    fn other(&self) -> &Server {
        self.other.as_ref().map_or(&self.rig.app.server, |(server, _)| server)
    }

    async fn inflict(&self, loss: Loss) {
        let (node, org) = (self.other(), &self.rig.app.org);
        let deny = |id| json!({"kind": "resource", "id": id, "deny": [{"person": "bo"}]});
        let records = match loss {
            Loss::Deny => format!("{}\n{}", deny("pricing"), deny("tickets")),
            Loss::DenyOfAgent => deny("helper").to_string(),
            Loss::Suspension => {
                json!({"kind": "person", "id": "bo", "suspended": true}).to_string()
            }
            Loss::RevokedGrant => {
                node.person(org, "bo").delete("/v1/agents/helper/membership").await.expect(204);
                return;
            }
        };
        node.bearer(&org.key).send("POST", "/v1/import", records).await.expect(200);
    }

    async fn restore(&self) {
        let lift = |id| format!("{}\n", json!({"kind": "resource", "id": id, "deny": []}));
        let lifted = ["pricing", "tickets", "helper"].map(lift).concat();
        self.rig.app.key().send("POST", "/v1/import?replace_denies=true", lifted).await.expect(200);
        self.rig.suspend("bo", false).await;
        self.rig.grant("bo", &SCOPES).await;
    }

    /// The audit trail's actions, which are in the order of their commits.
    async fn trail(&self) -> Vec<String> {
        let query =
            sql("SELECT action FROM audit_entries WHERE action <> 'act_as.used' ORDER BY position");
        let rows: Vec<(String,)> = query.all(self.rig.app.store.open().await.db()).await.unwrap();
        rows.into_iter().map(|(action,)| action).collect()
    }

    /// Fails if anything was given or asked for after the first change among the entries from `start`.
    async fn check_trail_from(&self, start: usize, loss: Loss) {
        let trail = self.trail().await.split_off(start);
        let is_use =
            |action: &&String| ["knowledge.read", "approval.requested"].contains(&action.as_str());
        let from_the_change: Vec<_> = trail.iter().skip_while(is_use).collect();
        assert!(!from_the_change.is_empty(), "{loss:?} is not in {trail:?}");
        assert!(!from_the_change.iter().any(is_use), "after {loss:?}: {trail:?}");
    }

    /// Whether a search, through `node`, gave the fact.
    async fn finds(&self, node: &Server, data: &Value) -> bool {
        let search = json!({"delivery_id": data["delivery_id"], "query": "discount"});
        let reply = node.bearer(&self.rig.token).post("/v1/agent/search", search).await;
        assert!(matches!(reply.status, 200 | 403 | 404), "{reply:?}");
        reply.text().contains(SECRET_FACT)
    }

    async fn until_counted(&self, rows: &'static str, count: usize) {
        let is_reached =
            async || (self.rig.app.store.count_rows(rows).await >= count).then_some(());
        eventually(rows, is_reached).await;
    }
}

#[tokio::test]
async fn searches_in_full_flow_get_nothing_once_a_loss_is_acknowledged() {
    let race = Race::start().await;
    for loss in LOSSES.repeat(2) {
        let data = race.rig.ask("bo", "Hello").await.data;
        let (start, found, acknowledged) =
            (race.trail().await.len(), Cell::new(0), Cell::new(false));
        let search = async |node| {
            for _ in 0..30 {
                let began_after = acknowledged.get();
                let finds = race.finds(node, &data).await;
                assert!(!(finds && began_after), "a search found it after {loss:?}");
                found.set(found.get() + usize::from(finds));
                if began_after {
                    break;
                }
            }
        };
        let change = async {
            eventually("some have found it", async || (found.get() > 0).then_some(())).await;
            race.inflict(loss).await;
            acknowledged.set(true);
        };
        tokio::join!(
            change,
            join_all([&race.rig.app.server, race.other()].repeat(3).into_iter().map(search))
        );
        assert!(!race.finds(&race.rig.app.server, &data).await);
        race.check_trail_from(start, loss).await;
        race.restore().await;
    }
}

/// The calls arrive while the old state still stands, and get the lock only after the change.
#[tokio::test]
async fn calls_that_queue_behind_a_loss_are_judged_after_it() {
    let race = Race::start().await;
    let store = race.rig.app.store.open().await;
    let org = organisations::all(store.db()).await.unwrap().remove(0).id;
    for loss in LOSSES {
        let data = race.rig.ask("bo", "Hello").await.data;
        assert!(race.finds(&race.rig.app.server, &data).await);
        let (start, lock) = (race.trail().await.len(), store.lock(&org).await.unwrap());
        // Too short a pause makes the race less sharp, and never makes the test fail.
        let pause = |beats: u32| tokio::time::sleep(Duration::from_millis(250) * beats);
        let calls = async {
            pause(1).await;
            let asking = race.rig.call("actions", &data, action(json!({})));
            tokio::join!(race.finds(&race.rig.app.server, &data), asking).0
        };
        let release = async {
            pause(3).await;
            drop(lock);
        };
        let ((), found, ()) = tokio::join!(race.inflict(loss), calls, release);
        race.check_trail_from(start, loss).await;
        assert_eq!(found, race.trail().await[start..].contains(&"knowledge.read".into()));
        race.restore().await;
    }
}

#[tokio::test]
async fn a_delivery_that_is_still_connecting_does_not_leave() {
    let race = Race::start().await;
    let (rig, mut road) = (&race.rig, SlowRoad::to(&race.rig.hook.url));
    rig.person("ana").put(MANIFEST, webhook(&road.url)).await.expect(200);
    race.restore().await;
    for (round, loss) in [Loss::DenyOfAgent, Loss::RevokedGrant].into_iter().enumerate() {
        road.stall().await;
        let message = rig.send("bo", &rig.open_together(&["cy", "bo"]).await, "Hello").await;
        race.until_counted("deliveries WHERE attempts > 0", round + 1).await;
        race.inflict(loss).await;
        road.clear();
        if loss == Loss::RevokedGrant {
            assert_eq!(rig.hook.accept().await["data"]["scopes"], json!([]));
        } else {
            rig.await_status("cy", &message, "cancelled").await;
        }
        assert!(rig.hook.is_idle().await, "after {loss:?}");
        race.restore().await;
    }
}

#[tokio::test]
async fn passages_on_their_way_to_a_model_do_not_leave() {
    let race = Race::start().await;
    let (rig, mut road) = (&race.rig, SlowRoad::to(&race.rig.hook.url));
    rig.on_model(json!({"everyone": true, "url": road.url})).await;
    for (round, loss) in [Loss::Deny, Loss::RevokedGrant, Loss::Suspension].into_iter().enumerate()
    {
        race.restore().await;
        rig.grant("bo", &["knowledge:read"]).await;
        road.stall().await;
        let message =
            rig.send("bo", &rig.open_together(&["cy", "bo"]).await, "What discount?").await;
        race.until_counted("audit_entries WHERE action = 'knowledge.read'", round + 1).await;
        race.inflict(loss).await;
        road.clear();
        if loss == Loss::Suspension {
            race.until_counted("(SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM jobs)) AS idle", 1).await;
        } else {
            let sent = rig.hook.next().await.complete("I do not know").to_string();
            assert!(
                sent.contains("What discount?") && !sent.contains(SECRET_FACT),
                "after {loss:?}"
            );
            rig.await_status("cy", &message, "answered").await;
        }
        assert!(rig.hook.is_idle().await, "after {loss:?}");
    }
}

#[tokio::test]
async fn an_approved_action_that_is_still_connecting_does_not_run() {
    let race = Race::start().await;
    let (rig, app) = (&race.rig, race.rig.connect_app().await);
    let mut road = SlowRoad::to(&app.url);
    let content = json!({"content": {"url": road.url}});
    rig.person("ana").patch("/v1/resources/tickets", content).await.expect(200);
    let mut approvals = Vec::new();
    let data = rig.ask("bo", "Hello").await.data;
    for number in 0..3 {
        approvals.push(rig.request(&data, json!({"number": number})).await);
    }
    for (round, loss) in [Loss::Deny, Loss::RevokedGrant, Loss::Suspension].into_iter().enumerate()
    {
        road.stall().await;
        assert_eq!(
            rig.decide("bo", &approvals[round], true).await.expect(200)["state"],
            "approved"
        );
        race.until_counted("jobs WHERE kind = 'action' AND lease IS NOT NULL", 1).await;
        race.inflict(loss).await;
        road.clear();
        race.until_counted("approvals WHERE state NOT IN ('pending', 'approved')", round + 1).await;
        race.restore().await;
        assert_eq!(rig.person("bo").get(&approvals[round]).await.expect(200)["state"], "cancelled");
        assert!(app.calls().is_empty(), "after {loss:?}");
    }
}

#[tokio::test]
async fn a_draft_is_not_served_once_a_loss_is_acknowledged() {
    let race = Race::start().await;
    let rig = &race.rig;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("ana", &["knowledge:read"]).await;
    // Ana asks, so that the answer goes on being written whatever Bo loses.
    let conversation = rig.open_together(&["ana", "bo"]).await;
    let mut events = Events::open(&rig.person("ana")).await;
    rig.send("ana", &conversation, "What discount?").await;
    let mut streaming = rig.hook.next().await.stream();
    let leave = format!("/v1/conversations/{conversation}/members/bo");
    let nodes = [&rig.app.server, race.other()].map(|node| node.person(&rig.app.org, "bo"));

    for (round, loss) in [Some(Loss::Deny), Some(Loss::DenyOfAgent), Some(Loss::Suspension), None]
        .into_iter()
        .enumerate()
    {
        let word = format!("marker{round} ");
        streaming = streaming.say(&word);
        let draft =
            format!("/v1/drafts/{}", text(&events.until("draft.updated").await["draft_id"]));
        for node in &nodes {
            let shows = async || node.get(&draft).await.text().contains(&word).then_some(());
            eventually("Bo reads the draft", shows).await;
        }
        match loss {
            Some(loss) => race.inflict(loss).await,
            None => drop(race.other().person(&rig.app.org, "ana").delete(&leave).await.expect(204)),
        }
        for node in &nodes {
            let reply = node.get(&draft).await;
            let status = [200, 404, 401, 404][round];
            assert!(
                reply.status == status && !reply.text().contains("marker"),
                "{loss:?}: {reply:?}"
            );
        }
        race.restore().await;
    }

    // Nor is Bo told of the next one.
    let mut bos = Events::open(&rig.person("bo")).await;
    streaming.say("More").end();
    events.until("message.created").await;
    let own = rig.send("bo", &rig.open("bo", "helper").await, "Mine").await;
    assert_eq!(bos.next().await.unwrap().1["message_id"], own);
}
