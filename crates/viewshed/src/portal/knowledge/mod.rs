use axum::Router;
use viewshed_service::Authorized;
use viewshed_service::Service;
use viewshed_service::access::Read;

use super::{Page, Result};

pub fn routes() -> Router<Service> {
    Router::new()
}

/// The Overview tab of a knowledge base.
pub async fn panel(_page: &Page, _base: &Authorized<Read>) -> Result<String> {
    Ok(String::new())
}
