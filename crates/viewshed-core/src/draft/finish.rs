//! The consequences of a draft's changes, worked out once for all of them.

use std::collections::BTreeSet;
use std::vec;

use super::{Pending, tidy};
use crate::{
    Change, Id, Index, Person, Resource, ResourceRef, ResourceType, Target, Timestamp, UnitKind,
};

struct Changes {
    before: vec::IntoIter<Change>,
    resources: vec::IntoIter<Box<Resource>>,
    after: vec::IntoIter<Change>,
}

impl Iterator for Changes {
    type Item = Change;

    fn next(&mut self) -> Option<Change> {
        (self.before.next())
            .or_else(|| self.resources.next().map(|resource| Change::Resource(*resource)))
            .or_else(|| self.after.next())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.before.len() + self.resources.len() + self.after.len();
        (left, Some(left))
    }
}

impl ExactSizeIterator for Changes {}

impl Pending {
    /// The changes that take `index` to the drafted state. A record that ends as it began is
    /// left out.
    pub fn finish(self, index: &Index, now: Timestamp) -> Vec<Change> {
        self.finish_lazily(index, now).collect()
    }

    /// Like [`Pending::finish`], but a resource becomes a [`Change`] only as it is taken. A list of
    /// a million would take as much memory again.
    pub fn finish_lazily(
        mut self,
        index: &Index,
        now: Timestamp,
    ) -> impl ExactSizeIterator<Item = Change> + use<> {
        self.draft_what_is_due(index);
        self.end_by(now);
        let deleted_units: BTreeSet<Target> =
            self.units.values().filter(|unit| unit.deleted).map(|unit| unit.target()).collect();
        self.freeze_members(index, &deleted_units);
        self.take_back_deleted_roles(index);
        self.withdraw_grants(index, deleted_units);
        let audiences = self.finish_audiences(index);
        self.pass_on_denies(index);
        self.write_standing_rules(index, now);
        self.end_credentials(index);
        for person in &self.removed_people {
            let chosen = index.chosen_by(person).map(|resource| (person.clone(), resource.clone()));
            self.choices.extend(chosen.map(|key| (key, None)));
        }
        self.into_changes(index, audiences)
    }

    pub(super) fn draft_what_is_due(&mut self, index: &Index) {
        for id in std::mem::take(&mut self.due_resources) {
            if let Some(stored) = index.resource(&id) {
                self.resources.entry(id).or_insert_with(|| Some(stored.to_record().into()));
            }
        }
    }

