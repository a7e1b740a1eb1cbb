use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_agents::models;
use viewshed_agents::models::{ModelInput, ModelTest, RegisteredModel};
use viewshed_door::extract::{IfMatch, Json, Listing, Path};
use viewshed_door::{Named, Page, Paging};

use crate::auth::Auth;
use crate::tagged::Tagged;
use crate::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_models, create_model))
        .routes(routes!(get_model, edit_model, delete_model))
        .routes(routes!(test_model))
        .routes(routes!(list_usable_models))
}

/// Every registered model. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/models", tag = "models",
    params(Paging),
    responses((status = 200, description = "A page", body = Page<RegisteredModel>)))]
async fn list_models(
    Auth(caller): Auth,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<RegisteredModel>>> {
    Ok(Json(models::list(&caller, &paging).await?))
}

/// Registers an OpenAI-compatible chat server. Needs `settings.manage`.
#[utoipa::path(post, path = "/v1/models", tag = "models", request_body = ModelInput,
    responses((status = 201, description = "The model", body = RegisteredModel)))]
async fn create_model(
    Auth(caller): Auth,
    Json(input): Json<ModelInput>,
) -> Result<Created<RegisteredModel>> {
    Ok(created(models::create(&caller, input).await?))
}

/// A model, without its key. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/models/{id}", tag = "models",
    params(("id" = String, Path)),
    responses((status = 200, description = "The model", body = RegisteredModel)))]
async fn get_model(Auth(caller): Auth, Path(id): Path<String>) -> Result<Tagged<RegisteredModel>> {
    Ok(Tagged(models::get(&caller, &id).await?))
}

/// Edits a model. A new URL discards its key and headers, and cancels its queue. Needs `settings.manage`.
#[utoipa::path(patch, path = "/v1/models/{id}", tag = "models", request_body = ModelInput,
    params(("id" = String, Path), ("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "The model", body = RegisteredModel)))]
async fn edit_model(
    Auth(caller): Auth,
    Path(id): Path<String>,
    IfMatch(tags): IfMatch,
    Json(input): Json<ModelInput>,
) -> Result<Tagged<RegisteredModel>> {
    Ok(Tagged(models::edit(&caller, &id, input, tags.as_deref()).await?))
}

/// Deletes a model, which makes its agents unavailable. Needs `settings.manage`.
#[utoipa::path(delete, path = "/v1/models/{id}", tag = "models",
    params(("id" = String, Path)),
    responses((status = 204, description = "Deleted")))]
async fn delete_model(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    models::delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// Asks a model for a streamed answer and a tool call. Needs `settings.manage`.
#[utoipa::path(post, path = "/v1/models/{id}/test", tag = "models",
    params(("id" = String, Path)),
    responses((status = 200, description = "How each went", body = ModelTest)))]
async fn test_model(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<ModelTest>> {
    Ok(Json(models::test(&caller, &id).await?))
}

/// The models that the caller may use, to build an agent on.
#[utoipa::path(get, path = "/v1/me/models", tag = "models",
    params(Paging),
    responses((status = 200, description = "A page", body = Page<Named>)))]
async fn list_usable_models(
    Auth(caller): Auth,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<Named>>> {
    Ok(Json(models::usable(&caller, &paging).await?))
}
