//! Actions that wait for a person. Only that person sees a request, and only they decide it.

use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{Id, Index, Refusal, ResourceType, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::agents::approvals::{self, Approval as Row, Asked, Filter};
use viewshed_store::agents::sources::{Source, Sources};

use crate::ApprovalState as State;
use crate::chat::conversations::{Conversation, named_agent, visible_total};
use crate::runs::authority::{reads_all, sees};
use crate::runs::waiting::{self, Change};
use crate::runs::{act, queue};
use crate::schemas::ActionState;
use crate::setup::consent;

pub(crate) const TIME_TO_DECIDE: Duration = Duration::from_mins(15);

#[derive(Serialize, ToSchema)]
pub struct Approval {
    pub id: Id,
    pub conversation_id: Id,
    /// The message that the agent was answering.
    pub message_id: Id,
    pub agent: Named,
    #[schema(value_type = ActionState)]
    pub state: State,
    pub kind: ApprovalKind,
    /// It was made without asking.
    pub automatic: bool,
    /// It cannot be made until the caller has connected their own account at its app.
    pub connect: bool,
    /// Deciding with `unasked` would spare the caller the next such question.
    pub offers_unasked: bool,
    /// The caller can no longer see its app or one of its sources. `read` is then empty, and the
    /// five after it are null.
    pub withheld: bool,
    /// What the agent has read, and could have put into `arguments`.
    pub read: Vec<Read>,
    pub app: Option<Named>,
    pub tool: Option<String>,
    /// Exactly what the app will be sent.
    #[schema(value_type = Option<Object>)]
    pub arguments: Option<Box<RawValue>>,
    /// What the app answered, as MCP gives it.
    #[schema(value_type = Option<Object>)]
    pub result: Option<Box<RawValue>>,
    /// Why there is no result.
    pub error: Option<String>,
    pub created_at: Timestamp,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ApprovalKind {
    /// A call to an app.
    Action,
    /// Remembering `arguments.text`.
    Memory,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[schema(as = SourceRead)]
pub struct Read {
    pub kind: ReadKind,
    /// Null for memory and attachments.
    pub name: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = SourceReadKind)]
pub enum ReadKind {
    KnowledgeBase,
    Skill,
    App,
    Memory,
    Attachment,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ApprovalFilter {
    pub conversation: Option<Id>,
    #[param(value_type = Option<ActionState>, inline)]
    pub state: Option<State>,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(as = ApprovalDecision)]
pub struct Decision {
    pub approve: bool,
    /// With an approval: also adds its app to the caller's `unasked_apps` for this agent.
    #[serde(default)]
    pub unasked: bool,
}

/// A request expires on time, whether or not a worker has yet written that down.
pub(crate) fn state_now(state: State, expires_at: Timestamp) -> State {
    if state == State::Pending && expires_at <= Timestamp::now() { State::Expired } else { state }
}

async fn own(caller: &Caller, db: &Db, id: &Id) -> Result<Asked> {
    let mut found = None;
    approvals::each(db, caller.org(), &[id], |asked| found = Some(asked)).await?;
    let is_own = |Asked { approval, is_member, .. }: &Asked| {
        approval.person == *caller.person()
            && *is_member
            && sees(&caller.index(), caller.person(), &approval.agent)
    };
    found.filter(is_own).ok_or(Error::NotFound)
}

fn what_was_read(index: &Index, sources: &Sources) -> Vec<Read> {
    let read = |source: &Source| {
        if matches!(source, Source::Attachment) {
            return Some(Read { kind: ReadKind::Attachment, name: None });
        }
        let Source::Resource(id) = source else {
            return source.is_memory().then_some(Read { kind: ReadKind::Memory, name: None });
        };
        let resource = index.resource(id)?;
        let kind = match resource.kind() {
            ResourceType::Skill => ReadKind::Skill,
            ResourceType::ConnectedApp => ReadKind::App,
            _ => ReadKind::KnowledgeBase,
        };
        Some(Read { kind, name: Some(resource.name().into()) })
    };
    sources.iter().filter_map(read).sorted().dedup().collect()
}

fn view(caller: &Caller, asked: Asked) -> Result<Approval> {
    let Asked { approval: row, message, sources, .. } = asked;
    let (index, person) = (caller.index(), caller.person());
    let shown = reads_all(&index, person, &sources) && sees(&index, person, &row.app);
    let app = index.resource(&row.app).filter(|_| shown && !row.is_memory);
    let state = state_now(row.state, row.expires_at);
    let raw = |json: Option<String>| {
        json.filter(|_| shown).map(RawValue::from_string).transpose().map_err(anyhow::Error::from)
    };
    Ok(Approval {
        arguments: raw(Some(row.arguments))?,
        id: row.id,
        conversation_id: row.conversation,
        message_id: message,
        agent: named_agent(caller, &row.agent).ok_or(Error::NotFound)?,
        state,
        kind: if row.is_memory { ApprovalKind::Memory } else { ApprovalKind::Action },
        automatic: row.automatic,
        connect: shown && row.awaits_connection && state.is_open(),
        offers_unasked: shown && row.offers_unasked && state == State::Pending,
        read: if shown { what_was_read(&index, &sources) } else { Vec::new() },
        withheld: !shown,
        app: app.map(|app| Named::new(app.id(), app.name())),
        tool: shown.then_some(row.tool),
        result: raw(row.result)?,
        error: row.error.filter(|_| shown),
        created_at: row.created_at,
        expires_at: row.expires_at,
    })
}

pub async fn get(caller: &Caller, id: &str) -> Result<Approval> {
    view(caller, own(caller, caller.db(), &id_or_missing(id)?).await?)
}

/// Newest first.
pub async fn list(
    caller: &Caller,
    filter: &ApprovalFilter,
    paging: &Paging,
) -> Result<Page<Approval>> {
    let mut window = paging.window::<(Timestamp, Id)>()?;
    let (db, org) = (&caller.service().store().snapshot().await?, caller.org());
    let (person, conversation) = (caller.person(), filter.conversation.as_ref());
    let filter = Filter { person, conversation, state: filter.state, now: Timestamp::now() };
    let (agents, total) = visible_total(caller, filter.count_by_agent(db, org).await?);
    let headings = filter.page(db, org, &agents, window.newest()).await?;
    window.fit(headings.iter().map(|(.., bytes)| *bytes as usize));
    let page = window.page(total, headings, |(at, id, _)| (*at, id.clone()), |(_, id, _)| id);

    let mut items = Vec::new();
    let ids: Vec<&Id> = page.items.iter().collect();
    approvals::each(db, org, &ids, |asked| items.push(view(caller, asked))).await?;
    // An agent may have been denied while the page was being read.
    items.retain(|item| !matches!(item, Err(Error::NotFound)));
    let mut items = items.into_iter().collect::<Result<Vec<_>>>()?;
    items.sort_by(|a, b| (b.created_at, &b.id).cmp(&(a.created_at, &a.id)));
    Ok(page.with_items(items))
}

/// Those of `conversations` in which an action waits for the caller: `Pending` for their decision,
/// or `Approved` for them to connect their account.
pub async fn awaiting(caller: &Caller, conversations: &[Conversation]) -> Result<Vec<(Id, State)>> {
    let rows =
        approvals::awaiting(caller.db(), caller.org(), caller.person(), Timestamp::now()).await?;
    let listed = rows.into_iter().filter(|(id, _)| conversations.iter().any(|it| it.id == *id));
    Ok(listed.map(|(id, state)| (id, state.0)).collect())
}

/// An approval that no longer has the access or scope behind it becomes `cancelled`.
pub async fn decide(caller: &Caller, id: &str, decision: Decision) -> Result<Approval> {
    let id = id_or_missing(id)?;
    if decision.unasked {
        if !decision.approve {
            return Err(Error::invalid("unasked goes only with an approval"));
        }
        let row = own(caller, caller.db(), &id).await?.approval;
        check_undecided(&row, true)?;
        consent::stop_asking(caller, &row.agent, &row.app).await?;
    }
    let writer = caller.write_shared(&[approvals::hold(caller.org(), &id)]).await?;
    let mut asked = own(caller, writer.db(), &id).await?;
    let row = &mut asked.approval;
    check_undecided(row, decision.approve)?;
    let state = if !decision.approve {
        State::Denied
    } else if act::may_be_made(writer.operator(), writer.db(), row).await? {
        State::Approved
    } else {
        State::Cancelled
    };
    if state == State::Approved && row.awaits_connection {
        row.expires_at = writer.now() + TIME_TO_DECIDE;
    }
    move_to(&writer, row, state);
    if state == State::Approved {
        waiting::save(&writer, row, Change::Decided).await?;
        writer.schedule(&queue::ACTION, &row.id, &row.agent, writer.now()).await?;
    } else {
        act::conclude(&writer, row, Change::Decided).await?;
    }
    writer.commit().await?;
    view(caller, asked)
}

fn check_undecided(row: &Row, approves: bool) -> Result<()> {
    match state_now(row.state, row.expires_at) {
        State::Pending => Ok(()),
        // Someone who would rather not connect their account can still say no.
        State::Approved if row.awaits_connection && !approves => Ok(()),
        State::Expired => {
            Err(Refusal::conflict("approval_expired", "this request has expired").into())
        }
        _ => {
            let detail = "this request is no longer waiting for a decision";
            Err(Refusal::conflict("already_decided", detail).into())
        }
    }
}

pub(crate) fn move_to(writer: &SharedWriter, row: &mut Row, state: State) {
    row.state = state;
    writer.audit(event(row));
}

/// The state that an action has reached, without its arguments or result.
pub(crate) fn event(row: &Row) -> Event {
    let action = match row.state {
        State::Pending => "approval.requested",
        State::Denied => "approval.denied",
        State::Expired => "approval.expired",
        State::Cancelled => "approval.cancelled",
        State::Approved => "approval.approved",
        State::Succeeded | State::Failed | State::Unknown => "action.ended",
    };
    let mut state = json!({"id": row.id, "agent": row.agent, "tool": row.tool, "state": row.state});
    if row.automatic {
        state["automatic"] = true.into();
    }
    Event::new(action).resource(&row.app).subject(&row.person).after(state)
}
