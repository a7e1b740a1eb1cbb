//! The directory from outside: SCIM and spreadsheets.

mod names;
pub mod scim;
pub mod spreadsheet;
pub mod user_types;

pub(crate) use scim::links::{link_first_admin, on_changes, person_by_external_id};
