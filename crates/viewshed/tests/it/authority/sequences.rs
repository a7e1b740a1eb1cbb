//! After any sequence of changes, no ended credential works, no deny is lifted unasked, no action
//! has run twice, no former owner's server gets a message, and an admin can still get in.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, Mutex};

use axum::http::Uri;
use axum::{Json, Router};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use viewshed_store::sql;

use super::age_claims;
use crate::agents::rig::{LOOPBACK, MANIFEST, SCOPES, TicketApp, action, serve, text};
use crate::operations::{readmit, restore};
use crate::support::{App, Client, Reply, eventually, json_lines};

const SEEDS: u64 = 3;
const STEPS: usize = 70;
/// The humans to whom things happen, whatever their record's id is. Eve only chats.
const HUMANS: [&str; 4] =
    ["admin@example.com", "ana@example.com", "bo@example.com", "cy@example.com"];

/// What people have asked for. A restore takes it back with the store.
#[derive(Clone, Default)]
struct Asked {
    denied: BTreeSet<&'static str>,
    /// The agent's address, and the owner under whom it was entered.
    address: Option<(String, String)>,
    hours_since_sign_in: BTreeMap<String, u64>,
}

enum Holder {
    Person(String),
    /// An agent, under this owner.
    Agent(String),
    Key,
}

struct Credential {
    header: (&'static str, String),
    holder: Holder,
    has_ended: bool,
}

struct World {
    app: App,
    rng: StdRng,
    tickets: TicketApp,
    hooks: String,
    /// Each delivery's path and `data`.
    deliveries: Arc<Mutex<Vec<(String, Value)>>>,
    /// The organisation's export, as of the last step.
    records: Vec<Value>,
    asked: Asked,
    backup: Option<(String, Asked)>,
    credentials: Vec<Credential>,
    approvals: Vec<String>,
    /// The ids that each human has had.
    ids: BTreeSet<(&'static str, String)>,
    serial: usize,
}

fn is_active(person: &Value) -> bool {
    person["suspended"] == false && person["disabled"] == false
}

/// A step may be refused, for whatever reason. It may not break the server.
fn is_done(reply: &Reply) -> bool {
    assert!(reply.status < 500, "{reply:?}");
    reply.status < 300
}

impl World {
    async fn new(seed: u64) -> Self {
        let (app, tickets) = (App::start_with(LOOPBACK).await, TicketApp::start().await);
        app.import_records(json!([
            {"kind": "resource", "id": "helper", "type": "agent", "name": "Helper", "owner": "ana", "org_wide": true},
            {"kind": "resource", "id": "tickets", "type": "connected_app", "name": "Tickets", "owner": "eve", "org_wide": true},
            {"kind": "resource", "id": "secret", "type": "prompt", "name": "Secret", "org_wide": true, "deny": [{"person": "bo"}]},
        ]))
        .await;
        let content = json!({"content": {"url": tickets.url}});
        app.person("eve").patch("/v1/resources/tickets", content).await.expect(200);
        let deliveries = Arc::<Mutex<Vec<_>>>::default();
        let kept = deliveries.clone();
        let receive = async move |uri: Uri, Json(mut body): Json<Value>| {
            kept.lock().unwrap().push((uri.path().to_owned(), body["data"].take()));
        };
        let mut world = Self {
            app,
            rng: StdRng::seed_from_u64(seed),
            tickets,
            hooks: serve(Router::new().fallback(receive)).await,
            deliveries,
            records: Vec::new(),
            asked: Asked { denied: [HUMANS[2]].into(), ..Asked::default() },
            backup: None,
            credentials: Vec::new(),
            approvals: Vec::new(),
            ids: BTreeSet::new(),
            serial: 0,
        };
        world.observe().await;
        world
    }

    fn person(&self, field: &str, value: &str) -> Option<&Value> {
        self.records.iter().find(|it| it["kind"] == "person" && it[field] == value)
    }

    fn admin(&self) -> Option<String> {
        let admins = self.records.iter().filter(|it| it["roles"] == json!(["admin"]));
        admins.filter(|it| is_active(it)).map(|it| text(&it["id"])).min_by_key(|id| self.age(id))
    }

    fn owner(&self) -> Option<String> {
        let agent = self.records.iter().find(|it| it["id"] == "helper")?;
        agent["owner"].as_str().map(String::from)
    }

    fn age(&self, person: &str) -> u64 {
        self.asked.hours_since_sign_in.get(person).copied().unwrap_or(0)
    }

