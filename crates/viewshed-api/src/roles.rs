use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_door::extract::{IfMatch, Json, Listing, NameFilter, Path};
use viewshed_door::{Page, Paging};
use viewshed_identity::directory::roles;
use viewshed_identity::directory::roles::{RoleFields, RoleView};

use super::auth::Auth;
use super::tagged::Tagged;
use super::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_roles, create_role)).routes(routes!(
        get_role,
        update_role,
        delete_role
    ))
}

/// Roles, by name. Needs `directory.manage`, `visibility.manage` or `audit.read`.
#[utoipa::path(get, path = "/v1/roles", tag = "directory", params(NameFilter, Paging),
    responses((status = 200, description = "A page", body = Page<RoleView>)))]
async fn list_roles(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<NameFilter>,
) -> Result<Json<Page<RoleView>>> {
    Ok(Json(roles::list(&caller, filter.q.as_deref(), &paging)?))
}

/// Adds a role. Needs `directory.manage`, and each of its capabilities.
#[utoipa::path(post, path = "/v1/roles", tag = "directory", request_body = RoleFields,
    responses((status = 201, description = "The role", body = RoleView)))]
async fn create_role(
    Auth(caller): Auth,
    Json(fields): Json<RoleFields>,
) -> Result<Created<RoleView>> {
    Ok(created(roles::create(&caller, fields).await?))
}

/// One role. Needs `directory.manage`, `visibility.manage` or `audit.read`.
#[utoipa::path(get, path = "/v1/roles/{id}", tag = "directory",
    responses((status = 200, description = "The role", body = RoleView)))]
async fn get_role(Auth(caller): Auth, Path(id): Path<String>) -> Result<Tagged<RoleView>> {
    Ok(Tagged(roles::get(&caller, &id)?))
}

/// Edits a role. Needs `directory.manage`, and each capability that it has or gets.
#[utoipa::path(patch, path = "/v1/roles/{id}", tag = "directory", request_body = RoleFields,
    params(("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The role", body = RoleView)))]
async fn update_role(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(fields): Json<RoleFields>,
) -> Result<Tagged<RoleView>> {
    Ok(Tagged(roles::update(&caller, &id, fields, tags.as_deref()).await?))
}

/// Deletes a role, and takes it from its holders. Needs the same as editing it.
#[utoipa::path(delete, path = "/v1/roles/{id}", tag = "directory", responses((status = 204, description = "Deleted")))]
async fn delete_role(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    roles::delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
