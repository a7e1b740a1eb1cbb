//! A person's own client calls an agent as if it were a model.
//!
//! Each call is an ordinary delivery, in a conversation that has no member. So nothing lists,
//! finds or announces it, and it is deleted after its answer. If an action needs the person, they
//! become its member, and it goes on in the portal.

mod bells;
mod call;
mod clearing;
pub mod defuse;
mod wording;

use std::time::Duration;

pub(crate) use bells::Bells;
pub use call::{Call, Failure, Finish, Piece};
pub(crate) use clearing::{Answered, prune};
use itertools::Itertools;
use viewshed_core::{Id, RefusalKind, ResourceRef, ResourceType, Timestamp, fold};
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::agents::client_calls::{self, NewCall, SetUp, Told};
use viewshed_store::agents::{conversations, grants, models};

use crate::chat::sending;
use crate::runs::authority::sees;
use crate::runs::history::EXCHANGES;
use crate::setup::profile::{self, Readiness};

/// A little over a delivery's life, in which a webhook agent may go on calling after its reply.
const KEPT_AT_MOST: Duration = Duration::from_mins(70);

pub struct UsableAgent {
    pub id: Id,
    pub name: String,
    pub description: String,
    pub created_at: Timestamp,
}

impl From<ResourceRef<'_>> for UsableAgent {
    fn from(agent: ResourceRef) -> Self {
        let (name, description) = (agent.name().into(), agent.description().into());
        Self { id: agent.id().clone(), name, description, created_at: agent.created_at() }
    }
}

pub struct Question {
    pub agent: String,
    pub text: String,
    /// Oldest first.
    pub earlier: Vec<Turn>,
    pub is_streamed: bool,
}

pub enum Turn {
    Person(String),
    Agent(String),
}

/// The agents that the caller can see and that would take a message from them, by name.
pub async fn agents(caller: &Caller) -> Result<Vec<UsableAgent>> {
    let (db, org, person) = (caller.db(), caller.org(), caller.person());
    let (all, models) = (client_calls::agents(db, org).await?, models::all(db, org).await?);
    let index = caller.index();
    let usable = |SetUp { id, terms }| {
        let agent = index.resource(&id).filter(|_| sees(&index, person, &id))?;
        let model = models.iter().find(|model| terms.relay.model() == Some(&model.id));
        Readiness::of(&index, person, (&id, &terms), model)
            .is_usable()
            .then(|| UsableAgent::from(agent))
    };
    let agents = all.into_iter().filter_map(usable);
    Ok(agents.sorted_by_cached_key(|agent| (fold(&agent.name), agent.id.clone())).collect())
}

/// One of [`agents`].
pub async fn agent(caller: &Caller, id: &str) -> Result<UsableAgent> {
    let is_usable = profile::readiness(caller, id).await?.is_usable();
    caller.index().resource(id).filter(|_| is_usable).map(Into::into).ok_or(Error::NotFound)
}

/// Sends the question. Dropping the call stops its run.
pub async fn ask(caller: Caller, question: Question) -> Result<Call> {
    sending::check_message(&question.text)?;
    // In a task of its own, so that a client who hangs up now still leaves a call to be dropped.
    tokio::spawn(begin(caller, question)).await?
}

async fn begin(caller: Caller, question: Question) -> Result<Call> {
    let Question { agent, text, earlier, is_streamed } = question;
    let history = exchanges(earlier);
    let writer = caller.write_shared(&[]).await?;
    let agent = caller.authorize_a::<Read>(ResourceType::Agent, &agent)?.id().clone();
    let (db, org, person, now) = (writer.db(), writer.org(), caller.person(), writer.now());
    let conversation = Id::random("cnv");
    let new = NewCall {
        conversation: &conversation,
        agent: &agent,
        person,
        title: sending::title_of(&text, &[]),
        history: &history,
        created_at: now,
        ends_at: now + KEPT_AT_MOST,
    };
    client_calls::create(db, org, new).await?;
    let (to, playing, grant) = tokio::try_join!(
        conversations::addressed(db, org, &conversation),
        models::of_agent(writer.settled_db(), org, &agent),
        grants::get(writer.settled_db(), org, &agent, person)
    )?;
    let to = to.ok_or(Error::NotFound)?;
    sending::admit(&writer, &to, playing.map(|it| it.model), person).await?;
    // It would answer with none of what it needs, and a client has no way to ask the person.
    if grant.is_none() && !to.terms.requested_scopes.is_empty() {
        let link = caller.service().link(&format!("/resources/{agent}"));
        let detail = format!("first choose what this agent may do for you, at {link}");
        return Err(Error::refused(RefusalKind::Forbidden, "grant_required", detail));
    }

    let told = history.iter().flat_map(|told| told.question.iter().chain(&told.reply));
    let sent_bytes = text.len() + told.map(String::len).sum::<usize>();
    let question = sending::Question { text, ..sending::Question::default() };
    let delivery = sending::put(&writer, &to, person, &question).await?;
    let call = Call::new(caller.clone(), delivery, &to.terms.relay, is_streamed, sent_bytes);
    writer.commit().await.map(|()| call)
}

/// Newest first, and one more than are ever sent if there are that many.
fn exchanges(earlier: Vec<Turn>) -> Vec<Told> {
    let mut all: Vec<Told> = Vec::new();
    for turn in earlier {
        match (turn, all.last_mut()) {
            (Turn::Person(text) | Turn::Agent(text), _) if text.trim().is_empty() => {}
            (Turn::Agent(text), Some(Told { reply: reply @ None, .. })) => *reply = Some(text),
            (Turn::Agent(text), _) => all.push(Told { question: None, reply: Some(text) }),
            (Turn::Person(text), _) => all.push(Told { question: Some(text), reply: None }),
        }
    }
    all.into_iter().rev().take(EXCHANGES + 1).collect()
}
