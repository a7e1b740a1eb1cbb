//! How changes reach the index.

use smallvec::SmallVec;

use super::Index;
use super::ahead::CHANGES_AHEAD;
use super::catalogue::{Entry, Handle};
use super::postings::{Posting, Tie};
use super::words::Words;
use crate::decision::{Policy, Principal, RuleDetails};
use crate::{Change, Id, Resource, Role, Rule, Sharing, Target, Timestamp};

/// Changes on their way in. The sort orders are brought up to date once, when it is dropped.
pub struct Batch<'a> {
    index: &'a mut Index,
    roles_changed: bool,
}

impl Index {
    /// Applies changes in order. A library choice must come after its resource; other records
    /// may refer to ones that come later.
    pub fn apply(&mut self, changes: impl IntoIterator<Item = Change>) {
        let (mut batch, mut changes, mut next) = (self.batch(), changes.into_iter(), Vec::new());
        while let Some(first) = changes.next() {
            next.push(first);
            next.extend(changes.by_ref().take(CHANGES_AHEAD));
            batch.index.read_ahead(&next);
            next.drain(..).for_each(|change| batch.apply(change));
        }
    }

    /// Like [`Index::apply`], for changes that arrive one at a time.
    pub fn batch(&mut self) -> Batch<'_> {
        Batch { index: self, roles_changed: false }
    }

    fn put_resource(&mut self, resource: Resource) {
        let Resource { id, kind, owner, sharing, .. } = &resource;
        let policy =
            compile(owner.as_ref(), sharing, |target| Some(self.principals.intern(target)));
        let (id, kind) = (id.clone(), *kind);
        let mut old = self.resource(&id).map(|old| old.handle);
        if old.take_if(|old| old.kind() != kind).is_some() {
            self.delete_resource(&id);
        }
        let entry = Entry {
            id: resource.id,
            policy,
            created_at: resource.created_at,
            updated_at: resource.updated_at,
            words: Words::new(&resource.name, &resource.description),
            edition: resource.edition,
            version: resource.version,
        };
        let mut fresh: SmallVec<[_; 8]> = Tie::all_of(&entry.policy).collect();
        let handle = if let Some(handle) = old {
            self.unpost(handle, &mut fresh);
            self.catalogues[kind as usize].replace(handle.slot(), entry);
            handle
        } else {
            let handle = Handle::new(kind, self.catalogues[kind as usize].insert(entry));
            self.handles.insert(&id, handle);
            handle
        };
        self.ends.add_resource(handle, &handle.entry_in(&self.catalogues).policy);
        for (principal, tie) in fresh {
            let postings = &mut self.principals.postings[principal.slot()][kind as usize];
            postings.insert(Posting::new(handle.slot(), tie));
        }
    }

    fn delete_resource(&mut self, id: &str) {
        let Some(handle) = self.resource(id).map(|resource| resource.handle) else { return };
        self.handles.remove(id, handle);
        self.unpost(handle, &mut SmallVec::new());
        self.choices.forget_resource(handle);
        let rosters = self.rosters.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        rosters.note_deletion(handle, &handle.entry_in(&self.catalogues).id);
        self.catalogues[handle.kind() as usize].remove(handle.slot());
    }

    /// A tie that is among the `fresh` ones stays posted and leaves that list, since removing a
    /// posting searches all of its principal's.
    fn unpost(&mut self, handle: Handle, fresh: &mut SmallVec<[(Principal, Tie); 8]>) {
        let policy = &handle.entry_in(&self.catalogues).policy;
        self.ends.forget_resource(handle, policy);
        fresh.sort_unstable();
        for (principal, tie) in Tie::all_of(policy) {
            if let Ok(place) = fresh.binary_search(&(principal, tie)) {
                fresh.remove(place);
                continue;
            }
            let postings = &mut self.principals.postings[principal.slot()][handle.kind() as usize];
            postings.remove(Posting::new(handle.slot(), tie));
        }
    }

    fn recount_group_capabilities(&mut self) {
        let mut groups = std::mem::take(&mut self.group_capabilities);
        groups.retain(|&group, gives| {
            let Some(unit) = self.principals.unit(group) else { return false };
            *gives = self.capabilities_of_roles(&unit.roles);
            !unit.deleted && !unit.roles.is_empty()
        });
        self.group_capabilities = groups;
    }
}

impl Batch<'_> {
    pub fn apply(&mut self, change: Change) {
        let index = &mut *self.index;
        self.roles_changed |=
            matches!(change, Change::Unit(_) | Change::Role(_) | Change::RoleDeleted(_));
        match change {
            Change::Person(person) => {
                let old_end = index.person_or_removed(&person.id).and_then(|old| old.ends_at);
                index.ends.replace_person(old_end, &person);
                index.principals.put_person(person);
            }
            Change::Unit(unit) => {
                let principal = index.principals.put_unit(unit);
                index.group_capabilities.entry(principal).or_default();
            }
            Change::Role(role) => drop(index.roles.insert(role.id.clone(), role)),
            Change::RoleDeleted(id) => {
                match Role::built_in().into_iter().find(|role| role.id == id) {
                    Some(replaced) => index.roles.insert(id, replaced),
                    None => index.roles.remove(&id),
                };
            }
            Change::Resource(resource) => index.put_resource(resource),
            Change::ResourceDeleted(id) => index.delete_resource(&id),
            Change::StandingDeny(new) => drop(index.standing_denies.insert(new.id.clone(), new)),
            Change::StandingDenyDeleted(id) => drop(index.standing_denies.remove(&id)),
            Change::ModelAudience { model, audience } => index.put_model_audience(model, audience),
            Change::Credential(credential) => index.credentials.put(credential),
            Change::CredentialDeleted(id) => index.credentials.delete(&id),
            Change::Choice { person, resource, choice } => {
                if let Some(handle) = index.resource(&resource).map(|resource| resource.handle) {
                    let person = index.principals.intern(Target::Person(person));
                    index.choices.set(person, handle, choice);
                }
            }
        }
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.index.principals.settle();
        self.index.catalogues.iter_mut().for_each(|catalogue| catalogue.settle());
        if self.roles_changed {
            self.index.recount_group_capabilities();
        }
    }
}

/// A sharing in the form that the decision reads. A target without a number has no members, so
/// its rule can match nobody and is left out.
pub(super) fn compile(
    owner: Option<&Id>,
    sharing: &Sharing,
    mut number: impl FnMut(Target) -> Option<Principal>,
) -> Policy {
    let owner = owner.and_then(|owner| number(Target::Person(owner.clone())));
    let mut compile_rule = |rule: &Rule| {
        let details = RuleDetails {
            pushed: rule.pushed,
            standing: rule.standing,
            until: rule
                .until
                .map_or_else(Timestamp::default, |end| end.max(Timestamp::from_micros(1))),
            id: rule.id,
            created_at: rule.created_at,
            created_by: rule.created_by.clone().and_then(|author| number(Target::Person(author))),
        };
        Some((number(rule.target.clone())?, details))
    };
    let denies = sharing.deny.iter().filter_map(&mut compile_rule).collect();
    let allows = sharing.allow.iter().filter_map(&mut compile_rule).collect();
    Policy::new(owner, sharing.org_wide, denies, allows)
}
