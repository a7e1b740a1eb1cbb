use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use viewshed_catalogue::sharing::standing;
use viewshed_catalogue::sharing::standing::{NewStandingDeny, StandingPreview, StandingView};
use viewshed_door::extract::{Json, Listing, Path, Query};
use viewshed_door::{Page, Paging};

use super::auth::Auth;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_standing_denies, create_standing_deny))
        .routes(routes!(get_standing_deny, delete_standing_deny))
}

#[derive(Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields, default)]
#[into_params(parameter_in = Query)]
struct Options {
    /// Say who would lose what, and save nothing.
    dry_run: bool,
}

/// Standing denies, newest first. Needs `visibility.manage`.
#[utoipa::path(get, path = "/v1/standing-denies", tag = "visibility", params(Paging),
    responses((status = 200, description = "A page", body = Page<StandingView>)))]
async fn list_standing_denies(
    Auth(caller): Auth,
    Listing(_filter, paging): Listing,
) -> Result<Json<Page<StandingView>>> {
    Ok(Json(standing::list(&caller, &paging).await?))
}

/// Has a deny rule written on every matching resource that is or becomes shared. Needs
/// `visibility.manage`.
#[utoipa::path(post, path = "/v1/standing-denies", tag = "visibility", params(Options),
    request_body = NewStandingDeny, responses(
        (status = 200, description = "The preview", body = StandingPreview),
        (status = 201, description = "The standing deny", body = StandingView),
        (status = 202, description = "The same, with rules still `pending`", body = StandingView)))]
async fn create_standing_deny(
    Auth(caller): Auth,
    Query(options): Query<Options>,
    Json(new): Json<NewStandingDeny>,
) -> Result<Response> {
    if options.dry_run {
        return Ok(Json(standing::preview(&caller, new)?).into_response());
    }
    let made = standing::create(&caller, new).await?;
    let status = if made.pending == 0 { StatusCode::CREATED } else { StatusCode::ACCEPTED };
    Ok((status, Json(made)).into_response())
}

/// One standing deny. Needs `visibility.manage`.
#[utoipa::path(get, path = "/v1/standing-denies/{id}", tag = "visibility",
    responses((status = 200, description = "The standing deny", body = StandingView)))]
async fn get_standing_deny(
    Auth(caller): Auth,
    Path(id): Path<String>,
) -> Result<Json<StandingView>> {
    Ok(Json(standing::get(&caller, &id).await?))
}

/// Deletes a standing deny. The rules that it wrote stay. Needs `visibility.manage`.
#[utoipa::path(delete, path = "/v1/standing-denies/{id}", tag = "visibility",
    responses((status = 204, description = "Deleted")))]
async fn delete_standing_deny(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    standing::delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
