use axum::http::StatusCode;
use axum::response::Response;
use utoipa_axum::routes;
use viewshed_door::extract::{IfMatch, Json, Listing, Path};
use viewshed_door::parts::json_page;
use viewshed_door::{Page, Paging};
use viewshed_identity::directory::me::{Me, Preferences};
use viewshed_identity::directory::people::{PeopleFilter, PersonFields, PersonView};
use viewshed_identity::directory::{me, people};

use super::auth::Auth;
use super::tagged::Tagged;
use super::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_me, set_preferences))
        .routes(routes!(list_people, create_person))
        .routes(routes!(get_person, update_person, remove_person))
}

/// The caller and their capabilities.
#[utoipa::path(get, path = "/v1/me", tag = "directory", responses((status = 200, description = "The caller", body = Me)))]
async fn get_me(Auth(caller): Auth) -> Result<Json<Me>> {
    Ok(Json(me::get(&caller)?))
}

/// Sets the caller's own language or time zone.
#[utoipa::path(patch, path = "/v1/me", tag = "directory", request_body = Preferences,
    responses((status = 200, description = "The caller", body = Me)))]
async fn set_preferences(
    Auth(caller): Auth,
    Json(preferences): Json<Preferences>,
) -> Result<Json<Me>> {
    Ok(Json(me::set_preferences(&caller, preferences).await?))
}

/// People, by name.
#[utoipa::path(get, path = "/v1/people", tag = "directory", params(PeopleFilter, Paging),
    responses((status = 200, description = "A page", body = Page<PersonView>)))]
async fn list_people(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<PeopleFilter>,
) -> Result<Response> {
    json_page(caller, paging, move |caller, paging| {
        std::future::ready(people::list(&caller, &filter, &paging))
    })
    .await
}

/// Adds a person. Needs `directory.manage`.
#[utoipa::path(post, path = "/v1/people", tag = "directory", request_body = PersonFields,
    responses((status = 201, description = "The person", body = PersonView)))]
async fn create_person(
    Auth(caller): Auth,
    Json(fields): Json<PersonFields>,
) -> Result<Created<PersonView>> {
    Ok(created(people::create(&caller, fields).await?))
}

/// One person.
#[utoipa::path(get, path = "/v1/people/{id}", tag = "directory",
    responses((status = 200, description = "The person", body = PersonView)))]
async fn get_person(Auth(caller): Auth, Path(id): Path<String>) -> Result<Tagged<PersonView>> {
    Ok(Tagged(people::get(&caller, &id)?))
}

/// Changes or suspends a person. Needs `directory.manage`, and for the email `settings.manage`.
#[utoipa::path(patch, path = "/v1/people/{id}", tag = "directory", request_body = PersonFields,
    params(("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The person", body = PersonView)))]
async fn update_person(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(fields): Json<PersonFields>,
) -> Result<Tagged<PersonView>> {
    Ok(Tagged(people::update(&caller, &id, fields, tags.as_deref()).await?))
}

/// Removes a person and erases their memory. Their resources stay. Needs `directory.manage`.
#[utoipa::path(delete, path = "/v1/people/{id}", tag = "directory", responses((status = 204, description = "Removed")))]
async fn remove_person(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    people::remove(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
