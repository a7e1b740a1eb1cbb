//! Who is in an organisation, how they sign in, and how the directory is filled from outside.

pub mod credentials;
pub mod directory;
pub mod mail;
pub mod organisations;
pub mod provisioning;
pub mod sso;
pub mod transfer;

use std::sync::OnceLock;

use foldhash::HashSet;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use viewshed_core::{Change, Id};
use viewshed_kernel::access::Writer;
use viewshed_kernel::backup::Cutoff;
use viewshed_kernel::jobs::Kind;
use viewshed_kernel::{Result, Service, Subject};
use viewshed_store::Transaction;

#[derive(Default)]
pub struct Identity {
    issuers: sso::Issuers,
    mail: OnceLock<mail::Mail>,
    /// The sessions whose renewal is under way.
    renewing: Mutex<HashSet<Id>>,
}

impl Subject for Identity {
    fn jobs(&self) -> Vec<&'static Kind> {
        vec![&mail::LINKS, &mail::INVITATIONS]
    }

    fn start<'a>(&'a self, service: &'a Service) -> BoxFuture<'a, Result<()>> {
        mail::start(service);
        std::future::ready(Ok(())).boxed()
    }

    fn on_restore<'a>(
        &'a self,
        transaction: &'a Transaction,
        org: &'a Id,
        _cutoff: &'a mut Cutoff,
    ) -> BoxFuture<'a, Result<()>> {
        mail::on_restore(transaction, org).boxed()
    }

    fn on_changes<'a>(
        &'a self,
        writer: &'a Writer,
        changes: &'a mut [Change],
    ) -> BoxFuture<'a, Result<()>> {
        let both = async {
            sso::on_changes(writer, changes).await?;
            provisioning::on_changes(writer, changes).await
        };
        both.boxed()
    }
}
