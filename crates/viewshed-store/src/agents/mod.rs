//! The tables of agents.
