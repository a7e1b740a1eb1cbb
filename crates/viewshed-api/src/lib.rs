//! The JSON API. Each handler reads the request, calls one use case and shapes the answer.

mod agents;
mod audit;
mod auth;
mod credentials;
mod files;
mod health;
mod import;
mod invitations;
mod knowledge;
mod library;
mod once;
mod openapi;
mod people;
mod prompts;
mod provisioning;
mod resources;
mod roles;
mod sso;
mod standing_denies;
mod tagged;
mod units;
mod usage;
mod versions;
mod visibility;

use axum::Router;
use axum::http::StatusCode;
use axum::routing::any;
use utoipa_axum::router::OpenApiRouter;
use viewshed_door::extract::Json;
use viewshed_door::problem::{ApiError, Result};
use viewshed_door::{Error, Paging, Service, problem};

type Routes = OpenApiRouter<Service>;
type Created<T> = (StatusCode, Json<T>);

fn created<T>(body: T) -> Created<T> {
    (StatusCode::CREATED, Json(body))
}

fn check_unpaged(paging: &Paging) -> Result<()> {
    if paging.limit.is_some() || paging.cursor.is_some() || paging.page.is_some() {
        return Err(Error::invalid("an export is whole: leave out limit, cursor and page").into());
    }
    Ok(())
}

pub fn routes() -> Router<Service> {
    let (router, document) = [
        health::routes(),
        resources::routes(),
        files::routes(),
        prompts::routes(),
        versions::routes(),
        visibility::routes(),
        standing_denies::routes(),
        library::routes(),
        people::routes(),
        units::routes(),
        roles::routes(),
        credentials::routes(),
        import::routes(),
        knowledge::routes(),
        agents::routes(),
        usage::routes(),
        provisioning::routes(),
        sso::routes(),
        invitations::routes(),
        audit::routes(),
    ]
    .into_iter()
    .fold(Routes::with_openapi(openapi::base()), Routes::merge)
    .split_for_parts();
    router
        .route_layer(axum::middleware::from_fn(once::carry_key))
        .merge(openapi::route(document))
        .method_not_allowed_fallback(problem::method_not_allowed)
        .route("/v1/{*unknown}", any(async || ApiError(Error::NotFound)))
}
