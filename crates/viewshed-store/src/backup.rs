//! The tables of backup.
