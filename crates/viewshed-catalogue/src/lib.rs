//! Resources: what they hold, who can see them, and each person's library of them.

pub mod decisions;
pub mod library;
pub mod resources;
pub mod sharing;
pub mod shelf;

use resources::app::Apps;
use viewshed_kernel::Caller;
use viewshed_store::agents::sources::Sources;

pub struct Catalogue {
    pub apps: Box<dyn Apps>,
    /// Whether someone may be shown an answer that was made from these sources.
    pub reads_answer: fn(&Caller, &Sources) -> bool,
}

impl viewshed_kernel::Subject for Catalogue {}
