//! A served organisation whose people talk to played agents about a handbook.

use std::net::SocketAddr;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use futures_util::stream::{self, BoxStream};
use futures_util::{StreamExt, TryStreamExt};
use itertools::{Itertools, chain};
use reqwest::header::SET_COOKIE;
use reqwest::{Method, StatusCode};
use serde::Deserialize;
use serde_json::{Value, json};
use sse_stream::{Sse, SseStream};
use tokio::sync::watch;

use super::app::{App, TOOL};
use super::denies::Denies;
use super::model::{Model, answer_to};
use super::node::{Admin, Caller, Server, Store, succeed};
use crate::Bench;
use crate::report::preparing;

pub const ORG: &str = "bench";
pub const HANDBOOK: &str = "handbook";
pub const QUESTION: &str = "how many days of annual leave do I get?";
const APP: &str = "leave-planner";
const SECTIONS: usize = 200;
pub const FILLED_AT_ONCE: usize = 8;
const ANSWER_LIMIT: Duration = Duration::from_secs(300);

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

/// One person in a new conversation, following their events.
pub struct Seat {
    pub person: usize,
    pub messages: String,
    events: BoxStream<'static, Result<Sse>>,
}

pub struct Answered {
    /// From posting the message to having fetched the reply.
    pub took: Duration,
    pub drafts: u32,
}

/// What a person's events last told them to read.
#[derive(Clone)]
enum Due {
    Nothing,
    Draft(String),
    Reply(String),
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
        let (admin, key) = (store.create_org(ORG)?, store.create_act_as_key(ORG)?);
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
            let server =
                store.serve_reaching(&chain!([model.address], other_server).collect_vec()).await?;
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
            "name": "Stand-in", "url": format!("http://{}/v1", self.model.address),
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
        let content = json!({"content": {"url": format!("http://{}/mcp", app.address)}});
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

    /// The `Cookie` header of a new session.
    pub async fn sign_in(&self, person: usize) -> Result<String> {
        let printed = self.store.run(&["sign-in-link", "--org", ORG, &self.people[person]])?;
        let link: Value = serde_json::from_slice(&printed)?;
        let secret = link["url"].as_str().and_then(|url| url.split_once("token="));
        let form = [("token", secret.context("no sign-in link was printed")?.1)];
        let answer =
            self.server.anonymous(Method::POST, "/sign-in/link").form(&form).send().await?;
        let cookie = answer.headers().get(SET_COOKIE).context("no session began")?.to_str()?;
        Ok(cookie.split(';').next().unwrap_or_default().into())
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

    pub async fn seat(&self, person: usize) -> Result<Seat> {
        self.seat_at(person, self.converse(person, &self.agent_of(person)).await?).await
    }

    pub async fn seat_at(&self, person: usize, messages: String) -> Result<Seat> {
        let request = self.server.request(self.caller(person), Method::GET, "/v1/events");
        let bytes = request.send().await?.error_for_status()?.bytes_stream();
        let mut events = SseStream::from_bytes_stream(bytes).err_into().boxed();
        ensure!(events.try_next().await?.is_some(), "a stream did not start");
        Ok(Seat { person, messages, events })
    }

    pub fn question(&self, person: usize) -> String {
        format!("{} asks: {QUESTION}", self.people[person])
    }

    /// Returns the message's id.
    pub async fn put_question(&self, seat: &Seat) -> Result<String> {
        let message = json!({"text": self.question(seat.person)});
        self.server.create(self.caller(seat.person), &seat.messages, &message).await
    }

    /// Fails unless the reply is whole, is this person's, and cites the handbook.
    pub async fn check_reply(&self, person: usize, id: &str) -> Result<()> {
        let reply = self.server.get(self.caller(person), &format!("/v1/messages/{id}")).await?;
        ensure!(
            reply["text"] == answer_to(&self.question(person)),
            "a reply is not whole: {reply}"
        );
        ensure!(reply["citations"][0].is_object(), "a reply cites nothing: {reply}");
        Ok(())
    }

    pub async fn ask(&self, seat: &mut Seat) -> Result<Answered> {
        let caller = self.caller(seat.person);
        let (person, start) = (seat.person, Instant::now());
        let asked = self.put_question(seat).await?;
        let (tell, told) = watch::channel(Due::Nothing);
        let both = async { tokio::try_join!(seat.listen(&asked, &tell), self.read(person, told)) };
        let Ok(outcome) = tokio::time::timeout(ANSWER_LIMIT, both).await else {
            let message = self.server.get(caller, &format!("/v1/messages/{asked}")).await?;
            bail!("no reply came to {message}");
        };
        let ((), drafts) = outcome?;
        Ok(Answered { took: start.elapsed(), drafts })
    }

    /// As in the portal, one read at a time: events that come meanwhile lead to one more.
    /// Returns how many drafts came before the reply.
    async fn read(&self, person: usize, mut told: watch::Receiver<Due>) -> Result<u32> {
        #[derive(Deserialize)]
        struct Draft {
            text: String,
        }
        let (caller, expected) = (self.caller(person), answer_to(&self.question(person)));
        let mut drafts = 0;
        loop {
            told.changed().await?;
            let due = told.borrow_and_update().clone();
            match due {
                Due::Nothing => {}
                Due::Draft(id) => {
                    let path = format!("/v1/drafts/{id}");
                    let answer = self.server.request(caller, Method::GET, &path).send().await?;
                    // A draft goes when its reply comes.
                    if answer.status() != StatusCode::NOT_FOUND {
                        let Draft { text } = answer.error_for_status()?.json().await?;
                        ensure!(expected.starts_with(&text), "a draft is wrong: {text}");
                        drafts += 1;
                    }
                }
                Due::Reply(id) => {
                    self.check_reply(person, &id).await?;
                    return Ok(drafts);
                }
            }
        }
    }
}

impl Seat {
    /// An id that the next such event holds.
    pub async fn until(&mut self, name: &str, field: &str) -> Result<String> {
        loop {
            let next = tokio::time::timeout(ANSWER_LIMIT, self.events.try_next()).await;
            let next = next.with_context(|| format!("no {name} came"))??;
            let event = next.context("an event stream closed")?;
            if event.event.as_deref() == Some(name) {
                let data: Value = serde_json::from_str(&event.data.unwrap_or_default())?;
                return Ok(data[field].as_str().context("an event lacks its id")?.into());
            }
        }
    }

    /// Ends with the first message after the one that was `asked`.
    async fn listen(&mut self, asked: &str, tell: &watch::Sender<Due>) -> Result<()> {
        #[derive(Deserialize)]
        struct About {
            #[serde(alias = "draft_id", alias = "message_id")]
            id: String,
        }
        loop {
            let event = self.events.try_next().await?.context("an event stream closed")?;
            let about = || serde_json::from_str::<About>(event.data.as_deref().unwrap_or_default());
            match event.event.as_deref() {
                Some("draft.updated") => tell.send(Due::Draft(about()?.id))?,
                Some("message.created") if about()?.id != asked => {
                    return Ok(tell.send(Due::Reply(about()?.id))?);
                }
                _ => {}
            }
        }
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
