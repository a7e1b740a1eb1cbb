use super::Draft;
use crate::{Capabilities, Id, Person, Refusal, Role, UnitKind, check_line, limits};

impl Draft<'_> {
    pub fn role(&self, id: &str) -> Option<&Role> {
        self.pending.roles.get(id).map_or_else(|| self.index.role(id), Option::as_ref)
    }

    /// Creates or replaces a role, which takes every capability that it has or gets.
    pub fn put_role(&mut self, role: Role) -> Result<(), Refusal> {
        check_line("name", &role.name, limits::NAME)?;
        let old = self.role(&role.id);
        if old == Some(&role) {
            return Ok(());
        }
        if old.is_some_and(|old| !old.is_editable()) {
            return Err(built_in(&role.id, "changed"));
        }
        let touched = role.capabilities | old.map(|old| old.capabilities).unwrap_or_default();
        self.holds.require_each(touched, "editing this role")?;
        if self.pending.roles.get(&role.id) == Some(&None) {
            // Its old holders would silently get the new one.
            return Err(Refusal::invalid(format!(
                "role {:?} is deleted and made anew in one go",
                role.id
            )));
        }
        self.pending.roles.insert(role.id.clone(), Some(role));
        Ok(())
    }

    /// Like [`Draft::put_role`]. A directory that has a `finance` of its own keeps it, in place of
    /// the built-in one, unless somebody holds that.
    pub fn import_role(&mut self, role: Role) -> Result<(), Refusal> {
        let is_given = || {
            let (people, groups) = (self.index.people(), self.index.units(UnitKind::Group));
            let people = people.sorted(None).chain(self.pending.people.values());
            let groups = groups.sorted(None).chain(self.pending.units.values());
            let mut lists = people.map(|it| &it.roles).chain(groups.map(|it| &it.roles));
            lists.any(|roles| roles.contains(&role.id))
        };
        if role.id == Role::FINANCE
            && self.role(&role.id).is_some_and(Role::is_built_in)
            && !is_given()
        {
            check_line("name", &role.name, limits::NAME)?;
            self.holds.require_each(role.capabilities, "editing this role")?;
            self.pending.roles.insert(role.id.clone(), Some(role));
            return Ok(());
        }
        self.put_role(role)
    }

    /// Deletes a role, and takes it from whoever has it.
    pub fn delete_role(&mut self, id: &Id) -> Result<(), Refusal> {
        let Some(role) = self.role(id) else { return Ok(()) };
        if role.is_built_in() {
            return Err(built_in(id, "deleted"));
        }
        self.holds.require_each(role.capabilities, "deleting this role")?;
        self.pending.roles.insert(id.clone(), None);
        Ok(())
    }

    /// What a person's roles and groups give them, whether or not they are active.
    pub(super) fn given_to(&self, person: &Person) -> Capabilities {
        let member = Role::MEMBER;
        let of_groups = person.units().filter_map(|unit| self.unit(&unit)).flat_map(|it| &it.roles);
        let roles = person.roles.iter().chain(of_groups).chain([&member]);
        let known = roles.filter_map(|id| self.role(id));
        known.fold(Capabilities::default(), |given, role| given | role.capabilities)
    }

    /// Nobody hands out or takes away a capability that they lack.
    pub(super) fn check_roles_change(&self, old: &[Id], new: &[Id]) -> Result<(), Refusal> {
        let require = |verb: &str, role: &Role| {
            self.holds.require_each(role.capabilities, &format!("{verb} the role {:?}", role.name))
        };
        for id in new.iter().filter(|id| !old.contains(id)) {
            require("giving", self.role(id).ok_or_else(|| Refusal::unknown_target("role", id))?)?;
        }
        let mut taken = old.iter().filter(|id| !new.contains(id)).filter_map(|id| self.role(id));
        taken.try_for_each(|role| require("taking away", role))
    }
}

fn built_in(id: &Id, verb: &str) -> Refusal {
    Refusal::unprocessable("built_in_role", format!("the built-in role {id:?} cannot be {verb}"))
}
