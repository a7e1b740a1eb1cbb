//! What every door needs of HTTP: credentials, input, errors and downloads. It knows no door.
//!
//! A door gets the kernel only as it is passed on here, without the methods that reach data.

pub mod body;
pub mod download;
pub mod extract;
pub mod parts;
pub mod problem;
pub mod serving;
pub mod session;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
pub use viewshed_kernel::{
    Authorized, Caller, Error, Named, Operator, PART_BYTES, Page, Paging, Result, Service, audit,
    check_json_values, count_json_values, csv_export, field_fault, parse_json,
};

pub mod access {
    pub use viewshed_kernel::access::{
        Action, Door, Once, Read, Review, Share, Write, precondition,
    };
}

pub fn bearer(headers: &HeaderMap) -> Result<&str> {
    let value = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let secret = value.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    secret.map(|(_, secret)| secret.trim()).ok_or(Error::Unauthenticated)
}
