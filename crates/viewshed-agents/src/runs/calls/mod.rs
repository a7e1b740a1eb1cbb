//! What an agent may call. The delivery is the only authority: it fixes the agent, the
//! conversation and the person, and no body has a field that could name another.

mod actions;
mod knowledge;
mod replies;

pub(crate) use actions::offered_tools;
pub use actions::{ActionRequest, RequestedAction, request_action};
pub use knowledge::{AgentHit, AgentHits, AgentMemory, AgentSearch, remember, search};
pub use replies::{DraftText, PostedReply, Reply, draft, reply};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Grant, Id, RefusalKind, Timestamp};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result, Service};
use viewshed_store::Db;
use viewshed_store::agents::deliveries;

use crate::Scope;
use crate::runs::authority::Authority;

/// Searches, memories and action requests in one delivery.
const MAX_CALLS: i64 = 200;

/// An agent, through its token or played by Viewshed. By itself it can do nothing.
pub struct AgentCaller {
    pub(crate) operator: Operator,
    pub(crate) agent: Id,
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
        let found = deliveries::get(db, self.operator.org(), &id_or_missing(delivery_id)?).await?;
        let own = found.filter(|delivery| {
            delivery.agent == self.agent
                && delivery.expires_at.is_some_and(|end| end > Timestamp::now())
        });
        let authority = Authority::of(&self.operator, db, own.ok_or(Error::NotFound)?).await?;
        authority.ok_or(Error::NotFound)
    }
}

/// Counts a call against the delivery, which the caller then saves.
fn count_call(authority: &mut Authority) -> Result<()> {
    authority.delivery.calls += 1;
    if authority.delivery.calls > MAX_CALLS {
        return Err(too_many(&format!("a delivery allows {MAX_CALLS} calls")));
    }
    Ok(())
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
    let person = index.person(&authority.delivery.person).ok_or(Error::NotFound)?;
    Ok(SenderProfile { name: person.name.clone(), email: person.email.clone() })
}
