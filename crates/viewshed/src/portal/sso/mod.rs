use axum::Router;
use viewshed_service::Service;

use super::{Page, Result, Visit};

pub fn routes() -> Router<Service> {
    Router::new()
}

/// On the sign-in page. `page.param("next")` is the path that was asked for, unchecked.
pub async fn sign_in_panel(_service: &Service, _page: &Visit) -> Result<String> {
    Ok(String::new())
}

/// For the first-run checklist.
pub async fn is_set_up(_page: &Page) -> Result<bool> {
    Ok(false)
}
