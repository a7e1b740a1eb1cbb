//! The portal: pages drawn on the server from the same use cases as the API. Changes go from the
//! browser to `/v1`, so there is no second way to make one.

mod apps;
mod assets;
mod audit;
mod chat;
mod directory;
mod ends;
pub mod format;
mod frame;
mod guard;
mod knowledge;
mod lesson;
mod library;
pub mod mail;
pub mod markdown;
mod navigation;
mod news;
mod page;
mod provisioning;
pub mod resource;
mod review;
mod settings;
pub mod sign_in;
mod sso;
mod standing;
mod strings;
mod system;
mod usage;
mod visit;

use askama::Template;
pub use assets::url as asset;
use axum::Router;
use axum::response::Html;
use axum::routing::get;
pub use frame::Cast;
pub use page::Page;
pub use strings::Language;
use viewshed_door::problem::{ApiError, Result};
use viewshed_door::{Error, Service};
pub use visit::Visit;

/// What a page's handler returns. An error becomes the missing page, the sign-in page or the like.
pub type Rendered = Result<Html<String>>;

pub fn routes() -> Router<Service> {
    let router = [
        apps::routes(),
        audit::routes(),
        chat::routes(),
        directory::routes(),
        knowledge::routes(),
        lesson::routes(),
        library::routes(),
        mail::routes(),
        provisioning::routes(),
        resource::routes(),
        review::routes(),
        settings::routes(),
        sign_in::routes(),
        sso::routes(),
        standing::routes(),
        system::routes(),
        usage::routes(),
    ]
    .into_iter()
    .fold(Router::new(), Router::merge);
    router
        .fallback(async |_: Page| ApiError(Error::NotFound))
        .layer(axum::middleware::from_fn(guard::guard))
        .route("/assets/{version}/{*path}", get(assets::serve))
}

pub fn render(template: &impl Template) -> Rendered {
    Ok(Html(fragment(template)?))
}

/// Part of a page, for another template to include with `|safe`.
pub fn fragment(template: &impl Template) -> Result<String> {
    Ok(template.render().map_err(anyhow::Error::from)?)
}
