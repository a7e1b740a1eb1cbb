//! Single sign-on with OpenID Connect, and the issuer's access tokens for MCP.

pub mod access_tokens;
pub mod accounts;
pub mod attempts;
mod claims;
mod exchange;
pub mod flow;
mod groups;
mod issuer;
mod provider;
mod rejection;
pub mod settings;

pub(crate) use issuer::Cache as Issuers;
use provider::Provider;
pub use rejection::{Reason, Rejection};
use viewshed_core::{Change, Id, Person, Timestamp};
use viewshed_kernel::Result;
use viewshed_kernel::access::Writer;
use viewshed_store::{Db, sso};

/// Runs within every commit that changes indexed records, before they are written.
pub(crate) async fn on_changes(writer: &Writer, changes: &mut [Change]) -> Result<()> {
    let mut people: Vec<&mut Person> = (changes.iter_mut())
        .filter_map(|change| if let Change::Person(person) = change { Some(person) } else { None })
        .collect();
    let (db, org) = (writer.db(), writer.org());

    // Someone new has not signed in, so their groups are unknown.
    let is_unstamped = |person: &Person| !person.removed && person.claims_expire_at.is_none();
    if people.iter().any(|person| is_unstamped(person))
        && Provider::load(db, org).await?.is_some_and(|provider| provider.settings.gives_groups())
    {
        for person in people.iter_mut().filter(|person| is_unstamped(person)) {
            person.claims_expire_at = Some(Timestamp::default());
        }
    }

    let was_active = |id: &Id| writer.index().person(id).is_some_and(Person::is_active);
    let ended = people.iter().filter(|person| !person.is_active() && was_active(&person.id));
    let ended: Vec<&Id> = ended.map(|person| &person.id).collect();
    if !ended.is_empty() {
        sso::cut_off(db, org, &ended, writer.now()).await?;
    }
    let removed: Vec<&Id> =
        people.iter().filter(|person| person.removed).map(|person| &person.id).collect();
    if !removed.is_empty() {
        sso::unpin(db, org, &removed).await?;
    }
    Ok(())
}

pub(crate) async fn is_on(db: &Db, org: &Id) -> Result<bool> {
    Ok(Provider::load(db, org).await?.is_some_and(|provider| provider.settings.enabled))
}
