//! Access review: the inventory, what one person sees, and what a leaver owns.

mod export;
mod past;

use std::future::ready;

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_catalogue::sharing;
use viewshed_catalogue::sharing::{InventoryFilter, RuleView, SharingState};
use viewshed_core::{Capability, Target};
use viewshed_door::parts::summarised;
use viewshed_door::{Named, Service};
use viewshed_identity::directory;

use super::page::NAMES_SHOWN;
use super::strings::Message;
use super::{Page, Rendered, Result, render};

type Resources = viewshed_door::Page<SharingState>;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/review", get(inventory))
        .route("/review/inventory.csv", get(export::csv))
        .route("/review/person", get(seen_by_person))
        .route("/review/past", get(past::show))
        .route("/review/past.csv", get(past::csv))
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

/// Keeps only the names that a row draws, since a resource can have thousands of rules. Deleted
/// targets come first, so that their mark is not among the "and 2 more".
async fn rows(page: &Page, filter: InventoryFilter) -> Result<Resources> {
    let list = |paging| ready(sharing::inventory(&page.caller, filter.clone(), &paging));
    let summary = |mut state: SharingState| {
        for rules in [&mut state.allow, &mut state.deny] {
            rules.sort_by_key(|rule| !rule.deleted);
            rules.iter_mut().skip(NAMES_SHOWN).for_each(|rule| rule.name = String::new());
        }
        state
    };
    Ok(summarised(page.paging(), list, summary).await?)
}

fn rule_names(page: &Page, rules: &[RuleView]) -> Message {
    page.names(rules.iter().map(|rule| page.rule_name(rule)), rules.len())
}

async fn inventory(page: Page) -> Rendered {
    let resources = rows(&page, filter(&page)).await?;
    render(&Inventory { manages: page.holds(Capability::VisibilityManage), page, resources })
}

async fn seen_by_person(page: Page) -> Rendered {
    let person = chosen_person(&page);
    let resources = match person {
        Some(_) => rows(&page, filter(&page)).await?,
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
    let resources = rows(&page, filter).await?;
    let manages = page.holds(Capability::VisibilityManage);
    render(&Leavers { page, person, ownerless, listed, resources, manages })
}
