use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::ToSchema;
use utoipa_axum::routes;
use viewshed_core::Id;
use viewshed_door::extract::{IfMatch, Json, Listing, Path};
use viewshed_door::{Error, Page, Paging};
use viewshed_identity::sso::attempts::Attempt;
use viewshed_identity::sso::settings::{Settings, SettingsView};
use viewshed_identity::sso::{accounts, attempts, settings};

use super::auth::Auth;
use super::tagged::tagged_by;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_sign_in, save_sign_in, delete_sign_in))
        .routes(routes!(list_sign_in_attempts))
        .routes(routes!(unpin_everyone))
        .routes(routes!(unpin_person))
        .routes(routes!(link_first_admin))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct FirstAdminLink {
    /// The record that SCIM made.
    person: Id,
}

/// The identity provider; 404 if there is none. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/sign-in", tag = "sign-in",
    responses((status = 200, description = "The settings", body = SettingsView)))]
async fn get_sign_in(Auth(caller): Auth) -> Result<Response> {
    Ok(tagged_by(|view| &view.settings, settings::get(&caller).await?.ok_or(Error::NotFound)?))
}

/// Replaces the identity provider's settings. Needs `settings.manage`.
#[utoipa::path(put, path = "/v1/sign-in", tag = "sign-in", request_body = Settings,
    params(("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The settings", body = SettingsView)))]
async fn save_sign_in(
    Auth(caller): Auth,
    IfMatch(tags): IfMatch,
    Json(new): Json<Settings>,
) -> Result<Response> {
    Ok(tagged_by(|view| &view.settings, settings::save(&caller, new, tags.as_deref()).await?))
}

/// Forgets the identity provider. Needs `settings.manage`.
#[utoipa::path(delete, path = "/v1/sign-in", tag = "sign-in", responses((status = 204, description = "Forgotten")))]
async fn delete_sign_in(Auth(caller): Auth) -> Result<StatusCode> {
    settings::delete(&caller).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The latest refusals and test sign-ins, newest first. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/sign-in/attempts", tag = "sign-in", params(Paging),
    responses((status = 200, description = "A page", body = Page<Attempt>)))]
async fn list_sign_in_attempts(
    Auth(caller): Auth,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<Attempt>>> {
    Ok(Json(attempts::list(&caller, &paging).await?))
}

/// Has every account matched afresh at its next sign-in. Needs `settings.manage`.
#[utoipa::path(delete, path = "/v1/sign-in/pins", tag = "sign-in", responses((status = 204, description = "Unpinned")))]
async fn unpin_everyone(Auth(caller): Auth) -> Result<StatusCode> {
    accounts::unpin_all(&caller).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Lets the next account that matches a person sign in as them. Needs `settings.manage`.
#[utoipa::path(delete, path = "/v1/sign-in/pins/{person}", tag = "sign-in", responses((status = 204, description = "Unpinned")))]
async fn unpin_person(Auth(caller): Auth, Path(person): Path<String>) -> Result<StatusCode> {
    accounts::unpin(&caller, &person).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Makes the first admin's SCIM record an admin. Needs every capability.
#[utoipa::path(post, path = "/v1/sign-in/first-admin", tag = "sign-in", request_body = FirstAdminLink,
    responses((status = 204, description = "Linked")))]
async fn link_first_admin(
    Auth(caller): Auth,
    Json(link): Json<FirstAdminLink>,
) -> Result<StatusCode> {
    accounts::link_first_admin(&caller, &link.person).await?;
    Ok(StatusCode::NO_CONTENT)
}
