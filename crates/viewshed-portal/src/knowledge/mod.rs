//! The Knowledge screen, a base's contents, a passage in its document, and personal memory.

mod blocks;
mod contents;
mod quote;
mod reader;
mod receipts;
mod results;

use askama::Template;
use axum::Router;
use axum::routing::get;
use contents::Contents;
use results::Results;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::{ResourceFilter, ResourceItem};
use viewshed_core::{Capability, ResourceType, Sort};
use viewshed_door::access::Read;
use viewshed_door::{Authorized, Service};
use viewshed_knowledge::{MEMORY, documents};

use super::{Page, Rendered, Result, fragment, render};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/knowledge", get(show_bases))
        .route("/knowledge/{kb}/documents/{id}", get(reader::show_document))
        .route("/resources/{id}/receipts", get(receipts::show_documents))
        .route("/resources/{id}/receipts/{document}", get(receipts::show_receipts))
        .route("/passages/{id}", get(reader::show_passage))
        .route("/settings/memory", get(show_memory))
}

/// The Overview tab of a knowledge base.
pub async fn panel(page: &Page, base: &Authorized<Read>) -> Result<String> {
    fragment(&Contents::new(page, base.id(), base.access().write).await?)
}

#[derive(Template)]
#[template(path = "knowledge/bases.html")]
struct Bases {
    page: Page,
    results: Option<Results>,
    /// Each with its number of documents.
    bases: Vec<(ResourceItem, i64)>,
    total: usize,
    may_create: bool,
}

async fn show_bases(page: Page) -> Rendered {
    let kind = ResourceType::KnowledgeBase;
    let filter = ResourceFilter { kind: Some(kind), q: None, sort: Some(Sort::Name) };
    let found = resources::list(&page.caller, &filter, &page.paging())?;
    let counts =
        documents::counts(&page.caller, found.items.iter().map(|base| &base.id).collect()).await?;
    let counted = |base: ResourceItem| {
        let count = counts.get(&base.id).copied().unwrap_or(0);
        (base, count)
    };
    render(&Bases {
        results: Results::new(&page, None).await?,
        bases: found.items.into_iter().map(counted).collect(),
        total: found.total,
        may_create: page.holds(Capability::Create(kind)),
        page,
    })
}

#[derive(Template)]
#[template(path = "knowledge/memory.html")]
struct Memory {
    page: Page,
    contents: Contents,
}

async fn show_memory(page: Page) -> Rendered {
    render(&Memory { contents: Contents::new(&page, MEMORY, true).await?, page })
}

/// A base's name and page.
fn base_link(page: &Page, address: &str) -> Result<(String, String)> {
    if address == MEMORY {
        return Ok((page.t("memory-title").to_string(), "/settings/memory".into()));
    }
    let item = resources::item(&page.caller.authorize(address)?)?;
    Ok((item.name.into(), format!("/resources/{address}")))
}

/// `page 3` and the like, in the reader's language.
pub(super) fn place(page: &Page, location: Option<&str>) -> Option<String> {
    let (kind, name) = location?.split_once(' ')?;
    Some(page.of("place", kind).with("name", name).to_string())
}
