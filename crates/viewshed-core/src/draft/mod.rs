//! Changes in the making: checked one by one, then completed with their consequences.

mod admins;
mod ends;
mod finish;
mod models;
mod people;
mod resources;
mod roles;
mod standing;
mod succession;
mod units;

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
pub use succession::Inheritance;

use crate::index::FormerAddresses;
use crate::{
    Capabilities, Choice, Credential, Id, Index, Person, Resource, ResourceRef, Role, Source,
    StandingDeny, Target, Unit,
};

/// What a [`Draft`] has gathered so far. `None` marks a deletion.
#[derive(Default)]
pub struct Pending {
    people: BTreeMap<Id, Person>,
    /// Who was last given each lower-case email here.
    emails: HashMap<String, Id>,
    former_addresses: FormerAddresses,
    /// For each person who took an address here, those who had given it up.
    predecessors: BTreeMap<Id, Vec<Id>>,
    /// Whether SCIM or sign-in claims drafted any of this.
    by_provider: bool,
    removed_people: BTreeSet<Id>,
    units: BTreeMap<Target, Unit>,
    roles: BTreeMap<Id, Option<Role>>,
    /// Boxed, since a tree's nodes are a third empty.
    resources: BTreeMap<Id, Option<Box<Resource>>>,
    /// Deleted here, even if made anew since.
    deleted_resources: BTreeSet<Id>,
    standing_denies: BTreeMap<Id, Option<StandingDeny>>,
    /// Stored resources that are not edited, but that a standing deny changes.
    due_resources: Vec<Id>,
    audiences: models::Audiences,
    credentials: BTreeMap<Id, Option<Credential>>,
    choices: BTreeMap<(Id, Id), Option<Choice>>,
}

/// An [`Index`] with [`Pending`] changes laid over it. Each change is checked against the model's
/// rules, and sees the ones before it. The index must not change while a draft is pending.
pub struct Draft<'a> {
    index: &'a Index,
    pending: &'a mut Pending,
    holds: Capabilities,
    source: Source,
}

impl<'a> Draft<'a> {
    /// `holds` bounds what can be handed out or lifted: a person's own capabilities, or all of
    /// them for a source of the directory. `source` says whose groups can be edited.
    pub fn new(
        index: &'a Index,
        pending: &'a mut Pending,
        holds: Capabilities,
        source: Source,
    ) -> Self {
        pending.by_provider |= source != Source::Local;
        Self { index, pending, holds, source }
    }

    /// The state before any pending change.
    pub fn stored(&self) -> &'a Index {
        self.index
    }

    /// Whether a new rule may name `target`.
    pub fn exists(&self, target: &Target) -> bool {
        match target {
            Target::Person(id) => self.person(id).is_some(),
            unit => self.unit(unit).is_some(),
        }
    }

    pub fn put_credential(&mut self, credential: Credential) {
        self.pending.credentials.insert(credential.id.clone(), Some(credential));
    }

    pub fn delete_credential(&mut self, id: &Id) {
        self.pending.credentials.insert(id.clone(), None);
    }
}

/// How many people, or resources and their rules, one step of long work changes. Every node
/// applies a step while its readers wait.
const STEP: usize = 4_000;

/// The ids of as many of `resources` as one step takes.
fn one_step<'a>(resources: impl Iterator<Item = ResourceRef<'a>>) -> impl Iterator<Item = Id> {
    resources.scan(0, |taken, resource| {
        let has_room = *taken < STEP;
        *taken += 1 + resource.rule_count();
        has_room.then(|| resource.id().clone())
    })
}

/// Sorts a list of ids and drops repeats, so that equal lists compare equal.
fn tidy<T: Ord>(ids: &mut Vec<T>) {
    ids.sort_unstable();
    ids.dedup();
}
