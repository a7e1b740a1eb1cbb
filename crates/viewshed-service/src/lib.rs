//! Viewshed's use cases: the only way from a door to data.
//!
//! A door turns a credential into a [`Caller`] (a person) or an [`Operator`] (a command or a
//! service key), and hands it to a function in one of the subject modules.

pub mod access;
pub mod agents;
pub mod audit;
pub mod authzen;
pub mod backup;
pub mod credentials;
pub mod csv_export;
pub mod directory;
mod error;
mod input;
pub mod knowledge;
pub mod library;
pub mod mcp;
mod node;
pub mod organisations;
mod page;
pub mod provisioning;
pub mod resources;
pub mod sharing;
pub mod sso;
pub mod transfer;
mod zipped;

pub use access::{Authorized, Caller, Operator};
pub use error::{Error, Result};
pub use input::{
    check_json_values, count_json_values, field_fault, given, parse_json, parse_json_within,
};
pub use node::{Config, Progress, Service};
pub use page::{Named, PART_BYTES, Page, Paging};
