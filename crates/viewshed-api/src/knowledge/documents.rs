use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use viewshed_door::body::read_body;
use viewshed_door::download::{Binary, Disposition};
use viewshed_door::extract::{Json, Listing, NameFilter, Path, Query};
use viewshed_door::{Page, Paging};
use viewshed_knowledge::documents;
use viewshed_knowledge::documents::{Document, Status};

use crate::auth::Auth;
use crate::files::serve;
use crate::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_documents, upload_document))
        .routes(routes!(get_document, delete_document))
        .routes(routes!(download_document))
        .routes(routes!(get_knowledge_status))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub(crate) struct Upload {
    /// The file's name. Its extension gives the format.
    pub name: String,
}

/// A base's documents, by name. Needs read access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/documents", tag = "knowledge", params(NameFilter, Paging),
    responses((status = 200, description = "A page", body = Page<Document>)))]
async fn list_documents(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    Listing(filter, paging): Listing<NameFilter>,
) -> Result<Json<Page<Document>>> {
    Ok(Json(documents::list(&caller, &kb, &filter.q.unwrap_or_default(), &paging).await?))
}

/// Adds the body as a document, or replaces the one of that name. Needs write access. It is refused
/// with `password_protected`, `no_text`, `unsupported_format` or `unreadable`.
#[utoipa::path(post, path = "/v1/knowledge/{kb}/documents", tag = "knowledge", params(Upload),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 201, description = "The document, which the next search finds", body = Document)))]
async fn upload_document(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    Query(upload): Query<Upload>,
    body: Body,
) -> Result<Created<Document>> {
    let file = read_body(body, documents::MAX_BYTES).await?;
    Ok(created(documents::upload(&caller, &kb, &upload.name, file).await?))
}

/// One document. Needs read access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/documents/{id}", tag = "knowledge",
    responses((status = 200, description = "The document", body = Document)))]
async fn get_document(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
) -> Result<Json<Document>> {
    Ok(Json(documents::open(&caller, &kb, &id).await?))
}

/// Deletes a document and its passages. Needs write access. A synced one is 409.
#[utoipa::path(delete, path = "/v1/knowledge/{kb}/documents/{id}", tag = "knowledge",
    responses((status = 204, description = "Deleted")))]
async fn delete_document(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
) -> Result<StatusCode> {
    documents::delete(&caller, &kb, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The original file. Needs read access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/documents/{id}/file", tag = "knowledge",
    responses((status = 200, description = "The file", body = Binary, content_type = "*/*")))]
async fn download_document(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
) -> Result<Response> {
    Ok(serve(documents::download(&caller, &kb, &id).await?, Disposition::Attachment))
}

/// How much a base holds, and how much is still being read in the background. Needs read access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/status", tag = "knowledge",
    responses((status = 200, description = "The counts", body = Status)))]
async fn get_knowledge_status(Auth(caller): Auth, Path(kb): Path<String>) -> Result<Json<Status>> {
    Ok(Json(documents::status(&caller, &kb).await?))
}
