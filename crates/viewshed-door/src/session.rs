//! The session cookie and its CSRF token, which the portal and the API share.

use axum::http::header::COOKIE;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue};
use cookie::time::Duration;
use cookie::{Cookie, SameSite};
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use viewshed_core::Refusal;
use viewshed_identity::credentials::renewal::{LONGEST_SESSION, keep_alive};
use viewshed_kernel::access::Door;
use viewshed_kernel::{Caller, Error, Result, Service};

const CSRF_HEADER: &str = "x-csrf-token";
const SESSION: &str = "viewshed_session";

pub struct Session {
    pub caller: Caller,
    pub secret: String,
}

/// The session of a request, which must bring the CSRF token unless its method is safe.
pub async fn authenticate(service: &Service, parts: &Parts) -> Result<Session> {
    let secret = secret(service, &parts.headers).ok_or(Error::Unauthenticated)?;
    let caller = service.authenticate(&secret, Door::Portal).await?;
    let given = parts.headers.get(CSRF_HEADER).map_or(&[][..], HeaderValue::as_bytes);
    if !parts.method.is_safe() && !bool::from(given.ct_eq(csrf_token(&secret).as_bytes())) {
        return Err(cross_site().into());
    }
    keep_alive(&caller);
    Ok(Session { caller, secret })
}

pub fn cross_site() -> Refusal {
    let refusal = Refusal::forbidden("the request did not come from this site; reload the page");
    Refusal { code: "csrf_failed", ..refusal }
}

/// The session's secret, if the request has the cookie.
pub fn secret(service: &Service, headers: &HeaderMap) -> Option<String> {
    read_cookie(service, headers, SESSION)
}

/// The `Set-Cookie` value that starts a session. The server ends most of them sooner.
pub fn cookie(service: &Service, secret: &str) -> HeaderValue {
    set_cookie(service, SESSION, secret, LONGEST_SESSION)
}

/// The `Set-Cookie` value that ends one.
pub fn cleared_cookie(service: &Service) -> HeaderValue {
    set_cookie(service, SESSION, "", std::time::Duration::ZERO)
}

/// Derived from the secret, which no other site can read, so nothing more is stored.
pub fn csrf_token(secret: &str) -> String {
    hex::encode(Sha256::new_with_prefix("csrf ").chain_update(secret).finalize())
}

pub fn read_cookie(service: &Service, headers: &HeaderMap, name: &str) -> Option<String> {
    let name = full_name(service, name);
    let lines = headers.get_all(COOKIE).iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().into())
}

/// `Lax` and not `Strict`, so that a link from a mail or an identity provider arrives signed in.
pub fn set_cookie(
    service: &Service,
    name: &str,
    value: &str,
    life: std::time::Duration,
) -> HeaderValue {
    let cookie = Cookie::build((full_name(service, name), value))
        .path("/")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(is_secure(service))
        .max_age(Duration::try_from(life).unwrap_or_default());
    HeaderValue::try_from(cookie.to_string()).unwrap_or(HeaderValue::from_static(""))
}

fn is_secure(service: &Service) -> bool {
    service.public_url().scheme() == "https"
}

/// The prefix stops a sibling subdomain from planting a cookie.
fn full_name(service: &Service, name: &str) -> String {
    if is_secure(service) { format!("__Host-{name}") } else { name.into() }
}
