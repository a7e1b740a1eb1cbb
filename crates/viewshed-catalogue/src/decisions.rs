//! The decision about anyone and anything, for a backend that keeps its own screens.
//!
//! A person is named by id or else by email. Whatever is unknown is denied like anything else.

use parking_lot::MappedRwLockReadGuard;
use viewshed_core::{Access, Capability, Id, Index, Person, ResourceRef, ResourceType};
use viewshed_kernel::Operator;
use viewshed_kernel::access::claims;
use viewshed_kernel::inside::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Permission {
    Read,
    Write,
    Share,
}

impl Permission {
    fn is_in(self, access: Access) -> bool {
        match self {
            Self::Read => access.read,
            Self::Write => access.write,
            Self::Share => access.share,
        }
    }
}

/// Answers from one state of the organisation, for as long as it lives.
pub struct Decider<'a>(MappedRwLockReadGuard<'a, Index>);

impl<'a> Decider<'a> {
    pub fn new(operator: &'a Operator) -> Self {
        Self(operator.index())
    }

    pub fn allows(
        &self,
        person: &str,
        permission: Permission,
        kind: ResourceType,
        id: &str,
    ) -> bool {
        self.resource(kind, id).is_some_and(|resource| self.may(person, permission, resource))
    }

    /// The ids of everyone who has `permission` on a resource.
    pub fn people(&self, permission: Permission, kind: ResourceType, id: &str) -> Vec<&str> {
        let Some(resource) = self.resource(kind, id) else { return Vec::new() };
        // Only sharing is open to people who cannot see it.
        let people = match permission {
            Permission::Share => self.0.people(),
            _ => self.0.audience(&resource.to_record()),
        };
        let has_it = |person: &&Person| match permission {
            Permission::Read => !claims::are_stale(person),
            _ => self.may(&person.id, permission, resource),
        };
        people.by_id(0).filter(has_it).map(|person| person.id.as_str()).collect()
    }

    /// The ids of the resources of one type on which a person has `permission`.
    pub fn resources(&self, person: &str, permission: Permission, kind: ResourceType) -> Vec<&str> {
        let (index, Some(person)) = (&self.0, self.person(person)) else { return Vec::new() };
        let shares_all = permission == Permission::Share
            && index.capabilities(person).has(Capability::VisibilityManage);
        let candidates = if shares_all {
            index.inventory(Some(kind))
        } else {
            index.visible(person, Some(kind))
        };
        let access_to = index.access_for(person);
        (candidates.unordered())
            .filter(|&resource| {
                permission == Permission::Read || permission.is_in(access_to(resource))
            })
            .map(|resource| resource.id().as_str())
            .collect()
    }

    fn may(&self, person: &str, permission: Permission, resource: ResourceRef) -> bool {
        self.person(person).is_some_and(|id| permission.is_in(self.0.access_for(id)(resource)))
    }

    /// Someone whose groups are too old to trust has no access.
    fn person(&self, name: &str) -> Option<&Id> {
        let person = self.0.person(name).or_else(|| self.0.person_by_email(name))?;
        (!claims::are_stale(person)).then_some(&person.id)
    }

    fn resource(&self, kind: ResourceType, id: &str) -> Option<ResourceRef<'_>> {
        self.0.resource(id).filter(|resource| resource.kind() == kind)
    }
}
