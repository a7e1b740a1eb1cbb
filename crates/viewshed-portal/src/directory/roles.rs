use std::fmt::Display;

use askama::Template;
use itertools::Itertools;
use viewshed_core::Id;
use viewshed_door::Paging;
use viewshed_door::access::precondition::etag;
use viewshed_door::extract::Path;
use viewshed_identity::directory::people::{PeopleFilter, PersonView};
use viewshed_identity::directory::roles::RoleView;
use viewshed_identity::directory::{people, roles};

use crate::{Page, Rendered, Result, render};

const MEMBER: &str = "member";
const VERBS: [&str; 3] = ["create", "manage", "publish_org"];

#[derive(Template)]
#[template(path = "directory/roles.html")]
struct Roles {
    page: Page,
    roles: viewshed_door::Page<RoleView>,
}

#[derive(Template)]
#[template(path = "directory/role.html")]
struct Role {
    page: Page,
    role: RoleView,
    etag: String,
    editable: bool,
    holders: viewshed_door::Page<PersonView>,
}

impl Role {
    fn grants(&self, capability: impl Display) -> bool {
        capability.to_string().parse().is_ok_and(|known| self.role.capabilities.has(known))
    }
}

pub async fn list(page: Page) -> Rendered {
    render(&Roles { roles: roles::list(&page.caller, None, &page.paging())?, page })
}

pub async fn show(page: Page, Path(id): Path<String>) -> Rendered {
    let role = roles::get(&page.caller, &id)?;
    let filter = PeopleFilter { role: Some(role.id.clone()), ..PeopleFilter::default() };
    let holders = people::list(&page.caller, &filter, &page.paging())?;
    render(&Role {
        page,
        etag: etag(&role),
        editable: !role.built_in || id == MEMBER,
        role,
        holders,
    })
}

/// The roles that can be given, and whether each is. A save replaces the list, so every held one
/// is in it, however many roles there are.
pub fn choices(page: &Page, held: &[Id]) -> Result<Vec<(RoleView, bool)>> {
    let listed = roles::list(&page.caller, None, &Paging::first(200))?.items;
    let all = listed.into_iter().chain(held.iter().flat_map(|id| roles::get(&page.caller, id)));
    let choice = |role: RoleView| {
        let is_held = held.contains(&role.id);
        (is_held || role.id.as_str() != MEMBER).then_some((role, is_held))
    };
    Ok(all.unique_by(|role| role.id.clone()).filter_map(choice).collect())
}
