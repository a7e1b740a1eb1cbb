//! An organisation keeps an admin: an active person who holds every capability.

use super::Draft;
use crate::{Capabilities, Person, Refusal};

impl Draft<'_> {
    /// Refuses pending changes that leave no admin, unless that is the identity provider's doing:
    /// what it takes away must go, and a command can always name a new admin.
    pub fn check_an_admin_stays(&self) -> Result<(), Refusal> {
        let (index, pending, all) = (self.index, &*self.pending, Capabilities::all());
        let was_admin = |person: &&Person| index.capabilities(&person.id) == all;
        let could_demote = pending.people.values().any(|person| was_admin(&person))
            || pending.roles.keys().any(|role| index.role(role).is_some())
            || pending
                .units
                .keys()
                .any(|it| index.unit(it).is_some_and(|old| !old.roles.is_empty()));
        if pending.by_provider || !could_demote {
            return Ok(());
        }
        let stored = index.people();
        let unchanged = stored.sorted(None).filter(|it| !pending.people.contains_key(&it.id));
        let mut demoted = None;
        for person in pending.people.values().chain(unchanged) {
            if person.is_active() && self.given_to(person) == all {
                return Ok(());
            }
            demoted = demoted.or(Some(person).filter(|it| !it.disabled).filter(was_admin));
        }
        demoted.map_or(Ok(()), |Person { name, .. }| {
            let detail = format!("{name} is the last active admin; make someone else one first");
            Err(Refusal::conflict("last_admin", detail))
        })
    }
}
