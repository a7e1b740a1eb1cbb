//! Resources: what they hold, who can see them, and each person's library of them.

pub mod decisions;
pub mod library;
pub mod resources;
pub mod sharing;
pub mod shelf;

use resources::app::Apps;

pub struct Catalogue {
    pub apps: Box<dyn Apps>,
}

impl viewshed_kernel::Subject for Catalogue {}
