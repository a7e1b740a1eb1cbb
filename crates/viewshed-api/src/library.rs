use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use viewshed_catalogue::library;
use viewshed_catalogue::library::{LibraryFilter, Placement};
use viewshed_catalogue::resources::ResourceItem;
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::{Page, Paging};

use super::auth::Auth;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_library)).routes(routes!(place_in_library))
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct LibraryPlace {
    state: Placement,
}

/// What the caller has on their shelf, is offered, or has removed.
#[utoipa::path(get, path = "/v1/library", tag = "library", params(LibraryFilter, Paging),
    responses((status = 200, description = "A page", body = Page<ResourceItem>)))]
async fn list_library(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<LibraryFilter>,
) -> Result<Json<Page<ResourceItem>>> {
    Ok(Json(library::list(&caller, filter, &paging)?))
}

/// Adds a resource to the caller's shelf, or removes it. Access does not change.
#[utoipa::path(put, path = "/v1/library/{id}", tag = "library", request_body = LibraryPlace,
    responses((status = 200, description = "Its state", body = LibraryPlace)))]
async fn place_in_library(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(place): Json<LibraryPlace>,
) -> Result<Json<LibraryPlace>> {
    library::place(&caller, &id, place.state).await?;
    Ok(Json(place))
}
