//! The library: a person's shelf, what is new or offered, what they removed, and all that they can see.

use askama::Template;
use axum::Router;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use viewshed_catalogue::library::LibraryFilter;
use viewshed_catalogue::resources::{ResourceFilter, ResourceItem};
use viewshed_catalogue::{library, news, resources};
use viewshed_core::{Capability, LibraryState, ResourceType};
use viewshed_door::{Paging, Service};

use super::{Page, Rendered, Result, chat, render, system};

type View = (&'static str, Option<LibraryState>);

const VIEWS: [View; 5] = [
    ("shelf", Some(LibraryState::Shelf)),
    ("news", None),
    ("offered", Some(LibraryState::Offered)),
    ("removed", Some(LibraryState::Removed)),
    ("all", None),
];

pub fn routes() -> Router<Service> {
    Router::new().route("/", get(home)).route("/library", get(show))
}

/// The portal opens on a message box for whoever can write to the default agent.
async fn home(page: Page) -> Result<Response> {
    if page.query().is_empty() && page.param("page").is_empty() && chat::is_home(&page).await? {
        return Ok(Redirect::to("/chat").into_response());
    }
    Ok(show(page).await?.into_response())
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

impl Library {
    /// Whether the view has the types that are never shelved.
    fn has_every_type(&self) -> bool {
        matches!(self.view, "news" | "all")
    }

    fn marking(&self) -> String {
        crate::news::marking(self.cards.iter().map(|(item, _)| item))
    }
}

async fn list(
    page: &Page,
    view: View,
    paging: &Paging,
) -> Result<viewshed_door::Page<ResourceItem>> {
    let (caller, kind, q, sort) = (&page.caller, page.parsed("type"), page.parsed("q"), None);
    Ok(match view {
        ("news", _) => news::list(caller, &ResourceFilter { kind, q, sort }, paging).await?,
        (_, None) => resources::list(caller, &ResourceFilter { kind, q, sort }, paging)?,
        (_, state) => {
            let kind = kind.filter(|kind: &ResourceType| kind.is_shelvable());
            library::list(caller, LibraryFilter { state, kind, q, sort }, paging)?
        }
    })
}

async fn show(mut page: Page) -> Rendered {
    let asked = VIEWS.into_iter().find(|(name, _)| *name == page.param("view"));
    let (view, state) = asked.unwrap_or(VIEWS[0]);
    // Only some views have the types that are never shelved, so their filter ends at the edge.
    let shelved_kind = page.parsed("type").filter(|kind: &ResourceType| kind.is_shelvable());
    if state.is_some() && shelved_kind.is_none() {
        page.visit.forget("type");
    }
    let mut found = list(&page, (view, state), &page.paging()).await?;
    resources::skill::describe_cards(&page.caller, &mut found.items).await?;
    let mut views = Vec::new();
    for other in VIEWS {
        let total = if other.0 == view {
            found.total
        } else {
            list(&page, other, &Paging::first(1)).await?.total
        };
        views.push((other.0, total));
    }
    let card = |item: ResourceItem| {
        let state = library::state_of(&page.caller, &item.id);
        (item, state)
    };
    let may_create = |kind: &ResourceType| page.holds(Capability::Create(*kind));
    render(&Library {
        view,
        views,
        cards: found.items.into_iter().map(card).collect(),
        total: found.total,
        creatable: ResourceType::ALL.into_iter().filter(may_create).collect(),
        points_to_checklist: system::awaits_setup(&page)?,
        page,
    })
}
