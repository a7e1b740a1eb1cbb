//! The metric of each request's time.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use axum::http::{Method, StatusCode};

/// Spares each request the making of labels that nobody would read.
static SERVED: AtomicBool = AtomicBool::new(false);

/// For when metrics are served.
pub fn time_requests() {
    SERVED.store(true, Ordering::Relaxed);
}

pub(super) fn record(method: &Method, route: &str, status: StatusCode, started: Instant) {
    if !SERVED.load(Ordering::Relaxed) {
        return;
    }
    // A client can make up methods, and each would be a new series.
    let known = ["GET", "HEAD", "POST", "PUT", "PATCH", "DELETE"]
        .into_iter()
        .find(|known| *known == method);
    metrics::histogram!(
        "viewshed_request_seconds",
        "method" => known.unwrap_or("other"),
        "route" => route.to_owned(),
        "status" => status.as_str().to_owned(),
    )
    .record(started.elapsed());
}
