use axum::extract::State;
use utoipa_axum::routes;
use viewshed_door::Service;
use viewshed_door::problem::Problem;

use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(check_alive)).routes(routes!(check_ready))
}

/// Whether the process is alive. It does no work.
#[utoipa::path(get, path = "/healthz", tag = "health", responses((status = 200, description = "Alive", body = str)))]
async fn check_alive() -> &'static str {
    "ok"
}

/// Whether requests can be answered.
#[utoipa::path(get, path = "/readyz", tag = "health", responses(
    (status = 200, description = "Ready", body = str),
    (status = 503, description = "The database is not answering", body = Problem, content_type = "application/problem+json"),
))]
async fn check_ready(State(service): State<Service>) -> Result<&'static str> {
    service.ready().await?;
    Ok("ok")
}
