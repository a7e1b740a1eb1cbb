//! What every subject stands on: the node and its barrier, access, the writers, jobs and the
//! audit trail. It names no subject: each joins through [`Subject`].
//!
//! A door turns a credential into a [`Caller`] (a person) or an [`Operator`] (a command or a
//! service key), and hands it to a subject's use case.

#![expect(async_fn_in_trait, reason = "each trait of `inside` has one implementor")]

pub mod access;
pub mod audit;
pub mod backup;
pub mod clock;
pub mod csv_export;
mod error;
pub mod input;
pub mod jobs;
pub mod node;
pub mod page;
pub mod settings;
mod subject;
pub mod zipped;

pub use access::{Authorized, Caller, Operator};
pub use error::{Error, Result};
pub use input::{
    check_json_values, count_json_values, field_fault, given, parse_json, parse_json_within,
};
pub use node::{Config, Progress, Service};
pub use page::{Named, PART_BYTES, Page, Paging};
pub use subject::{Subject, Subjects};

/// The methods that reach the index, the store and the secrets. They are traits, so only a crate
/// that depends on this one can call them, and no door does.
pub mod inside {
    pub use crate::access::{AuthorizedInside, CallerInside, Identify, OperatorInside, Writes};
    pub use crate::node::ServiceInside;
}
