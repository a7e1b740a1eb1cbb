use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;
use viewshed_catalogue::library::{LibraryFilter, Placement};
use viewshed_catalogue::news::{NewsMarked, NewsSeen};
use viewshed_catalogue::resources::{ResourceFilter, ResourceItem};
use viewshed_catalogue::{library, news};
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::{Page, Paging};

use super::auth::Auth;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_library))
        .routes(routes!(place_in_library))
        .routes(routes!(list_news))
        .routes(routes!(mark_news_seen))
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

/// What others have shared with the caller, and the caller has not marked as seen.
#[utoipa::path(get, path = "/v1/news", tag = "library", params(ResourceFilter, Paging),
    responses((status = 200, description = "A page", body = Page<ResourceItem>)))]
async fn list_news(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<ResourceFilter>,
) -> Result<Json<Page<ResourceItem>>> {
    Ok(Json(news::list(&caller, &filter, &paging).await?))
}

/// Takes some resources, or all, out of the caller's news. Their shelf does not change.
#[utoipa::path(post, path = "/v1/news/seen", tag = "library", request_body = NewsSeen,
    responses((status = 200, description = "How many were marked", body = NewsMarked)))]
async fn mark_news_seen(
    Auth(caller): Auth,
    Json(seen): Json<NewsSeen>,
) -> Result<Json<NewsMarked>> {
    Ok(Json(news::mark_seen(&caller, seen).await?))
}
