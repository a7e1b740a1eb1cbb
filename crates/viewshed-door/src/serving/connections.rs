//! Accepting connections, within limits that slow or idle clients cannot get round.

use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use axum::extract::ConnectInfo;
use hyper::Request;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::server::graceful::GracefulShutdown;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use super::head_timer::{HEAD_WAIT, HeadTimer};

const MAX_CONNECTIONS: u64 = 50_000;
/// File descriptors kept back for the database, the search index and outbound calls.
const SPARE_DESCRIPTORS: u64 = 512;
const MAX_HEAD_BYTES: usize = 128 << 10;

/// Returns the connections that are still open.
pub(super) async fn accept_until(
    listener: TcpListener,
    app: Router,
    stop: &CancellationToken,
) -> GracefulShutdown {
    let (open, room) = (GracefulShutdown::new(), Arc::new(Semaphore::new(most_connections())));
    let mut http = http1::Builder::new();
    http.header_read_timeout(HEAD_WAIT).max_buf_size(MAX_HEAD_BYTES);

    while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
        let (stream, peer) = match accepted {
            Ok(accepted) => accepted,
            Err(error) => {
                tracing::warn!(%error, "a connection could not be accepted");
                tokio::time::sleep(Duration::from_millis(50)).await;
                continue;
            }
        };
        let Ok(place) = room.clone().try_acquire_owned() else {
            metrics::counter!("viewshed_connections_refused_total").increment(1);
            continue;
        };
        if let Err(error) = tune(&stream) {
            tracing::debug!(%error, "a connection's options were not set");
        }
        let (timer, stream) = HeadTimer::on(stream);
        let app = TowerToHyperService::new(app.clone());
        let answer = service_fn(move |mut request: Request<Incoming>| {
            request.extensions_mut().insert(ConnectInfo(peer));
            app.call(request)
        });
        let serving = open.watch(http.timer(timer).serve_connection(TokioIo::new(stream), answer));
        tokio::spawn(async move {
            metrics::gauge!("viewshed_connections").increment(1);
            // A client that hangs up or times out is no fault of the server's.
            let _ = serving.await;
            metrics::gauge!("viewshed_connections").decrement(1);
            drop(place);
        });
    }
    open
}

fn most_connections() -> usize {
    let descriptors =
        rlimit::increase_nofile_limit(MAX_CONNECTIONS + SPARE_DESCRIPTORS).unwrap_or(1024);
    descriptors.saturating_sub(SPARE_DESCRIPTORS).clamp(64, MAX_CONNECTIONS) as usize
}

fn tune(stream: &TcpStream) -> std::io::Result<()> {
    // The kernel drops a client that has stopped taking its answer.
    #[cfg(target_os = "linux")]
    socket2::SockRef::from(stream).set_tcp_user_timeout(Some(Duration::from_secs(60)))?;
    stream.set_nodelay(true)
}