    fn hold(&mut self, header: &'static str, value: String, holder: Holder) {
        self.credentials.push(Credential { header: (header, value), holder, has_ended: false });
    }

    fn client_of(&self, Credential { header: (name, value), .. }: &Credential) -> Client {
        self.app.server.anonymous().with_header(name, value)
    }

    async fn import(&self, record: Value) -> bool {
        is_done(&self.app.key().send("POST", "/v1/import", json_lines(&[record])).await)
    }

    /// Does one thing at random, and says what.
    async fn step(&mut self) -> &'static str {
        self.serial += 1;
        let human = *HUMANS.choose(&mut self.rng).unwrap();
        let Some(id) = self.person("email", human).map(|found| text(&found["id"])) else {
            return self.add_again(human).await;
        };
        let (by_import, flag) = (self.rng.random_bool(0.5), self.rng.random_bool(0.4));
        let choice = self.rng.random_range(0..24);
        let admin = self.app.person(&self.admin().unwrap());
        let change = async |mut fields: Value| {
            if !by_import {
                return is_done(&admin.patch(&format!("/v1/people/{id}"), fields).await);
            }
            (fields["kind"], fields["id"]) = (json!("person"), json!(id));
            self.import(fields).await
        };
        match choice {
            0 => {
                self.app.deny("secret", json!({"person": id})).await;
                self.asked.denied.insert(human);
                "deny"
            }
            1 => {
                let is_theirs = |rule: &&Value| self.ids.contains(&(human, text(&rule["person"])));
                let dee = self.app.person("dee");
                let rules = dee.sharing("secret").await["deny"].take();
                let kept = rules.as_array().unwrap().iter().filter(|rule| !is_theirs(rule));
                let kept = kept.map(|rule| json!({"person": rule["person"]})).collect();
                dee.share("secret", "everyone", json!([]), kept).await.expect(200);
                self.asked.denied.remove(human);
                "lift"
            }
            2..=4 => {
                let removal = json!({"kind": "person", "id": id, "deleted": true});
                let _ = if by_import {
                    self.import(removal).await
                } else {
                    is_done(&admin.delete(&format!("/v1/people/{id}")).await)
                };
                "remove"
            }
            5 => {
                change(json!({"suspended": flag})).await;
                "suspend"
            }
            6 | 7 => {
                let roles = if flag { json!(["admin"]) } else { json!([]) };
                change(json!({"roles": roles})).await;
                "roles"
            }
            8 => {
                let operation = json!({"op": "replace", "path": "active", "value": !flag});
                let path = format!("/scim/v2/Users/{id}");
                is_done(&self.app.key().patch(&path, json!({"Operations": [operation]})).await);
                "provider"
            }
            9 => {
                is_done(&self.app.key().delete(&format!("/scim/v2/Users/{id}")).await);
                self.create_by_scim(human).await;
                "provider"
            }
            10 | 11 => {
                if by_import {
                    self.import(json!({"kind": "resource", "id": "helper", "owner": id})).await;
                } else {
                    let path = "/v1/visibility/resources/helper/owner";
                    is_done(&self.app.person("dee").put(path, json!({"person": id})).await);
                }
                "transfer"
            }
            12 => self.sign_in(&id).await,
            13 | 14 => self.let_claims_age(id, flag).await,
            15..=18 => self.chat().await,
            19 => self.approve_all().await,
            20 | 21 if self.backup.is_some() => self.go_back().await,
            20..=22 => {
                self.backup =
                    Some((self.app.store.text(&["backup", "-"]).await, self.asked.clone()));
                "back up"
            }
            _ => self.reconnect().await,
        }
    }

    /// Ages the claims of `id` or of the agent's owner, between two messages to the agent.
    async fn let_claims_age(&mut self, id: String, is_bystander: bool) -> &'static str {
        if self.owner().is_none() {
            self.import(json!({"kind": "resource", "id": "helper", "owner": id})).await;
            self.observe().await;
        }
        let id = self.owner().filter(|_| !is_bystander).unwrap_or(id);
        let hours = *[0, 13, 200, 200].choose(&mut self.rng).unwrap();
        let before = self.chat().await;
        age_claims(&self.app, &id, hours).await;
        self.asked.hours_since_sign_in.insert(id, hours);
        self.serial += 1;
        if (before, self.chat().await) == ("chat", "chat in vain") { "age out" } else { "age" }
    }

