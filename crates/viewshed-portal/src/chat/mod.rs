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

pub use agent::panel;
use axum::Router;
use axum::routing::get;
pub use models::has_model;
pub use setup::editor;
pub use start::is_home;
use viewshed_door::Service;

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
