//! Runs the real binary, on SQLite or, if `VIEWSHED_TEST_POSTGRES` holds a URL, on PostgreSQL.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a test stops at its first surprise")]

mod agents;
mod authzen;
mod hidden;
mod knowledge;
mod limits;
mod logs;
mod operations;
mod scim;
mod spreadsheets;
mod sso;
mod support;
mod two_worlds;
mod visibility;
