//! How long groups from sign-in claims are trusted. Old ones may lack a group that a deny names.
//!
//! This is apart from being active: nothing ends for good, and a sign-in mends it.

use std::time::Duration;

use viewshed_core::{Person, Timestamp};

/// For a person's own access.
pub const LIFE: Duration = Duration::from_hours(12);
/// For the webhook agents that they answer for, which should outlast a weekend.
const OWNERS_LIFE: Duration = Duration::from_hours(7 * 24);

/// Whether a person must sign in again before anything is done as them.
pub fn are_stale(person: &Person) -> bool {
    person.claims_expire_at.is_some_and(|end| end <= Timestamp::now())
}

/// When a person stops answering for their agents, unless they sign in first.
pub fn answers_until(owner: &Person) -> Option<Timestamp> {
    owner.claims_expire_at.map(|end| end + (OWNERS_LIFE - LIFE))
}

/// An expiry that makes a person's claims stale at once, and no younger than they are. Their agents
/// go on for the rest of the week, so that they are warned first.
pub fn expired(person: &Person, now: Timestamp) -> Timestamp {
    // Another node's clock may be behind this one.
    let just_past = now - Duration::from_hours(1);
    person.claims_expire_at.map_or(just_past, |end| end.min(just_past))
}
