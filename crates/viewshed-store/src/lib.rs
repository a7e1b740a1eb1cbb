//! Viewshed's SQL, migrations and change log, on SQLite and PostgreSQL. It knows no policy.
//!
//! Each subject is a module of functions. A read takes a [`Db`], and a write a [`Transaction`].

pub mod agents;
pub mod audit;
pub mod audit_chain;
pub mod audit_entries;
pub mod audit_past;
pub mod backup;
pub mod contents;
pub mod credentials;
mod db;
mod error;
pub mod facts;
pub mod invitations;
pub mod jobs;
pub mod knowledge;
mod locks;
pub mod log;
mod migrate;
mod newest;
pub mod news;
pub mod organisations;
mod postgres;
pub mod provisioning;
pub mod receipts;
pub mod records;
mod rows;
pub mod sealed;
pub mod settings;
pub mod signals;
mod sql;
mod sqlite;
pub mod sso;
mod store;
mod value;
pub mod versions;

pub use db::{Db, Snapshot, Transaction};
pub use error::{Error, Result};
pub use locks::Hold;
pub use newest::Newest;
pub use sql::{Record, Sql, sql};
pub use store::{LOCK_WAIT, Location, Store};
pub use value::{Json, Value, Word};
