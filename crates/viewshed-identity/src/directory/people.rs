//! People.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{
    Capability, Id, Listed, Person, Refusal, Target, Timestamp, check_line, limits,
};
use viewshed_kernel::access::precondition;
use viewshed_kernel::access::precondition::etag;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};
use viewshed_store::credentials;

use super::{require_manager, sees_details};

/// Anyone gets the id, name and email. The rest is for holders of `directory.manage`,
/// `visibility.manage` or `audit.read`.
#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PersonView {
    pub id: Id,
    pub name: String,
    pub email: String,
    #[serde(flatten)]
    #[schema(value_type = PersonDetails)]
    pub details: Option<PersonDetails>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct PersonDetails {
    #[schema(required = false)]
    pub locale: String,
    #[schema(required = false)]
    pub timezone: String,
    pub department: Option<Id>,
    #[schema(required = false)]
    pub groups: Vec<Id>,
    #[schema(required = false)]
    pub roles: Vec<Id>,
    #[schema(required = false)]
    pub suspended: bool,
    #[schema(required = false)]
    pub disabled: bool,
    /// When they are suspended, or were.
    pub ends_at: Option<Timestamp>,
}

/// A new person needs `name` and `email`. Otherwise a field that is left out keeps its value, and
/// a given list replaces the old.
#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PersonFields {
    pub name: Option<String>,
    pub email: Option<String>,
    pub locale: Option<String>,
    pub timezone: Option<String>,
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub department: Option<Option<Id>>,
    pub groups: Option<Vec<Id>>,
    pub roles: Option<Vec<Id>>,
    /// Setting it to false also clears an `ends_at` that has passed.
    pub suspended: Option<bool>,
    /// When they are to be suspended, or null for never. It needs what suspending them needs.
    #[serde(default, deserialize_with = "viewshed_kernel::given")]
    pub ends_at: Option<Option<Timestamp>>,
}

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct PeopleFilter {
    /// A part of the name or email, ignoring case and accents.
    pub q: Option<String>,
    /// This and the following need `directory.manage`, `visibility.manage` or `audit.read`.
    pub group: Option<Id>,
    pub department: Option<Id>,
    /// Those who were given this role themselves, not through a group.
    pub role: Option<Id>,
    pub active: Option<bool>,
}

impl PersonView {
    fn new(person: &Person, with_details: bool) -> Self {
        let details = with_details.then(|| {
            let Person { department, groups, roles, suspended, disabled, ends_at, .. } =
                person.clone();
            let locale = person.locale_or_default().into();
            let timezone = person.timezone_or_default().into();
            PersonDetails {
                locale,
                timezone,
                department,
                groups,
                roles,
                suspended,
                disabled,
                ends_at,
            }
        });
        Self {
            id: person.id.clone(),
            name: person.name.clone(),
            email: person.email.clone(),
            details,
        }
    }
}

impl PersonFields {
    /// The faults that show in the fields alone.
    fn check(&self) -> Result<(), Refusal> {
        self.name.as_deref().map_or(Ok(()), |name| check_line("name", name, limits::NAME))?;
        self.email.as_deref().map(str::trim).map_or(Ok(()), Person::check_email)?;
        self.locale.as_deref().map_or(Ok(()), Person::check_locale)?;
        self.timezone.as_deref().map_or(Ok(()), Person::check_timezone)
    }

    /// `old` with these fields set; or, without one, a new person with the id `id`.
    pub(crate) fn onto(self, id: &Id, old: Option<&Person>) -> Result<Person, Refusal> {
        let old = match (old, &self.name, &self.email) {
            (Some(old), ..) => old.clone(),
            (None, Some(name), Some(email)) => Person::new(id.clone(), name, email),
            (None, None, _) => return Err(Refusal::invalid("a new person needs a name")),
            (None, _, None) => return Err(Refusal::invalid("a new person needs an email")),
        };
        Ok(Person {
            name: self.name.unwrap_or(old.name),
            email: self.email.map_or(old.email, |email| email.trim().into()),
            locale: self.locale.unwrap_or(old.locale),
            timezone: self.timezone.unwrap_or(old.timezone),
            department: self.department.unwrap_or(old.department),
            groups: self.groups.unwrap_or(old.groups),
            roles: self.roles.unwrap_or(old.roles),
            suspended: self.suspended.unwrap_or(old.suspended),
            ends_at: self.ends_at.unwrap_or(old.ends_at),
            ..old
        })
    }
}

