//! An agent's searches and readings, and the record of what it was given.

use std::collections::BTreeSet;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use utoipa::ToSchema;
use viewshed_core::{Id, ResourceType, check_line, check_text};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::check_limit;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result};
use viewshed_knowledge::documents::reading::{self, Part};
use viewshed_knowledge::receipts::{self, Receiver};
use viewshed_knowledge::{MAX_QUERY_CHARS, MEMORY, Passage, Search};
use viewshed_store::agents::deliveries;
use viewshed_store::agents::messages::Cited;
use viewshed_store::agents::sources::Source;
use viewshed_store::agents::steps::{Step, StepKind, StepState};

use crate::runs::authority::Authority;
use crate::runs::calls::attached::{self, ATTACHED};
use crate::runs::calls::{AgentCaller, check_call_left, count_call};
use crate::setup::keys::alias;
use crate::{MAX_TEXT, Scope};

const MAX_HITS: u32 = 100;
const MAX_NAME: usize = 1_000;
/// How much of a document is given at a time, where the reader has room for it.
pub(crate) const PART_BYTES: usize = 12_000;
const BASES_IN_A_STEP: usize = 5;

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
pub struct AgentReading {
    pub delivery_id: String,
    /// Of a document or an attachment, in any letter case, with or without its extension. Of namesakes the newest is read.
    pub name: String,
    /// The `next` of the part before.
    pub from: Option<u32>,
}

#[derive(Serialize, ToSchema)]
pub struct AgentDocument {
    pub name: String,
    /// In order.
    pub items: Vec<AgentHit>,
    /// Null at its end.
    pub next: Option<u32>,
}

/// The delivery's person, whose access bounds all that is read or written for them.
pub(crate) fn person(operator: &Operator, authority: &Authority) -> Result<Caller> {
    let person = operator.clone().acting_as(&authority.delivery().person);
    Ok(person.map_err(|_| Error::NotFound)?.without(authority.closed.clone()))
}

fn bases(authority: &Authority) -> impl Iterator<Item = &Id> {
    let bound = authority.bound(ResourceType::KnowledgeBase);
    // An imported base with this id must not stand in for the person's memory.
    bound.filter(|id| authority.has(Scope::KnowledgeRead) && id.as_str() != MEMORY)
}

/// The addresses of the bases that this delivery may search.
fn searchable(authority: &Authority) -> Result<Vec<String>> {
    let mut addresses = bases(authority).map(Id::to_string).collect_vec();
    if authority.has(Scope::MemoryRead) {
        addresses.push(MEMORY.into());
    } else {
        authority.require(Scope::KnowledgeRead)?;
    }
    Ok(addresses)
}

pub async fn search(agent: &AgentCaller, search: AgentSearch) -> Result<AgentHits> {
    let AgentSearch { delivery_id, query, limit } = search;
    check_text("query", &query, MAX_TEXT)?;
    check_limit(limit, MAX_HITS)?;
    let authority = agent.authority(agent.operator.db(), &delivery_id).await?;
    searchable(&authority)?;
    check_call_left(&authority)?;
    let found = find(&agent.operator, &authority, &query, limit).await?;
    let items = hand_out(agent, &delivery_id, Ungiven::found(&authority, found)).await?;
    Ok(AgentHits { items })
}

pub async fn read_document(agent: &AgentCaller, reading: AgentReading) -> Result<AgentDocument> {
    let AgentReading { delivery_id, name, from } = reading;
    let authority = agent.authority(agent.operator.db(), &delivery_id).await?;
    let part = read(&agent.operator, &authority, &name, from, PART_BYTES).await?;
    let (name, next) = (part.name.clone(), part.next);
    let items = hand_out(agent, &delivery_id, Ungiven::read(part)).await?;
    // Its base may have been hidden meanwhile, and then its name is too.
    if items.is_empty() {
        return Err(Error::NotFound);
    }
    Ok(AgentDocument { name, items, next })
}

