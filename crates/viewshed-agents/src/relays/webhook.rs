//! Sending a delivery to its agent's own server.

use http::StatusCode;
use serde::Serialize;
use viewshed_core::Timestamp;
use viewshed_egress::webhook::Message;
use viewshed_kernel::access::claims;
use viewshed_kernel::inside::*;
use viewshed_store::agents::manifests::Agent;

use crate::relays::envelope::{Envelope, Subject};
use crate::relays::failure::Failure;
use crate::runs::authority::owner;
use crate::runs::deliver::Attempt;
use crate::setup::keys::signing_keys;

#[derive(Serialize)]
struct Body<'a> {
    r#type: &'static str,
    timestamp: Timestamp,
    data: &'a Envelope,
}

pub(crate) async fn send(attempt: &Attempt, agent: &Agent) -> Result<(), Failure> {
    let Attempt { operator, authority, envelope: data, clearance } = attempt;
    let delivery = authority.delivery();
    let r#type = match data.subject {
        Subject::Message { .. } => "message.created",
        Subject::Action { .. } => "action.resolved",
    };
    let body = Body { r#type, timestamp: delivery.created_at, data };
    let body = serde_json::to_vec(&body).map_err(Failure::passing)?;
    let keys = signing_keys(operator.service(), operator.org(), agent).await?;
    let message = Message {
        endpoint_id: &agent.endpoint_id,
        id: &delivery.id,
        unix_seconds: Timestamp::now().to_jiff().as_second(),
        body: &body,
    };
    let url = agent.relay.url().unwrap_or_default();
    let mut request = operator.service().config().egress.post(url)?;
    for (name, value) in message.headers(&keys) {
        request = request.header(name, &value);
    }
    // Their server is the one way to reach an owner who has stopped signing in.
    let deadline = owner(&operator.index(), &agent.id)
        .filter(|owner| claims::are_stale(owner))
        .and_then(claims::answers_until);
    if let Some(deadline) = deadline {
        request = request.header("viewshed-owner-sign-in-by", &deadline.to_string());
    }
    let response = clearance.guard(request, body).send().await?;
    match response.status() {
        status if status.is_success() => Ok(()),
        status => Err(Failure::answered(&response, status == StatusCode::GONE)),
    }
}
