//! Actions that wait for a person. Only that person sees a request, and only they decide it.

use std::cmp::Reverse;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::{RawValue, to_raw_value};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{Id, Refusal, ResourceType, Timestamp};
use viewshed_kernel::access::Writer;
use viewshed_kernel::audit::Event;
use viewshed_kernel::input::id_or_missing;
use viewshed_kernel::inside::*;
use viewshed_kernel::page::cursor_after;
use viewshed_kernel::{Caller, Error, Named, Operator, PART_BYTES, Page, Paging, Result};
use viewshed_store::Db;
use viewshed_store::agents::approvals::{self, Approval as Row};
use viewshed_store::agents::apps::{self, App};
use viewshed_store::agents::deliveries;

use crate::chat::conversations::{named_agent, readable};
use crate::runs::authority::{Authority, reads_all, sees};
use crate::runs::work;
use crate::schemas::ActionState;
use crate::{ApprovalState as State, Scope};

#[derive(Serialize, ToSchema)]
pub struct Approval {
    pub id: Id,
    pub conversation_id: Id,
    /// The message that the agent was answering.
    pub message_id: Id,
    pub agent: Named,
    #[schema(value_type = ActionState)]
    pub state: State,
    /// The caller can no longer see its app or one of its sources. The next five are then null.
    pub withheld: bool,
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
}

/// A request expires on time, whether or not a worker has yet written that down.
pub(crate) fn state_now(state: State, expires_at: Timestamp) -> State {
    if state == State::Pending && expires_at <= Timestamp::now() { State::Expired } else { state }
}

async fn own(caller: &Caller, db: &Db, id: &str) -> Result<Row> {
    let row = approvals::get(db, caller.org(), &id_or_missing(id)?).await?;
    let row = row.filter(|row| row.person == *caller.person()).ok_or(Error::NotFound)?;
    readable(caller, db, &row.conversation).await?;
    Ok(row)
}

async fn view(caller: &Caller, row: Row) -> Result<Approval> {
    let delivery = deliveries::get(caller.db(), caller.org(), &row.delivery).await?;
    let delivery = delivery.ok_or(Error::NotFound)?;
    let (index, person) = (caller.index(), caller.person());
    let shown = reads_all(&index, person, &delivery.sources) && sees(&index, person, &row.app);
    let app = index.resource(&row.app).filter(|_| shown);
    // As text, since JSON can take a hundred times as much once it is parsed.
    let arguments = shown.then(|| RawValue::from_string(row.arguments)).transpose();
    let result = row.result.filter(|_| shown).map(|result| to_raw_value(&result.0)).transpose();
    Ok(Approval {
        arguments: arguments.map_err(anyhow::Error::from)?,
        id: row.id,
        conversation_id: row.conversation,
        message_id: delivery.message,
        agent: named_agent(caller, &row.agent).ok_or(Error::NotFound)?,
        state: state_now(row.state, row.expires_at),
        withheld: !shown,
        app: app.map(|app| Named::new(app.id(), app.name())),
        tool: shown.then_some(row.tool),
        result: result.map_err(anyhow::Error::from)?,
        error: row.error.filter(|_| shown),
        created_at: row.created_at,
        expires_at: row.expires_at,
    })
}

pub async fn get(caller: &Caller, id: &str) -> Result<Approval> {
    view(caller, own(caller, caller.db(), id).await?).await
}

/// Newest first.
pub async fn list(
    caller: &Caller,
    filter: &ApprovalFilter,
    paging: &Paging,
) -> Result<Page<Approval>> {
    let window = paging.window::<Reverse<(Timestamp, Id)>>()?;
    let mut rows = approvals::of_person(caller.db(), caller.org(), caller.person()).await?;
    rows.retain(|row| {
        filter.conversation.as_ref().is_none_or(|wanted| *wanted == row.conversation)
            && filter.state.is_none_or(|wanted| wanted == state_now(row.state, row.expires_at))
            && sees(&caller.index(), caller.person(), &row.agent)
    });
    let key = |row: &approvals::Heading| Reverse((row.created_at, row.id.clone()));
    let mut page = window.of_all(rows, key, |row| row);
    let (mut items, mut bytes) = (Vec::new(), 0);
    for (heading, read) in page.items.iter().zip(1..) {
        let approval = match get(caller, &heading.id).await {
            // It went while the page was being read.
            Err(Error::NotFound) => continue,
            found => found?,
        };
        bytes += approval
            .arguments
            .iter()
            .chain(&approval.result)
            .map(|json| json.get().len())
            .sum::<usize>();
        items.push(approval);
        if window.may_end_early && bytes >= PART_BYTES && read < page.items.len() {
            page.next_cursor = cursor_after(&key(heading));
            break;
        }
    }
    Ok(page.with_items(items))
}

/// An approval that no longer has the access or scope behind it becomes `cancelled`.
pub async fn decide(caller: &Caller, id: &str, decision: Decision) -> Result<Approval> {
    let operator = Operator::of(caller.service(), caller.org()).await?;
    let writer = caller.write().await?;
    let mut row = own(caller, writer.db(), id).await?;
    match state_now(row.state, row.expires_at) {
        State::Pending => {}
        State::Expired => {
            return Err(Refusal::conflict("approval_expired", "this request has expired").into());
        }
        _ => {
            let detail = "this request is no longer waiting for a decision";
            return Err(Refusal::conflict("already_decided", detail).into());
        }
    }
    let state = if !decision.approve {
        State::Denied
    } else if callable(&operator, writer.db(), &row).await?.is_some() {
        State::Approved
    } else {
        State::Cancelled
    };
    move_to(&writer, &mut row, state);
    row.due_at = Some(writer.now());
    approvals::put(writer.db(), writer.org(), &row).await?;
    work::wake_after(&writer);
    writer.commit().await?;
    view(caller, row).await
}

/// The app to call, if all that allowed the request still allows it.
pub(crate) async fn callable(operator: &Operator, db: &Db, row: &Row) -> Result<Option<App>> {
    let Some(delivery) = deliveries::get(db, operator.org(), &row.delivery).await? else {
        return Ok(None);
    };
    let Some(authority) = Authority::of(operator, db, delivery).await? else { return Ok(None) };
    let apps = authority.bound(operator, db, ResourceType::ConnectedApp).await?;
    let allowed = authority.has(Scope::ActionsRequest)
        && apps.contains(&row.app)
        && reads_all(&operator.index(), &row.person, &authority.delivery.sources);
    Ok(if allowed { apps::get(db, operator.org(), &row.app).await? } else { None })
}

pub(crate) fn move_to(writer: &Writer, row: &mut Row, state: State) {
    row.state = state;
    audit(writer, row);
}

pub(crate) fn audit(writer: &Writer, row: &Row) {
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
    let state = json!({"id": row.id, "agent": row.agent, "tool": row.tool, "state": row.state});
    Event::new(action).resource(&row.app).subject(&row.person).after(state)
}
