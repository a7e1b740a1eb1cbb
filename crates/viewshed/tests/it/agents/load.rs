//! Many conversations at once.

use std::cell::Cell;
use std::time::Duration;

use futures_util::future::join_all;
use serde_json::json;
use viewshed_store::{organisations, sql};

use super::rig::{Events, Rig, text};
use crate::operations::second_node;
use crate::support::eventually;

#[tokio::test]
async fn a_whole_answer_takes_no_exclusive_lock_and_logs_no_draft() {
    let rig = Rig::start().await.with_document().await;
    rig.on_model(json!({"everyone": true})).await;
    rig.grant("bo", &["knowledge:read"]).await;
    let store = rig.app.store.open().await;
    let org = organisations::all(store.db()).await.unwrap().remove(0).id;
    // Each exclusive commit moves the head. On PostgreSQL, it would also wait for this.
    let before = organisations::head(store.db(), &org).await.unwrap();
    let mut _beside = None;
    if !store.db().is_sqlite() {
        _beside = Some(store.share(&org, &[]).await.unwrap());
    }

    let mut events = Events::open(&rig.person("bo")).await;
    let message = rig.send("bo", &rig.open("bo", "helper").await, "What discount?").await;
    let streaming = rig.hook.next().await.stream().say("It is ");
    events.until("draft.updated").await;
    streaming.say("37").end();
    rig.await_status("bo", &message, "answered").await;

    assert_eq!(organisations::head(store.db(), &org).await.unwrap(), before);
    let logged = if store.db().is_sqlite() {
        "SELECT COUNT(*) FROM drafts"
    } else {
        "SELECT COUNT(*) FROM pg_class WHERE oid = 'drafts'::regclass AND relpersistence <> 'u'"
    };
    assert_eq!(sql(logged).count(store.db()).await.unwrap(), 0);
    assert_eq!(rig.app.store.count_rows("jobs WHERE kind = 'play'").await, 0);
}

#[tokio::test]
async fn one_played_agent_answers_a_crowd_at_once() {
    let rig = Rig::start().await;
    rig.on_model(json!({"everyone": true})).await;
    let ask = async |_| rig.send("bo", &rig.open("bo", "helper").await, "Hello").await;
    let messages = join_all((0..100).map(ask)).await;
    let mut writing = Vec::new();
    for _ in &messages {
        writing.push(rig.hook.next().await.stream().say("Hi"));
    }
    rig.app.deny("pricing", json!({"person": "cy"})).await;
    writing.into_iter().for_each(|answer| answer.end());
    for message in &messages {
        rig.await_status("bo", message, "answered").await;
    }
    if rig.app.store.database_url.is_some() {
        let analysed =
            "pg_stat_user_tables WHERE relid = 'deliveries'::regclass AND analyze_count > 0";
        let is_done = async || (rig.app.store.count_rows(analysed).await == 1).then_some(());
        eventually("the planner is told that the table has grown", is_done).await;
    }
}

#[tokio::test]
async fn of_messages_that_race_each_is_kept_whole_or_refused_whole() {
    let rig = Rig::start().await;
    rig.on_model(json!({"everyone": true, "daily_messages": 17})).await;
    let (second, _store) = second_node(&rig.app.store).await;
    let nodes = [rig.person("bo"), second.person(&rig.app.org, "bo")];
    let conversations = join_all((0..3).map(|_| rig.open("bo", "helper"))).await;
    let send = async |number: usize| {
        let path = format!("/v1/conversations/{}/messages", conversations[number % 3]);
        let reply = nodes[number % 2].post(&path, json!({"text": number.to_string()})).await;
        assert!(matches!(reply.status, 201 | 429), "{reply:?}");
        (reply.status == 201).then(|| number.to_string())
    };
    let mut kept: Vec<String> = join_all((0..40).map(send)).await.into_iter().flatten().collect();
    let stored = join_all(conversations.iter().map(|id| rig.messages("bo", id))).await;
    let mut stored: Vec<String> =
        stored.iter().flatten().map(|message| text(&message["text"])).collect();
    kept.sort();
    stored.sort();
    assert_eq!((kept.len(), &stored), (17, &kept));
    assert_eq!(rig.app.store.count_rows("deliveries").await, 17);
}

