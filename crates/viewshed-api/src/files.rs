//! The files of artifacts and skills.

use axum::body::Body;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use viewshed_catalogue::resources::artifact::Download;
use viewshed_catalogue::resources::{OpenResource, artifact, skill};
use viewshed_door::access::Read;
use viewshed_door::body::read_body;
use viewshed_door::download;
use viewshed_door::download::{Binary, Disposition};
use viewshed_door::extract::{IfMatch, Path, Query};

use super::auth::{Auth, RequireAccess};
use super::resources::with_etag;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(download_artifact, upload_artifact))
        .routes(routes!(download_skill, upload_skill))
        .routes(routes!(download_skill_file))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct FileName {
    /// The file's name; within a skill, its path.
    name: String,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Delivery {
    /// Have a browser save the file instead of showing it.
    download: Option<bool>,
}

pub(crate) fn serve(Download { info, bytes }: Download, disposition: Disposition) -> Response {
    download::file(&info.name, &info.media_type, bytes, disposition)
}

/// An artifact's file, in a sandbox where it can run no script. Needs read access.
#[utoipa::path(get, path = "/v1/resources/{id}/file", tag = "resources", params(Delivery),
    responses((status = 200, description = "The file", body = Binary, content_type = "*/*")))]
async fn download_artifact(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Query(how): Query<Delivery>,
) -> Result<Response> {
    let disposition =
        if how.download == Some(true) { Disposition::Attachment } else { Disposition::Inline };
    Ok(serve(artifact::download(&caller.authorize(&id)?).await?, disposition))
}

/// Replaces an artifact's file with the body. Needs write access.
#[utoipa::path(put, path = "/v1/resources/{id}/file", tag = "resources", params(FileName, ("If-Match" = Option<String>, Header, nullable = false)),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 200, description = "The artifact", body = OpenResource)))]
async fn upload_artifact(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Query(file): Query<FileName>,
    IfMatch(tags): IfMatch,
    body: Body,
) -> Result<impl IntoResponse> {
    let bytes = read_body(body, artifact::MAX_BYTES).await?;
    Ok(with_etag(artifact::upload(&caller, &id, &file.name, bytes, tags.as_deref()).await?))
}

/// A skill's folder as a ZIP. Needs read access.
#[utoipa::path(get, path = "/v1/resources/{id}/archive", tag = "resources", params(("id" = String, Path)),
    responses((status = 200, description = "The ZIP", body = Binary, content_type = "application/zip")))]
async fn download_skill(RequireAccess(proof): RequireAccess<Read>) -> Result<Response> {
    Ok(serve(skill::download(&proof).await?, Disposition::Attachment))
}

/// Replaces a skill with the zipped folder in the body. Needs write access.
#[utoipa::path(put, path = "/v1/resources/{id}/archive", tag = "resources",
    params(("If-Match" = Option<String>, Header, nullable = false)),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 200, description = "The skill", body = OpenResource)))]
async fn upload_skill(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    body: Body,
) -> Result<impl IntoResponse> {
    let zip = read_body(body, skill::MAX_BYTES).await?;
    Ok(with_etag(skill::upload(&caller, &id, zip, tags.as_deref()).await?))
}

/// One of a skill's supporting files. Needs read access.
#[utoipa::path(get, path = "/v1/resources/{id}/files", tag = "resources", params(FileName),
    responses((status = 200, description = "The file", body = Binary, content_type = "*/*")))]
async fn download_skill_file(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Query(file): Query<FileName>,
) -> Result<Response> {
    Ok(serve(skill::file(&caller.authorize(&id)?, &file.name).await?, Disposition::Attachment))
}
