//! How a subject joins the kernel.

use std::any::Any;

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ok};
use viewshed_core::{Change, Id};
use viewshed_store::Transaction;

use crate::access::Writer;
use crate::backup::Cutoff;
use crate::jobs::Kind;
use crate::{Result, Service};

/// Every subject of a node, in the order in which their hooks run.
pub type Subjects = Vec<Box<dyn Subject>>;

/// A subject's state on one node, and its hooks. Use cases reach it with `Service::subject`.
pub trait Subject: Any + Send + Sync {
    /// The kinds of job that it schedules, which a server's runners then claim.
    fn jobs(&self) -> Vec<&'static Kind> {
        Vec::new()
    }

    /// Why this node should be sent no requests yet, if there is a reason.
    fn unready(&self) -> Option<String> {
        None
    }

    /// Starts its background work. A command never does.
    fn start<'a>(&'a self, _service: &'a Service) -> BoxFuture<'a, Result<()>> {
        ok(()).boxed()
    }

    /// Runs within every commit that changes indexed records, before they are written, so that it
    /// can still see the rows that hang on them.
    fn on_changes<'a>(
        &'a self,
        _writer: &'a Writer,
        _changes: &'a mut [Change],
    ) -> BoxFuture<'a, Result<()>> {
        ok(()).boxed()
    }

    /// Ends what a restored backup must not carry on with, in the restore's own transaction.
    fn on_restore<'a>(
        &'a self,
        _transaction: &'a Transaction,
        _org: &'a Id,
        _cutoff: &'a mut Cutoff,
    ) -> BoxFuture<'a, Result<()>> {
        ok(()).boxed()
    }
}
