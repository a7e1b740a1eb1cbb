//! The ways in which a delivery reaches an agent.

pub(crate) mod envelope;
pub(crate) mod failure;
pub(crate) mod play;
pub(crate) mod webhook;
