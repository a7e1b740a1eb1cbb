use askama::Template;
use viewshed_core::{Capability, Target, UnitKind};
use viewshed_service::directory::people::{self, PeopleFilter, PersonDetails, PersonView};
use viewshed_service::directory::roles::RoleView;
use viewshed_service::directory::units::{self, UnitView};
use viewshed_service::{Error, directory};

use super::roles::choices;
use super::units::outside_source;
use crate::http::extract::Path;
use crate::portal::page::PAGE_SIZE;
use crate::portal::{Page, Rendered, render};

#[derive(Template)]
#[template(path = "directory/people.html")]
struct People {
    page: Page,
    people: viewshed_service::Page<PersonView>,
}

#[derive(Template)]
#[template(path = "directory/person.html")]
struct Person {
    page: Page,
    person: PersonView,
    details: PersonDetails,
    /// One page of them.
    groups: Vec<UnitView>,
    roles: Vec<(RoleView, bool)>,
    reviews: bool,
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
    let details = person.details.take().ok_or(Error::NotFound)?;
    let shown = details.groups.iter().skip((page.page_number() - 1) * PAGE_SIZE).take(PAGE_SIZE);
    let groups = shown.flat_map(|group| units::get(caller, UnitKind::Group, group)).collect();
    let invitable = page.holds(Capability::SettingsManage)
        && !(details.suspended || details.disabled)
        && !people::has_signed_in(caller, &person.id).await?;
    let reviews = page.holds(Capability::VisibilityManage) || page.holds(Capability::AuditRead);
    let roles = choices(&page, &details.roles)?;
    render(&Person { page, person, details, groups, roles, reviews, invitable })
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
