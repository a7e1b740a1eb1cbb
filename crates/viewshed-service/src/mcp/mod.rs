//! A person's shelf, as an MCP client gets it.
