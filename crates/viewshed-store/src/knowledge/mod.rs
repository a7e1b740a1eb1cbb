//! The tables of knowledge.
