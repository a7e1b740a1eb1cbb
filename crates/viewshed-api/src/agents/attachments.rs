use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use utoipa_axum::routes;
use viewshed_agents::chat::attachments::{self, Attachment};
use viewshed_door::body::read_body;
use viewshed_door::download::{Binary, Disposition};
use viewshed_door::extract::{Path, Query};
use viewshed_knowledge::documents::MAX_BYTES;

use crate::auth::Auth;
use crate::files::serve;
use crate::knowledge::documents::Upload;
use crate::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(add_attachment))
        .routes(routes!(download_attachment, remove_attachment))
}

/// Adds the body as a file that a message can name. It is read, and refused, like a document. An
/// image needs a model with `vision`.
#[utoipa::path(post, path = "/v1/conversations/{id}/attachments", tag = "conversations",
    params(("id" = String, Path), Upload),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 201, description = "The attachment", body = Attachment)))]
async fn add_attachment(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Query(upload): Query<Upload>,
    body: Body,
) -> Result<Created<Attachment>> {
    let file = read_body(body, MAX_BYTES).await?;
    Ok(created(attachments::add(&caller, &id, &upload.name, file).await?))
}

/// An attachment's file. Other members get it once a message names it.
#[utoipa::path(get, path = "/v1/conversations/{id}/attachments/{attachment}", tag = "conversations",
    responses((status = 200, description = "The file", body = Binary, content_type = "*/*")))]
async fn download_attachment(
    Auth(caller): Auth,
    Path((id, attachment)): Path<(String, String)>,
) -> Result<Response> {
    Ok(serve(attachments::download(&caller, &id, &attachment).await?, Disposition::Attachment))
}

/// Removes an attachment that no message names.
#[utoipa::path(delete, path = "/v1/conversations/{id}/attachments/{attachment}", tag = "conversations",
    responses((status = 204, description = "Removed")))]
async fn remove_attachment(
    Auth(caller): Auth,
    Path((id, attachment)): Path<(String, String)>,
) -> Result<StatusCode> {
    attachments::remove(&caller, &id, &attachment).await?;
    Ok(StatusCode::NO_CONTENT)
}
