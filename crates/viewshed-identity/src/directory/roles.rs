//! Roles.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capabilities, Capability, Id, Refusal, Role, fold};
use viewshed_kernel::access::precondition;
use viewshed_kernel::access::precondition::etag;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};

use super::{require_manager, sees_details};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct RoleView {
    pub id: Id,
    pub name: String,
    pub capabilities: Capabilities,
    /// A built-in role cannot be deleted, and only `member` can be edited.
    pub built_in: bool,
}

/// A new role needs `name`.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct RoleFields {
    pub name: Option<String>,
    pub capabilities: Option<Capabilities>,
}

impl From<&Role> for RoleView {
    fn from(role: &Role) -> Self {
        let Role { id, name, capabilities } = role.clone();
        Self { id, name, capabilities, built_in: role.is_built_in() }
    }
}

impl RoleFields {
    /// `old` with these fields set; or, without one, a new role with the id `id`.
    pub(crate) fn onto(self, id: &Id, old: Option<&Role>) -> Result<Role, Refusal> {
        let name = self.name.or_else(|| Some(old?.name.clone()));
        Ok(Role {
            id: id.clone(),
            name: name.ok_or_else(|| Refusal::invalid("a new role needs a name"))?,
            capabilities: self.capabilities.or(old.map(|old| old.capabilities)).unwrap_or_default(),
        })
    }
}

/// By name. `q` is a part of it, ignoring case and accents.
pub fn list(caller: &Caller, q: Option<&str>, paging: &Paging) -> Result<Page<RoleView>> {
    let window = paging.window::<(String, Id)>()?;
    require_reader(caller)?;
    let (index, text) = (caller.index(), fold(q.unwrap_or_default()));
    let key = |role: &&Role| (fold(&role.name), role.id.clone());
    let roles = index.roles().filter(|role| key(role).0.contains(&text));
    Ok(window.of_all(roles.collect(), key, RoleView::from))
}

pub fn get(caller: &Caller, id: &str) -> Result<RoleView> {
    require_reader(caller)?;
    caller.index().role(id).map(RoleView::from).ok_or(Error::NotFound)
}

pub async fn create(caller: &Caller, fields: RoleFields) -> Result<RoleView> {
    let role = fields.onto(&Id::random("rol"), None)?;
    let writer = caller.write().await?;
    require_manager(caller)?;
    writer.edit(|draft| draft.put_role(role.clone()))?;
    writer.note_made(&role.id);
    writer.commit().await?;
    Ok(RoleView::from(&role))
}

pub async fn update(
    caller: &Caller,
    id: &str,
    fields: RoleFields,
    if_match: Option<&str>,
) -> Result<RoleView> {
    let writer = caller.write().await?;
    require_manager(caller)?;
    let old = writer.index().role(id).cloned().ok_or(Error::NotFound)?;
    precondition::check(&etag(&RoleView::from(&old)), if_match)?;
    let role = fields.onto(&old.id, Some(&old))?;
    writer.edit(|draft| draft.put_role(role.clone()))?;
    writer.commit().await?;
    Ok(RoleView::from(&role))
}

/// Also takes it from whoever has it.
pub async fn delete(caller: &Caller, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    require_manager(caller)?;
    let id = writer.index().role(id).map(|role| role.id.clone()).ok_or(Error::NotFound)?;
    writer.edit(|draft| draft.delete_role(&id))?;
    writer.commit().await
}

fn require_reader(caller: &Caller) -> Result<()> {
    if sees_details(caller) {
        Ok(())
    } else {
        caller.require(Capability::DirectoryManage, "reading roles")
    }
}
