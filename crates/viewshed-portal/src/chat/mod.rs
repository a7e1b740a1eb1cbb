//! Chat, and the screens of agents, grants and models.

mod advice;
mod agent;
mod approval;
mod clock;
mod composer;
mod default_agent;
mod grants;
mod models;
mod quote;
mod rail;
mod screen;
mod setup;
mod start;
mod steps;
mod thread;

use axum::Router;
use axum::routing::get;
pub use models::has_model;
pub use start::is_home;
use viewshed_core::ResourceType;
use viewshed_door::access::{Read, Write};
use viewshed_door::{Authorized, Service};

use super::{Page, Result};

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/chat", get(start::open))
        .route("/chat/agents", get(start::choose))
        .route("/chat/new/{agent}", get(start::begin))
        .route("/chat/new/{agent}/consent", get(composer::ask_consent))
        .route("/chat/{id}", get(screen::show))
        .route("/chat/{id}/passages/{passage}", get(quote::show))
        .route("/chat/drafts/{id}", get(thread::show_draft))
        .route("/settings/grants", get(grants::list))
        .route("/system/models", get(models::list))
}

/// The Overview tab of an agent or a connected app.
pub async fn panel(page: &Page, resource: &Authorized<Read>) -> Result<String> {
    match resource.kind() {
        ResourceType::Agent => agent::panel(page, resource.id()).await,
        _ => crate::apps::panel(page, resource).await,
    }
}

/// What an agent or a connected app adds to the Edit tab.
#[derive(Default)]
pub struct Editor {
    /// Within the tab's form, below the name and description.
    pub fields: String,
    /// Below the form: buttons that act at once.
    pub actions: String,
}

pub async fn editor(page: &Page, resource: &Authorized<Write>) -> Result<Editor> {
    match resource.kind() {
        ResourceType::Agent => setup::editor(page, resource.id()).await,
        _ => crate::apps::editor(page, &resource.to_read()).await,
    }
}
