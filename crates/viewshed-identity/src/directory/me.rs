//! The caller's own record.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capabilities, Id, Person};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Result};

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
    /// What they or the directory chose. `locale` and `timezone` fill the gaps with defaults.
    #[serde(skip)]
    pub chosen: Preferences,
}

#[derive(Clone, Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Preferences {
    pub locale: Option<String>,
    pub timezone: Option<String>,
}

pub fn get(caller: &Caller) -> Result<Me> {
    let person = caller.record()?;
    Ok(Me {
        locale: person.locale_or_default().into(),
        timezone: person.timezone_or_default().into(),
        chosen: Preferences {
            locale: person.chosen_locale().map(Into::into),
            timezone: person.chosen_timezone().map(Into::into),
        },
        id: person.id,
        name: person.name,
        email: person.email,
        department: person.department,
        groups: person.groups,
        roles: person.roles,
        capabilities: caller.capabilities(),
    })
}

pub async fn set_preferences(caller: &Caller, preferences: Preferences) -> Result<Me> {
    preferences.locale.as_deref().map_or(Ok(()), Person::check_locale)?;
    preferences.timezone.as_deref().map_or(Ok(()), Person::check_timezone)?;
    let writer = caller.write().await?;
    let mut person = caller.record()?;
    person.locale = preferences.locale.unwrap_or(person.locale);
    person.timezone = preferences.timezone.unwrap_or(person.timezone);
    writer.edit(|draft| draft.put_person(person))?;
    writer.commit().await?;
    get(caller)
}
