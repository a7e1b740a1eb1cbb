//! The tables of provisioning.
