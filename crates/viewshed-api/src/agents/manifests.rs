use axum::body::Body;
use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_agents::setup::keys::{AgentCredentials, Rotation};
use viewshed_agents::setup::manifest::Manifest;
use viewshed_agents::setup::{keys, manifest};
use viewshed_door::body::read_body;
use viewshed_door::extract::{IfMatch, Json, MAX_JSON_BYTES, Path};
use viewshed_door::parse_json;

use crate::auth::Auth;
use crate::tagged::Tagged;
use crate::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(get_manifest, put_manifest))
        .routes(routes!(take_down, lift_takedown))
        .routes(routes!(rotate_credentials))
}

/// An agent's relay, scopes and bindings. Needs write access.
#[utoipa::path(get, path = "/v1/agents/{id}/manifest", tag = "agents",
    params(("id" = String, Path)),
    responses((status = 200, description = "The manifest", body = Manifest)))]
async fn get_manifest(Auth(caller): Auth, Path(id): Path<String>) -> Result<Tagged<Manifest>> {
    Ok(Tagged(manifest::get(&caller, &id).await?))
}

/// Replaces the manifest. Needs write access, and read access to what is bound.
///
/// A new address ends the agent's credentials, deliveries, pending approvals and grants.
#[utoipa::path(put, path = "/v1/agents/{id}/manifest", tag = "agents", request_body = Manifest,
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The manifest", body = Manifest)))]
async fn put_manifest(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(new): Json<Manifest>,
) -> Result<Tagged<Manifest>> {
    Ok(Tagged(manifest::put(&caller, &id, new, tags.as_deref()).await?))
}

/// Stops all of an agent's deliveries and calls at once. Needs write access.
#[utoipa::path(put, path = "/v1/agents/{id}/takedown", tag = "agents",
    params(("id" = String, Path)),
    responses((status = 204, description = "Taken down")))]
async fn take_down(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    manifest::set_taken_down(&caller, &id, true).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Lets an agent take messages again. Needs write access.
#[utoipa::path(delete, path = "/v1/agents/{id}/takedown", tag = "agents",
    params(("id" = String, Path)),
    responses((status = 204, description = "Lifted")))]
async fn lift_takedown(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    manifest::set_taken_down(&caller, &id, false).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Makes a new token and signing keys, and ends the old ones. Needs write access.
#[utoipa::path(post, path = "/v1/agents/{id}/credentials", tag = "agents", request_body = Option<Rotation>,
    params(("id" = String, Path)),
    responses((status = 201, description = "Shown only now", body = AgentCredentials)))]
async fn rotate_credentials(
    Auth(caller): Auth,
    Path(id): Path<String>,
    body: Body,
) -> Result<Created<AgentCredentials>> {
    let body = read_body(body, MAX_JSON_BYTES).await?;
    let is_absent = matches!(body.trim_ascii(), b"" | b"null");
    let rotation = if is_absent { Rotation::default() } else { parse_json(&body)? };
    Ok(created(keys::rotate(&caller, &id, rotation).await?))
}
