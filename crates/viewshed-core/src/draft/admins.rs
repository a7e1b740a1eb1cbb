//! An organisation keeps an admin: an active person who holds every capability and has no end date.

use super::Draft;
use crate::{Capabilities, Person, Refusal, Timestamp};

impl Draft<'_> {
    /// Refuses pending changes that leave no admin, unless that is the identity provider's doing:
    /// what it takes away must go, and a command can always name a new admin.
    pub fn check_an_admin_stays(&self, now: Timestamp) -> Result<(), Refusal> {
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
        let (mut demoted, mut lasting, mut one_stays_a_while) = (None, None, false);
        for person in pending.people.values().chain(unchanged) {
            if person.is_active() && self.given_to(person) == all {
                if person.ends_at.is_none() {
                    return Ok(());
                }
                one_stays_a_while |= !person.has_ended(now);
            }
            let was = Some(person).filter(|it| !it.disabled).filter(was_admin);
            let had_no_end =
                |it: &&Person| index.person(&it.id).is_some_and(|it| it.ends_at.is_none());
            demoted = demoted.or(was);
            lasting = lasting.or(was.filter(had_no_end));
        }
        if let Some(Person { name, .. }) = lasting.filter(|_| one_stays_a_while) {
            let detail =
                format!("{name} is the last admin with no end date; make someone else one first");
            return Err(Refusal::conflict("last_admin", detail));
        }
        demoted.filter(|_| !one_stays_a_while).map_or(Ok(()), |Person { name, .. }| {
            let detail = format!("{name} is the last active admin; make someone else one first");
            Err(Refusal::conflict("last_admin", detail))
        })
    }
}
