//! Library choices, and the lists that follow from them.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;

use super::catalogue::Handle;
use super::listing::Part;
use super::postings::Tie;
use super::{Index, ResourceRef, ResourceSet};
use crate::decision::{Principal, Viewer, decide};
use crate::{Choice, Id, LibraryState, ResourceType};

#[derive(Default)]
pub(super) struct Choices {
    by_person: BTreeMap<(Principal, Handle), Choice>,
    by_resource: BTreeSet<(Handle, Principal)>,
}

impl Choices {
    pub fn set(&mut self, person: Principal, resource: Handle, choice: Option<Choice>) {
        if let Some(choice) = choice {
            self.by_person.insert((person, resource), choice);
            self.by_resource.insert((resource, person));
        } else {
            self.by_person.remove(&(person, resource));
            self.by_resource.remove(&(resource, person));
        }
    }

    pub fn forget_resource(&mut self, resource: Handle) {
        let from_here = self.by_resource.range((resource, Principal::at(0))..);
        let choosers: Vec<_> =
            from_here.take_while(|pair| pair.0 == resource).map(|pair| pair.1).collect();
        choosers.into_iter().for_each(|person| self.set(person, resource, None));
    }

    fn of(&self, person: Principal) -> impl Iterator<Item = (Handle, Choice)> {
        let from_here = self.by_person.range((person, Handle::FIRST)..);
        from_here.take_while(move |(key, _)| key.0 == person).map(|(key, &choice)| (key.1, choice))
    }
}

impl Index {
    /// What `person` can see and has in `state`.
    pub fn library(
        &self,
        person: &str,
        state: LibraryState,
        kind: Option<ResourceType>,
    ) -> ResourceSet<'_> {
        let mut set = self.visible(person, kind);
        set.parts.retain(|part| part.kind.is_shelvable());
        let Some(viewer) = self.principals.viewer(person) else { return set };
        for part in &mut set.parts {
            let (shelf, removed) = self.shelf_and_removed(viewer, part.kind);
            let mut slots = std::mem::take(&mut part.slots);
            match state {
                LibraryState::Shelf => slots.intersect_with(&shelf),
                LibraryState::Removed => slots.intersect_with(&removed),
                LibraryState::Offered => {
                    slots.difference_with(&shelf);
                    slots.difference_with(&removed);
                }
            }
            *part = Part::new(part.kind, slots);
        }
        set
    }

    /// The state of one resource; none if it is hidden or a knowledge base.
    pub fn library_state(&self, person: &str, resource: ResourceRef) -> Option<LibraryState> {
        self.library_state_given(person, resource, self.choice(person, resource))
    }

    /// The state that the resource would be in if the person's choice were `choice`.
    pub fn library_state_given(
        &self,
        person: &str,
        resource: ResourceRef,
        choice: Option<Choice>,
    ) -> Option<LibraryState> {
        let (viewer, policy) = (self.principals.viewer(person)?, &resource.entry.policy);
        if !resource.kind().is_shelvable() || !decide(Some(viewer), || Some(policy)).is_visible() {
            return None;
        }
        let pushed = policy.org_wide()
            || policy.allow_rules().any(|(target, rule)| viewer.matches(target) && rule.pushed);
        Some(LibraryState::of(resource.kind(), policy.owner == Some(viewer.me), choice, pushed))
    }

    pub(crate) fn choice(&self, person: &str, resource: ResourceRef) -> Option<Choice> {
        let me = self.principals.viewer(person)?.me;
        self.choices.by_person.get(&(me, resource.handle)).copied()
    }

    /// The resources that `person` has made a choice about.
    pub(crate) fn chosen_by(&self, person: &str) -> impl Iterator<Item = &Id> {
        let choices =
            self.principals.viewer(person).into_iter().flat_map(|v| self.choices.of(v.me));
        choices.map(|(handle, _)| &self.entry(handle).id)
    }

    /// The table of [`LibraryState::of`] as sets, written from its last row to its first.
    fn shelf_and_removed(&self, viewer: &Viewer, kind: ResourceType) -> (FixedBitSet, FixedBitSet) {
        let org_wide = &self.catalogues[kind as usize].org_wide;
        let mut removed = FixedBitSet::with_capacity(org_wide.len());
        let mut shelf = removed.clone();
        if kind.can_be_pushed() {
            shelf.union_with(org_wide);
            shelf.extend(
                viewer.principals.iter().flat_map(|me| self.tied(me.slot(), kind, Tie::Pushed)),
            );
        }
        let chosen = self.choices.of(viewer.me).filter(|(handle, _)| handle.kind() == kind);
        let chosen = chosen.map(|(handle, choice)| (handle.slot(), choice == Choice::Added));
        let owned = self.tied(viewer.me.slot(), kind, Tie::Owner).map(|slot| (slot, true));
        for (slot, on_shelf) in chosen.chain(owned) {
            shelf.set(slot, on_shelf);
            removed.set(slot, !on_shelf);
        }
        (shelf, removed)
    }
}
