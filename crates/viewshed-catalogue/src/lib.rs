//! Resources: what they hold, who can see them, and each person's library of them.

pub mod decisions;
pub mod library;
pub mod news;
pub mod resources;
pub mod sharing;
pub mod shelf;

use futures_util::future::BoxFuture;
use resources::app::Apps;
use viewshed_core::Change;
use viewshed_kernel::access::Writer;
use viewshed_kernel::{Caller, Result};
use viewshed_store::agents::sources::Sources;

pub struct Catalogue {
    pub apps: Box<dyn Apps>,
    /// Whether someone may be shown an answer that was made from these sources.
    pub reads_answer: fn(&Caller, &Sources) -> bool,
}

impl viewshed_kernel::Subject for Catalogue {
    fn on_changes<'a>(
        &'a self,
        writer: &'a Writer,
        changes: &'a mut [Change],
    ) -> BoxFuture<'a, Result<()>> {
        Box::pin(news::on_changes(writer, changes))
    }
}
