//! The way that every request comes in, whichever door it is for.

mod connections;
mod head_timer;
mod observe;
mod timing;

use std::time::Duration;

use axum::Router;
use axum::response::{IntoResponse, Response};
use futures_util::future::BoxFuture;
pub use timing::time_requests;
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use viewshed_kernel::Service;

use crate::problem::ApiError;

/// Answers until the node is asked to stop, and then gives the requests in flight `drain` to
/// finish. It is boxed so that it is compiled here, for speed, and not in the binary's own crate.
pub fn serve(
    service: &Service,
    listener: TcpListener,
    routes: Router<Service>,
    drain: Duration,
) -> BoxFuture<'_, ()> {
    let app = routes
        .layer(CatchPanicLayer::custom(answer_panic))
        .layer(axum::middleware::from_fn(observe::observe))
        .with_state(service.clone());
    Box::pin(async move {
        let open = connections::accept_until(listener, app, service.stopping()).await;
        if tokio::time::timeout(drain, open.shutdown()).await.is_err() {
            tracing::warn!("some requests did not finish in time");
        }
    })
}

fn answer_panic(_: Box<dyn std::any::Any + Send>) -> Response {
    ApiError::from(anyhow::anyhow!("a handler panicked")).into_response()
}
