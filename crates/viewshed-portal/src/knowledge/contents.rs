//! What a base or someone's memory holds: documents, statements and sources.

use askama::Template;
use viewshed_door::{Page as List, Paging};
use viewshed_knowledge::connectors::{FileOutcome, Source, SyncState};
use viewshed_knowledge::documents::{Document, Status};
use viewshed_knowledge::{MEMORY, Passage, connectors, documents, statements};

use super::results::Results;
use crate::{Page, Result};

#[derive(Template)]
#[template(path = "knowledge/contents.html")]
pub struct Contents {
    page: Page,
    /// The base's id, or `me`.
    base: String,
    may_write: bool,
    is_stale: bool,
    status: Status,
    results: Option<Results>,
    view: &'static str,
    /// Each view, and how many it holds.
    views: Vec<(&'static str, usize)>,
    /// Those whose name holds the page's `name`, of `document_count` in all.
    documents: List<Document>,
    document_count: usize,
    statements: List<Passage>,
    sources: List<Source>,
    /// Those of the source that the page's `source` names.
    files: Option<List<FileOutcome>>,
}

impl Contents {
    pub async fn new(page: &Page, base: &str, may_write: bool) -> Result<Self> {
        let view = match page.param("view") {
            "sources" if may_write => "sources",
            "documents" => "documents",
            "statements" => "statements",
            _ if base == MEMORY => "statements",
            _ => "documents",
        };
        let caller = &page.caller;
        let paging = |own| if own == view { page.paging() } else { Paging::first(1) };
        let name = page.param("name").trim();
        let documents = documents::list(caller, base, name, &paging("documents")).await?;
        let document_count = match name {
            "" => documents.total,
            _ => documents::list(caller, base, "", &Paging::first(1)).await?.total,
        };
        let statements = statements::list(caller, base, &paging("statements")).await?;
        let mut views = vec![("documents", document_count), ("statements", statements.total)];
        if base == MEMORY {
            views.reverse();
        }
        let (mut sources, mut files) = (List::default(), None);
        if may_write {
            sources = connectors::list(caller, base, &Paging::default()).await?;
            views.push(("sources", sources.total));
        }
        if let Some(open) = sources.items.iter().find(|it| it.id.as_str() == page.param("source")) {
            files = Some(connectors::files(caller, base, &open.id, &page.paging()).await?);
        }
        Ok(Self {
            page: page.clone(),
            base: base.into(),
            may_write,
            is_stale: connectors::has_stale_source(caller, base).await?,
            status: documents::status(caller, base).await?,
            results: Results::new(page, Some(base)).await?,
            view,
            views,
            documents,
            document_count,
            statements,
            sources,
            files,
        })
    }

    fn may_trace(&self) -> bool {
        !self.is_memory() && self.page.reviews()
    }

    fn deletion_detail(&self) -> String {
        let lost = self.page.t("document-delete-detail");
        if self.is_memory() {
            return lost.to_string();
        }
        format!("{lost} {}", self.page.t("recall-pointer"))
    }

    fn is_memory(&self) -> bool {
        self.base == MEMORY
    }
}

/// The extensions that the file picker offers.
fn accepted() -> String {
    viewshed_extract::EXTENSIONS.map(|extension| format!(".{extension}")).join(",")
}

/// As in `2, 5–9`.
fn page_ranges(pages: &[u32]) -> String {
    let range = |run: &[u32]| match run {
        [first, .., last] => format!("{first}–{last}"),
        one => one.iter().map(u32::to_string).collect(),
    };
    pages.chunk_by(|one, next| one + 1 == *next).map(range).collect::<Vec<_>>().join(", ")
}

fn is_running(source: &Source) -> bool {
    matches!(source.state, SyncState::Queued | SyncState::Syncing)
}

fn files_with(source: &Source, outcome: &str) -> i64 {
    source.files.get(outcome).copied().unwrap_or(0)
}

fn file_count(source: &Source) -> i64 {
    source.files.values().sum()
}
