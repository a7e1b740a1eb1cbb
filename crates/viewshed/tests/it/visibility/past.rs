//! `at=` gives what the same call gave then.

use std::time::Duration;

use rand::prelude::*;
use serde_json::{Value, json};
use viewshed_core::Timestamp;
use viewshed_store::sql;

use crate::operations::tamper;
use crate::support::{App, Client, Store, eventually, ids, json_lines};

const HOUR: Duration = Duration::from_hours(1);
const PEOPLE: [&str; 5] = ["p0", "p1", "p2", "p3", "p4"];
const RESOURCES: [&str; 4] = ["r0", "r1", "r2", "r3"];
const NAMES: [&str; 5] = ["Anh", "Ánh", "Bea", "bea", "Zed"];
const OF: &str = "/v1/visibility/resources";

/// Makes up import lines. Deleted people and resources come back under their old ids.
struct Changes {
    rng: StdRng,
    units: Vec<(&'static str, String)>,
    people: Vec<&'static str>,
    made: usize,
}

impl Changes {
    fn name(&mut self) -> &'static str {
        NAMES.choose(&mut self.rng).unwrap()
    }

    fn end(&mut self, now: Timestamp) -> Option<Timestamp> {
        let hours = self.rng.random_range(0..2);
        self.rng.random_bool(0.3).then(|| now + HOUR * hours + HOUR / 2)
    }

    fn targets(&mut self, chance: f64) -> Vec<Value> {
        let people = self.people.iter().map(|id| json!({"person": id}));
        let all = self.units.iter().map(|(kind, id)| json!({*kind: id})).chain(people);
        all.filter(|_| self.rng.random_bool(chance)).collect()
    }

    fn unit(&mut self) -> Value {
        let kind = ["group", "department"][self.made % 2];
        self.made += 1;
        self.units.push((kind, format!("u{}", self.made)));
        json!({"kind": kind, "id": format!("u{}", self.made), "name": self.name()})
    }

    fn person(&mut self, id: &'static str, now: Timestamp) -> Value {
        if !self.people.contains(&id) {
            self.people.push(id);
        }
        let units = self.targets(0.5);
        let of = |kind| units.iter().filter_map(|unit| unit[kind].as_str()).collect::<Vec<_>>();
        json!({
            "kind": "person", "id": id, "name": self.name(), "email": format!("{id}@example.com"),
            "department": of("department").first(), "groups": of("group"), "ends_at": self.end(now),
            "suspended": self.rng.random_bool(0.1), "disabled": self.rng.random_bool(0.05),
        })
    }

    fn resource(&mut self, id: &str, now: Timestamp) -> Value {
        let mut allow = self.targets(0.3);
        allow.iter_mut().for_each(|rule| rule["until"] = json!(self.end(now)));
        json!({
            "kind": "resource", "id": id, "type": "prompt", "name": self.name(),
            "owner": self.people.choose(&mut self.rng), "org_wide": self.rng.random_bool(0.25),
            "created_at": format!("2026-01-0{}T00:00:00Z", self.rng.random_range(1..9)),
            "allow": allow, "deny": self.targets(0.12),
        })
    }

    fn standing_deny(&mut self, step: usize) -> Value {
        let (kind, unit) = self.units.choose(&mut self.rng).unwrap();
        json!({"kind": "standing_deny", "id": format!("s{step}"), "owners": null, "deny": {*kind: unit}})
    }

    fn next(&mut self, now: Timestamp) -> Value {
        let (person, resource) =
            (*PEOPLE.choose(&mut self.rng).unwrap(), *RESOURCES.choose(&mut self.rng).unwrap());
        let unit = self.rng.random_range(..self.units.len());
        match self.rng.random_range(0..20) {
            0 => self.unit(),
            1 => {
                let (kind, id) = self.units[unit].clone();
                json!({"kind": kind, "id": id, "name": self.name()})
            }
            2 if self.units.len() > 2 => {
                let (kind, id) = self.units.remove(unit);
                json!({"kind": kind, "id": id, "deleted": true})
            }
            3 | 4 => {
                self.people.retain(|id| *id != person);
                json!({"kind": "person", "id": person, "deleted": true})
            }
            5 | 6 => json!({"kind": "resource", "id": resource, "deleted": true}),
            7..10 if self.people.contains(&person) => {
                let mut line = self.person(person, now);
                let moves = |field: &str| ["kind", "id", "department", "groups"].contains(&field);
                line.as_object_mut().unwrap().retain(|field, _| moves(field));
                line
            }
            7..14 => self.person(person, now),
            _ => self.resource(resource, now),
        }
    }
}