/// No passage leaves until its source is committed to the delivery and the audit trail.
async fn hand_out(agent: &AgentCaller, delivery: &str, ungiven: Ungiven) -> Result<Vec<AgentHit>> {
    let (writer, mut authority) = agent.hold(delivery).await?;
    let (given, read) = give(&writer, &mut authority, ungiven)?;
    count_call(&writer, &mut authority).await?;
    authority.add_sources(&writer, read).await?;
    let (delivery, key) = (authority.delivery(), &authority.standing.pseudonym_key);
    let (mut hits, mut refs) = (Vec::new(), Vec::new());
    for Given { source, text, cited, .. } in given {
        let r#ref = alias(key, "ref", &[&delivery.id, &cited.passage])?;
        refs.push((r#ref.clone(), cited));
        hits.push(AgentHit { r#ref, text, source });
    }
    deliveries::give_passages(writer.db(), writer.org(), delivery, &refs).await?;
    writer.commit().await.map(|()| hits)
}

pub(crate) async fn find(
    operator: &Operator,
    authority: &Authority,
    query: &str,
    limit: Option<u32>,
) -> Result<Vec<Passage>> {
    let bases = searchable(authority)?;
    if bases.is_empty() {
        return Ok(Vec::new());
    }
    let search = Search {
        query: query.trim().chars().take(MAX_QUERY_CHARS).collect(),
        knowledge_bases: Some(bases),
        conversation: Some(authority.delivery().conversation.to_string()),
        limit,
        ..Search::default()
    };
    let found =
        viewshed_knowledge::search_unreceipted(&person(operator, authority)?, search).await?;
    Ok(found.into_iter().map(|found| found.passage).collect())
}

pub(crate) async fn read(
    operator: &Operator,
    authority: &Authority,
    name: &str,
    from: Option<u32>,
    bytes: usize,
) -> Result<Part> {
    check_line("name", name, MAX_NAME)?;
    if let Some(part) = attached::part(operator, authority, name, from.unwrap_or(0), bytes).await? {
        return Ok(part);
    }
    authority.require(Scope::KnowledgeRead)?;
    let (person, bases) = (person(operator, authority)?, bases(authority).map(Id::to_string));
    reading::by_name(&person, &bases.collect_vec(), name, from.unwrap_or(0), bytes).await
}

/// Passages that an agent may have only by way of [`give`], and the step that tells of them.
pub(crate) struct Ungiven {
    passages: Vec<Passage>,
    step: Option<Step>,
}

impl Ungiven {
    pub fn found(authority: &Authority, passages: Vec<Passage>) -> Self {
        let has_hit = |base: &&Id| passages.iter().any(|it| it.knowledge_base == base.as_str());
        let (mut named, mut state) =
            (bases(authority).filter(has_hit).collect_vec(), StepState::Done);
        if named.is_empty() {
            (named, state) = (bases(authority).collect(), StepState::Empty);
        }
        let resources = named.into_iter().sorted().take(BASES_IN_A_STEP).cloned().collect_vec();
        let step = Step { resources, state, ..Step::done(StepKind::Search) };
        Self { step: (!step.resources.is_empty()).then_some(step), passages }
    }

    pub fn read(part: Part) -> Self {
        let resources = Id::new(&part.base).into_iter().collect();
        let step = Step { resources, detail: Some(part.name), ..Step::done(StepKind::Read) };
        Self { step: Some(step), passages: part.passages }
    }

    pub fn recalled(passages: Vec<Passage>) -> Self {
        Self { passages, step: None }
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Given {
    pub source: String,
    pub text: String,
    pub cited: Cited,
    pub by_agent: bool,
}

/// Sources, each with its document or statement.
pub(crate) type Drawn = Vec<(Source, Option<Id>)>;

/// Keeps those that are still allowed, since access may have changed while they were fetched. The
/// caller must add what they draw on to the delivery's sources, and save it.
pub(crate) fn give(
    writer: &SharedWriter,
    authority: &mut Authority,
    Ungiven { mut passages, step }: Ungiven,
) -> Result<(Vec<Given>, Drawn)> {
    let is_attached = |passage: &Passage| passage.knowledge_base == ATTACHED;
    let needs_scope = passages.is_empty() || !passages.iter().all(is_attached);
    let searchable = if needs_scope { searchable(authority)? } else { Vec::new() };
    let may_send = |id: &Id| authority.may_send(&writer.index(), &Source::Resource(id.clone()));
    passages.retain(|it| {
        is_attached(it)
            || searchable.contains(&it.knowledge_base) && it.sources.iter().all(may_send)
    });
    passages.retain(|it| {
        !authority.outlets.recalled.contains(it.document.as_ref().map_or(&it.id, |of| &of.id))
    });
    let (person, agent) = (authority.delivery().person.clone(), authority.delivery().agent.clone());
    receipts::note_agent(writer, &person, &receiver(authority), &passages);
    let (mut given, mut drawn, mut bases) = (Vec::new(), Drawn::new(), BTreeSet::new());
    for passage in passages {
        let source = label(&passage);
        let Passage { id, knowledge_base, document, location, text, sources, by_agent, .. } =
            passage;
        let item = document.as_ref().map_or(&id, |document| &document.id).clone();
        if knowledge_base == MEMORY {
            authority.add_step(Step::done(StepKind::Memory));
            drawn.push((Source::Statement(person.clone(), item), None));
        } else if knowledge_base == ATTACHED {
            drawn.push((Source::Attachment, None));
        } else {
            let base = Id::new(&knowledge_base)?;
            drawn.push((Source::Resource(base.clone()), Some(item)));
            bases.insert(base);
        }
        drawn.extend(sources.into_iter().map(|source| (Source::Resource(source), None)));
        let document = document.map(|document| (document.id, document.name.into()));
        given.push(Given {
            source,
            text,
            cited: Cited { passage: id, document, location },
            by_agent,
        });
    }
    for base in bases {
        let event = Event::new("knowledge.read").resource(&base).subject(&person);
        writer.audit(event.after(json!({"agent": agent})));
    }
    step.into_iter().for_each(|step| authority.add_step(step));
    Ok((given, drawn))
}

fn receiver(authority: &Authority) -> Receiver {
    let relay = &authority.standing.terms.relay;
    let host = relay.url().and_then(|url| Some(url::Url::parse(url).ok()?.host_str()?.to_owned()));
    Receiver { agent: authority.delivery().agent.clone(), model: relay.model().cloned(), host }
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
