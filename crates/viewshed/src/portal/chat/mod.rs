use axum::Router;
use viewshed_service::Authorized;
use viewshed_service::Service;
use viewshed_service::access::{Read, Write};

use super::{Page, Result};

pub fn routes() -> Router<Service> {
    Router::new()
}

/// The Overview tab of an agent or a connected app.
pub async fn panel(_page: &Page, _resource: &Authorized<Read>) -> Result<String> {
    Ok(String::new())
}

/// On the Edit tab of an agent or a connected app, below its name and description.
pub async fn editor(_page: &Page, _resource: &Authorized<Write>) -> Result<String> {
    Ok(String::new())
}

/// For the first-run checklist.
pub async fn has_model(_page: &Page) -> Result<bool> {
    Ok(false)
}
