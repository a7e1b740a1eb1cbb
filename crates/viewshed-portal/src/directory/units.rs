use askama::Template;
use viewshed_core::{Source, UnitKind};
use viewshed_door::access::precondition::etag;
use viewshed_door::extract::Path;
use viewshed_identity::directory::people::{PeopleFilter, PersonView};
use viewshed_identity::directory::roles::RoleView;
use viewshed_identity::directory::units::UnitView;
use viewshed_identity::directory::{people, units};

use super::roles::choices;
use crate::strings::Message;
use crate::{Page, Rendered, format, render};

#[derive(Template)]
#[template(path = "directory/units.html")]
struct Units {
    page: Page,
    noun: String,
    units: viewshed_door::Page<UnitView>,
}

#[derive(Template)]
#[template(path = "directory/unit.html")]
struct Unit {
    page: Page,
    noun: String,
    unit: UnitView,
    etag: String,
    members: viewshed_door::Page<PersonView>,
    roles: Vec<(RoleView, bool)>,
}

pub async fn list(page: Page, kind: UnitKind) -> Rendered {
    let q: Option<String> = page.parsed("q");
    let units = units::list(&page.caller, kind, q.as_deref(), &page.paging())?;
    render(&Units { page, noun: format::word(&kind), units })
}

pub async fn show(page: Page, kind: UnitKind, Path(id): Path<String>) -> Rendered {
    let unit = units::get(&page.caller, kind, &id)?;
    let if_a = |wanted| (kind == wanted).then(|| unit.id.clone());
    let filter = PeopleFilter {
        q: page.parsed("q"),
        group: if_a(UnitKind::Group),
        department: if_a(UnitKind::Department),
        ..PeopleFilter::default()
    };
    let members = people::list(&page.caller, &filter, &page.paging())?;
    let roles = choices(&page, unit.roles.as_deref().unwrap_or_default())?;
    render(&Unit { page, noun: format::word(&kind), etag: etag(&unit), unit, members, roles })
}

/// Who keeps a group, unless it is kept here.
pub fn outside_source(page: &Page, unit: &UnitView) -> Option<Message> {
    let source = unit.source.filter(|source| *source != Source::Local)?;
    Some(page.of("unit-source", format::word(&source)))
}