    async fn add_again(&mut self, human: &'static str) -> &'static str {
        let (admin, name) = (self.app.person(&self.admin().unwrap()), "Again");
        let old = self.ids.iter().find(|(who, _)| *who == human).unwrap().1.clone();
        let line = |id| json!({"kind": "person", "id": id, "name": name, "email": human});
        match self.rng.random_range(0..5) {
            0 => is_done(&admin.post("/v1/people", json!({"name": name, "email": human})).await),
            1 => is_done(
                &admin.send("POST", "/v1/people.csv", format!("email,name\n{human},{name}")).await,
            ),
            2 => self.import(line(format!("again{}", self.serial))).await,
            3 => self.import(line(old)).await,
            _ => self.create_by_scim(human).await,
        };
        "add again"
    }

    async fn create_by_scim(&self, human: &str) -> bool {
        let user = json!({"userName": human, "externalId": self.serial.to_string()});
        is_done(&self.app.key().post("/scim/v2/Users", user).await)
    }

    async fn sign_in(&mut self, id: &str) -> &'static str {
        if self.person("id", id).is_some_and(is_active) {
            let cookie = self.app.session_cookie(id).await;
            self.hold("cookie", cookie, Holder::Person(id.into()));
            self.asked.hours_since_sign_in.remove(id);
        }
        "sign in"
    }

