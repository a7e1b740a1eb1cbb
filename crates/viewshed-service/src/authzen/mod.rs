//! Decisions and searches for backends that keep their own screens.