    fn draft_people<'a>(&mut self, people: impl Iterator<Item = &'a Person>) {
        for person in people {
            self.people.entry(person.id.clone()).or_insert_with(|| person.clone());
        }
    }

    pub(super) fn draft_resources_naming<'a>(
        &mut self,
        index: &Index,
        targets: impl Iterator<Item = &'a Target>,
    ) {
        for resource in targets.flat_map(|target| index.resources_naming(target)) {
            self.resources
                .entry(resource.id().clone())
                .or_insert_with(|| Some(resource.to_record().into()));
        }
    }

    /// Deleting a unit never lifts a deny: its members become former members, for good.
    fn freeze_members(&mut self, index: &Index, deleted: &BTreeSet<Target>) {
        for unit in deleted {
            self.draft_people(index.members(unit).sorted(None));
        }
        for person in self.people.values_mut() {
            let frozen: Vec<Target> =
                person.units().filter(|unit| deleted.contains(unit)).collect();
            person.department.take_if(|id| frozen.contains(&Target::Department(id.clone())));
            person.groups.retain(|id| !frozen.contains(&Target::Group(id.clone())));
            person.former.extend(frozen);
            tidy(&mut person.former);
        }
    }

    fn take_back_deleted_roles(&mut self, index: &Index) {
        let deleted: BTreeSet<Id> = self
            .roles
            .iter()
            .filter(|(_, role)| role.is_none())
            .map(|(id, _)| id.clone())
            .collect();
        if deleted.is_empty() {
            return;
        }
        let holds_one = |roles: &[Id]| roles.iter().any(|role| deleted.contains(role));
        self.draft_people(index.people().sorted(None).filter(|person| holds_one(&person.roles)));
        for group in
            index.units(UnitKind::Group).sorted(None).filter(|group| holds_one(&group.roles))
        {
            self.units.entry(group.target()).or_insert_with(|| group.clone());
        }
        let people = self.people.values_mut().map(|person| &mut person.roles);
        for roles in people.chain(self.units.values_mut().map(|unit| &mut unit.roles)) {
            roles.retain(|role| !deleted.contains(role));
        }
    }

    /// What is deleted or removed owns nothing and is allowed nothing. Its denies stay.
    fn withdraw_grants(&mut self, index: &Index, mut gone: BTreeSet<Target>) {
        gone.extend(self.removed_people.iter().cloned().map(Target::Person));
        if gone.is_empty() {
            return;
        }
        self.draft_resources_naming(index, gone.iter());
        for resource in self.resources.values_mut().flatten() {
            resource.owner.take_if(|owner| gone.contains(&Target::Person(owner.clone())));
            resource.sharing.allow.retain(|rule| !gone.contains(&rule.target));
        }
    }

    /// They end for good: becoming active again brings none of them back.
    fn end_credentials(&mut self, index: &Index) {
        let inactive =
            self.people.values().filter(|person| !person.is_active()).map(|person| &person.id);
        let people = inactive.flat_map(|id| index.credentials_of_person(id));
        let handed_over = self.resources.values().flatten().filter(|new| index.changes_hands(new));
        let agents = self.deleted_resources.iter().chain(handed_over.map(|agent| &agent.id));
        let agents = agents.flat_map(|id| index.credentials_of_agent(id));
        self.credentials
            .extend(people.chain(agents).map(|credential| (credential.id.clone(), None)));
    }

    fn into_changes(self, index: &Index, audiences: Vec<Change>) -> Changes {
        let roles = self.roles.into_iter().filter(|(id, role)| index.role(id) != role.as_ref());
        let mut changes: Vec<Change> =
            roles.map(|(id, role)| role.map_or(Change::RoleDeleted(id), Change::Role)).collect();

        let units = self
            .units
            .into_iter()
            .filter(|(target, unit)| index.unit_or_deleted(target) != Some(unit));
        changes.extend(units.map(|(_, unit)| Change::Unit(unit)));

        let people =
            self.people.into_values().filter(|new| index.person_or_removed(&new.id) != Some(new));
        changes.extend(people.map(Change::Person));

        let standing = self.standing_denies.into_iter();
        let standing = standing.filter(|(id, new)| index.standing_deny(id) != new.as_ref());
        changes
            .extend(standing.map(|(id, new)| {
                new.map_or(Change::StandingDenyDeleted(id), Change::StandingDeny)
            }));

        let deleted = self.deleted_resources.iter().filter(|id| index.resource(id).is_some());
        changes.extend(deleted.cloned().map(Change::ResourceDeleted));
        let before = changes.into_iter();

        let resources = self.resources.into_values().flatten().filter_map(|mut new| {
            let old = index.resource(&new.id).filter(|_| !self.deleted_resources.contains(&new.id));
            old.is_none_or(|old| succeeds(&mut new, &old.to_record())).then_some(new)
        });
        let resources = resources.collect::<Vec<_>>().into_iter();

        let credentials =
            self.credentials.into_iter().filter(|(id, new)| index.credential(id) != new.as_ref());
        let mut changes: Vec<Change> = credentials
            .map(|(id, new)| new.map_or(Change::CredentialDeleted(id), Change::Credential))
            .collect();

        for ((person, resource), choice) in self.choices {
            let stored =
                index.resource(&resource).filter(|_| !self.deleted_resources.contains(&resource));
            if stored.is_some_and(|stored| index.choice(&person, stored) != choice) {
                changes.push(Change::Choice { person, resource, choice });
            }
        }
        changes.extend(audiences);
        Changes { before, resources, after: changes.into_iter() }
    }
}

impl Index {
    /// Whether `new` gives a stored agent another owner, or none. Its tokens then end.
    pub fn changes_hands(&self, new: &Resource) -> bool {
        let is_new_owner = |old: ResourceRef| old.owner().map(|it| &it.id) != new.owner.as_ref();
        new.kind == ResourceType::Agent && self.resource(&new.id).is_some_and(is_new_owner)
    }
}

/// Whether `new` differs from `old`. Its version rises if the sharing or the owner does.
fn succeeds(new: &mut Resource, old: &Resource) -> bool {
    if old.sharing != new.sharing || old.owner != new.owner {
        new.version = old.version + 1;
    }
    new != old
}
