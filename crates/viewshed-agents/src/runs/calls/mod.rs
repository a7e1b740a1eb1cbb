//! What an agent may call. The delivery is the only authority: it fixes the agent, the
//! conversation and the person, and no body has a field that could name another.

pub(crate) mod actions;
pub(crate) mod attached;
pub(crate) mod knowledge;
pub(crate) mod memories;
mod replies;
pub(crate) mod skills;

pub use actions::{ActionRequest, RequestedAction, request_action};
pub use knowledge::{
    AgentDocument, AgentHit, AgentHits, AgentReading, AgentSearch, read_document, search,
};
pub use memories::{AgentMemory, remember};
pub(crate) use replies::{Answer, post};
pub use replies::{DraftText, PostedReply, Reply, draft, reply};
use serde::{Deserialize, Serialize};
pub use skills::{AgentSkills, SkillRequest, skills};
use utoipa::ToSchema;
use viewshed_core::{Grant, Id, RefusalKind};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result, Service};
use viewshed_store::Db;
use viewshed_store::agents::deliveries;

use crate::Scope;
use crate::runs::authority::Authority;
use crate::runs::deliver;

/// Searches, readings, memories and action requests in one delivery.
const MAX_CALLS: i64 = 200;

/// An agent, through its token. By itself it can do nothing.
pub struct AgentCaller {
    operator: Operator,
    agent: Id,
}

impl AgentCaller {
    pub async fn authenticate(service: &Service, token: &str) -> Result<Self> {
        let accept = |grant: &Grant| match grant {
            Grant::Agent { agent } => Some(agent.clone()),
            _ => None,
        };
        let (operator, agent) = service.identify(token, accept).await?;
        Ok(Self { operator, agent })
    }

    /// The one guard of every call. Whatever the cause, a refusal is "not found".
    async fn authority(&self, db: &Db, delivery_id: &str) -> Result<Authority> {
        let found = Authority::load(&self.operator, db, &id_or_missing(delivery_id)?).await?;
        let is_own =
            |found: &Authority| found.delivery().agent == self.agent && found.delivery().is_live();
        found.filter(is_own).ok_or(Error::NotFound)
    }

    /// Begins a transaction in the delivery's conversation, and checks the delivery within it.
    async fn hold(&self, delivery_id: &str) -> Result<(SharedWriter, Authority)> {
        let writer = deliver::hold(&self.operator, &id_or_missing(delivery_id)?).await?;
        let authority = self.authority(writer.db(), delivery_id).await?;
        Ok((writer, authority))
    }
}

fn check_call_left(authority: &Authority) -> Result<()> {
    if authority.delivery().calls >= MAX_CALLS {
        return Err(too_many(&format!("a delivery allows {MAX_CALLS} calls")));
    }
    Ok(())
}

/// Also saves the delivery.
async fn count_call(writer: &SharedWriter, authority: &mut Authority) -> Result<()> {
    check_call_left(authority)?;
    authority.standing.delivery.calls += 1;
    Ok(deliveries::save(writer.db(), writer.org(), authority.delivery()).await?)
}

fn too_many(detail: &str) -> Error {
    Error::refused(RefusalKind::TooMany { retry_after: 3600 }, "too_many_calls", detail)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ProfileRequest {
    pub delivery_id: String,
}

#[derive(Serialize, ToSchema)]
pub struct SenderProfile {
    pub name: String,
    pub email: String,
}

pub async fn profile(agent: &AgentCaller, request: ProfileRequest) -> Result<SenderProfile> {
    let authority = agent.authority(agent.operator.db(), &request.delivery_id).await?;
    authority.require(Scope::ProfileRead)?;
    let index = agent.operator.index();
    let person = index.person(&authority.delivery().person).ok_or(Error::NotFound)?;
    Ok(SenderProfile { name: person.name.clone(), email: person.email.clone() })
}
