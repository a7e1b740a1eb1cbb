//! What ends with a person, a resource or an ownership. An import can use an id again, and nothing
//! of the old holder may pass to the new one.

use viewshed_core::{Change, Id, ResourceType, Timestamp};
use viewshed_kernel::Result;
use viewshed_kernel::access::Writer;
use viewshed_kernel::audit::Event;
use viewshed_kernel::backup::Cutoff;
use viewshed_store::agents::cancel::Of;
use viewshed_store::agents::manifests::Relay;
use viewshed_store::agents::sources::{Source, Sources};
use viewshed_store::agents::{conversations, grants, manifests, sources};
use viewshed_store::backup::aftermath;
use viewshed_store::{Transaction, jobs};

use crate::ApprovalState;
use crate::runs::{approvals, queue};
use crate::setup::default_agent;
use crate::setup::manifest::{BINDABLE, leave_address};

const MAY_HAVE_RUN: &str = "Viewshed was restored from a backup, and the call may have been made";

pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    let (mut inactive, mut removed, mut apps) = (Vec::new(), Vec::new(), Vec::new());
    let mut gone = Sources::new();
    for change in changes {
        match change {
            Change::Person(person) if !person.is_active() => {
                inactive.push(person.id.clone());
                removed.extend(person.removed.then(|| person.id.clone()));
            }
            Change::Resource(agent) if writer.index().changes_hands(agent) => {
                hand_over(writer, &agent.id).await?;
            }
            Change::ResourceDeleted(id) => {
                let kind = writer.index().resource(id).map(|resource| resource.kind());
                apps.extend((kind == Some(ResourceType::ConnectedApp)).then(|| id.clone()));
                if kind == Some(ResourceType::Agent) {
                    default_agent::forget(writer, id).await?;
                }
                if kind.is_some_and(|kind| BINDABLE.contains(&kind)) {
                    gone.insert(Source::Resource(id.clone()));
                }
            }
            _ => {}
        }
    }
    if !inactive.is_empty() {
        queue::cancel(writer, Of::People(&inactive)).await?;
    }
    if !apps.is_empty() {
        queue::cancel(writer, Of::Apps(&apps)).await?;
    }
    if !removed.is_empty() {
        grants::clear_people(writer.db(), writer.org(), &removed).await?;
        conversations::remove_people(writer.db(), writer.org(), &removed).await?;
        gone.extend(removed.into_iter().map(Source::Memory));
    }
    Ok(sources::retire(writer.db(), writer.org(), &gone, writer.revision()).await?)
}

/// The last owner's server gets nothing more, whatever changed the owner. The draft has already
/// ended the agent's tokens.
async fn hand_over(writer: &Writer, id: &Id) -> Result<()> {
    let mut agent = manifests::get(writer.db(), writer.org(), id).await?;
    let (had_address, keys) = (agent.relay.url().is_some(), agent.sealed_keys.take());
    if had_address {
        agent.relay = Relay::Unset;
        agent.manifest_version += 1;
        writer.audit(Event::new("agent.address_cleared").resource(id));
        leave_address(writer, &mut agent).await?;
    }
    if had_address || keys.is_some() {
        manifests::put(writer.db(), writer.org(), &agent).await?;
    }
    Ok(())
}

/// A backup cannot know what ran after it was taken, so no waiting work goes on.
pub(crate) async fn on_restore(
    transaction: &Transaction,
    org: &Id,
    cutoff: &mut Cutoff,
) -> Result<()> {
    let actions = aftermath::end_approvals(transaction, org, MAY_HAVE_RUN).await?;
    let unknown = actions.iter().filter(|row| row.state == ApprovalState::Unknown).count();
    cutoff.ended.approvals_unknown = unknown;
    cutoff.ended.approvals_cancelled = actions.len() - unknown;
    cutoff.ended.deliveries = aftermath::end_deliveries(transaction, org, Timestamp::now()).await?;
    // So no agent is told of any outcome: it may have been told another.
    for kind in queue::KINDS {
        jobs::remove_kind(transaction, org, kind.name).await?;
    }
    cutoff.events.extend(actions.iter().map(approvals::event));
    Ok(())
}
