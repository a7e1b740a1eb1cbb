//! A resource's own pages, and the header that they share.

mod access;
mod checklist;
mod difference;
mod editing;
mod outlets;
mod overview;
mod preview;
mod versions;

pub use access::{in_words, reason};
use askama::Template;
use axum::Router;
use axum::routing::get;
pub use checklist::Checklist;
pub use editing::Editor;
use viewshed_catalogue::{library, resources, sharing};
use viewshed_core::{Access, Id, LibraryState, ResourceType};
use viewshed_door::access::{Read, Review};
use viewshed_door::{Named, Service};

use super::navigation::Section;
use super::{Page, Result};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/new/{type}", get(editing::new))
        .route("/resources/{id}", get(overview::show))
        .route("/resources/{id}/edit", get(editing::edit))
        .route("/resources/{id}/versions", get(versions::show))
        .route("/resources/{id}/audience", get(access::audience))
        .route("/resources/{id}/outlets", get(outlets::show))
        .route("/resources/{id}/playground", get(access::playground))
}

/// The title, buttons and tabs. It holds only what a reviewer may know of a hidden resource.
#[derive(Template)]
#[template(path = "resource/header.html")]
pub struct Header {
    page: Page,
    pub id: Id,
    pub name: String,
    /// The tab: `overview`, `edit`, `versions`, `outlets`, `audience`, `playground` or `history`.
    pub current: &'static str,
    kind: ResourceType,
    owner: Option<Named>,
    access: Access,
    shelf: Option<LibraryState>,
}

impl Header {
    /// For someone who may read the resource, or review its sharing.
    pub fn new(page: &Page, id: &str, current: &'static str) -> Result<Self> {
        let caller = &page.caller;
        let (id, kind, name, owner, access) = if let Ok(proof) = caller.authorize::<Read>(id) {
            let item = resources::item(&proof)?;
            (item.id, item.kind, item.name.into(), item.owner, proof.access())
        } else {
            let proof = caller.authorize::<Review>(id)?;
            let state = sharing::state(&proof)?;
            (state.id, state.kind, state.name, state.owner, proof.access())
        };
        let shelf = library::state_of(caller, &id);
        Ok(Self { page: page.clone(), id, name, current, kind, owner, access, shelf })
    }

    /// The section that lists the resource for this person.
    pub fn home(&self) -> &'static Section {
        Section::of(match self.kind {
            _ if !self.access.read => "/review",
            ResourceType::KnowledgeBase => "/knowledge",
            _ => "/",
        })
    }
}
