//! Documents, passages, their log, and the sources that they are synced from.

pub mod documents;
pub mod editions;
pub mod former;
pub mod log;
pub mod lookups;
pub mod passages;
pub mod readings;
pub mod receipts;
pub mod source_items;
pub mod sources;
pub mod spaces;
pub mod vectors;
