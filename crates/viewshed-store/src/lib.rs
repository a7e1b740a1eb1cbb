//! Viewshed's SQL, migrations and change log, on SQLite and PostgreSQL. It knows no policy.
//!
//! Each subject is a module of functions that take a [`Db`]: the pool, or a [`Transaction`].

pub mod agents;
pub mod audit;
pub mod audit_chain;
pub mod backup;
mod bulk;
pub mod contents;
pub mod credentials;
mod db;
mod error;
pub mod facts;
pub mod knowledge;
pub mod log;
mod migrate;
pub mod organisations;
mod postgres;
pub mod provisioning;
pub mod receipts;
pub mod records;
mod sql;
pub mod sso;
mod store;
mod value;

pub use db::{Db, Transaction};
pub use error::{Error, Result};
pub use sql::{Record, Sql, sql};
pub use store::{Location, Store};
pub use value::{Json, Value, Word};
