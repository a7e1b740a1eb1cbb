//! Asking for one call to a connected app, or for a statement to be confirmed.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use utoipa::ToSchema;
use viewshed_core::{Id, RefusalKind, ResourceType, check_line};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::{Error, Result};
use viewshed_knowledge::statements::NewStatement;
use viewshed_store::agents::approvals::{self, Approval, Arguments, State};
use viewshed_store::agents::client_calls;
use viewshed_store::agents::steps::{Step, StepKind, StepState};

use crate::Scope;
use crate::apps::accounts::is_connected;
use crate::chat::events::{self, Event, Recipients};
use crate::runs::approvals::{TIME_TO_DECIDE, event, move_to, state_now};
use crate::runs::authority::Authority;
use crate::runs::calls::{AgentCaller, count_call, too_many};
use crate::runs::permits::{Permit, permit};
use crate::runs::queue::ACTION;
use crate::runs::waiting::step_state;
use crate::schemas::ActionState;

/// For one message of a person's, however its deliveries chain.
const MAX_ACTIONS: usize = 20;
const MAX_TOOL_NAME: usize = 128;
const MAX_ARGUMENT_BYTES: usize = 64 << 10;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct ActionRequest {
    pub delivery_id: String,
    pub app: Id,
    pub tool: String,
    #[serde(default)]
    #[schema(value_type = Object)]
    pub arguments: Arguments,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RequestedAction {
    pub id: Id,
    #[schema(value_type = ActionState)]
    pub state: State,
}

/// What an agent wants done, as it said it.
pub(crate) enum Wish {
    Action { app: Id, tool: String, arguments: Arguments },
    Memory { text: String },
}

/// A wish that is within the limits, as it is stored.
pub(crate) struct Proposal {
    is_memory: bool,
    app: Id,
    tool: String,
    arguments: String,
}

impl Wish {
    pub fn check(self, agent: &Id) -> Result<Proposal> {
        let (is_memory, app, tool, mut arguments) = match self {
            Self::Action { app, tool, arguments } => (false, app, tool, Value::Object(arguments)),
            Self::Memory { text } => {
                let statement = NewStatement { text, ..NewStatement::default() };
                statement.check()?;
                (true, agent.clone(), "remember".into(), json!({"text": statement.text.trim()}))
            }
        };
        check_line("tool", &tool, MAX_TOOL_NAME)?;
        arguments.sort_all_objects();
        let arguments = arguments.to_string();
        if arguments.len() > MAX_ARGUMENT_BYTES {
            return Err(Error::invalid("arguments is over the limit of 64 KiB"));
        }
        Ok(Proposal { is_memory, app, tool, arguments })
    }
}

impl Proposal {
    pub fn is_same_as(&self, row: &Approval) -> bool {
        (&self.app, &self.tool, &self.arguments) == (&row.app, &row.tool, &row.arguments)
    }
}

/// The same request again is the same action, so a replay can never lead to a second call.
pub async fn request_action(
    agent: &AgentCaller,
    request: ActionRequest,
) -> Result<RequestedAction> {
    let ActionRequest { delivery_id, app, tool, arguments } = request;
    let proposal = Wish::Action { app, tool, arguments }.check(&agent.agent)?;
    let (writer, mut authority) = agent.hold(&delivery_id).await?;
    // First, or an agent without the scope could learn which apps the person can see.
    authority.require(Scope::ActionsRequest)?;
    if !authority.bound(ResourceType::ConnectedApp).any(|app| *app == proposal.app) {
        return Err(Error::NotFound);
    }
    let earlier =
        approvals::of_delivery(writer.db(), writer.org(), &authority.delivery().id).await?;
    let row = match earlier.iter().find(|row| proposal.is_same_as(row)) {
        Some(first) => first.clone(),
        None => {
            let row = propose(&writer, &mut authority, proposal, &earlier).await?;
            count_call(&writer, &mut authority).await?;
            row
        }
    };
    writer.commit().await?;
    Ok(RequestedAction { id: row.id, state: state_now(row.state, row.expires_at) })
}

/// Stores the approval, which is decided already if nobody need be asked. `earlier` are the
/// delivery's. The caller saves the delivery, which has a new step.
pub(crate) async fn propose(
    writer: &SharedWriter,
    authority: &mut Authority,
    proposal: Proposal,
    earlier: &[Approval],
) -> Result<Approval> {
    let (db, org, delivery) = (writer.db(), writer.org(), authority.delivery().clone());
    let (mut step, mut permit, mut is_ready) = (Step::done(StepKind::Remember), Permit::Asks, true);
    if proposal.is_memory {
        authority.require(Scope::MemoryWrite)?;
    } else {
        step = Step::done(StepKind::Action).of(&proposal.app, Some(&proposal.tool));
        (permit, is_ready) = allowed(writer, authority, &proposal, &step).await?;
    }
    if approvals::count_of_message(db, org, &delivery).await? >= MAX_ACTIONS {
        return Err(too_many(&format!("a message can lead to {MAX_ACTIONS} actions")));
    }
    // Whether to risk doing it twice, or to go back on a no, is the person's to say.
    let is_in_doubt = |row: &Approval| matches!(row.state, State::Unknown | State::Denied);
    if earlier.iter().any(|row| proposal.is_same_as(row) && is_in_doubt(row)) {
        permit = Permit::Asks;
    }

    let Proposal { is_memory, app, tool, arguments } = proposal;
    let mut row = Approval {
        id: Id::random("apr"),
        delivery: delivery.id,
        agent: delivery.agent,
        conversation: delivery.conversation,
        person: delivery.person,
        is_memory,
        app,
        tool,
        arguments,
        state: State::Pending,
        automatic: permit == Permit::Unasked,
        offers_unasked: permit == Permit::AsksByChoice,
        own_account: false,
        awaits_connection: !is_ready,
        started: false,
        result: None,
        error: None,
        created_at: writer.now(),
        expires_at: writer.now() + TIME_TO_DECIDE,
    };
    writer.audit(event(&row));
    if row.automatic {
        move_to(writer, &mut row, State::Approved);
    }
    approvals::put(db, org, &row).await?;
    let due = if row.automatic { row.created_at } else { row.expires_at };
    writer.schedule(&ACTION, &row.id, &row.agent, due).await?;
    authority.add_step(Step { state: step_state(&row), approval: Some(row.id.clone()), ..step });
    if row.needs_person() {
        if std::mem::take(&mut authority.standing.is_unlisted) {
            client_calls::list(db, org, &row.conversation).await?;
            authority.standing.members.push(row.person.clone());
        }
        let to = Recipients::members(&authority.standing).only(&row.person);
        let event = Event::ApprovalRequested { approval_id: row.id.clone() };
        events::announce(writer, to, [event]).await?;
    }
    Ok(row)
}

/// Refuses a call that must not even be offered for approval. Also says whether the account that
/// it needs is there.
async fn allowed(
    writer: &SharedWriter,
    authority: &mut Authority,
    Proposal { app, tool, .. }: &Proposal,
    step: &Step,
) -> Result<(Permit, bool)> {
    let forbid = |code, detail| Err(Error::refused(RefusalKind::Forbidden, code, detail));
    match permit(writer.operator(), writer.db(), authority, (app, tool)).await? {
        (Permit::Absent, _) => Err(Error::NotFound),
        (Permit::Off, _) => forbid("tool_off", "this tool has been turned off"),
        (Permit::Refused, _) => {
            authority.add_step(Step { state: StepState::Refused, ..step.clone() });
            forbid("outlet_refused", "a knowledge base that was read keeps its text from this app")
        }
        (permit, None) => Ok((permit, true)),
        (permit, Some(app)) => {
            let person = &authority.delivery().person;
            Ok((permit, is_connected(writer.db(), writer.org(), &app, person).await?))
        }
    }
}
