//! Agents, their conversations, and the apps and models that they use.
//!
//! An agent is not trusted. Each message becomes a delivery, and `authority` decides afresh, at
//! every attempt and every call, what that delivery is still good for.

mod app_client;
pub mod app_content;
mod app_http;
pub mod approvals;
mod authority;
pub mod calls;
pub mod consent;
pub mod conversations;
mod endings;
pub mod events;
pub mod keys;
pub mod manifest;
pub mod messages;
pub mod models;
pub mod profile;
mod schemas;
mod work;

pub(crate) use endings::on_changes;
use tokio::sync::Notify;
use url::Url;
use viewshed_core::{Id, Refusal, check_line};
pub use viewshed_store::agents::approvals::State as ApprovalState;
pub use viewshed_store::agents::deliveries::Status as DeliveryStatus;
pub use viewshed_store::agents::grants::{Scope, Scopes};
use viewshed_store::agents::manifests;

use crate::access::Read;
use crate::{Authorized, Result, Service};

/// Characters in a message, a reply, a draft or an agent's instructions.
pub const MAX_TEXT: usize = 100_000;
const MAX_SECRET: usize = 8_000;

#[derive(Default)]
pub(crate) struct State {
    streams: events::Streams,
    /// Tells this node's scheduler that work may be due.
    wake: Notify,
}

/// Starts the background work.
pub(crate) async fn start(service: &Service) -> Result<()> {
    events::listen(service).await?;
    service.tasks.spawn(work::run(service.clone()));
    Ok(())
}

/// Everything bound to an agent, whoever can see it.
pub(crate) async fn bindings_of(agent: &Authorized<Read>) -> Result<Vec<Id>> {
    Ok(manifests::bindings(agent.caller().db(), agent.org(), agent.id()).await?)
}

/// Judges the address of a relay, app or model that is being saved.
fn check_address(service: &Service, field: &str, url: &str) -> Result<Url> {
    service.config.egress.check(url).map_err(|error| {
        let refused = error == viewshed_egress::Error::Refused;
        let code = if refused { "egress_refused" } else { "invalid_request" };
        Refusal::unprocessable(code, error.to_string()).at(field).into()
    })
}

/// A bearer secret as people paste it. A blank one is none.
fn check_secret(field: &str, secret: Option<String>) -> Result<Option<String>> {
    let Some(secret) = secret.as_deref().map(str::trim).filter(|secret| !secret.is_empty()) else {
        return Ok(None);
    };
    check_line(field, secret, MAX_SECRET)?;
    Ok(Some(secret.into()))
}
