//! The doors that speak a standard protocol.

pub mod authzen;
pub mod mcp;
pub mod openai;
pub mod scim;
