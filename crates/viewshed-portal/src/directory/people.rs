use std::collections::BTreeMap;

use askama::Template;
use viewshed_core::{Capability, Id, Target, UnitKind};
use viewshed_door::Error;
use viewshed_door::access::precondition::etag;
use viewshed_door::extract::Path;
use viewshed_identity::directory;
use viewshed_identity::directory::people::{PeopleFilter, PersonDetails, PersonView};
use viewshed_identity::directory::roles::RoleView;
use viewshed_identity::directory::units::UnitView;
use viewshed_identity::directory::{people, roles, units};

use super::roles::choices;
use super::units::outside_source;
use crate::page::PAGE_SIZE;
use crate::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "directory/people.html")]
struct People {
    page: Page,
    people: viewshed_door::Page<PersonView>,
}

#[derive(Template)]
#[template(path = "directory/person.html")]
struct Person {
    page: Page,
    person: PersonView,
    details: PersonDetails,
    etag: String,
    /// One page of them.
    groups: Vec<UnitView>,
    roles: Vec<(RoleView, bool)>,
    group_roles: Vec<(RoleView, Vec<String>)>,
    invitable: bool,
}

pub async fn list(page: Page) -> Rendered {
    let active = page.parsed("status").map(|status: String| status == "active");
    let filter = PeopleFilter { q: page.parsed("q"), active, ..PeopleFilter::default() };
    render(&People { people: people::list(&page.caller, &filter, &page.paging())?, page })
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let caller = &page.caller;
    let mut person = people::get(caller, &id)?;
    let etag = etag(&person);
    let details = person.details.take().ok_or(Error::NotFound)?;
    let shown = details.groups.iter().skip((page.page_number() - 1) * PAGE_SIZE).take(PAGE_SIZE);
    let groups = shown.flat_map(|group| units::get(caller, UnitKind::Group, group)).collect();
    let invitable = page.holds(Capability::SettingsManage)
        && !(details.suspended || details.disabled)
        && !people::has_signed_in(caller, &person.id).await?;
    let roles = choices(&page, &details.roles)?;
    let group_roles = roles_through(&page, &details.groups);
    render(&Person { page, person, details, etag, groups, roles, group_roles, invitable })
}

/// The roles that these groups carry, by name, each with the names of the groups that do.
fn roles_through(page: &Page, groups: &[Id]) -> Vec<(RoleView, Vec<String>)> {
    let mut carriers = BTreeMap::<Id, Vec<String>>::new();
    for group in groups.iter().flat_map(|id| units::get(&page.caller, UnitKind::Group, id)) {
        for role in group.roles.unwrap_or_default() {
            carriers.entry(role).or_default().push(group.name.clone());
        }
    }
    let with_role =
        |(id, names): (Id, Vec<String>)| Some((roles::get(&page.caller, &id).ok()?, names));
    let mut held: Vec<_> = carriers.into_iter().filter_map(with_role).collect();
    held.sort_by(|a, b| a.0.name.cmp(&b.0.name));
    held
}

fn department_name(page: &Page, details: &PersonDetails) -> String {
    details.department.clone().map(|id| name(page, Target::Department(id))).unwrap_or_default()
}

fn group_names(page: &Page, details: &PersonDetails) -> String {
    let names = details.groups.iter().map(|id| name(page, Target::Group(id.clone())));
    page.names(names, details.groups.len()).to_string()
}

fn name(page: &Page, unit: Target) -> String {
    directory::named(&page.caller, &unit).map(|named| named.name.into()).unwrap_or_default()
}
