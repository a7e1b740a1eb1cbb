//! Looking up people, units and roles, and resolving capabilities. Nothing here knows of rules,
//! except whether a deny names a unit.

use super::principals::Record;
use super::{FormerAddresses, Index};
use crate::decision::Viewer;
use crate::{Capabilities, Id, Person, Role, Target, Unit};

impl Index {
    /// A person who is not removed.
    pub fn person(&self, id: &str) -> Option<&Person> {
        self.person_or_removed(id).filter(|person| !person.removed)
    }

    pub fn person_or_removed(&self, id: &str) -> Option<&Person> {
        self.principals.person(self.principals.viewer(id)?.me)
    }

    /// Everyone with this email, ignoring case: one person, and perhaps a first admin.
    pub fn people_with_email(&self, email: &str) -> impl Iterator<Item = &Person> + use<'_> {
        let holders = self.principals.by_email.get(&email.to_lowercase());
        holders.into_iter().flatten().filter_map(|&holder| self.principals.person(holder))
    }

    /// The person that an email means: the directory's own record before a first admin's.
    pub fn person_by_email(&self, email: &str) -> Option<&Person> {
        self.people_with_email(email).min_by_key(|person| (person.first_admin, &person.id))
    }

    pub(crate) fn former_addresses(&self) -> &FormerAddresses {
        &self.principals.former_addresses
    }

    /// A group or department that is not deleted.
    pub fn unit(&self, target: &Target) -> Option<&Unit> {
        self.unit_or_deleted(target).filter(|unit| !unit.deleted)
    }

    pub fn unit_or_deleted(&self, target: &Target) -> Option<&Unit> {
        self.principals.unit(self.principals.find(target)?)
    }

    /// How many people are in a group or department.
    pub fn size_of(&self, unit: &Target) -> usize {
        self.principals
            .find(unit)
            .map_or(0, |unit| self.principals.details[unit.slot()].members.len())
    }

    /// Whether a new rule may name `target`.
    pub fn exists(&self, target: &Target) -> bool {
        match target {
            Target::Person(id) => self.person(id).is_some(),
            unit => self.unit(unit).is_some(),
        }
    }

    /// The name of `target`, also after it is deleted.
    pub fn name_of(&self, target: &Target) -> Option<&str> {
        match &self.principals.details[self.principals.find(target)?.slot()].record {
            Record::Person(person) => Some(&person.name),
            Record::Unit(unit) => Some(&unit.name),
            Record::Absent => None,
        }
    }

    /// The removed people and the deleted groups and departments.
    pub fn retired(&self) -> impl Iterator<Item = &Target> {
        let mut retired = self.principals.people.clone();
        self.principals.units.iter().for_each(|units| retired.union_with(units));
        retired.toggle_range(..);
        retired.into_ones().map(|slot| &self.principals.details[slot].target)
    }

    /// Whether any deny rule or standing deny names `target`.
    pub fn is_denied_anywhere(&self, target: &Target) -> bool {
        let postings = self.principals.find(target).map(|me| &self.principals.postings[me.slot()]);
        postings.into_iter().flatten().any(|postings| !postings.denies().is_empty())
            || self.standing_denies().any(|standing| standing.deny == *target)
            || self.is_denied_a_model(target)
    }

    pub fn role(&self, id: &str) -> Option<&Role> {
        self.roles.get(id)
    }

    /// By id.
    pub fn roles(&self) -> impl Iterator<Item = &Role> {
        self.roles.values()
    }

    /// What `person` holds through `member`, their own roles and their groups'. An inactive
    /// person holds nothing.
    pub fn capabilities(&self, person: &str) -> Capabilities {
        self.principals
            .viewer(person)
            .map(|viewer| self.capabilities_of(viewer))
            .unwrap_or_default()
    }

    pub(super) fn capabilities_of(&self, viewer: &Viewer) -> Capabilities {
        let Some(person) = self.principals.person(viewer.me).filter(|_| viewer.active) else {
            return Capabilities::default();
        };
        let own =
            self.capabilities_of_roles(&[Role::MEMBER]) | self.capabilities_of_roles(&person.roles);
        let groups =
            viewer.principals.iter().filter_map(|group| self.group_capabilities.get(group));
        groups.fold(own, |held, &given| held | given)
    }

    pub(super) fn capabilities_of_roles(&self, roles: &[Id]) -> Capabilities {
        let known = roles.iter().filter_map(|role| self.roles.get(role));
        known.fold(Capabilities::default(), |held, role| held | role.capabilities)
    }
}
