//! Tests of scim.
