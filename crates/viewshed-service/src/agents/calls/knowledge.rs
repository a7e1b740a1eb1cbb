//! An agent's searches and memories.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::Timestamp;

use super::AgentCaller;
use crate::agents::Scope;
use crate::{Error, Result};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentSearch {
    pub delivery_id: String,
    pub query: String,
    /// 10 by default.
    #[schema(minimum = 1, maximum = 100)]
    pub limit: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct AgentHits {
    pub items: Vec<AgentHit>,
}

#[derive(Serialize, ToSchema)]
pub struct AgentHit {
    /// For citing. It means nothing outside this delivery.
    pub r#ref: String,
    pub text: String,
    /// A label, such as `Handbook.pdf, page 3`.
    pub source: String,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentMemory {
    pub delivery_id: String,
    pub text: String,
    pub expires_at: Option<Timestamp>,
    #[serde(default)]
    pub this_conversation_only: bool,
}

pub async fn search(agent: &AgentCaller, search: AgentSearch) -> Result<AgentHits> {
    let authority = agent.authority(agent.operator.db(), &search.delivery_id).await?;
    if !authority.has(Scope::MemoryRead) {
        authority.require(Scope::KnowledgeRead)?;
    }
    Err(Error::Unavailable("search is not available".into()))
}

pub async fn remember(agent: &AgentCaller, memory: AgentMemory) -> Result<()> {
    agent.authority(agent.operator.db(), &memory.delivery_id).await?.require(Scope::MemoryWrite)?;
    Err(Error::Unavailable("memory is not available".into()))
}
