//! Lists of people, groups and departments, as set arithmetic.

use fixedbitset::FixedBitSet;
use serde::{Deserialize, Serialize};

use super::Index;
use super::principals::Record;
use crate::decision::Principal;
use crate::{Id, Person, Resource, Target, Unit, UnitKind, fold};

/// A place in a list that is sorted by name, then id.
#[derive(Clone, Debug, PartialEq, PartialOrd, Serialize, Deserialize)]
pub struct NameKey(String, Id);

impl NameKey {
    pub fn new(name: &str, id: &Id) -> Self {
        Self(fold(name), id.clone())
    }
}

/// A kind of record that a [`PrincipalSet`] holds.
pub trait Listed {
    #[doc(hidden)]
    fn at(index: &Index, slot: usize) -> Option<&Self>;

    fn name_key(&self) -> NameKey;
}

impl Listed for Person {
    fn at(index: &Index, slot: usize) -> Option<&Self> {
        index.principals.person(Principal::at(slot))
    }

    fn name_key(&self) -> NameKey {
        NameKey::new(&self.name, &self.id)
    }
}

impl Listed for Unit {
    fn at(index: &Index, slot: usize) -> Option<&Self> {
        index.principals.unit(Principal::at(slot))
    }

    fn name_key(&self) -> NameKey {
        NameKey::new(&self.name, &self.id)
    }
}

/// Some people, or some groups or departments, to be narrowed, counted and paged.
pub struct PrincipalSet<'a, T> {
    index: &'a Index,
    slots: FixedBitSet,
    listed: std::marker::PhantomData<&'a T>,
}

impl Index {
    /// Everyone who can see `resource`, which may be an unsaved variant of a stored one.
    pub fn audience(&self, resource: &Resource) -> PrincipalSet<'_, Person> {
        let policy = self.policy_of(resource);
        let active = &self.principals.active;
        let mut slots = active.clone();
        if !policy.org_wide() {
            slots.clear();
            slots.extend(policy.owner.map(Principal::slot));
            slots.extend(policy.allows().iter().flat_map(|&target| self.matched_by(target)));
            slots.intersect_with(active);
        }
        for slot in policy.denies().iter().flat_map(|&target| self.matched_by(target)) {
            slots.remove(slot);
        }
        self.set_of(slots)
    }

    /// Everyone who is not removed, active or not.
    pub fn people(&self) -> PrincipalSet<'_, Person> {
        self.set_of(self.principals.people.clone())
    }

    pub fn active_people(&self) -> PrincipalSet<'_, Person> {
        self.set_of(self.principals.active.clone())
    }

    /// The accounts that the organisation started with, unless they are removed.
    pub fn first_admins(&self) -> PrincipalSet<'_, Person> {
        self.set_of(self.principals.first_admins.clone())
    }

    /// The groups, or the departments, that are not deleted.
    pub fn units(&self, kind: UnitKind) -> PrincipalSet<'_, Unit> {
        self.set_of(self.principals.units_of(kind).clone())
    }

    /// Whoever is in a group or department, or was in it when it was deleted.
    pub fn members(&self, unit: &Target) -> PrincipalSet<'_, Person> {
        let members = self.principals.find(unit).into_iter().flat_map(|unit| self.matched_by(unit));
        self.set_of(members.filter(|&slot| self.principals.people.contains(slot)).collect())
    }

    /// The slots that a rule naming `target` matches, and its own.
    pub(super) fn matched_by(&self, target: Principal) -> impl Iterator<Item = usize> {
        let members = &self.principals.details[target.slot()].members;
        members.iter().map(|member| member.slot()).chain([target.slot()])
    }

    fn set_of<T>(&self, slots: FixedBitSet) -> PrincipalSet<'_, T> {
        PrincipalSet { index: self, slots, listed: std::marker::PhantomData }
    }
}

impl<'a, T: Listed> PrincipalSet<'a, T> {
    pub fn contains(&self, member: &Target) -> bool {
        self.index.principals.find(member).is_some_and(|found| self.slots.contains(found.slot()))
    }

    pub fn remove(&mut self, member: &Target) {
        let slot = self.index.principals.find(member).map(Principal::slot);
        if let Some(slot) = slot.filter(|&slot| self.slots.contains(slot)) {
            self.slots.remove(slot);
        }
    }

    pub fn total(&self) -> usize {
        self.slots.count_ones(..)
    }

    /// The members that `other` lacks.
    pub fn without(&self, other: &Self) -> Self {
        let mut slots = self.slots.clone();
        slots.difference_with(&other.slots);
        self.index.set_of(slots)
    }

    /// Keeps those whose name or email contains `text`, ignoring case and accents.
    pub fn retain_named(&mut self, text: &str) {
        let (folded, lower_case) = (fold(text), text.to_lowercase());
        let matches = |&slot: &usize| {
            let details = &self.index.principals.details[slot];
            details.folded_name.contains(&folded)
                || matches!(&details.record, Record::Person(p) if p.email.to_lowercase().contains(&lower_case))
        };
        self.slots = self.slots.ones().filter(matches).collect();
    }

    pub fn retain(&mut self, mut keep: impl FnMut(&'a T) -> bool) {
        let kept = |&slot: &usize| T::at(self.index, slot).is_some_and(&mut keep);
        self.slots = self.slots.ones().filter(kept).collect();
    }

    /// The members by id, without the first `skip`.
    pub fn by_id(&self, skip: usize) -> impl Iterator<Item = &'a T> {
        let index = self.index;
        let id = |slot: usize| index.principals.details[slot].target.id();
        let (order, seen) = (&index.principals.by_id, None::<fn(usize) -> bool>);
        let walk = order.walk(&self.slots, self.total(), |a, b| id(a).cmp(id(b)), seen);
        walk.skip(skip).filter_map(move |slot| T::at(index, slot))
    }

    /// The members by name, from the one that follows `after`.
    pub fn sorted(&self, after: Option<&NameKey>) -> impl Iterator<Item = &'a T> {
        let index = self.index;
        let key = |slot| index.principals.name_key(slot);
        let seen = after.map(|NameKey(name, id)| move |slot| key(slot) <= (name, id));
        let walk = index.principals.by_name.walk(
            &self.slots,
            self.total(),
            |a, b| key(a).cmp(&key(b)),
            seen,
        );
        walk.filter_map(move |slot| T::at(index, slot))
    }
}
