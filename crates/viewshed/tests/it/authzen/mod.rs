//! Tests of authzen.
