//! An agent's searches and memories, and the record of what it was given.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use viewshed_core::{Id, ResourceType, Timestamp, check_text};
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::check_limit;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_knowledge::statements::NewStatement;
use viewshed_knowledge::{MAX_QUERY_CHARS, MEMORY, Passage, Search, statements};
use viewshed_store::Db;
use viewshed_store::agents::deliveries::{self, Source};
use viewshed_store::agents::messages::Cited;

use crate::runs::authority::Authority;
use crate::runs::calls::{AgentCaller, count_call};
use crate::setup::keys::alias;
use crate::{MAX_TEXT, Scope};

const MAX_HITS: u32 = 100;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentSearch {
    pub delivery_id: String,
    /// Plain text. A whole message will do: its first 4,000 characters are searched for.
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
    /// A label, such as `Handbook.pdf, page 3`. It holds no id, which another agent could share.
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

impl AgentCaller {
    /// The delivery's person, whose access bounds all that is read or written for them.
    fn person(&self, authority: &Authority) -> Result<Caller> {
        self.operator.clone().acting_as(&authority.delivery.person).map_err(|_| Error::NotFound)
    }

    /// The addresses of the bases that this delivery may search.
    async fn searchable(&self, db: &Db, authority: &Authority) -> Result<Vec<String>> {
        let mut bases = Vec::new();
        if authority.has(Scope::KnowledgeRead) {
            let bound = authority.bound(&self.operator, db, ResourceType::KnowledgeBase).await?;
            // An imported base with this id must not stand in for the person's memory.
            bases.extend(bound.iter().map(Id::to_string).filter(|id| id != MEMORY));
        }
        if authority.has(Scope::MemoryRead) {
            bases.push(MEMORY.into());
        } else {
            authority.require(Scope::KnowledgeRead)?;
        }
        Ok(bases)
    }
}

/// No passage leaves until its source is committed to the delivery and the audit trail.
pub async fn search(agent: &AgentCaller, search: AgentSearch) -> Result<AgentHits> {
    let AgentSearch { delivery_id, query, limit } = search;
    check_text("query", &query, MAX_TEXT)?;
    check_limit(limit, MAX_HITS)?;
    let mut authority = agent.authority(agent.operator.db(), &delivery_id).await?;
    let search = Search {
        query: query.trim().chars().take(MAX_QUERY_CHARS).collect(),
        knowledge_bases: Some(agent.searchable(agent.operator.db(), &authority).await?),
        conversation: Some(authority.delivery.conversation.to_string()),
        limit,
    };
    // Only to refuse early; the count that is saved is made under the lock.
    count_call(&mut authority)?;
    let found = viewshed_knowledge::search(&agent.person(&authority)?, search).await?;

    // Access may have changed while the search ran.
    let writer = agent.operator.write().await?;
    let mut authority = agent.authority(writer.db(), &delivery_id).await?;
    let searchable = agent.searchable(writer.db(), &authority).await?;
    count_call(&mut authority)?;
    let Authority { mut delivery, agent: record, .. } = authority;
    let (mut items, mut given, mut bases) = (Vec::new(), Vec::new(), BTreeSet::new());
    for passage in found.into_iter().map(|found| found.passage) {
        if !searchable.contains(&passage.knowledge_base) {
            continue;
        }
        if passage.knowledge_base == MEMORY {
            delivery.sources.insert(Source::Memory(delivery.person.clone()));
        } else {
            bases.insert(Id::new(&passage.knowledge_base)?);
        }
        let r#ref = alias(&record, "ref", &[&delivery.id, &passage.id])?;
        let source = label(&passage);
        let Passage { id, document, location, text, sources, .. } = passage;
        delivery.sources.extend(sources.into_iter().map(Source::Resource));
        let document = document.map(|document| (document.id, document.name.into()));
        given.push((r#ref.clone(), Cited { passage: id, document, location }));
        items.push(AgentHit { r#ref, text, source });
    }
    for base in bases {
        let event = Event::new("knowledge.read").resource(&base).subject(&delivery.person);
        writer.audit(event.after(json!({"agent": delivery.agent})));
        delivery.sources.insert(Source::Resource(base));
    }
    deliveries::put(writer.db(), writer.org(), &delivery).await?;
    deliveries::give_passages(writer.db(), writer.org(), &delivery, &given).await?;
    writer.commit().await?;
    Ok(AgentHits { items })
}

fn label(passage: &Passage) -> String {
    let title = match &passage.document {
        Some(document) => &document.name,
        None if passage.knowledge_base == MEMORY => "Memory",
        None => "Statement",
    };
    [title].into_iter().chain(passage.location.as_deref()).join(", ")
}

/// The memory keeps the delivery's bases, and exists only while the person can read them.
pub async fn remember(agent: &AgentCaller, memory: AgentMemory) -> Result<()> {
    let AgentMemory { delivery_id, text, expires_at, this_conversation_only } = memory;
    let mut statement = NewStatement { text, conversation: None, expires_at };
    statement.check()?;
    let person = agent.person(&agent.authority(agent.operator.db(), &delivery_id).await?)?;

    let writer = person.write().await?;
    let mut authority = agent.authority(writer.db(), &delivery_id).await?;
    authority.require(Scope::MemoryWrite)?;
    count_call(&mut authority)?;
    let delivery = authority.delivery;
    statement.conversation = this_conversation_only.then(|| delivery.conversation.to_string());
    let kind = |id: &Id| writer.index().resource(id).map(|resource| resource.kind());
    let bases = delivery.sources.iter().filter_map(|source| match source {
        Source::Resource(id) if kind(id) != Some(ResourceType::ConnectedApp) => Some(id.clone()),
        _ => None,
    });
    statements::add_by_agent(&writer, statement, &delivery.agent, bases.collect()).await?;
    deliveries::put(writer.db(), writer.org(), &delivery).await?;
    writer.commit().await
}