#[tokio::test]
async fn a_lists_items_and_total_come_from_one_state() {
    let rig = Rig::start().await;
    rig.grant("bo", &["actions:request"]).await;
    let (asked, is_done) = (rig.ask("bo", "Hello").await, Cell::new(false));
    let write = async {
        for number in 0..30 {
            rig.send("bo", &asked.conversation, "More").await;
            rig.open("bo", "helper").await;
            rig.request(&asked.data, json!({"number": number % 10})).await;
        }
        is_done.set(true);
    };
    let read = async |(person, path): (&str, &str)| {
        while !is_done.get() {
            let page = rig.person(person).get(&format!("{path}?limit=200")).await.expect(200);
            assert_eq!(page["total"], page["items"].as_array().unwrap().len(), "{path}");
        }
    };
    let messages = format!("/v1/conversations/{}/messages", asked.conversation);
    let lists = [
        ("bo", messages.as_str()),
        ("bo", "/v1/conversations"),
        ("bo", "/v1/approvals"),
        ("ana", "/v1/agents/helper/deliveries"),
    ];
    tokio::join!(write, join_all(lists.map(read)));
}

#[tokio::test]
async fn cancelling_the_first_in_a_conversation_lets_the_next_go() {
    let rig = Rig::start().await;
    let conversation = rig.open_together(&["cy", "bo"]).await;
    for (person, words) in [("bo", "First"), ("cy", "Second"), ("bo", "Third"), ("cy", "Fourth")] {
        rig.send(person, &conversation, words).await;
    }
    let _unanswered = rig.hook.next().await;
    rig.suspend("bo", true).await;
    for words in ["Second", "Fourth"] {
        assert_eq!(rig.hook.accept().await["data"]["message"]["text"], words);
    }
}

#[tokio::test]
async fn a_delivery_that_cannot_even_begin_is_given_up() {
    let rig = Rig::start().await;
    let conversation = rig.open("bo", "helper").await;
    rig.send("bo", &conversation, "First").await;
    let held = rig.hook.next().await;
    rig.send("bo", &conversation, "Second").await;
    rig.execute("UPDATE agents SET endpoint_id = 'not an id'").await;
    held.answer(());
    let given_up = eventually("it is given up", async || {
        if rig.app.store.count_rows("jobs WHERE tries > 0 AND lease IS NULL").await > 0 {
            rig.app.store.move_clock(Duration::from_mins(5));
        }
        let newest = rig.person("ana").all("/v1/agents/helper/deliveries").await.remove(0);
        (newest["status"] == "failed").then_some(newest)
    });
    assert_eq!(given_up.await["last_error"], "Viewshed could not make the attempt");
}

#[tokio::test]
async fn sources_are_kept_by_document_and_deleting_a_base_rewrites_none() {
    let rig = Rig::start().await.with_document().await;
    rig.grant("bo", &["knowledge:read"]).await;
    let data = rig.ask("bo", "Hello").await.data;
    rig.search(&data, "discount").await;
    let reply = rig.reply(&data, "37").await;
    let document = rig.person("ana").all("/v1/knowledge/pricing/documents").await.remove(0);
    let store = rig.app.store.open().await;
    let rows = async || -> Vec<(String, String)> {
        sql("SELECT source, item FROM delivery_sources").all(store.db()).await.unwrap()
    };
    let recorded = [("pricing".to_owned(), text(&document["id"]))];
    assert_eq!(rows().await, recorded);

    rig.person("ana").delete("/v1/resources/pricing").await.expect(204);
    let again = json!({"kind": "resource", "id": "pricing", "type": "knowledge_base", "name": "New",
        "owner": "ana", "org_wide": true});
    rig.app.import_records(json!([again])).await;
    assert_eq!(rig.message("bo", &reply).await["withheld"], true);
    assert_eq!(rows().await, recorded);

    // What is read from the new base is no part of that.
    rig.person("ana")
        .put(super::rig::MANIFEST, super::rig::webhook(&rig.hook.url))
        .await
        .expect(200);
    let rig = rig.with_document().await;
    let data = rig.ask("bo", "Hello").await.data;
    assert_eq!(rig.search(&data, "discount").await.len(), 1);
    assert_eq!(rig.message("bo", &rig.reply(&data, "37").await).await["withheld"], false);
}
