//! Agents, their conversations, and the apps and models that they use.
//!
//! An agent is not trusted. Each message becomes a delivery, and `authority` decides afresh, at
//! every attempt and every call, what that delivery is still good for.

pub mod apps;
mod bare_domains;
pub mod chat;
pub mod client_calls;

pub mod markdown;
pub mod models;
pub mod outlets;
pub mod recall;
mod relays;
pub mod retention;
pub mod runs;
pub mod saved;
mod schemas;
pub mod setup;
pub mod usage;

use std::time::Duration;

pub use apps::content::McpApps;
use chat::{attachments, drafts, events};
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use runs::{endings, queue};
use viewshed_core::{Change, Id};
use viewshed_kernel::access::{Kept, Writer};
use viewshed_kernel::backup::Cutoff;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::Kind;
use viewshed_kernel::{Result, Service, Subject};
use viewshed_store::Transaction;
pub use viewshed_store::agents::approvals::State as ApprovalState;
pub use viewshed_store::agents::deliveries::Status as DeliveryStatus;
pub use viewshed_store::agents::grants::{Scope, Scopes};
pub use viewshed_store::agents::messages::Ending;
pub use viewshed_store::agents::trouble::Trouble;

/// Characters in a message, a reply, a draft or an agent's instructions.
pub const MAX_TEXT: usize = 100_000;

#[derive(Default)]
pub struct Agents {
    streams: events::Streams,
    bells: client_calls::Bells,
    answered: client_calls::Answered,
    drafts: drafts::Board,
    pacers: drafts::Pacers,
    outlets: outlets::Books,
    budgets: Kept<usage::budgets::Budgets>,
    searches: chat::search::Indexes,
}

impl Subject for Agents {
    fn jobs(&self) -> Vec<&'static Kind> {
        queue::KINDS.into_iter().chain([&retention::SWEEP]).collect()
    }

    fn start<'a>(&'a self, service: &'a Service) -> BoxFuture<'a, Result<()>> {
        service.repeat(Duration::from_mins(10), "deleting old drafts", drafts::prune);
        service.repeat(Duration::from_mins(1), "dropping idle chat indexes", chat::search::prune);
        service.repeat(Duration::from_secs(15), "adding to the ledger", usage::ledger::keep_up);
        service.repeat(Duration::from_mins(10), "deleting clients' old calls", client_calls::prune);
        service.repeat(Duration::from_hours(1), "deleting abandoned files", attachments::prune);
        events::listen(service).boxed()
    }

    fn on_changes<'a>(
        &'a self,
        writer: &'a Writer,
        changes: &'a mut [Change],
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            endings::on_changes(writer, changes).await?;
            usage::budgets::on_changes(writer, changes).await?;
            apps::endings::on_changes(writer, changes).await
        })
    }

    fn on_restore<'a>(
        &'a self,
        transaction: &'a Transaction,
        org: &'a Id,
        cutoff: &'a mut Cutoff,
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            endings::on_restore(transaction, org, cutoff).await?;
            apps::endings::on_restore(transaction, org, cutoff).await
        })
    }
}
