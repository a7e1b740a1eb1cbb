//! What every request gets: an id, limits on its body, a metric and, if need be, a log line.
//!
//! Logs hold a route's pattern, never its path, query or body, where secrets and text may be.

use std::time::{Duration, Instant};

use crate::body::keeping_room;
use crate::problem::Cause;
use axum::body::{Body, HttpBody};
use axum::extract::{DefaultBodyLimit, MatchedPath, Request};
use axum::http::header::{CACHE_CONTROL, CONNECTION, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderName, HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use tower_http::timeout::DeadlineBody;
use viewshed_core::Id;

const REQUEST_ID: HeaderName = HeaderName::from_static("x-request-id");
const BODY_WAIT: Duration = Duration::from_secs(30);
/// A large body gets more time, as long as it would take at this rate.
const SLOWEST_BYTES_A_SECOND: u64 = 32 << 10;
/// What a body that does not state its length is given time for.
const UNSTATED_BYTES: u64 = 16 << 20;
/// For a form that axum reads by itself, before anyone has signed in.
const MAX_FORM_BYTES: usize = 4 << 10;

pub(super) async fn observe(request: Request, next: Next) -> Response {
    let started = Instant::now();
    let given =
        request.headers().get(REQUEST_ID).filter(|id| id.len() <= 128 && id.to_str().is_ok());
    let id = given.cloned().or_else(|| Id::random("req").as_str().try_into().ok());
    let (method, matched) =
        (request.method().clone(), request.extensions().get::<MatchedPath>().cloned());

    let mut response = keeping_room(next.run(with_limits(request))).await;

    let (route, status) =
        (matched.as_ref().map_or("unmatched", MatchedPath::as_str), response.status());
    let request_id = || id.as_ref().and_then(|id| id.to_str().ok());
    if let Some(Cause(cause)) = response.extensions().get() {
        tracing::error!(request_id = request_id(), %method, route, status = status.as_u16(), cause);
    } else {
        let micros = || started.elapsed().as_micros() as u64;
        tracing::debug!(request_id = request_id(), %method, route, status = status.as_u16(), micros = micros());
    }
    super::timing::record(&method, route, status, started);

    let headers = response.headers_mut();
    headers.extend(id.map(|id| (REQUEST_ID, id)));
    if status == StatusCode::PAYLOAD_TOO_LARGE {
        // The rest of the body is never read, so a client must not send its next request here.
        headers.insert(CONNECTION, HeaderValue::from_static("close"));
    }
    // A cached answer could outlive a deny.
    headers.entry(CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    response
}

fn with_limits(mut request: Request) -> Request {
    if request.body().is_end_stream() {
        return request;
    }
    DefaultBodyLimit::max(MAX_FORM_BYTES).apply(&mut request);
    let bytes = request.body().size_hint().exact().unwrap_or(UNSTATED_BYTES).min(256 << 20);
    let wait = BODY_WAIT + Duration::from_secs(bytes / SLOWEST_BYTES_A_SECOND);
    request.map(|body| Body::new(DeadlineBody::new(wait, body)))
}
