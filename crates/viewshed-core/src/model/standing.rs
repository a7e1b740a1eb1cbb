use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{Id, Level, Person, Refusal, Resource, ResourceType, Rule, Target, Timestamp};

/// Writes an ordinary deny rule on each shared resource that it covers. No decision reads it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StandingDeny {
    pub id: Id,
    /// The department or group whose members' resources it covers. None covers every resource.
    pub owners: Option<Target>,
    /// None covers every type.
    pub types: Option<BTreeSet<ResourceType>>,
    pub deny: Target,
    pub created_at: Timestamp,
    /// None for an imported one.
    pub created_by: Option<Id>,
    /// The resources from which a reviewer dropped its rule.
    pub except: BTreeSet<Id>,
}

impl StandingDeny {
    /// The faults that show in the record alone.
    pub fn check(&self) -> Result<(), Refusal> {
        let fault = if self.units().any(|unit| matches!(unit, Target::Person(_))) {
            "a standing deny names departments and groups, not people"
        } else if self.owners.as_ref() == Some(&self.deny) {
            "a standing deny hides nothing from its owner, so choose two different groups"
        } else if self.types.as_ref().is_some_and(BTreeSet::is_empty) {
            "a standing deny needs at least one type"
        } else {
            return Ok(());
        };
        Err(Refusal::invalid(fault))
    }

    pub fn units(&self) -> impl Iterator<Item = &Target> {
        self.owners.iter().chain([&self.deny])
    }

    pub fn covers(&self, kind: ResourceType, owner: Option<&Person>) -> bool {
        self.types.as_ref().is_none_or(|types| types.contains(&kind)) && self.covers_owner(owner)
    }

    /// It skips the resources of such an owner.
    pub fn would_hide_from(&self, owner: Option<&Person>) -> bool {
        owner.is_some_and(|owner| owner.is_matched_by(&self.deny))
    }

    /// Whether the resource must have its rule whenever it is shared.
    pub fn binds(&self, id: &str, kind: ResourceType, owner: Option<&Person>) -> bool {
        self.covers(kind, owner) && !self.would_hide_from(owner) && !self.except.contains(id)
    }

    pub(crate) fn binds_owner(&self, owner: &Person) -> bool {
        self.covers_owner(Some(owner)) && !self.would_hide_from(Some(owner))
    }

    /// Gives `resource` its rule, if that is due.
    pub(crate) fn write_on(&self, resource: &mut Resource, owner: Option<&Person>, now: Timestamp) {
        if resource.sharing.level() != Level::Private
            && !resource.sharing.denies(&self.deny)
            && self.binds(&resource.id, resource.kind, owner)
        {
            let rule = Rule::new(self.deny.clone(), self.created_by.clone(), now);
            resource.sharing.deny.push(Rule { standing: true, ..rule });
        }
    }

    fn covers_owner(&self, owner: Option<&Person>) -> bool {
        self.owners.as_ref().is_none_or(|unit| owner.is_some_and(|it| it.is_matched_by(unit)))
    }
}
