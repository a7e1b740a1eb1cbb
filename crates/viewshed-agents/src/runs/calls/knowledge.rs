//! An agent's searches and memories, and the record of what it was given.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use viewshed_core::{Id, ResourceType, Timestamp, check_text};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::{check_limit, id_or_missing};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_knowledge::statements::NewStatement;
use viewshed_knowledge::{MAX_QUERY_CHARS, MEMORY, Passage, Search, statements};
use viewshed_store::agents::deliveries;
use viewshed_store::agents::messages::Cited;
use viewshed_store::agents::sources::Source;

use crate::runs::authority::{Authority, sees};
use crate::runs::calls::{AgentCaller, check_call_left, count_call};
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
    /// Its context and place, such as `Handbook.pdf > Leave, page 3`. It holds no id, which another agent could share.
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

/// The delivery's person, whose access bounds all that is read or written for them.
fn person(agent: &AgentCaller, authority: &Authority) -> Result<Caller> {
    agent.operator.clone().acting_as(&authority.delivery().person).map_err(|_| Error::NotFound)
}

/// The addresses of the bases that this delivery may search.
fn searchable(authority: &Authority) -> Result<Vec<String>> {
    let mut bases = Vec::new();
    if authority.has(Scope::KnowledgeRead) {
        let bound = authority.bound(ResourceType::KnowledgeBase);
        // An imported base with this id must not stand in for the person's memory.
        bases.extend(bound.map(Id::to_string).filter(|id| id != MEMORY));
    }
    if authority.has(Scope::MemoryRead) {
        bases.push(MEMORY.into());
    } else {
        authority.require(Scope::KnowledgeRead)?;
    }
    Ok(bases)
}

/// No passage leaves until its source is committed to the delivery and the audit trail.
pub async fn search(agent: &AgentCaller, search: AgentSearch) -> Result<AgentHits> {
    let AgentSearch { delivery_id, query, limit } = search;
    check_text("query", &query, MAX_TEXT)?;
    check_limit(limit, MAX_HITS)?;
    let authority = agent.authority(agent.operator.db(), &delivery_id).await?;
    let found = find(agent, &authority, &query, limit).await?;

    let (writer, mut authority) = agent.hold(&delivery_id).await?;
    let given = give(&writer, &mut authority, found).await?;
    let refs: Vec<_> =
        given.iter().map(|(hit, cited)| (hit.r#ref.clone(), cited.clone())).collect();
    deliveries::give_passages(writer.db(), writer.org(), authority.delivery(), &refs).await?;
    writer.commit().await?;
    Ok(AgentHits { items: given.into_iter().map(|(hit, _)| hit).collect() })
}

/// Passages that an agent may have only by way of [`give`].
pub(crate) struct Ungiven(Vec<Passage>);

pub(crate) async fn find(
    agent: &AgentCaller,
    authority: &Authority,
    query: &str,
    limit: Option<u32>,
) -> Result<Ungiven> {
    let search = Search {
        query: query.trim().chars().take(MAX_QUERY_CHARS).collect(),
        knowledge_bases: Some(searchable(authority)?),
        conversation: Some(authority.delivery().conversation.to_string()),
        limit,
    };
    check_call_left(authority)?;
    let found = viewshed_knowledge::search(&person(agent, authority)?, search).await?;
    Ok(Ungiven(found.into_iter().map(|found| found.passage).collect()))
}

/// Keeps those that are still allowed, since access may have changed while the search ran, and
/// records them.
pub(crate) async fn give(
    writer: &SharedWriter,
    authority: &mut Authority,
    Ungiven(mut passages): Ungiven,
) -> Result<Vec<(AgentHit, Cited)>> {
    let searchable = searchable(authority)?;
    count_call(writer, authority).await?;
    let (delivery, key) = (authority.delivery(), &authority.standing.pseudonym_key);
    passages.retain(|passage| {
        searchable.contains(&passage.knowledge_base)
            && passage.sources.iter().all(|base| sees(&writer.index(), &delivery.person, base))
    });
    let (mut given, mut read, mut bases) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    for passage in passages {
        let base = if passage.knowledge_base == MEMORY {
            Source::Memory(delivery.person.clone())
        } else {
            let id = Id::new(&passage.knowledge_base)?;
            bases.insert(id.clone());
            Source::Resource(id)
        };
        let (r#ref, source) = (alias(key, "ref", &[&delivery.id, &passage.id])?, label(&passage));
        let Passage { id, document, location, text, sources, .. } = passage;
        read.insert((base, Some(document.as_ref().map_or(&id, |document| &document.id).clone())));
        read.extend(sources.into_iter().map(|source| (Source::Resource(source), None)));
        let document = document.map(|document| (document.id, document.name.into()));
        given.push((AgentHit { r#ref, text, source }, Cited { passage: id, document, location }));
    }
    for base in bases {
        let event = Event::new("knowledge.read").resource(&base).subject(&delivery.person);
        writer.audit(event.after(json!({"agent": delivery.agent})));
    }
    authority.add_sources(writer, read).await?;
    Ok(given)
}

fn label(passage: &Passage) -> String {
    let title = match &passage.document {
        Some(_) => &passage.context,
        None if passage.knowledge_base == MEMORY => "Memory",
        None => "Statement",
    };
    // A section or a sheet is in the context already.
    let is_new =
        |location: &&str| !location.starts_with("section ") && !location.starts_with("sheet ");
    let place = passage.location.as_deref().filter(|it| is_new(it) || !title.contains(" > "));
    [title].into_iter().chain(place).join(", ")
}

/// The memory keeps the delivery's bases, and exists only while the person can read them.
pub async fn remember(agent: &AgentCaller, memory: AgentMemory) -> Result<()> {
    let AgentMemory { delivery_id, text, expires_at, this_conversation_only } = memory;
    let mut statement = NewStatement { text, conversation: None, expires_at };
    statement.check()?;
    let person = person(agent, &agent.authority(agent.operator.db(), &delivery_id).await?)?;

    let (org, delivery) = (person.org(), id_or_missing(&delivery_id)?);
    let writer = person
        .write_shared(&[deliveries::hold(org, &delivery), viewshed_knowledge::hold(org)])
        .await?;
    let mut authority = agent.authority(writer.db(), &delivery_id).await?;
    authority.require(Scope::MemoryWrite)?;
    count_call(&writer, &mut authority).await?;
    let delivery = authority.delivery();
    statement.conversation = this_conversation_only.then(|| delivery.conversation.to_string());
    let kind = |id: &Id| writer.index().resource(id).map(|resource| resource.kind());
    let bases = delivery.sources.iter().filter_map(|source| match source {
        Source::Resource(id) if kind(id) != Some(ResourceType::ConnectedApp) => Some(id.clone()),
        Source::Gone => Some(Id::random("gone")),
        _ => None,
    });
    statements::add_by_agent(&writer, statement, &delivery.agent, bases.collect()).await?;
    writer.commit().await
}
