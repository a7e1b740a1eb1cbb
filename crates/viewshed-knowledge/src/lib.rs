//! Knowledge bases, personal memory and search.
//!
//! Documents and passages have no sharing of their own: the base that they are filed under decides.

mod base;
pub mod connectors;
pub mod documents;
mod erasure;
pub mod meaning;
pub mod passages;
pub mod receipts;
mod search;
pub mod statements;

use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, Ordering};

pub use base::MEMORY;
use documents::rereading;
use futures_util::FutureExt;
use futures_util::future::BoxFuture;
pub use passages::Passage;
pub use search::{Found, MAX_QUERY_CHARS, Mode, Search, search, search_unreceipted};
use viewshed_core::Change;
use viewshed_extract::{Extractor, Ocr};
use viewshed_kernel::access::Writer;
use viewshed_kernel::jobs::Kind;
use viewshed_kernel::{Config, Result, Service, Subject};
pub use viewshed_search::{matches, rank};
pub use viewshed_store::knowledge::log::hold;

/// The operator's settings.
#[derive(Clone, Default)]
pub struct Settings {
    pub microsoft: connectors::MicrosoftCloud,
    /// The embedding model. With none, search goes by words.
    pub embedding: Option<meaning::Source>,
}

pub struct Knowledge {
    settings: Settings,
    /// Looking for tesseract runs it, which most commands have no need of.
    extractor: LazyLock<Extractor>,
    followers: search::follower::Followers,
    meaning: meaning::Meaning,
    /// Until every index has first caught up.
    is_starting: AtomicBool,
    syncs: connectors::Syncs,
    receipts: receipts::Unwritten,
}

impl Knowledge {
    pub fn new(config: &Config, settings: Settings) -> Self {
        Self {
            meaning: meaning::Meaning::new(settings.embedding.clone()),
            settings,
            extractor: LazyLock::new(extractor),
            followers: search::follower::Followers::new(config.data.join("search")),
            is_starting: AtomicBool::default(),
            syncs: connectors::Syncs::default(),
            receipts: receipts::Unwritten::new(config.data.join("receipts")),
        }
    }
}

fn extractor() -> Extractor {
    let program = std::env::current_exe().unwrap_or_else(|_| "viewshed".into());
    Extractor::new(program, &["extract"]).with_ocr(Ocr::find())
}

impl Subject for Knowledge {
    fn jobs(&self) -> Vec<&'static Kind> {
        let clearing = &documents::clearing::CLEARING;
        vec![
            clearing,
            &rereading::REREADING,
            &rereading::RECOGNITION,
            &meaning::queue::EMBEDDING,
            &statements::EXPIRY,
            &connectors::SYNC,
            &connectors::STALENESS,
        ]
    }

    fn unready(&self) -> Option<String> {
        (self.is_starting.load(Ordering::Relaxed) || self.followers.any_is_rebuilding())
            .then(|| "the search index is being built".into())
    }

    fn start<'a>(&'a self, service: &'a Service) -> BoxFuture<'a, Result<()>> {
        // Before the binary can be replaced under a running server.
        LazyLock::force(&self.extractor);
        rereading::start(service);
        meaning::start(service);
        receipts::start(service);
        search::upkeep::start(service).map(Ok).boxed()
    }

    fn on_changes<'a>(
        &'a self,
        writer: &'a Writer,
        changes: &'a mut [Change],
    ) -> BoxFuture<'a, Result<()>> {
        erasure::on_changes(writer, changes).boxed()
    }
}
