use super::{Draft, tidy};
use crate::{Refusal, Role, Source, Target, Unit, UnitKind, check_line, limits};

impl Draft<'_> {
    /// A group or department that is not deleted.
    pub fn unit(&self, target: &Target) -> Option<&Unit> {
        self.unit_or_deleted(target).filter(|unit| !unit.deleted)
    }

    pub fn unit_or_deleted(&self, target: &Target) -> Option<&Unit> {
        self.pending.units.get(target).or_else(|| self.index.unit_or_deleted(target))
    }

    /// Creates or replaces a group or department. Any source may set a group's roles.
    pub fn put_unit(&mut self, mut unit: Unit) -> Result<(), Refusal> {
        check_line("name", &unit.name, limits::NAME)?;
        tidy(&mut unit.roles);
        unit.roles.retain(|role| *role != Role::MEMBER);
        unit.deleted = false;
        Role::check_count(&unit.roles)?;
        if unit.kind == UnitKind::Department && !unit.roles.is_empty() {
            return Err(Refusal::invalid("a department carries no roles"));
        }
        let target = unit.target();
        let old = self.unit_or_deleted(&target);
        if old.is_some_and(|old| old.deleted) {
            let detail = format!(
                "{} {:?} was deleted, and its id is never used again",
                target.noun(),
                unit.id
            );
            return Err(Refusal::conflict("id_retired", detail));
        }
        if old.is_none_or(|old| old.name != unit.name || old.source != unit.source) {
            self.check_source(old.unwrap_or(&unit))?;
        }
        self.check_roles_change(old.map_or(&[], |old| &old.roles), &unit.roles)?;
        self.pending.units.insert(target, unit);
        Ok(())
    }

    /// Deletes a group or department. Its denies keep hiding from whoever is in it now.
    pub fn delete_unit(&mut self, target: &Target) -> Result<(), Refusal> {
        let Some(unit) = self.unit(target) else { return Ok(()) };
        self.check_source(unit)?;
        self.check_roles_change(&unit.roles, &[])?;
        let deleted = Unit { deleted: true, roles: Vec::new(), ..unit.clone() };
        self.pending.units.insert(target.clone(), deleted);
        Ok(())
    }

    pub(super) fn check_source(&self, unit: &Unit) -> Result<(), Refusal> {
        if unit.kind == UnitKind::Department || unit.source == self.source {
            return Ok(());
        }
        let keeper = match unit.source {
            Source::Local => "Viewshed's own directory",
            Source::Scim => "SCIM",
            Source::Claim => "sign-in claims",
        };
        let detail = format!("group {:?} comes from {keeper}; change it there", unit.name);
        Err(Refusal::conflict("managed_elsewhere", detail))
    }
}
