//! The tables of audit_chain.
