//! The tables of sso.
