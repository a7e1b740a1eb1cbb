//! Connected apps, which are MCP servers.

pub mod accounts;
pub(crate) mod client;
pub(crate) mod content;
pub(crate) mod endings;
mod http;
mod keys;
mod listing;
pub mod oauth;
pub mod policies;
mod secret;
