//! What surrounds every page: the cross-site check, the security headers, and the pages that stand
//! in for errors and for a page past a list's end.

use std::sync::{Arc, OnceLock};

use askama::Template;
use axum::body::Body;
use axum::extract::Request;
use axum::http::header::{
    ACCEPT, CONTENT_LENGTH, CONTENT_SECURITY_POLICY, CONTENT_TYPE, HOST, ORIGIN, REFERRER_POLICY,
};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use viewshed_door::problem::ApiError;
use viewshed_door::session;

use super::{Page, Visit};

const POLICY: &str = "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; \
     frame-ancestors 'none'";

#[derive(Template)]
#[template(path = "failure.html")]
struct Failure {
    page: Page,
    cause: &'static str,
}

#[derive(Template)]
#[template(path = "failure_outside.html")]
struct FailureOutside {
    page: Visit,
    cause: &'static str,
}

/// Where the `Page` extractor leaves a copy, so that an error can be drawn inside the same frame.
#[derive(Clone, Default)]
pub struct SignedIn(pub Arc<OnceLock<Page>>);

pub async fn guard(request: Request, next: Next) -> Response {
    let (mut parts, body) = request.into_parts();
    let signed_in = SignedIn::default();
    parts.extensions.insert(signed_in.clone());
    if !parts.method.is_safe() && is_cross_site(&parts.headers) {
        return ApiError::from(session::cross_site()).into_response();
    }
    let mut response = next.run(Request::from_parts(parts.clone(), body)).await;

    let has = |headers: &HeaderMap, name, start: &str| {
        headers
            .get(name)
            .is_some_and(|value: &HeaderValue| value.as_bytes().starts_with(start.as_bytes()))
    };
    let wants_page = parts.method.is_safe() && !has(&parts.headers, ACCEPT, "application/json");
    let is_page = has(response.headers(), CONTENT_TYPE, "text/html");
    if response.status().as_u16() >= 400 && wants_page && !is_page {
        response = as_page(&parts, signed_in.0.get().cloned(), response);
    } else if let Some(last) = signed_in.0.get().and_then(Page::last_page_instead) {
        response = Redirect::to(&last).into_response();
    }
    for (name, value) in [
        (CONTENT_SECURITY_POLICY, POLICY),
        (REFERRER_POLICY, "same-origin"),
        (HeaderName::from_static("cross-origin-opener-policy"), "same-origin"),
    ] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}

/// The CSRF token guards a session. This also guards the forms that come before there is one.
fn is_cross_site(headers: &HeaderMap) -> bool {
    if let Some(site) = headers.get("sec-fetch-site") {
        return site != "same-origin" && site != "none";
    }
    // Over plain HTTP a browser sends only `Origin`.
    let Some(origin) = headers.get(ORIGIN).map(HeaderValue::as_bytes) else { return false };
    let host = origin.strip_prefix(b"http://").or_else(|| origin.strip_prefix(b"https://"));
    host.is_none() || host != headers.get(HOST).map(HeaderValue::as_bytes)
}

/// Draws an error from its status alone, so a hidden resource's page cannot differ from a missing
/// one's.
fn as_page(request: &Parts, signed_in: Option<Page>, error: Response) -> Response {
    let cause = match error.status() {
        StatusCode::UNAUTHORIZED => return to_sign_in(&request.uri),
        StatusCode::NOT_FOUND | StatusCode::METHOD_NOT_ALLOWED => "missing",
        StatusCode::FORBIDDEN => "forbidden",
        StatusCode::BAD_REQUEST | StatusCode::UNPROCESSABLE_ENTITY => "invalid",
        _ => "broken",
    };
    let html = match signed_in {
        Some(page) => Failure { page, cause }.render(),
        None => FailureOutside { page: Visit::new(request), cause }.render(),
    };
    let (mut head, _) = error.into_parts();
    head.headers.remove(CONTENT_LENGTH);
    head.headers.insert(CONTENT_TYPE, HeaderValue::from_static("text/html; charset=utf-8"));
    Response::from_parts(head, Body::from(html.unwrap_or_default()))
}

fn to_sign_in(asked: &Uri) -> Response {
    let next = asked.path_and_query().map(|path| path.as_str()).filter(|path| *path != "/");
    let query = next.map(|path| url::form_urlencoded::byte_serialize(path.as_bytes()));
    let query = query.map(|path| format!("?next={}", path.collect::<String>()));
    Redirect::to(&format!("/sign-in{}", query.unwrap_or_default())).into_response()
}
