//! Single sign-on against a stand-in provider, and the MCP door.

mod access_tokens;
pub mod browser;
mod groups;
pub mod mcp;
pub mod provider;
mod settings;
mod sign_in;
mod vendors;
