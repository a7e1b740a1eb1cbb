//! Prometheus metrics, on a listener of their own. They name no organisation, person or resource.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use axum::Router;
use axum::http::{Method, StatusCode};
use axum::routing::get;
use metrics_exporter_prometheus::PrometheusBuilder;
use tokio::net::TcpListener;

const BUCKETS: &[f64] = &[0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1.0, 5.0, 30.0];

/// Spares each request the making of labels that nobody would read.
static SERVED: AtomicBool = AtomicBool::new(false);

pub fn serve(listener: TcpListener) -> anyhow::Result<()> {
    let recorder = PrometheusBuilder::new().set_buckets(BUCKETS)?.install_recorder()?;
    SERVED.store(true, Ordering::Relaxed);
    let upkeep = recorder.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkeep.run_upkeep();
        }
    });
    let app = Router::new().route("/metrics", get(async move || recorder.render()));
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(())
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
