//! Runs the real binary, on SQLite or, if `VIEWSHED_TEST_POSTGRES` holds a URL, on PostgreSQL.

#![expect(clippy::unwrap_used, clippy::panic, reason = "a test stops at its first surprise")]

mod agents;
mod architecture;
mod audit_review;
mod authority;
mod authzen;
mod deployment;
mod forms;
mod hidden;
mod knowledge;
mod limits;
mod logs;
#[cfg(target_os = "linux")]
mod meaning;
mod memory;
mod operations;
mod plain_words;
mod recall;
mod scim;
mod spreadsheets;
mod sso;
mod support;
mod two_worlds;
mod visibility;
