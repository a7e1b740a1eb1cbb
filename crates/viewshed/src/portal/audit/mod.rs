use axum::Router;
use viewshed_service::Service;

pub fn routes() -> Router<Service> {
    Router::new()
}
