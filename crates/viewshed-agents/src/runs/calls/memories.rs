//! What an agent adds to a person's memory.

use serde::Deserialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_knowledge::statements::{self, NewStatement};
use viewshed_store::agents::sources::Source;
use viewshed_store::agents::steps::{Step, StepKind};
use viewshed_store::agents::{deliveries, lineage};

use crate::Scope;
use crate::runs::authority::Authority;
use crate::runs::calls::knowledge::person;
use crate::runs::calls::{AgentCaller, count_call};

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentMemory {
    pub delivery_id: String,
    pub text: String,
    pub expires_at: Option<Timestamp>,
    #[serde(default)]
    pub this_conversation_only: bool,
}

pub async fn remember(agent: &AgentCaller, memory: AgentMemory) -> Result<()> {
    let AgentMemory { delivery_id, text, expires_at, this_conversation_only } = memory;
    let mut statement = NewStatement { text, conversation: None, expires_at };
    statement.check()?;
    let authority = agent.authority(agent.operator.db(), &delivery_id).await?;
    let writer = hold(&agent.operator, &authority).await?;
    let mut authority = agent.authority(writer.db(), &delivery_id).await?;
    authority.require(Scope::MemoryWrite)?;
    authority.add_step(Step::done(StepKind::Remember));
    count_call(&writer, &mut authority).await?;
    let conversation = &authority.delivery().conversation;
    statement.conversation = this_conversation_only.then(|| conversation.to_string());
    write(&writer, &authority, statement).await?;
    writer.commit().await
}

/// Begins a transaction that can change both the delivery and its person's memory.
pub(crate) async fn hold(operator: &Operator, authority: &Authority) -> Result<SharedWriter> {
    let org = operator.org();
    let holds = [deliveries::hold(org, &authority.delivery().id), viewshed_knowledge::hold(org)];
    person(operator, authority)?.write_shared(&holds).await
}

/// The statement keeps the delivery's sources, and exists only while the person can read them.
pub(crate) async fn write(
    writer: &SharedWriter,
    authority: &Authority,
    statement: NewStatement,
) -> Result<()> {
    let delivery = authority.delivery();
    // The others are the person's own, or withhold nothing from them.
    let kept = delivery.sources.iter().filter_map(|source| match source {
        Source::Resource(id) => Some(id.clone()),
        Source::Gone => Some(Id::random("gone")),
        _ => None,
    });
    let made = statements::add_by_agent(writer, statement, &delivery.agent, kept.collect()).await?;
    Ok(lineage::pass_to_statement(writer.db(), writer.org(), &delivery.id, &made.id).await?)
}
