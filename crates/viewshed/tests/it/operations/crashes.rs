//! `kill -9` in the middle of saves, imports, uploads and deliveries.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::time::Duration;

use itertools::Itertools;
use serde_json::{Value, json};

use super::prompts;
use crate::agents::rig::{LOOPBACK, Rig, text};
use crate::support::{Client, eventually};

/// How long each round goes on, in milliseconds, once every kind of work has got through.
const ROUNDS: [u64; 8] = [0, 3, 7, 13, 23, 41, 67, 109];
const IMPORTED: usize = 150;

/// Requests of one kind, numbered from 1 and sent one after another.
#[derive(Default)]
struct Lane {
    /// The last one that is known to be stored.
    stored: Cell<usize>,
}

impl Lane {
    /// Ends when the server dies.
    async fn run(&self, client: Client, request: impl Fn(usize) -> (&'static str, String, String)) {
        loop {
            let (method, path, body) = request(self.stored.get() + 1);
            let Ok(response) = client.request(method, &path).body(body).send().await else {
                return;
            };
            assert!(response.status().is_success(), "{path}: {:?}", response.text().await);
            self.stored.update(|stored| stored + 1);
        }
    }

    /// Only the request that was in flight may have gone either way.
    #[track_caller]
    fn found(&self, number: usize) {
        let acknowledged = self.stored.replace(number);
        assert!((acknowledged..=acknowledged + 1).contains(&number), "{number} of {acknowledged}");
    }
}

/// Each save differs from the last in both of its lists.
fn targets(number: usize) -> [Value; 2] {
    [number, number + 1].map(|place| json!([{"person": (["bo", "cy", "max"][place % 3])}]))
}

fn document(number: usize) -> String {
    (1..=3)
        .map(|part| format!("# Part {part}\n\n{}\n\n", format!("edition {number} ").repeat(150)))
        .collect()
}

#[tokio::test]
async fn kill_9_loses_nothing_acknowledged_and_leaves_no_half() {
    let mut rig = Rig::start().await;
    rig.app.import(&prompts("shared", 1)).await;
    let conversation = rig.open("bo", "helper").await;
    let artifact =
        format!("/v1/resources/{}/file", rig.person("ana").create("artifact", "Log").await);
    let messages = format!("/v1/conversations/{conversation}/messages");
    let lanes: [Lane; 5] = Default::default();
    let [saves, imports, files, documents, sends] = &lanes;
    let mut delivered = Vec::new();

    for wait in ROUNDS {
        let Rig { app, hook, .. } = &mut rig;
        let work = futures_util::future::join5(
            saves.run(app.person("dee"), |number| {
                let [allow, deny] = targets(number);
                let save =
                    json!({"version": number, "level": "restricted", "allow": allow, "deny": deny});
                ("PUT", "/v1/visibility/resources/shared0".into(), save.to_string())
            }),
            imports.run(app.key(), |number| {
                ("POST", "/v1/import".into(), prompts(&format!("import{number}-"), IMPORTED))
            }),
            files.run(app.person("ana"), |number| {
                ("PUT", format!("{artifact}?name=log.txt"), format!("{number} ").repeat(50_000))
            }),
            documents.run(app.person("ana"), |number| {
                ("POST", "/v1/knowledge/pricing/documents?name=a.md".into(), document(number))
            }),
            sends.run(app.person("bo"), |number| {
                ("POST", messages.clone(), json!({"text": number.to_string()}).to_string())
            }),
        );
        let before = lanes.each_ref().map(|lane| lane.stored.get());
        let crash = async {
            let all_moved = || lanes.iter().zip(before).all(|(lane, was)| lane.stored.get() > was);
            eventually("all kinds of work got through", async || all_moved().then_some(())).await;
            tokio::time::sleep(Duration::from_millis(wait)).await;
            app.server.kill().await;
        };
        let receive = async {
            loop {
                delivered.push(text(&hook.accept().await["data"]["message"]["text"]));
            }
        };
        tokio::select! {
            _ = futures_util::future::join(work, crash) => {}
            () = receive => {}
        }
        rig.app.server = rig.app.store.serve(LOOPBACK).await;
        check_stored(&rig, &lanes, &artifact, &messages).await;
        rig.app.store.move_clock(crate::agents::rig::LEASE);
    }

    let sent: Vec<String> = (1..=sends.stored.get()).map(|number| number.to_string()).collect();
    while delivered.last() != sent.last() {
        delivered.push(text(&rig.hook.accept().await["data"]["message"]["text"]));
    }
    assert_eq!(delivered.into_iter().unique().collect_vec(), sent);
    assert_eq!(rig.app.store.run(&["audit", "verify", "--org", "acme"]).await["status"], "intact");
}

async fn check_stored(rig: &Rig, lanes: &[Lane; 5], artifact: &str, messages: &str) {
    let ([saves, imports, files, documents, sends], ana) = (lanes, rig.person("ana"));
    let total = async |client: &Client, path: &str| {
        client.get(path).await.expect(200)["total"].as_u64().unwrap() as usize
    };

    let state = ana.sharing("shared0").await;
    let saved = state["version"].as_u64().unwrap() as usize - 1;
    saves.found(saved);
    let stored = ["allow", "deny"].map(|list| json!([{"person": state[list][0]["person"]}]));
    assert_eq!(stored, targets(saved));
    assert_eq!(total(&rig.person("eve"), "/v1/audit?resource=shared0&action=sharing").await, saved);

    let imported = total(&ana, "/v1/resources?q=import").await;
    assert_eq!(imported % IMPORTED, 0);
    imports.found(imported / IMPORTED);

    let file = ana.get(artifact).await.text();
    let number: usize = file.split(' ').next().unwrap().parse().unwrap();
    files.found(number);
    assert!(file == format!("{number} ").repeat(50_000), "the file is torn");

    let listed = ana.all("/v1/knowledge/pricing/documents").await;
    let found = ana.post("/v1/search", json!({"query": "edition", "limit": 100})).await.expect(200);
    let found = found["items"].as_array().unwrap();
    assert_eq!((listed.len(), &listed[0]["passages"]), (1, &json!(found.len())));
    let edition = |passage: &Value| text(&passage["text"]).rsplit(' ').next().unwrap().to_owned();
    let editions: BTreeSet<String> = found.iter().map(edition).collect();
    documents.found(editions.iter().exactly_one().unwrap().parse().unwrap());

    let sent = rig.person("bo").all(&format!("{messages}?limit=200")).await;
    sends.found(sent.len());
    assert!(sent.iter().all(|message| message["delivery"].is_object()));
}
