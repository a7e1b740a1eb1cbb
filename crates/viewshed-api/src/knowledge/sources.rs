use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::{Page, Paging};
use viewshed_knowledge::connectors;
use viewshed_knowledge::connectors::{FileOutcome, NewSource, Source, SourceEdit};

use crate::auth::Auth;
use crate::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_sources, attach_source))
        .routes(routes!(get_source, edit_source, remove_source))
        .routes(routes!(sync_source))
        .routes(routes!(list_source_files))
}

/// A base's SharePoint sources and their status. Needs write access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/sources", tag = "knowledge", params(Paging),
    responses((status = 200, description = "A page", body = Page<Source>)))]
async fn list_sources(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<Source>>> {
    Ok(Json(connectors::list(&caller, &kb, &paging).await?))
}

/// Attaches a SharePoint library or folder. Needs write access. Whoever can read the base can then
/// read its files. One that SharePoint keeps from some of the folder's readers is left out.
#[utoipa::path(post, path = "/v1/knowledge/{kb}/sources", tag = "knowledge", request_body = NewSource,
    responses((status = 201, description = "The source, queued for its first sync", body = Source)))]
async fn attach_source(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    Json(new): Json<NewSource>,
) -> Result<Created<Source>> {
    Ok(created(connectors::attach(&caller, &kb, new).await?))
}

/// One source and its status. Needs write access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/sources/{id}", tag = "knowledge",
    responses((status = 200, description = "The source", body = Source)))]
async fn get_source(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
) -> Result<Json<Source>> {
    Ok(Json(connectors::open(&caller, &kb, &id).await?))
}

/// Replaces the secret or the interval, and syncs. Needs write access.
#[utoipa::path(patch, path = "/v1/knowledge/{kb}/sources/{id}", tag = "knowledge", request_body = SourceEdit,
    responses((status = 200, description = "The source", body = Source)))]
async fn edit_source(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
    Json(edit): Json<SourceEdit>,
) -> Result<Json<Source>> {
    Ok(Json(connectors::edit(&caller, &kb, &id, edit).await?))
}

/// Removes a source and the documents that came from it. Needs write access.
#[utoipa::path(delete, path = "/v1/knowledge/{kb}/sources/{id}", tag = "knowledge",
    responses((status = 204, description = "Removed")))]
async fn remove_source(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
) -> Result<StatusCode> {
    connectors::remove(&caller, &kb, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Asks for a sync now. Needs write access.
#[utoipa::path(post, path = "/v1/knowledge/{kb}/sources/{id}/sync", tag = "knowledge",
    responses((status = 202, description = "The source, queued", body = Source)))]
async fn sync_source(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
) -> Result<(StatusCode, Json<Source>)> {
    Ok((StatusCode::ACCEPTED, Json(connectors::sync_now(&caller, &kb, &id).await?)))
}

/// What became of each of a source's files. Needs write access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/sources/{id}/files", tag = "knowledge", params(Paging),
    responses((status = 200, description = "A page", body = Page<FileOutcome>)))]
async fn list_source_files(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<FileOutcome>>> {
    Ok(Json(connectors::files(&caller, &kb, &id, &paging).await?))
}
