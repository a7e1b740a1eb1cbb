//! The caller's own record.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capabilities, Id, Person};

use crate::{Caller, Result};

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct Me {
    pub id: Id,
    pub name: String,
    pub email: String,
    pub locale: String,
    pub timezone: String,
    pub department: Option<Id>,
    pub groups: Vec<Id>,
    pub roles: Vec<Id>,
    pub capabilities: Capabilities,
}

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Preferences {
    pub locale: Option<String>,
    pub timezone: Option<String>,
}

pub fn get(caller: &Caller) -> Result<Me> {
    let Person { id, name, email, locale, timezone, department, groups, roles, .. } =
        caller.record()?;
    Ok(Me {
        id,
        name,
        email,
        locale,
        timezone,
        department,
        groups,
        roles,
        capabilities: caller.capabilities(),
    })
}

pub async fn set_preferences(caller: &Caller, preferences: Preferences) -> Result<Me> {
    let writer = caller.write().await?;
    let mut person = caller.record()?;
    person.locale = preferences.locale.unwrap_or(person.locale);
    person.timezone = preferences.timezone.unwrap_or(person.timezone);
    writer.edit(|draft| draft.put_person(person))?;
    writer.commit().await?;
    get(caller)
}
