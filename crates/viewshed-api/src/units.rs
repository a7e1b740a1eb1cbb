//! Groups and departments.

use axum::http::StatusCode;
use axum::response::Response;
use utoipa_axum::routes;
use viewshed_core::UnitKind::{Department, Group};
use viewshed_door::extract::{IfMatch, Json, Listing, NameFilter, Path};
use viewshed_door::parts::json_page;
use viewshed_door::{Page, Paging};
use viewshed_identity::directory::people::{PeopleFilter, PersonView};
use viewshed_identity::directory::units::{UnitFields, UnitView};
use viewshed_identity::directory::{people, units};

use super::auth::Auth;
use super::tagged::Tagged;
use super::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_groups, create_group))
        .routes(routes!(get_group, update_group, delete_group))
        .routes(routes!(list_group_members))
        .routes(routes!(add_group_member, remove_group_member))
        .routes(routes!(list_departments, create_department))
        .routes(routes!(get_department, update_department, delete_department))
}

/// Groups, by name.
#[utoipa::path(get, path = "/v1/groups", tag = "directory", params(NameFilter, Paging),
    responses((status = 200, description = "A page", body = Page<UnitView>)))]
async fn list_groups(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<NameFilter>,
) -> Result<Json<Page<UnitView>>> {
    Ok(Json(units::list(&caller, Group, filter.q.as_deref(), &paging)?))
}

/// Adds a group. Needs `directory.manage`.
#[utoipa::path(post, path = "/v1/groups", tag = "directory", request_body = UnitFields,
    responses((status = 201, description = "The group", body = UnitView)))]
async fn create_group(
    Auth(caller): Auth,
    Json(fields): Json<UnitFields>,
) -> Result<Created<UnitView>> {
    Ok(created(units::create(&caller, Group, fields).await?))
}

/// One group.
#[utoipa::path(get, path = "/v1/groups/{id}", tag = "directory",
    responses((status = 200, description = "The group", body = UnitView)))]
async fn get_group(Auth(caller): Auth, Path(id): Path<String>) -> Result<Tagged<UnitView>> {
    Ok(Tagged(units::get(&caller, Group, &id)?))
}

/// Renames a group or sets its roles. Needs `directory.manage`.
#[utoipa::path(patch, path = "/v1/groups/{id}", tag = "directory", request_body = UnitFields,
    params(("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The group", body = UnitView)))]
async fn update_group(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(fields): Json<UnitFields>,
) -> Result<Tagged<UnitView>> {
    Ok(Tagged(units::update(&caller, Group, &id, fields, tags.as_deref()).await?))
}

/// Deletes a group. Its denies keep hiding from whoever is in it. Needs `directory.manage`.
#[utoipa::path(delete, path = "/v1/groups/{id}", tag = "directory", responses((status = 204, description = "Deleted")))]
async fn delete_group(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    units::delete(&caller, Group, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A group's members, by name. Needs `directory.manage`, `visibility.manage` or `audit.read`.
#[utoipa::path(get, path = "/v1/groups/{id}/members", tag = "directory", params(NameFilter, Paging),
    responses((status = 200, description = "A page", body = Page<PersonView>)))]
async fn list_group_members(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Listing(NameFilter { q }, paging): Listing<NameFilter>,
) -> Result<Response> {
    let group = Some(units::get(&caller, Group, &id)?.id);
    let filter = PeopleFilter { q, group, ..PeopleFilter::default() };
    json_page(caller, paging, move |caller, paging| {
        std::future::ready(people::list(&caller, &filter, &paging))
    })
    .await
}

/// Needs `directory.manage`, and every capability that the group carries.
#[utoipa::path(put, path = "/v1/groups/{id}/members/{person}", tag = "directory",
    responses((status = 204, description = "They are a member")))]
async fn add_group_member(
    Auth(caller): Auth,
    Path((id, person)): Path<(String, String)>,
) -> Result<StatusCode> {
    people::set_membership(&caller, &id, &person, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Needs `directory.manage` and, if a deny names the group, `visibility.manage`.
#[utoipa::path(delete, path = "/v1/groups/{id}/members/{person}", tag = "directory",
    responses((status = 204, description = "They are not a member")))]
async fn remove_group_member(
    Auth(caller): Auth,
    Path((id, person)): Path<(String, String)>,
) -> Result<StatusCode> {
    people::set_membership(&caller, &id, &person, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Departments, by name.
#[utoipa::path(get, path = "/v1/departments", tag = "directory", params(NameFilter, Paging),
    responses((status = 200, description = "A page", body = Page<UnitView>)))]
async fn list_departments(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<NameFilter>,
) -> Result<Json<Page<UnitView>>> {
    Ok(Json(units::list(&caller, Department, filter.q.as_deref(), &paging)?))
}

/// Adds a department. Needs `directory.manage`.
#[utoipa::path(post, path = "/v1/departments", tag = "directory", request_body = UnitFields,
    responses((status = 201, description = "The department", body = UnitView)))]
async fn create_department(
    Auth(caller): Auth,
    Json(fields): Json<UnitFields>,
) -> Result<Created<UnitView>> {
    Ok(created(units::create(&caller, Department, fields).await?))
}

/// One department.
#[utoipa::path(get, path = "/v1/departments/{id}", tag = "directory",
    responses((status = 200, description = "The department", body = UnitView)))]
async fn get_department(Auth(caller): Auth, Path(id): Path<String>) -> Result<Tagged<UnitView>> {
    Ok(Tagged(units::get(&caller, Department, &id)?))
}

/// Renames a department. Needs `directory.manage`.
#[utoipa::path(patch, path = "/v1/departments/{id}", tag = "directory", request_body = UnitFields,
    params(("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The department", body = UnitView)))]
async fn update_department(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(fields): Json<UnitFields>,
) -> Result<Tagged<UnitView>> {
    Ok(Tagged(units::update(&caller, Department, &id, fields, tags.as_deref()).await?))
}

/// Deletes a department. Its denies keep hiding from whoever is in it. Needs `directory.manage`.
#[utoipa::path(delete, path = "/v1/departments/{id}", tag = "directory", responses((status = 204, description = "Deleted")))]
async fn delete_department(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    units::delete(&caller, Department, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
