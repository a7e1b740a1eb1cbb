//! The HTTP server that all the doors share.

pub mod metrics;

use std::time::Duration;

use axum::Router;
use tokio::net::TcpListener;
use viewshed_door::serving;
use viewshed_kernel::Service;
use viewshed_protocols::{authzen, mcp, openai, scim};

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
    let routes = [
        viewshed_api::routes(),
        scim::routes(),
        authzen::routes(),
        mcp::routes(&service),
        openai::routes(),
        viewshed_portal::routes(),
        extra,
    ]
    .into_iter()
    .fold(Router::new(), Router::merge);

    let stop_asked = stop_signal()?;
    let stopping = service.stopping().clone();
    tokio::spawn(async move {
        stop_asked.await;
        tracing::info!("stopping: finishing the requests in flight");
        stopping.cancel();
    });
    announce()?;
    serving::serve(&service, listener, routes, DRAIN).await;
    if tokio::time::timeout(DRAIN, service.close()).await.is_err() {
        tracing::warn!("some background work did not finish in time");
    }
    Ok(())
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