fn questions(rng: &mut StdRng) -> Vec<String> {
    let mut all = Vec::new();
    for resource in RESOURCES {
        let page = ["", "limit=2&page=2", "q=anh", "limit=1"].choose(rng).unwrap();
        all.push(format!("{OF}/{resource}/audience?{page}"));
        all.push(format!("{OF}/{resource}/explain?person={}", PEOPLE.choose(rng).unwrap()));
    }
    for person in PEOPLE.sample(rng, 3) {
        let filters =
            ["", "", "sort=name&limit=2", "owner_inactive=true", "ownerless=false", "owner=p1"];
        all.push(format!(
            "/v1/visibility/inventory?visible_to={person}&{}",
            filters.choose(rng).unwrap()
        ));
    }
    all
}

async fn answer(client: &Client, path: &str) -> (u16, Value) {
    let reply = client.get(path).await;
    assert!(matches!(reply.status, 200 | 404), "{path}: {reply:?}");
    (reply.status, reply.expect(reply.status))
}

async fn await_leads(store: &Store) {
    let store = store.open().await;
    let behind = "SELECT COUNT(*) FROM audit_entries WHERE action = 'person.updated'
        AND position > COALESCE((SELECT MAX(position) FROM audit_lead_marks), 0)";
    let is_led = async || (sql(behind).count(store.db()).await.unwrap() == 0).then_some(());
    eventually("the trail has its leads", is_led).await;
}

#[tokio::test]
async fn each_moment_answers_as_it_did_live() {
    for seed in [1, 2] {
        let app = App::start().await;
        let (eve, mut ahead, mut recorded) = (app.person("eve"), Duration::ZERO, Vec::new());
        let rng = StdRng::seed_from_u64(seed);
        let mut changes = Changes { rng, units: Vec::new(), people: Vec::new(), made: 0 };
        let mut lines: Vec<Value> = (0..4).map(|_| changes.unit()).collect();
        lines.extend(PEOPLE.map(|id| changes.person(id, Timestamp::now())));
        lines.extend(RESOURCES[1..].iter().map(|id| changes.resource(id, Timestamp::now())));
        for step in 0..36 {
            let import =
                app.key().send("POST", "/v1/import?replace_denies=true", json_lines(&lines)).await;
            import.expect(200);
            if step == 16 {
                app.person("dee").delete("/v1/standing-denies/s8").await.expect(204);
            }
            // The last changes are still past the leads' mark when they are asked about.
            if step % 7 == 6 && step < 30 {
                app.store.move_clock(HOUR);
                ahead += HOUR;
                await_leads(&app.store).await;
            }
            let at = Timestamp::now() + ahead;
            for question in questions(&mut changes.rng) {
                recorded.push((format!("{question}&at={at}"), answer(&eve, &question).await));
            }
            lines =
                vec![if step % 18 == 8 { changes.standing_deny(step) } else { changes.next(at) }];
        }
        for (question, live) in &recorded {
            assert_eq!(answer(&eve, question).await, *live, "seed {seed}: {question}");
        }
        let said =
            |word: &str| recorded.iter().any(|(_, (_, live))| live.to_string().contains(word));
        for word in [
            "\"deny\"",
            "\"inactive\"",
            "org_wide",
            "\"owner\"",
            "no_match",
            "until",
            "standing_denies",
            "found",
        ] {
            assert!(said(word), "seed {seed} never met {word}");
        }
    }
}

#[tokio::test]
async fn an_end_holds_from_its_instant_though_nothing_was_written_then() {
    let mut app = App::start().await;
    let end = Timestamp::now() + HOUR;
    app.import_records(json!([
        {"kind": "person", "id": "bo", "ends_at": end},
        {"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan", "owner": "ana",
         "allow": [{"department": "sales"}, {"person": "cy", "until": end}]},
    ]))
    .await;
    app.server.kill().await;
    app.store.move_clock(HOUR * 5);
    app.server = app.store.serve(&[]).await;
    let eve = app.person("eve");
    let audience = async |at| eve.all(&format!("{OF}/plan/audience?at={at}")).await;
    assert_eq!(ids(&audience(end - Duration::from_micros(1)).await), ["ana", "bo", "cy"]);
    assert_eq!(ids(&audience(end).await), ["ana"]);
}

