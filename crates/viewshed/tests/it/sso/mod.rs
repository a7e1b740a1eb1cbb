//! Single sign-on against a stand-in provider, and the MCP door.

mod access_tokens;
mod browser;
mod groups;
mod mcp;
mod provider;
mod settings;
mod sign_in;
