//! The HTTP server that all the doors share.

mod connections;
mod head_timer;
pub mod metrics;
mod observe;

use std::time::Duration;

use axum::Router;
use axum::response::{IntoResponse, Response};
use tokio::net::TcpListener;
use tower_http::catch_panic::CatchPanicLayer;
use viewshed_door::problem::ApiError;
use viewshed_kernel::Service;
use viewshed_protocols::{authzen, mcp, scim};

/// How long requests in flight, and then the background work, each get to finish.
const DRAIN: Duration = Duration::from_secs(25);

/// Serves a started node until SIGTERM or Ctrl-C, then drains and closes it. `extra` is for the
/// demo's routes, which is why they cannot exist in `serve`. `announce` is called once a signal
/// would be heeded.
pub async fn run(
    service: Service,
    listener: TcpListener,
    extra: Router<Service>,
    announce: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let app = [
        viewshed_api::routes(),
        scim::routes(),
        authzen::routes(),
        mcp::routes(&service),
        viewshed_portal::routes(),
        extra,
    ]
    .into_iter()
    .fold(Router::new(), Router::merge)
    .layer(CatchPanicLayer::custom(answer_panic))
    .layer(axum::middleware::from_fn(observe::observe))
    .with_state(service.clone());

    let stop_asked = stop_signal()?;
    let stopping = service.stopping().clone();
    tokio::spawn(async move {
        stop_asked.await;
        tracing::info!("stopping: finishing the requests in flight");
        stopping.cancel();
    });
    announce()?;
    let open = connections::accept_until(listener, app, service.stopping()).await;
    if tokio::time::timeout(DRAIN, open.shutdown()).await.is_err() {
        tracing::warn!("some requests did not finish in time");
    }
    if tokio::time::timeout(DRAIN, service.close()).await.is_err() {
        tracing::warn!("some background work did not finish in time");
    }
    Ok(())
}

fn answer_panic(_: Box<dyn std::any::Any + Send>) -> Response {
    ApiError::from(anyhow::anyhow!("a handler panicked")).into_response()
}

#[cfg(unix)]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) =
        (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> std::io::Result<impl Future<Output = ()>> {
    Ok(async { drop(tokio::signal::ctrl_c().await) })
}
