//! Asking a person to approve one call to a connected app.

use std::time::Duration;

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Id, ResourceType, check_line};
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::approvals::{self, Approval, Arguments, State};
use viewshed_store::agents::apps::{self, Tool};
use viewshed_store::agents::sources::Source;

use crate::Scope;
use crate::apps::content::with_tools;
use crate::chat::events;
use crate::chat::events::{Event, Recipients};
use crate::runs::approvals::{event, state_now};
use crate::runs::authority::Authority;
use crate::runs::calls::{AgentCaller, count_call, too_many};
use crate::runs::clearance::Clearance;
use crate::runs::queue::ACTION;
use crate::schemas::ActionState;

const TIME_TO_DECIDE: Duration = Duration::from_mins(15);
const MAX_ACTIONS: usize = 10;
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

/// The same request again is the same action, so a replay can never lead to a second call.
pub async fn request_action(
    agent: &AgentCaller,
    request: ActionRequest,
) -> Result<RequestedAction> {
    let ActionRequest { delivery_id, app, tool, arguments } = request;
    check_line("tool", &tool, MAX_TOOL_NAME)?;
    let mut arguments = serde_json::Value::Object(arguments);
    arguments.sort_all_objects();
    let arguments = arguments.to_string();
    if arguments.len() > MAX_ARGUMENT_BYTES {
        return Err(Error::invalid("arguments is over the limit of 64 KiB"));
    }

    let (writer, mut authority) = agent.hold(&delivery_id).await?;
    let (db, org) = (writer.db(), writer.org());
    // First, or an agent without the scope could learn which apps the person can see.
    authority.require(Scope::ActionsRequest)?;
    if !authority.bound(ResourceType::ConnectedApp).contains(&app) {
        return Err(Error::NotFound);
    }
    let earlier = approvals::of_delivery(db, org, &authority.delivery().id).await?;
    let same = |row: &&Approval| row.app == app && row.tool == tool && row.arguments == arguments;
    if let Some(row) = earlier.iter().find(same) {
        let first =
            RequestedAction { id: row.id.clone(), state: state_now(row.state, row.expires_at) };
        return writer.commit().await.map(|()| first);
    }
    if earlier.len() >= MAX_ACTIONS {
        return Err(too_many(&format!("a delivery allows {MAX_ACTIONS} actions")));
    }
    count_call(&writer, &mut authority).await?;

    let (delivery, expires_at) = (authority.delivery().clone(), writer.now() + TIME_TO_DECIDE);
    let row = Approval {
        id: Id::random("apr"),
        delivery: delivery.id,
        agent: delivery.agent,
        conversation: delivery.conversation,
        person: delivery.person,
        app,
        tool,
        arguments,
        state: State::Pending,
        started: false,
        result: None,
        error: None,
        created_at: writer.now(),
        expires_at,
    };
    approvals::put(db, org, &row).await?;
    writer.audit(event(&row));
    writer.schedule(&ACTION, &row.id, &row.agent, expires_at).await?;
    let event = Event::ApprovalRequested { approval_id: row.id.clone() };
    events::announce(&writer, Recipients::members(&authority.standing).only(&row.person), [event])
        .await?;
    writer.commit().await?;
    Ok(RequestedAction { id: row.id, state: row.state })
}

/// The tools that a played agent may ask for, each with its app. Their descriptions are the
/// apps' content, so the apps become sources of the delivery.
pub(crate) async fn offered_tools(
    agent: &AgentCaller,
    earlier: &Authority,
    clearance: &mut Clearance,
) -> Result<Vec<(Id, Tool)>> {
    let bound: Vec<&Id> = earlier.bound(ResourceType::ConnectedApp).collect();
    if bound.is_empty() {
        return Ok(Vec::new());
    }
    for app in bound {
        with_tools(agent.operator.service(), agent.operator.org(), app).await?;
    }
    let (writer, mut authority) = agent.hold(&earlier.delivery().id).await?;
    authority.require(Scope::ActionsRequest)?;
    let mut offered = Vec::new();
    for id in authority.bound(ResourceType::ConnectedApp).cloned().collect_vec() {
        let app = apps::get(writer.db(), writer.org(), &id).await?;
        offered.extend(app.into_iter().flat_map(|app| app.tools).map(|tool| (id.clone(), tool)));
    }
    let apps = offered.iter().map(|(app, _)| (Source::Resource(app.clone()), None)).collect();
    authority.add_sources(&writer, apps).await?;
    clearance.rely_on(&writer, &authority);
    writer.commit().await?;
    Ok(offered)
}
