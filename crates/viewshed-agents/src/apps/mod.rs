//! Connected apps, which are MCP servers.

pub(crate) mod client;
pub(crate) mod content;
mod http;
