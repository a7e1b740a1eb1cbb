//! The library: a person's shelf, what is offered, what they removed, and all that they can see.

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_catalogue::library::LibraryFilter;
use viewshed_catalogue::resources::{ResourceFilter, ResourceItem};
use viewshed_catalogue::{library, resources};
use viewshed_core::{Capability, LibraryState, ResourceType};
use viewshed_door::{Paging, Service};

use super::{Page, Rendered, Result, render, system};

const VIEWS: [(&str, Option<LibraryState>); 4] = [
    ("shelf", Some(LibraryState::Shelf)),
    ("offered", Some(LibraryState::Offered)),
    ("removed", Some(LibraryState::Removed)),
    ("all", None),
];

pub fn routes() -> Router<Service> {
    Router::new().route("/", get(show))
}

#[derive(Template)]
#[template(path = "library.html")]
struct Library {
    page: Page,
    view: &'static str,
    /// Each view, and how many it holds under the current filter.
    views: Vec<(&'static str, usize)>,
    cards: Vec<(ResourceItem, Option<LibraryState>)>,
    total: usize,
    creatable: Vec<ResourceType>,
    points_to_checklist: bool,
}

async fn show(mut page: Page) -> Rendered {
    let asked = VIEWS.into_iter().find(|(name, _)| *name == page.param("view"));
    let (view, state) = asked.unwrap_or(VIEWS[0]);
    // Only All offers the types that are never shelved, so their filter ends at its edge.
    let shelved_kind = page.parsed("type").filter(|kind: &ResourceType| kind.is_shelvable());
    if state.is_some() && shelved_kind.is_none() {
        page.visit.forget("type");
    }
    let list = |state: Option<LibraryState>, paging: &Paging| {
        let (kind, q, sort) = (page.parsed("type"), page.parsed("q"), None);
        match state {
            Some(_) => {
                let filter = LibraryFilter { state, kind: shelved_kind, q, sort };
                library::list(&page.caller, filter, paging)
            }
            None => resources::list(&page.caller, &ResourceFilter { kind, q, sort }, paging),
        }
    };
    let found = list(state, &page.paging())?;
    let counted = |(name, state)| Ok((name, list(state, &Paging::first(1))?.total));
    let card = |item: ResourceItem| {
        let state = library::state_of(&page.caller, &item.id);
        (item, state)
    };
    let may_create = |kind: &ResourceType| page.holds(Capability::Create(*kind));
    render(&Library {
        view,
        views: VIEWS.into_iter().map(counted).collect::<Result<_>>()?,
        cards: found.items.into_iter().map(card).collect(),
        total: found.total,
        creatable: ResourceType::ALL.into_iter().filter(may_create).collect(),
        points_to_checklist: system::awaits_setup(&page)?,
        page,
    })
}
