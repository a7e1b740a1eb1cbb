use axum::http::StatusCode;
use axum::http::header::ETAG;
use axum::response::IntoResponse;
use utoipa_axum::routes;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::{
    NewResource, OpenResource, ResourceEdit, ResourceFilter, ResourceItem,
};
use viewshed_door::access::Read;
use viewshed_door::extract::{IfMatch, Json, Listing, Path};
use viewshed_door::{Page, Paging};

use super::auth::{Auth, RequireAccess};
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_resources, create_resource)).routes(routes!(
        get_resource,
        edit_resource,
        delete_resource
    ))
}

pub(super) fn with_etag(mut resource: OpenResource) -> impl IntoResponse {
    ([(ETAG, std::mem::take(&mut resource.etag))], Json(resource))
}

/// Everything that the caller can see, whatever their library says.
#[utoipa::path(get, path = "/v1/resources", tag = "resources", params(ResourceFilter, Paging),
    responses((status = 200, description = "A page", body = Page<ResourceItem>)))]
async fn list_resources(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<ResourceFilter>,
) -> Result<Json<Page<ResourceItem>>> {
    Ok(Json(resources::list(&caller, &filter, &paging)?))
}

/// Creates a resource that only the caller can see. Needs `<type>.create`.
#[utoipa::path(post, path = "/v1/resources", tag = "resources", request_body = NewResource,
    responses((status = 201, description = "The resource", body = OpenResource)))]
async fn create_resource(
    Auth(caller): Auth,
    Json(new): Json<NewResource>,
) -> Result<impl IntoResponse> {
    Ok((StatusCode::CREATED, with_etag(resources::create(&caller, new).await?)))
}

/// A resource and its content. Needs read access.
#[utoipa::path(get, path = "/v1/resources/{id}", tag = "resources", params(("id" = String, Path)),
    responses((status = 200, description = "The resource", body = OpenResource)))]
async fn get_resource(RequireAccess(proof): RequireAccess<Read>) -> Result<impl IntoResponse> {
    Ok(with_etag(resources::open(&proof).await?))
}

/// Edits the name, description or content. Needs write access. A stale `If-Match` is 412.
#[utoipa::path(patch, path = "/v1/resources/{id}", tag = "resources", request_body = ResourceEdit,
    params(("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The resource", body = OpenResource)))]
async fn edit_resource(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(edit): Json<ResourceEdit>,
) -> Result<impl IntoResponse> {
    Ok(with_etag(resources::edit(&caller, &id, edit, tags.as_deref()).await?))
}

/// Deletes a resource and all that is filed under it. Needs write access.
#[utoipa::path(delete, path = "/v1/resources/{id}", tag = "resources",
    params(("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 204, description = "Deleted")))]
async fn delete_resource(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
) -> Result<StatusCode> {
    resources::delete(&caller, &id, tags.as_deref()).await?;
    Ok(StatusCode::NO_CONTENT)
}
