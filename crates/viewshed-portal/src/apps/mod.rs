//! Connected apps: their tools and settings, and a person's own accounts at them.

mod connect;
mod resource;

use axum::Router;
use axum::routing::get;
pub use resource::{editor, has_secret, panel};
use viewshed_door::Service;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/apps/{id}/connect", get(connect::show))
        .route("/apps/{id}/callback", get(connect::finish))
        .route("/apps/{id}/client.json", get(connect::client_document))
        .route("/settings/connections", get(connect::list))
}
