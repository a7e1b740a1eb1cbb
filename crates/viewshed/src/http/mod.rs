//! What every door needs of HTTP: credentials, input, errors and downloads. It knows no door.

pub mod body;
pub mod download;
pub mod extract;
pub mod parts;
pub mod problem;
pub mod session;

use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use viewshed_service::{Error, Result};

pub fn bearer(headers: &HeaderMap) -> Result<&str> {
    let value = headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let secret = value.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"));
    secret.map(|(_, secret)| secret.trim()).ok_or(Error::Unauthenticated)
}