/// So large that only those who changed are read from the trail.
#[tokio::test]
async fn a_large_audience_is_todays_with_the_changes_undone() {
    let app = App::start().await;
    let person = |number: usize| {
        let (id, name) = (format!("n{number}"), format!("Name {number:04}"));
        json!({"kind": "person", "id": id, "name": name, "email": format!("{id}@example.com"), "department": "sales"})
    };
    let shared = json!({"kind": "resource", "id": "plan", "type": "prompt", "name": "Plan",
        "allow": [{"department": "sales"}], "deny": [{"group": "contractors"}]});
    app.import_records((0..2_050).map(person).chain([shared]).collect()).await;
    let (eve, path) = (app.person("eve"), format!("{OF}/plan/audience?limit=200"));
    let (then, at) = (eve.all(&path).await, Timestamp::now());
    app.import_records(json!([
        {"kind": "person", "id": "n1", "department": "legal"},
        {"kind": "person", "id": "n2", "groups": ["contractors"]},
        {"kind": "person", "id": "n3", "suspended": true},
        {"kind": "person", "id": "n4", "name": "Renamed"},
        {"kind": "person", "id": "n5", "deleted": true},
        {"kind": "person", "id": "n6", "locale": "vi"},
        {"kind": "person", "id": "bo", "groups": []},
        {"kind": "person", "id": "cy", "department": "sales"},
        person(3_000),
    ]))
    .await;
    assert_ne!(eve.all(&path).await, then);
    assert!(eve.all(&format!("{path}&at={at}")).await == then, "before the leads");
    app.store.move_clock(HOUR);
    await_leads(&app.store).await;
    assert!(eve.all(&format!("{path}&at={at}")).await == then, "by the leads");
    // One for each move, and for each change of standing. A change of language is none.
    assert_eq!(app.store.count_rows("audit_leads").await, 10);
}

#[tokio::test]
async fn changes_made_while_it_is_read_do_not_show() {
    let app = App::start().await;
    let everyones =
        json!({"kind": "resource", "id": "all", "type": "prompt", "name": "All", "org_wide": true});
    app.import_records(json!([everyones])).await;
    let (eve, path) = (app.person("eve"), format!("{OF}/all/audience"));
    let (then, at) = (eve.all(&path).await, Timestamp::now());
    for number in 0..15 {
        let hire = json!([{"kind": "person", "id": format!("n{number}"), "name": "New", "email": format!("n{number}@example.com")}]);
        let path = format!("{path}?at={at}");
        let read = async || [eve.all(&path).await, eve.all(&path).await];
        let (_, first, second) = tokio::join!(app.import_records(hire), read(), read());
        assert!(first.iter().chain(&second).all(|audience| *audience == then));
    }
}

#[tokio::test]
async fn only_an_auditor_asks_and_learns_no_more_than_the_trail_holds() {
    let app = App::start().await;
    let (ana, cy, eve) = (app.person("ana"), app.person("cy"), app.person("eve"));
    let before = Timestamp::now();
    let made = json!({"type": "prompt", "name": "Plan", "description": "planted"});
    let id = ana.post("/v1/resources", made).await.expect(201)["id"].as_str().unwrap().to_owned();
    app.import_records(json!([
        {"kind": "role", "id": "sharer", "name": "Sharer", "capabilities": ["visibility.manage"]},
        {"kind": "person", "id": "max", "roles": ["sharer"]},
    ]))
    .await;
    let at = Timestamp::now();
    let inventory = format!("/v1/visibility/inventory?visible_to=ana&at={at}");
    for call in [format!("audience?at={at}"), format!("explain?person=ana&at={at}")] {
        let path = format!("{OF}/{id}/{call}");
        for sharer in [&ana, &app.person("max")] {
            sharer.get(&path).await.refused(403, "capability_required");
        }
        let missing = cy.get(&format!("{OF}/none/{call}")).await;
        missing.not_found();
        assert_eq!(cy.get(&path).await.wire(), missing.wire());
        eve.get(&format!("{OF}/none/{call}")).await.not_found();
    }
    app.person("max").get(&inventory).await.refused(403, "capability_required");
    ana.delete(&format!("/v1/resources/{id}")).await.expect(204);

    let listed = eve.get(&inventory).await;
    assert_eq!(listed.expect(200)["items"][0]["name"], "Plan");
    assert!(!listed.text().contains("planted"));
    let audience = async |at: &str| eve.get(&format!("{OF}/{id}/audience?at={at}")).await;
    assert_eq!(audience(&at.to_string()).await.expect(200)["total"], 1);
    for absent in [before, Timestamp::now(), Timestamp::default()] {
        audience(&absent.to_string()).await.not_found();
    }
    let other = app.store.create_org("other").await;
    app.server
        .bearer(&other.admin_token)
        .get(&format!("{OF}/{id}/audience?at={at}"))
        .await
        .not_found();

    assert!(audience("2026-03-01").await.refused(422, "invalid_request").contains("offset"));
    assert!(
        audience(&(at + HOUR).to_string()).await.refused(422, "invalid_request").contains("future")
    );
    let everything = eve.get(&format!("/v1/visibility/inventory?at={at}")).await;
    assert!(everything.refused(422, "invalid_request").contains("visible_to"));
    for path in
        [format!("/review/past?resource={id}"), format!("/review/past.csv?resource={id}&at={at}")]
    {
        assert!(matches!(app.signed_in("max").await.get(&path).await.status, 403 | 404), "{path}");
    }
}

