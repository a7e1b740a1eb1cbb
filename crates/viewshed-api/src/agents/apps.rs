use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_agents::apps::accounts::{AppAccount, ConnectionState, PastedSecret, Shown};
use viewshed_agents::apps::oauth::{Authorization, Departure};
use viewshed_agents::apps::policies::ToolSetting;
use viewshed_agents::apps::{accounts, oauth, policies};
use viewshed_catalogue::resources::app::AppTool;
use viewshed_door::extract::{IfMatch, Json, Listing, Path, Query};
use viewshed_door::{Page, Paging};

use crate::auth::Auth;
use crate::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(put_tool_policy))
        .routes(routes!(get_connection, put_connection, delete_connection))
        .routes(routes!(authorize_connection))
        .routes(routes!(list_connections))
}

/// Sets whether one of an app's tools asks first, may run unasked, or is off. Needs write access.
#[utoipa::path(put, path = "/v1/apps/{id}/tools/{name}", tag = "apps", request_body = ToolSetting,
    params(("id" = String, Path), ("name" = String, Path),
        ("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The tool", body = AppTool)))]
async fn put_tool_policy(
    Auth(caller): Auth,
    Path((id, name)): Path<(String, String)>,
    IfMatch(tags): IfMatch,
    Json(setting): Json<ToolSetting>,
) -> Result<Json<AppTool>> {
    Ok(Json(policies::set(&caller, (&id, &name), setting, tags.as_deref()).await?))
}

/// Whether the caller has an account at an app.
#[utoipa::path(get, path = "/v1/apps/{id}/connection", tag = "apps",
    params(("id" = String, Path)),
    responses((status = 200, description = "Its state", body = ConnectionState)))]
async fn get_connection(
    Auth(caller): Auth,
    Path(id): Path<String>,
) -> Result<Json<ConnectionState>> {
    Ok(Json(accounts::state(&caller, &id).await?))
}

/// Connects the caller, with a secret of their own, to an app whose `auth` is `personal`.
#[utoipa::path(put, path = "/v1/apps/{id}/connection", tag = "apps", request_body = PastedSecret,
    params(("id" = String, Path), Shown),
    responses((status = 200, description = "Connected", body = ConnectionState)))]
async fn put_connection(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Query(shown): Query<Shown>,
    Json(pasted): Json<PastedSecret>,
) -> Result<Json<ConnectionState>> {
    Ok(Json(accounts::paste(&caller, &id, shown, pasted).await?))
}

/// Forgets the caller's secret or tokens for an app.
#[utoipa::path(delete, path = "/v1/apps/{id}/connection", tag = "apps",
    params(("id" = String, Path)),
    responses((status = 204, description = "Forgotten")))]
async fn delete_connection(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    accounts::disconnect(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Begins the caller's sign-in to an app whose `auth` is `oauth`.
#[utoipa::path(post, path = "/v1/apps/{id}/connection/authorize", tag = "apps",
    params(("id" = String, Path), Departure),
    responses((status = 200, description = "Where to sign in", body = Authorization)))]
async fn authorize_connection(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Query(departure): Query<Departure>,
) -> Result<Json<Authorization>> {
    Ok(Json(oauth::begin(&caller, &id, departure).await?))
}

/// The apps at which the caller has connected an account of their own.
#[utoipa::path(get, path = "/v1/me/connections", tag = "apps", params(Paging),
    responses((status = 200, description = "A page", body = Page<AppAccount>)))]
async fn list_connections(
    Auth(caller): Auth,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<AppAccount>>> {
    Ok(Json(accounts::list(&caller, &paging).await?))
}