/// By name.
pub fn list(caller: &Caller, filter: &PeopleFilter, paging: &Paging) -> Result<Page<PersonView>> {
    let (mut window, with_details) =
        (paging.window::<viewshed_core::NameKey>()?, sees_details(caller));
    let PeopleFilter { q, group, department, role, active } = filter;
    let by_details = group.is_some() || department.is_some() || role.is_some() || active.is_some();
    if by_details && !with_details {
        return Err(
            Refusal::needs(Capability::DirectoryManage, "filtering by anything but name").into()
        );
    }
    let index = caller.index();
    let mut people =
        group.clone().map_or_else(|| index.people(), |group| index.members(&Target::Group(group)));
    if by_details {
        people.retain(|person| {
            (department.is_none() || person.department == *department)
                && role.as_ref().is_none_or(|role| person.roles.contains(role))
                && active.is_none_or(|active| person.is_active() == active)
        });
    }
    if let Some(text) = q {
        people.retain_named(text);
    }
    if window.may_end_early && with_details {
        let page = people.sorted(window.after.as_ref()).skip(window.skip).take(window.limit);
        window.fit(
            page.map(|person| person.groups.iter().map(|id| id.len()).sum()).collect::<Vec<_>>(),
        );
    }
    let sorted = people.sorted(window.after.as_ref());
    Ok(window.cut(
        people.total(),
        sorted,
        |person| person.name_key(),
        |person| PersonView::new(person, with_details),
    ))
}

pub fn get(caller: &Caller, id: &str) -> Result<PersonView> {
    let index = caller.index();
    Ok(PersonView::new(index.person(id).ok_or(Error::NotFound)?, sees_details(caller)))
}

/// Whether someone has ever signed in, after which they can no longer be invited.
pub async fn has_signed_in(caller: &Caller, person: &Id) -> Result<bool> {
    caller.require(Capability::SettingsManage, "asking who has signed in")?;
    Ok(credentials::has_signed_in(caller.db(), caller.org(), person).await?)
}

pub async fn create(caller: &Caller, fields: PersonFields) -> Result<PersonView> {
    let id = Id::random("per");
    let person = fields.onto(&id, None)?;
    person.check()?;
    let writer = caller.write().await?;
    require_manager(caller)?;
    writer.edit(|draft| draft.put_person(person))?;
    writer.note_made(&id);
    writer.commit().await?;
    get(caller, &id)
}

pub async fn update(
    caller: &Caller,
    id: &str,
    mut fields: PersonFields,
    if_match: Option<&str>,
) -> Result<PersonView> {
    fields.check()?;
    let writer = caller.write().await?;
    let old = writer.index().person(id).cloned().ok_or(Error::NotFound)?;
    require_manager(caller)?;
    precondition::check(&etag(&PersonView::new(&old, true)), if_match)?;
    if fields.suspended == Some(false) && old.has_ended(writer.now()) {
        fields.ends_at.get_or_insert(None);
    }
    let person = fields.onto(&old.id, Some(&old))?;
    writer.edit(|draft| draft.put_person(person))?;
    writer.commit().await?;
    get(caller, id)
}

/// Their resources stay, without an owner. Their personal memory is erased.
pub async fn remove(caller: &Caller, id: &str) -> Result<()> {
    let writer = caller.write().await?;
    let id = writer.index().person(id).map(|person| person.id.clone()).ok_or(Error::NotFound)?;
    require_manager(caller)?;
    writer.edit(|draft| draft.remove_person(&id))?;
    writer.commit().await
}

pub async fn set_membership(
    caller: &Caller,
    group: &str,
    person: &str,
    is_member: bool,
) -> Result<()> {
    let writer = caller.write().await?;
    let group = super::units::find(caller, viewshed_core::UnitKind::Group, group)?.id;
    let mut person = writer.index().person(person).cloned().ok_or(Error::NotFound)?;
    require_manager(caller)?;
    person.groups.retain(|other| *other != group);
    person.groups.extend(is_member.then_some(group));
    writer.edit(|draft| draft.put_person(person))?;
    writer.commit().await
}