#[tokio::test]
async fn a_date_in_the_portal_ends_at_midnight_in_the_readers_zone() {
    let app = App::start().await;
    app.import_records(json!([
        {"kind": "person", "id": "eve", "timezone": "Asia/Ho_Chi_Minh"},
        {"kind": "person", "id": "ana", "name": "=SUM(A1)"},
        {"kind": "resource", "id": "plan", "type": "prompt", "name": "@Plan", "owner": "ana",
         "allow": [{"department": "sales"}]},
    ]))
    .await;
    app.store.move_clock(HOUR * 72);
    app.import_records(json!([
        {"kind": "resource", "id": "plan", "deleted": true},
        {"kind": "person", "id": "bo", "deleted": true},
    ]))
    .await;
    let (eve, day) =
        (app.signed_in("eve").await, (Timestamp::now() + HOUR * 24).to_string()[..10].to_owned());
    let end = format!("{day}T23:59:59.999999+07:00");
    let rows = async |query: String| -> Vec<String> {
        let text = eve.get(&format!("/review/past.csv?{query}")).await.text();
        text.lines().skip(1).map(|line| line.replace('"', "")).collect()
    };
    assert_eq!(
        rows(format!("resource=plan&day={day}")).await,
        [
            format!("{end},plan,'@Plan,ana,'=SUM(A1),ana@example.com,owner,"),
            format!("{end},plan,'@Plan,bo,Bo,bo@example.com,allow,department: Sales"),
        ]
    );
    let minute = format!("{day}T23:58:00+07:00");
    assert_eq!(
        rows(format!("person=bo&day={day}&time=23:58")).await,
        [format!("{minute},plan,prompt,'@Plan,'=SUM(A1),ana,restricted,department: Sales,,allow")]
    );
}

#[tokio::test]
async fn the_first_releases_store_answers_for_its_own_past() {
    let fixture = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/0.1.0");
    let store = Store::new().await;
    store.copy_in(fixture, "master.key");
    match store.database_url {
        None => store.copy_in(fixture, "viewshed.db"),
        Some(_) => {
            drop(store.run(&["restore", "--move", &format!("{fixture}/backup.jsonl")]).await)
        }
    }
    let server = store.serve(&[]).await;
    let link = store.run(&["sign-in-link", "--org", "acme", "admin@example.com"]).await;
    let admin = server.with_session(&server.spend_link(link["url"].as_str().unwrap()).await);
    let time_of = async |action: &str| -> Timestamp {
        let entries = admin.all(&format!("/v1/audit?action={action}")).await;
        entries[0]["at"].as_str().unwrap().parse().unwrap()
    };
    let (imported, regrouped) = (time_of("resource.created").await, time_of("group.deleted").await);
    let (bos, upgraded) = ("/v1/visibility/inventory?visible_to=bo", Timestamp::now());
    let seen = admin.all(bos).await;
    admin.delete("/v1/resources/greeting").await.expect(204);
    admin.delete("/v1/people/bo").await.expect(204);

    assert_eq!(admin.all(&format!("{bos}&at={upgraded}")).await, seen);
    let explain = async |at| admin.get(&format!("{OF}/handbook/explain?person=bo&at={at}")).await;
    explain(imported - Duration::from_micros(1)).await.not_found();
    for (at, deleted) in [(imported, Value::Null), (regrouped, json!(true))] {
        let why = explain(at).await.expect(200);
        assert_eq!(
            (&why["step"], &why["rules"][0]["name"]),
            (&json!("deny"), &json!("Contractors"))
        );
        assert_eq!(why["rules"][0]["deleted"], deleted);
    }
    let audience = admin.all(&format!("{OF}/greeting/audience?at={imported}")).await;
    assert_eq!(ids(&audience)[1..], ["ana", "bo"]);
}

#[tokio::test]
async fn verifying_the_trail_finds_a_changed_lead() {
    let app = App::start().await;
    app.import_records(json!([{"kind": "person", "id": "bo", "department": "legal"}])).await;
    let verify = ["audit", "verify", "--org", "acme"];
    for forgery in ["UPDATE audit_leads SET person = 'cy'", "DELETE FROM audit_leads"] {
        let is_led = async || {
            app.store.move_clock(HOUR);
            (app.store.count_rows("audit_leads").await == 2).then_some(())
        };
        eventually("the trail has its leads", is_led).await;
        assert_eq!(app.store.run(&verify).await["status"], "intact");
        tamper(&app.store, &[forgery]).await;
        assert!(app.store.fail(&verify).await.contains("audit_leads"), "{forgery}");
        tamper(&app.store, &["DELETE FROM audit_leads", "DELETE FROM audit_lead_marks"]).await;
    }
}
