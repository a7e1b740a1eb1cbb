//! When people's connections to apps end, other than by their own hand.

use viewshed_core::{Change, Id};
use viewshed_kernel::Result;
use viewshed_kernel::access::{SharedWriter, Writer};
use viewshed_kernel::audit::Event;
use viewshed_kernel::backup::Cutoff;
use viewshed_store::Transaction;
use viewshed_store::agents::apps::connections::{self, Of};
use viewshed_store::agents::cancel;

use crate::runs::queue;
use crate::setup::consent;

pub(super) async fn end(writer: &SharedWriter, of: Of<'_>) -> Result<()> {
    for (app, person) in connections::end(writer.db(), writer.org(), of).await? {
        writer.audit(Event::new("connection.ended").resource(&app).subject(&person));
    }
    Ok(())
}

/// What people agreed to was for another address, or another kind of account.
pub(super) async fn start_afresh(writer: &Writer, app: &Id) -> Result<()> {
    queue::cancel(writer, cancel::Of::Apps(std::slice::from_ref(app))).await?;
    consent::forget_app(writer, app).await?;
    end(writer, Of::App(app)).await
}

/// Not only on removal, since some directories never remove a leaver.
pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    let inactive = changes.iter().filter_map(|change| match change {
        Change::Person(person) if !person.is_active() => Some(person.id.clone()),
        _ => None,
    });
    let inactive: Vec<Id> = inactive.collect();
    if inactive.is_empty() { Ok(()) } else { end(writer, Of::People(&inactive)).await }
}

/// A backup cannot know who has disconnected since, or which refresh tokens are spent.
pub(crate) async fn on_restore(
    transaction: &Transaction,
    org: &Id,
    cutoff: &mut Cutoff,
) -> Result<()> {
    cutoff.ended.app_connections = connections::end(transaction, org, Of::Everyone).await?.len();
    Ok(())
}
