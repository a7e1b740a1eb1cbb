//! A served organisation whose people talk to played agents about a handbook.

mod seat;

use std::net::SocketAddr;

use anyhow::{Result, ensure};
use futures_util::{StreamExt, TryStreamExt, stream};
use itertools::{Itertools, chain};
use reqwest::Method;
use serde_json::{Value, json};

pub use self::seat::Answered;
use super::ORG;
use super::app::{App, TOOL};
use super::denies::Denies;
use super::model::Model;
use super::node::{Admin, Caller, Server, Store, succeed};
use super::session::Session;
use crate::Bench;
use crate::report::preparing;

pub const HANDBOOK: &str = "handbook";
pub const QUESTION: &str = "how many days of annual leave do I get?";
const APP: &str = "leave-planner";
const SECTIONS: usize = 200;
pub const FILLED_AT_ONCE: usize = 8;

pub struct Room<'a> {
    pub server: Server,
    pub model: Model,
    pub admin: Admin,
    pub denies: Denies,
    people: Vec<String>,
    agents: usize,
    key: String,
    pub store: Store<'a>,
}

impl<'a> Room<'a> {
    /// Each person uses one agent, and has let it read the handbook.
    pub fn open(
        bench: &Bench,
        mut store: Store<'a>,
        people: usize,
        agents: usize,
        other_server: Option<SocketAddr>,
    ) -> Result<Self> {
        let _spinner = preparing("Setting up people and agents");
        let (admin, key) = (store.create_org(ORG)?, store.create_key(ORG, "act_as")?);
        let people = (0..people).map(|number| format!("person-{number}")).collect_vec();
        let records = chain!(
            people.iter().map(|id| person(id)),
            (0..agents).map(|number| shared(&agent(number), "agent", &admin)),
            [shared(HANDBOOK, "knowledge_base", &admin), shared(APP, "connected_app", &admin)],
            Denies::records(&admin),
        );
        store.import_records(ORG, records)?;
        store.settle()?;
        bench.runtime.block_on(async {
            let model = Model::start().await?;
            let server = store
                .serve_reaching(&chain!([model.server.address], other_server).collect_vec())
                .await?;
            let denies = Denies::new();
            let room = Self { server, model, admin, denies, people, agents, key, store };
            room.furnish().await?;
            Ok(room)
        })
    }

    async fn furnish(&self) -> Result<()> {
        let (server, admin) = (&self.server, self.admin.caller());
        self.upload(HANDBOOK, "handbook.md", (1..=SECTIONS).map(section).collect()).await?;
        let model = json!({
            "name": "Stand-in", "url": format!("http://{}/v1", self.model.server.address),
            "model": "stand-in", "everyone": true,
        });
        let model = server.create(admin, "/v1/models", &model).await?;
        let manifest = json!({
            "relay": {"kind": "model", "model": model, "instructions": "Answer from the handbook."},
            "requested_scopes": ["knowledge:read"],
            "knowledge_bases": [HANDBOOK], "connected_apps": [],
        });
        fill(self.agents, async |number| {
            server.put(admin, &format!("/v1/agents/{}/manifest", agent(number)), &manifest).await
        })
        .await?;
        self.grant(&json!({"granted_scopes": ["knowledge:read"]})).await
    }

    async fn grant(&self, grant: &Value) -> Result<()> {
        let server = &self.server;
        fill(self.people.len(), async |person| {
            let path = format!("/v1/agents/{}/membership", self.agent_of(person));
            server.put(self.caller(person), &path, grant).await
        })
        .await?;
        server.seal(&self.admin).await
    }

    /// Binds the app to every agent, and has everyone let its tool run unasked.
    pub async fn connect(&self, app: &App) -> Result<()> {
        let (server, admin) = (&self.server, self.admin.caller());
        let content = json!({"content": {"url": format!("http://{}/mcp", app.server.address)}});
        server.patch(admin, &format!("/v1/resources/{APP}"), &content).await?;
        let outlets = json!({"only": false, "to": [APP]});
        server.put(admin, &format!("/v1/knowledge/{HANDBOOK}/outlets"), &outlets).await?;
        self.set_policy("auto").await?;
        let scopes = json!(["knowledge:read", "actions:request"]);
        fill(self.agents, async |number| {
            let path = format!("/v1/agents/{}/manifest", agent(number));
            let mut manifest = server.get(admin, &path).await?;
            manifest["requested_scopes"] = scopes.clone();
            manifest["connected_apps"] = json!([APP]);
            server.put(admin, &path, &manifest).await
        })
        .await?;
        self.grant(&json!({"granted_scopes": scopes, "unasked_apps": [APP]})).await
    }

    pub async fn set_policy(&self, policy: &str) -> Result<()> {
        let path = format!("/v1/apps/{APP}/tools/{TOOL}");
        self.server.put(self.admin.caller(), &path, &json!({"policy": policy})).await.map(drop)
    }

    pub fn people(&self) -> usize {
        self.people.len()
    }

    pub fn caller(&self, person: usize) -> Caller<'_> {
        Caller { secret: &self.key, acting_as: Some(&self.people[person]) }
    }

    pub async fn sign_in(&self, person: usize) -> Result<Session> {
        Session::begin(&self.store, &self.server, &self.people[person]).await
    }

    pub fn agent_of(&self, person: usize) -> String {
        agent(person % self.agents)
    }

    pub async fn upload(&self, base: &str, name: &str, text: String) -> Result<()> {
        let path = format!("/v1/knowledge/{base}/documents?name={name}");
        succeed(self.server.request(self.admin.caller(), Method::POST, &path).body(text)).await?;
        Ok(())
    }

    pub async fn search(&self, base: &str) -> Result<()> {
        let search = json!({"query": QUESTION, "knowledge_bases": [base]});
        let found = self.server.post(self.caller(0), "/v1/search", &search).await?;
        ensure!(found["items"][0].is_object(), "a search of {base} found nothing");
        Ok(())
    }

    /// Returns the path of the new conversation's messages.
    pub async fn converse(&self, person: usize, agent: &str) -> Result<String> {
        let body = json!({"agent": agent});
        let id = self.server.create(self.caller(person), "/v1/conversations", &body).await?;
        Ok(format!("/v1/conversations/{id}/messages"))
    }
}

/// Does `work` for each number below `count`, a few at a time.
pub async fn fill<T>(count: usize, work: impl AsyncFn(usize) -> Result<T>) -> Result<Vec<T>> {
    stream::iter(0..count).map(|number| work(number)).buffered(FILLED_AT_ONCE).try_collect().await
}

pub fn person(id: &str) -> Value {
    json!({"kind": "person", "id": id, "name": id, "email": format!("{id}@example.com")})
}

/// The import record of something that everyone can see.
pub fn shared(id: &str, kind: &str, owner: &Admin) -> Value {
    json!({
        "kind": "resource", "id": id, "type": kind, "name": id, "owner": owner.id, "org_wide": true,
    })
}

fn agent(number: usize) -> String {
    format!("agent-{number}")
}

/// About 900 characters that match [`QUESTION`].
pub fn section(number: usize) -> String {
    let rule = |grade| {
        let days = 20 + (number + grade) % 11;
        format!("In office {number}, grade {grade} gets {days} days of annual leave a year.")
    };
    format!("## Office {number}\n\n{}\n\n", (1..=15).map(rule).join(" "))
}
