use super::Draft;
use crate::{Id, Refusal, Role, check_line, limits};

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
        if !role.is_editable() {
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

    /// Nobody hands out a capability that they lack.
    pub(super) fn check_giving<'r>(
        &self,
        roles: impl IntoIterator<Item = &'r Id>,
    ) -> Result<(), Refusal> {
        roles.into_iter().try_for_each(|id| {
            let role = self.role(id).ok_or_else(|| Refusal::unknown_target("role", id))?;
            self.holds.require_each(role.capabilities, &format!("giving the role {:?}", role.name))
        })
    }
}

fn built_in(id: &Id, verb: &str) -> Refusal {
    Refusal::unprocessable("built_in_role", format!("the built-in role {id:?} cannot be {verb}"))
}
