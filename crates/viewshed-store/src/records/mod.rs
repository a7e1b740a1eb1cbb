//! The tables that an index is built from.

mod load;
mod scan;
mod write;

pub use load::load;
pub use write::write;
