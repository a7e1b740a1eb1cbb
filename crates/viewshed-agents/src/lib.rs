//! Agents, their conversations, and the apps and models that they use.
//!
//! An agent is not trusted. Each message becomes a delivery, and `authority` decides afresh, at
//! every attempt and every call, what that delivery is still good for.

mod apps;
pub mod chat;
pub mod models;
mod relays;
pub mod runs;
mod schemas;
pub mod setup;

pub use apps::content::McpApps;
use chat::events;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use runs::{endings, work};
use tokio::sync::Notify;
use viewshed_core::{Change, Id};
use viewshed_kernel::access::Writer;
use viewshed_kernel::backup::Cutoff;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service, Subject};
use viewshed_store::Transaction;
pub use viewshed_store::agents::approvals::State as ApprovalState;
pub use viewshed_store::agents::deliveries::Status as DeliveryStatus;
pub use viewshed_store::agents::grants::{Scope, Scopes};

/// Characters in a message, a reply, a draft or an agent's instructions.
pub const MAX_TEXT: usize = 100_000;

#[derive(Default)]
pub struct Agents {
    streams: events::Streams,
    /// Tells this node's scheduler that work may be due.
    wake: Notify,
}

impl Subject for Agents {
    fn start<'a>(&'a self, service: &'a Service) -> BoxFuture<'a, Result<()>> {
        service.tasks().spawn(work::run(service.clone()));
        events::listen(service).boxed()
    }

    fn on_changes<'a>(
        &'a self,
        writer: &'a Writer,
        changes: &'a mut [Change],
    ) -> BoxFuture<'a, Result<()>> {
        endings::on_changes(writer, changes).boxed()
    }

    fn on_restore<'a>(
        &'a self,
        transaction: &'a Transaction,
        org: &'a Id,
        cutoff: &'a mut Cutoff,
    ) -> BoxFuture<'a, Result<()>> {
        endings::on_restore(transaction, org, cutoff).boxed()
    }
}
