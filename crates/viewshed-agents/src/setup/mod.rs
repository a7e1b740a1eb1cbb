//! An agent as its owner sets it up, and what each person allows it.

pub mod consent;
pub mod default_agent;
pub mod keys;
pub mod manifest;
pub mod profile;
pub mod versions;
