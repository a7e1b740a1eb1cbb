//! Standing denies. Every draft ends by writing their rules, so no way of sharing, handing over or
//! moving a person needs to know of them.

use super::{Draft, Pending, one_step};
use crate::{Capability, Id, Index, Refusal, Resource, StandingDeny, Target, Timestamp, limits};

impl Draft<'_> {
    pub fn standing_deny(&self, id: &str) -> Option<&StandingDeny> {
        let pending = self.pending.standing_denies.get(id);
        pending.map_or_else(|| self.index.standing_deny(id), Option::as_ref)
    }

    /// It holds for all that this and later drafts touch. What is shared already gets its rule by
    /// [`Draft::spread`]. It may name a deleted unit, so that an export can be imported.
    pub fn add_standing_deny(&mut self, standing: StandingDeny) -> Result<(), Refusal> {
        standing.check()?;
        self.holds.require(Capability::VisibilityManage, "making a standing deny")?;
        if let Some(unit) = standing.units().find(|unit| self.unit_or_deleted(unit).is_none()) {
            return Err(Refusal::unknown_target(unit.noun(), unit.id()));
        }
        if self.pending.standing_denies(self.index).count() >= limits::STANDING_DENIES {
            let most = limits::STANDING_DENIES;
            return Err(Refusal::invalid(format!("there can be at most {most} standing denies")));
        }
        self.pending.standing_denies.insert(standing.id.clone(), Some(standing));
        Ok(())
    }

    /// The rules that it wrote stay.
    pub fn delete_standing_deny(&mut self, id: &Id) -> Result<(), Refusal> {
        self.holds.require(Capability::VisibilityManage, "deleting a standing deny")?;
        self.pending.standing_denies.insert(id.clone(), None);
        Ok(())
    }

    /// Writes a standing deny's rule on every stored resource that awaits it. Returns how many do.
    pub fn spread(&mut self, standing: &StandingDeny) -> usize {
        let before = self.pending.due_resources.len();
        self.pending.due_resources.extend(self.index.awaiting(standing).map(|it| it.id().clone()));
        self.pending.due_resources.len() - before
    }

    /// Like [`Draft::spread`], for one step's worth. Returns whether any are left.
    pub fn spread_some(&mut self, standing: &StandingDeny) -> bool {
        let mut found = 0;
        let step: Vec<_> =
            one_step(self.index.awaiting(standing).inspect(|_| found += 1)).collect();
        let is_cut_short = found > step.len();
        self.pending.due_resources.extend(step);
        is_cut_short
    }

    /// Whether a standing deny wants a rule that names `target` on `resource`.
    pub fn is_standing_rule(&self, resource: &Resource, target: &Target) -> bool {
        self.index.standing_denies_on(resource).any(|standing| standing.deny == *target)
    }

    /// Like [`Draft::put_resource`], for a person's own save: a standing deny whose rule it drops
    /// leaves that resource alone from now on.
    pub fn save_sharing(&mut self, resource: Resource) -> Result<(), Refusal> {
        let stored = self.index.resource(&resource.id);
        for standing in self.index.standing_denies() {
            let Some(stored) = stored.filter(|it| it.denies(&standing.deny)) else { continue };
            if !resource.sharing.denies(&standing.deny)
                && standing.covers(stored.kind(), stored.owner())
            {
                self.holds.require(Capability::VisibilityManage, "dropping a deny rule")?;
                let drafted = self.pending.standing_denies.entry(standing.id.clone());
                if let Some(drafted) = drafted.or_insert_with(|| Some(standing.clone())) {
                    drafted.except.insert(resource.id.clone());
                }
            }
        }
        self.put_resource(resource)
    }
}

impl Pending {
    fn standing_denies<'a>(&'a self, index: &'a Index) -> impl Iterator<Item = &'a StandingDeny> {
        let unchanged =
            index.standing_denies().filter(|it| !self.standing_denies.contains_key(&it.id));
        unchanged.chain(self.standing_denies.values().flatten())
    }

    pub(super) fn write_standing_rules(&mut self, index: &Index, now: Timestamp) {
        let mut all: Vec<StandingDeny> = self.standing_denies(index).cloned().collect();
        for standing in &mut all {
            standing.except.retain(|id| self.keeps_exception(index, standing.id.as_str(), id));
            let denies = |id: &Id| {
                let drafted = self.resources.get(id).and_then(Option::as_ref);
                drafted.is_some_and(|resource| resource.sharing.denies(&standing.deny))
            };
            // Adding the rule again ends an exception.
            standing.except.retain(|id| !denies(id));
            if index.standing_deny(&standing.id) != Some(standing) {
                self.standing_denies.insert(standing.id.clone(), Some(standing.clone()));
            }
        }
        for new in self.people.values() {
            let Some(old) = index.person(&new.id) else { continue };
            if all.iter().any(|it| it.binds_owner(new) && !it.binds_owner(old)) {
                self.due_resources.extend(index.owned_by(&new.id).map(|it| it.id().clone()));
            }
        }
        self.draft_what_is_due(index);
        for resource in self.resources.values_mut().flatten().filter(|_| !all.is_empty()) {
            let owner = resource.owner.as_ref();
            let owner = owner.and_then(|id| self.people.get(id).or_else(|| index.person(id)));
            all.iter().for_each(|standing| standing.write_on(resource, owner, now));
        }
    }

    /// An exception goes with its resource, whose id an import can use again.
    fn keeps_exception(&self, index: &Index, standing: &str, resource: &Id) -> bool {
        if index.standing_deny(standing).is_some() {
            return !self.deleted_resources.contains(resource);
        }
        let drafted = self.resources.get(resource).map(Option::is_some);
        drafted.unwrap_or_else(|| index.resource(resource).is_some())
    }
}
