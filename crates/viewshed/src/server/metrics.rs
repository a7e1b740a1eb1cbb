//! Prometheus metrics, on a listener of their own. They name no organisation, person or resource.

use std::time::Duration;

use axum::Router;
use axum::routing::get;
use metrics_exporter_prometheus::PrometheusBuilder;
use tokio::net::TcpListener;

const BUCKETS: &[f64] = &[0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.01, 0.05, 0.25, 1.0, 5.0, 30.0];

pub fn serve(listener: TcpListener) -> anyhow::Result<()> {
    let recorder = PrometheusBuilder::new().set_buckets(BUCKETS)?.install_recorder()?;
    viewshed_door::serving::time_requests();
    let upkeep = recorder.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(Duration::from_secs(5)).await;
            upkeep.run_upkeep();
        }
    });
    let render = async move || {
        let tasks = tokio::runtime::Handle::current().metrics().num_alive_tasks();
        format!("{}# TYPE viewshed_tasks gauge\nviewshed_tasks {tasks}\n", recorder.render())
    };
    let app = Router::new().route("/metrics", get(render));
    tokio::spawn(axum::serve(listener, app).into_future());
    Ok(())
}
