//! Access review: the inventory, what one person sees, and what a leaver owns.

mod export;

use askama::Template;
use axum::Router;
use axum::routing::get;
use itertools::Itertools;
use viewshed_core::{Capability, Target};
use viewshed_service::sharing::{self, InventoryFilter, RuleView, SharingState};
use viewshed_service::{Named, Service, directory};

use super::strings::Message;
use super::{Page, Rendered, render};

type Resources = viewshed_service::Page<SharingState>;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/review", get(inventory))
        .route("/review/inventory.csv", get(export::csv))
        .route("/review/person", get(seen_by_person))
        .route("/review/leavers", get(leavers))
}

#[derive(Template)]
#[template(path = "review/inventory.html")]
struct Inventory {
    page: Page,
    resources: Resources,
    manages: bool,
}

#[derive(Template)]
#[template(path = "review/person.html")]
struct SeenByPerson {
    page: Page,
    person: Option<Named>,
    resources: Resources,
}

#[derive(Template)]
#[template(path = "review/leavers.html")]
struct Leavers {
    page: Page,
    person: Option<Named>,
    ownerless: bool,
    /// The inventory's query for this same list.
    listed: String,
    resources: Resources,
    manages: bool,
}

/// What the query asks for, on a page and in its export alike.
fn filter(page: &Page) -> InventoryFilter {
    InventoryFilter {
        visible_to: page.parsed("person"),
        ownerless: (page.param("owner") == "none").then_some(true),
        owner_inactive: (page.param("owner") == "inactive").then_some(true),
        level: page.parsed("level"),
        kind: page.parsed("type"),
        q: page.parsed("q"),
        ..InventoryFilter::default()
    }
}

fn chosen_person(page: &Page) -> Option<Named> {
    directory::named(&page.caller, &Target::Person(page.parsed("person")?))
}

/// Deleted targets come first, so that their mark is not among the "and 2 more".
fn rule_names(page: &Page, rules: &[RuleView]) -> Message {
    let deleted_first = rules.iter().sorted_by_key(|rule| !rule.deleted);
    page.names(deleted_first.map(|rule| page.rule_name(rule)), rules.len())
}

async fn inventory(page: Page) -> Rendered {
    let resources = sharing::inventory(&page.caller, filter(&page), &page.paging())?;
    render(&Inventory { manages: page.holds(Capability::VisibilityManage), page, resources })
}

async fn seen_by_person(page: Page) -> Rendered {
    let person = chosen_person(&page);
    let resources = match person {
        Some(_) => sharing::inventory(&page.caller, filter(&page), &page.paging())?,
        None => Resources::default(),
    };
    render(&SeenByPerson { page, person, resources })
}

async fn leavers(page: Page) -> Rendered {
    let (person, ownerless) = (chosen_person(&page), page.param("owner") == "none");
    let mut filter = InventoryFilter::default();
    let listed = match &person {
        Some(person) => {
            filter.owner = Some(person.id.clone());
            format!("owner={}", person.id)
        }
        None if ownerless => {
            filter.ownerless = Some(true);
            "ownerless=true".into()
        }
        None => {
            filter.owner_inactive = Some(true);
            "owner_inactive=true".into()
        }
    };
    let resources = sharing::inventory(&page.caller, filter, &page.paging())?;
    let manages = page.holds(Capability::VisibilityManage);
    render(&Leavers { page, person, ownerless, listed, resources, manages })
}
