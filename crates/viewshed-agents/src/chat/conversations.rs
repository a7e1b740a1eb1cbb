//! One agent and one or more people. A person can read a conversation while they are a member
//! and can see its agent. Ending that is a change of access, and takes the exclusive lock.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{Id, Index, Refusal, ResourceType, Timestamp, check_line, limits};
use viewshed_kernel::access::{Read, SharedWriter};
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::page::Window;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::agents::conversations::{self, Conversation as Row};

use crate::chat::{drafts, search};
use crate::runs::authority::sees;

const MAX_MEMBERS: usize = 100;

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewConversation {
    pub agent: Id,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ConversationEdit {
    pub title: String,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ConversationFilter {
    /// Only those with this agent.
    pub agent: Option<Id>,
    /// Only those whose title or messages hold each of these words, or a word that begins so.
    /// Case and accents make no difference.
    pub q: Option<String>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Conversation {
    pub id: Id,
    pub agent: Named,
    /// Until it is renamed, the start of its first message.
    pub title: String,
    pub started_by: Id,
    /// Whether the caller may rename and delete it, and add and remove others.
    pub can_manage: bool,
    pub members: Vec<Named>,
    /// The replies that are being written now.
    pub drafts: Vec<Id>,
    pub created_at: Timestamp,
    /// When a person last wrote in it.
    pub updated_at: Timestamp,
}

/// The one rule for a conversation and for everything in it.
pub(crate) fn may_read(caller: &Caller, members: &[Id], agent: &Id) -> bool {
    members.contains(caller.person()) && sees(&caller.index(), caller.person(), agent)
}

pub(crate) async fn readable(caller: &Caller, db: &Db, id: &str) -> Result<Row> {
    let found = conversations::get(db, caller.org(), &id_or_missing(id)?).await?;
    found.filter(|row| may_read(caller, &row.members, &row.agent)).ok_or(Error::NotFound)
}

/// Begins a transaction that has the conversation to itself.
pub(crate) async fn hold(caller: &Caller, id: &str) -> Result<SharedWriter> {
    caller.write_shared(&[conversations::hold(caller.org(), &id_or_missing(id)?)]).await
}

/// Of counts by agent, the agents that the caller can see and the sum of theirs.
pub(crate) fn visible_total(caller: &Caller, mut counts: Vec<(Id, i64)>) -> (Vec<Id>, usize) {
    counts.retain(|(agent, _)| sees(&caller.index(), caller.person(), agent));
    let total = counts.iter().map(|(_, count)| *count as usize).sum();
    (counts.into_iter().map(|(agent, _)| agent).collect(), total)
}

/// None if the caller cannot see it.
pub(crate) fn named_agent(caller: &Caller, id: &Id) -> Option<Named> {
    let index = caller.index();
    let agent = index.resource(id).filter(|_| sees(&index, caller.person(), id))?;
    Some(Named::new(id, agent.name()))
}

async fn views(caller: &Caller, db: &Db, rows: &[Row]) -> Result<Vec<Conversation>> {
    let ids: Vec<Id> = rows.iter().map(|row| row.id.clone()).collect();
    let mut drafts = drafts::open(caller, db, &ids).await?.into_iter().into_group_map();
    let index = caller.index();
    let view = |row: &Row| {
        let members = row.members.iter().sorted();
        Some(Conversation {
            id: row.id.clone(),
            agent: named_agent(caller, &row.agent)?,
            title: row.title.clone(),
            started_by: row.started_by.clone(),
            can_manage: manages(&index, caller.person(), row),
            members: members.filter_map(|id| index.person(id)).map(Named::from).collect(),
            drafts: drafts.remove(&row.id).unwrap_or_default(),
            created_at: row.created_at,
            updated_at: row.updated_at,
        })
    };
    Ok(rows.iter().filter_map(view).collect())
}

pub async fn get(caller: &Caller, id: &str) -> Result<Conversation> {
    let row = readable(caller, caller.db(), id).await?;
    views(caller, caller.db(), &[row]).await?.pop().ok_or(Error::NotFound)
}

/// The most recently written in first.
pub async fn list(
    caller: &Caller,
    filter: &ConversationFilter,
    paging: &Paging,
) -> Result<Page<Conversation>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    if let Some(query) = filter.q.as_deref().filter(|query| !query.trim().is_empty()) {
        let found = search::find(caller, query, filter.agent.as_ref()).await?;
        return page_of(caller, &window, found).await;
    }
    let (db, org) = (&caller.service().store().snapshot().await?, caller.org());
    let mut counts = conversations::count_by_agent(db, org, caller.person()).await?;
    counts.retain(|(agent, _)| filter.agent.as_ref().is_none_or(|wanted| wanted == agent));
    let (agents, total) = visible_total(caller, counts);
    let rows = conversations::page(db, org, caller.person(), &agents, window.newest()).await?;
    let page = window.page(total, rows, |row| (row.updated_at, row.id.clone()), |row| row);
    Ok(page.with_items(views(caller, db, &page.items).await?))
}

async fn page_of(
    caller: &Caller,
    window: &Window<(Timestamp, Id)>,
    found: Vec<(Timestamp, Id)>,
) -> Result<Page<Conversation>> {
    let total = found.len();
    let left =
        found.into_iter().filter(|key| window.after.as_ref().is_none_or(|after| key < after));
    let keys = left.k_largest(total.min(window.skip.saturating_add(window.limit + 1)));
    let page = window.page(total, keys.skip(window.skip).collect_vec(), Clone::clone, |(_, id)| id);
    let ids = page.items.iter().collect_vec();
    let mut rows = conversations::each(caller.db(), caller.org(), &ids).await?;
    rows.retain(|row| may_read(caller, &row.members, &row.agent));
    Ok(page.with_items(views(caller, caller.db(), &rows).await?))
}

pub async fn create(caller: &Caller, new: NewConversation) -> Result<Conversation> {
    let writer = caller.write_shared(&[]).await?;
    caller.authorize_a::<Read>(ResourceType::Agent, &new.agent)?;
    let row = Row {
        id: Id::random("cnv"),
        agent: new.agent,
        started_by: caller.person().clone(),
        title: String::new(),
        created_at: writer.now(),
        updated_at: writer.now(),
        members: vec![caller.person().clone()],
        length: 0,
    };
    conversations::create(writer.db(), writer.org(), &row).await?;
    writer.note_made(&row.id);
    writer.commit().await?;
    views(caller, caller.db(), &[row]).await?.pop().ok_or(Error::NotFound)
}

/// Whoever started it does, and once they have left, every member.
fn manages(index: &Index, person: &Id, Row { started_by, members, .. }: &Row) -> bool {
    let is_active = index.person(started_by).is_some_and(|starter| starter.is_active());
    started_by == person || !is_active || !members.contains(started_by)
}

fn require_starter(caller: &Caller, row: &Row, action: &str) -> Result<()> {
    if manages(&caller.index(), caller.person(), row) {
        return Ok(());
    }
    Err(Refusal::forbidden(format!("only whoever started a conversation can {action}")).into())
}

pub async fn rename(caller: &Caller, id: &str, edit: ConversationEdit) -> Result<Conversation> {
    check_line("title", &edit.title, limits::NAME)?;
    let writer = hold(caller, id).await?;
    let row = Row { title: edit.title, ..readable(caller, writer.db(), id).await? };
    require_starter(caller, &row, "rename it")?;
    conversations::save(writer.db(), writer.org(), &row).await?;
    writer.commit().await?;
    get(caller, id).await
}

/// Deletes it for every member, with its messages, deliveries and approvals.
pub async fn delete(caller: &Caller, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    let row = readable(caller, writer.db(), id).await?;
    require_starter(caller, &row, "delete it")?;
    conversations::delete(writer.db(), writer.org(), &row.id).await?;
    writer.commit().await
}

/// Someone who cannot see the agent can be added, and reads nothing: a refusal would tell the
/// caller who can see it.
pub async fn add_member(caller: &Caller, id: &str, person: &str) -> Result<()> {
    let writer = hold(caller, id).await?;
    let row = readable(caller, writer.db(), id).await?;
    let person = writer.index().person(person).ok_or(Error::NotFound)?.id.clone();
    require_starter(caller, &row, "add people to it")?;
    if row.members.len() >= MAX_MEMBERS && !row.members.contains(&person) {
        let detail = format!("a conversation can have at most {MAX_MEMBERS} people");
        return Err(Refusal::conflict("too_many_members", detail).into());
    }
    conversations::add_member(writer.db(), writer.org(), &row, &person).await?;
    writer.commit().await
}

/// Anyone may leave. A conversation goes with its last member.
pub async fn remove_member(caller: &Caller, id: &str, person: &str) -> Result<()> {
    let writer = caller.write().await?;
    let (row, person) = (readable(caller, writer.db(), id).await?, id_or_missing(person)?);
    if person != *caller.person() {
        require_starter(caller, &row, "remove others from it")?;
    }
    conversations::remove_member(writer.db(), writer.org(), &row.id, &person).await?;
    if row.members == [person] {
        conversations::delete(writer.db(), writer.org(), &row.id).await?;
    }
    writer.commit().await
}
