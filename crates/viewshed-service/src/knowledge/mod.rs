//! Knowledge bases, personal memory and search.
//!
//! Documents and passages have no sharing of their own: the base that they are filed under decides.

mod base;
pub mod documents;
mod erasure;
mod filing;
mod follower;
pub mod passages;
mod search;
pub mod sharepoint;
pub mod statements;
mod upkeep;

pub use base::MEMORY;
pub(crate) use erasure::on_changes;
pub use passages::Passage;
pub use search::{Found, MAX_QUERY_CHARS, Search, search};
use viewshed_extract::Extractor;
pub use viewshed_search::matches;

use crate::{Config, Service};

/// The operator's settings.
#[derive(Clone, Default)]
pub struct Settings {
    pub microsoft: sharepoint::MicrosoftCloud,
}

pub(crate) struct State {
    extractor: Extractor,
    followers: follower::Followers,
    sync_wanted: tokio::sync::Notify,
}

impl State {
    pub fn new(config: &Config) -> Self {
        let program = std::env::current_exe().unwrap_or_else(|_| "viewshed".into());
        Self {
            extractor: Extractor::new(program, &["extract"]),
            followers: follower::Followers::new(config.data.join("search")),
            sync_wanted: tokio::sync::Notify::new(),
        }
    }
}

/// Starts the background work.
pub(crate) fn start(service: &Service) {
    upkeep::start(service);
    sharepoint::start(service);
}
