//! Who could see it then. The records that a question touches are read from the audit trail into
//! a scratch index, which decides as the live one does.

mod audience;
mod inventory;

pub use audience::{PastAudience, PastMember};
pub use inventory::PastInventory;
use viewshed_core::{Change, Id, Index, Resource, Target, Timestamp};
use viewshed_kernel::access::Review;
use viewshed_kernel::audit::Moment;
use viewshed_kernel::{Caller, Error, Result};

use super::Explained;

pub async fn explain_at(
    caller: &Caller,
    id: &str,
    person: &Id,
    at: Timestamp,
) -> Result<Explained> {
    let (moment, resource) = resource_at(caller, id, at).await?;
    let index = index_of(&moment, &resource, vec![person.clone()]).await?;
    Ok(Explained::new(&index, person, &resource))
}

/// A resource that did not exist then is not found.
async fn resource_at(caller: &Caller, id: &str, at: Timestamp) -> Result<(Moment, Resource)> {
    Moment::check(at)?;
    if !caller.capabilities().has(viewshed_core::Capability::AuditRead) {
        // What is hidden is missing, before any capability is asked for.
        caller.authorize::<Review>(id)?;
    }
    let moment = Moment::at(caller, at).await?;
    let id = Id::new(id).map_err(|_| Error::NotFound)?;
    let resource = moment.resources(&[id]).await?.pop().ok_or(Error::NotFound)?;
    Ok((moment, resource))
}

/// Its owner, and whom its rules name.
fn named_by(resource: &Resource) -> impl Iterator<Item = Target> + use<'_> {
    let rules = resource.sharing.allow.iter().chain(&resource.sharing.deny);
    rules.map(|rule| rule.target.clone()).chain(resource.owner.clone().map(Target::Person))
}

/// All that explaining `resource` to `people` takes.
async fn index_of(moment: &Moment, resource: &Resource, people: Vec<Id>) -> Result<Index> {
    let targets = named_by(resource).chain(people.into_iter().map(Target::Person)).collect();
    let principals = moment.principals(targets).await?;
    let mut index = Index::default();
    index.apply(principals.into_iter().chain([Change::Resource(resource.clone())]));
    Ok(index)
}

/// Adds to a scratch index, off the threads that answer requests.
async fn extend(index: &mut Index, changes: Vec<Change>) -> Result<()> {
    let mut taken = std::mem::take(index);
    let applying = tokio::task::spawn_blocking(move || {
        taken.apply(changes);
        taken
    });
    *index = applying.await?;
    Ok(())
}