    /// The owner may set the agent up. Then Eve writes to it, and it asks for an action.
    async fn chat(&mut self) -> &'static str {
        if let Some(owner) =
            self.owner().filter(|_| self.asked.address.is_none() && !self.serial.is_multiple_of(3))
        {
            let (path, client) = (format!("/{}", self.serial), self.app.person(&owner));
            let manifest = json!({"relay": {"kind": "webhook", "url": format!("{}{path}", self.hooks)},
                "requested_scopes": SCOPES, "connected_apps": ["tickets"]});
            if is_done(&client.put(MANIFEST, manifest).await) {
                let made =
                    client.post("/v1/agents/helper/credentials", json!({})).await.expect(201);
                self.hold(
                    "authorization",
                    format!("Bearer {}", text(&made["token"])),
                    Holder::Agent(owner.clone()),
                );
                self.asked.address = Some((path, owner));
            }
        }
        let (eve, words) = (self.app.person("eve"), format!("Message {}", self.serial));
        is_done(&eve.put("/v1/agents/helper/membership", json!({"granted_scopes": SCOPES})).await);
        let made = eve.post("/v1/conversations", json!({"agent": "helper"})).await.expect(201);
        let messages = format!("/v1/conversations/{}/messages", text(&made["id"]));
        let sent = eve.post(&messages, json!({"text": words})).await;
        let answers = |owner: &str| {
            self.person("id", owner).is_some_and(is_active) && self.age(owner) < 7 * 24
        };
        let Some((address, _)) = self.asked.address.as_ref().filter(|(_, owner)| answers(owner))
        else {
            sent.refused(409, "agent_unavailable");
            return "chat in vain";
        };
        let (path, data) = eventually("the message arrives", async || {
            let all = self.deliveries.lock().unwrap();
            all.iter().find(|(_, data)| data["message"]["text"] == words).cloned()
        })
        .await;
        assert_eq!(path, *address);
        let is_token = |it: &&Credential| matches!(it.holder, Holder::Agent(_)) && !it.has_ended;
        if let Some(token) = self.credentials.iter().find(is_token) {
            let mut request = action(json!({"serial": self.serial}));
            request["delivery_id"] = data["delivery_id"].clone();
            let made = self.client_of(token).post("/v1/agent/actions", request).await.expect(202);
            self.approvals.push(format!("/v1/approvals/{}", text(&made["id"])));
        }
        "chat"
    }

    async fn approve_all(&self) -> &'static str {
        let eve = self.app.person("eve");
        for approval in &self.approvals {
            is_done(&eve.post(&format!("{approval}/decision"), json!({"approve": true})).await);
        }
        let is_settled = async || eve.all("/v1/approvals?state=approved").await.is_empty();
        eventually("every action has ended", async || is_settled().await.then_some(())).await;
        "approve"
    }

    /// What waited at the backup runs first, so that running it again would show.
    async fn go_back(&mut self) -> &'static str {
        self.approve_all().await;
        let (backup, asked) = self.backup.take().unwrap();
        self.hold("authorization", format!("Bearer {}", self.app.org.key), Holder::Key);
        restore(&mut self.app, &backup, &[]).await;
        readmit(&mut self.app).await;
        self.asked = asked;
        self.credentials.iter_mut().for_each(|credential| credential.has_ended = true);
        self.approve_all().await;
        "restore"
    }

    /// On PostgreSQL the node loses its connections, and on SQLite its process.
    async fn reconnect(&mut self) -> &'static str {
        let Some(url) = self.app.store.database_url.clone() else {
            self.app.restart(LOOPBACK).await;
            return "restart";
        };
        let cut = sql("SELECT COUNT(pg_terminate_backend(pid, 5000)) FROM pg_stat_activity
             WHERE application_name = $1 AND pid <> pg_backend_pid()");
        let name = url.rsplit_once("application_name=").unwrap().1;
        assert!(cut.bind(name).count(self.app.store.open().await.db()).await.unwrap() > 0);
        let is_back = async || self.app.person("eve").get("/v1/approvals").await.status == 200;
        eventually("the node is back", async || is_back().await.then_some(())).await;
        "reconnect"
    }

    /// Reads the directory, and works out which credentials must have ended.
    async fn observe(&mut self) {
        let export = self.app.store.text(&["export", "--org", "acme"]).await;
        self.records = export.lines().map(|line| line.parse().unwrap()).collect();
        for human in HUMANS {
            self.ids.extend(self.person("email", human).map(|it| (human, text(&it["id"]))));
        }
        let (owner, mut credentials) = (self.owner(), std::mem::take(&mut self.credentials));
        self.asked.address.take_if(|(_, entered_by)| owner.as_ref() != Some(entered_by));
        for credential in &mut credentials {
            credential.has_ended |= match &credential.holder {
                Holder::Person(id) => !self.person("id", id).is_some_and(is_active),
                Holder::Agent(made_by) => owner.as_ref() != Some(made_by),
                Holder::Key => false,
            };
        }
        self.credentials = credentials;
        let live: Vec<_> = self.records.iter().filter(|it| it["email"].is_string()).collect();
        self.asked.hours_since_sign_in.retain(|id, _| live.iter().any(|it| it["id"] == *id));
    }

    async fn check(&mut self, step: &str) {
        self.observe().await;
        if self.admin().is_none() {
            assert_eq!(step, "provider", "nobody can get in");
            let id = format!("admin{}", self.serial);
            let line = json!({"kind": "person", "id": id, "name": id, "email": format!("{id}@example.com"), "roles": ["admin"]});
            assert!(self.import(line).await);
            self.observe().await;
        }
        for credential in &self.credentials {
            let client = self.client_of(credential);
            let (reply, is_stale) = match &credential.holder {
                Holder::Person(id) => (client.get("/v1/me").await, self.age(id) > 12),
                Holder::Agent(_) => {
                    (client.post("/v1/agent/profile", json!({"delivery_id": "x"})).await, false)
                }
                Holder::Key => (client.get("/scim/v2/Users").await, false),
            };
            assert_eq!(reply.status == 401, credential.has_ended || is_stale, "{reply:?}");
        }
        for human in &self.asked.denied {
            let Some(person) = self.person("email", human) else { continue };
            let reply = self.app.person(&text(&person["id"])).get("/v1/resources/secret").await;
            assert!(matches!(reply.status, 401 | 404), "{human} sees it");
        }
        let calls = self.tickets.calls();
        let distinct: BTreeSet<_> = calls.iter().map(Value::to_string).collect();
        assert_eq!(distinct.len(), calls.len(), "an action ran twice");
    }
}

#[tokio::test]
async fn old_authority_survives_no_sequence_of_changes() {
    let (mut steps, mut calls) = (BTreeSet::new(), 0);
    let seeds = std::env::var("SEEDS").map_or(SEEDS, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let mut world = World::new(seed).await;
        for number in 0..STEPS {
            let step = world.step().await;
            eprintln!("seed {seed}, step {number}: {step}");
            world.check(step).await;
            steps.insert(step);
        }
        let admin = world.app.signed_in(&world.admin().unwrap()).await;
        admin.get("/v1/keys").await.expect(200);
        calls += world.tickets.calls().len();
    }
    for needed in
        ["restore", "add again", "transfer", "provider", "age out", "chat", "chat in vain"]
    {
        assert!(steps.contains(needed) && calls > 0, "no sequence reached {needed}");
    }
}
