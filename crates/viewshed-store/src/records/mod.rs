//! The tables that an index is built from.

mod load;
pub(crate) mod past;
mod scan;
mod write;

pub use load::load;
pub use write::write;
