//! Groups that follow SCIM's `userType`. Membership is set in the same transaction as the person,
//! so a contractor is never briefly an employee.
//!
//! While it is mapped, a group's source is SCIM, so nothing here edits its members. It is not among
//! the provider's `/Groups` either, so only the type moves anyone in or out.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capability, Id, Refusal, Source, Target, Unit, check_line, limits};
use viewshed_kernel::access::Writer;
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Named, Page, Paging, Result};
use viewshed_store::provisioning;

use super::{names, scim};

/// Keeps every mapping on one page.
const MAX_TYPES: usize = 200;

#[derive(Debug, Serialize, ToSchema)]
pub struct UserTypeMapping {
    /// In lower case, since case is ignored.
    pub user_type: String,
    pub group: Named,
    /// How many people are in the group.
    pub size: usize,
}

#[derive(Debug, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewUserTypeMapping {
    pub user_type: String,
    pub group: Id,
}

pub async fn list(caller: &Caller, paging: &Paging) -> Result<Page<UserTypeMapping>> {
    let window = paging.window::<String>()?;
    caller.require(Capability::SettingsManage, "listing user types")?;
    let all = provisioning::user_types(caller.db(), caller.org()).await?;
    Ok(window.of_all(all, |(name, _)| name.clone(), |(name, id)| view(caller, name, id)))
}

/// Maps a type, and adds everyone who has it already. Nobody is taken out of any group.
pub async fn map(caller: &Caller, new: NewUserTypeMapping) -> Result<UserTypeMapping> {
    check_line("user_type", &new.user_type, limits::NAME)?;
    let user_type = names::key(&new.user_type);
    let writer = caller.write().await?;
    require_rights(caller)?;
    let mapped = provisioning::user_types(writer.db(), writer.org()).await?;
    if mapped.len() >= MAX_TYPES && mapped.iter().all(|(name, _)| *name != user_type) {
        return Err(Error::invalid(format!("at most {MAX_TYPES} user types can be mapped")));
    }
    let group = writer.index().unit(&Target::Group(new.group.clone())).cloned();
    let group = group.ok_or_else(|| Refusal::unknown_target("group", &new.group))?;
    for role in &group.roles {
        let gives = writer.index().role(role).map(|role| role.capabilities).unwrap_or_default();
        caller.capabilities().require_each(gives, "mapping a type to a group with this role")?;
    }
    if mapped.iter().all(|(_, id)| *id != group.id) {
        if group.source != Source::Local {
            let detail = format!("group {:?} is kept by your identity provider", group.name);
            return Err(Refusal::conflict("managed_elsewhere", detail).into());
        }
        writer.edit(|draft| draft.put_unit(Unit { source: Source::Scim, ..group }))?;
    }
    let people = scim::links::with_user_type(writer.db(), writer.org(), &user_type).await?;
    writer.edit_as(Source::Scim, |draft| {
        people.iter().try_for_each(|id| {
            let Some(mut person) = draft.person(id).cloned() else { return Ok(()) };
            person.groups.push(new.group.clone());
            draft.put_person(person)
        })
    })?;
    save(writer, &mapped, &user_type, Some(&new.group)).await?;
    Ok(view(caller, user_type, new.group))
}

/// The group keeps its members, and can be edited here again.
pub async fn unmap(caller: &Caller, user_type: &str) -> Result<()> {
    let writer = caller.write().await?;
    require_rights(caller)?;
    let (mapped, user_type) =
        (provisioning::user_types(writer.db(), writer.org()).await?, names::key(user_type));
    group_of(&mapped, &user_type).ok_or(Error::NotFound)?;
    save(writer, &mapped, &user_type, None).await
}

pub(super) fn group_of<'a>(mapped: &'a [(String, Id)], user_type: &str) -> Option<&'a Id> {
    let user_type = names::key(user_type);
    mapped.iter().find(|(name, _)| *name == user_type).map(|(_, group)| group)
}

async fn save(
    writer: Writer,
    mapped: &[(String, Id)],
    user_type: &str,
    group: Option<&Id>,
) -> Result<()> {
    let old = group_of(mapped, user_type);
    let is_last_use = |old: &&Id| mapped.iter().filter(|(_, id)| id == *old).count() == 1;
    if let Some(freed) = old.filter(|old| Some(*old) != group).filter(is_last_use) {
        writer.edit_as(Source::Scim, |draft| {
            let freed = draft.unit(&Target::Group(freed.clone())).cloned();
            freed.map_or(Ok(()), |unit| draft.put_unit(Unit { source: Source::Local, ..unit }))
        })?;
    }
    provisioning::set_user_type(writer.db(), writer.org(), user_type, group).await?;
    let state = |group| serde_json::json!({"user_type": user_type, "group": group});
    writer.audit(Event::new("user_type.changed").before(old.map(state)).after(group.map(state)));
    writer.commit().await
}

fn require_rights(caller: &Caller) -> Result<()> {
    caller.require(Capability::SettingsManage, "mapping a user type")?;
    caller.require(Capability::DirectoryManage, "mapping a user type")
}

fn view(caller: &Caller, user_type: String, group: Id) -> UserTypeMapping {
    let (index, group) = (caller.index(), Target::Group(group));
    let name = index.name_of(&group).unwrap_or_default();
    UserTypeMapping { user_type, group: Named::new(group.id(), name), size: index.size_of(&group) }
}
