//! Tests of sso.
