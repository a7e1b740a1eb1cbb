use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::{Page, Paging};
use viewshed_identity::credentials::keys::{Key, NewKey};
use viewshed_identity::credentials::links::SignInLink;
use viewshed_identity::credentials::tokens::{NewToken, Token};
use viewshed_identity::credentials::{keys, links, tokens};

use super::auth::Auth;
use super::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_tokens, create_token))
        .routes(routes!(delete_token))
        .routes(routes!(list_keys, create_key))
        .routes(routes!(revoke_key))
        .routes(routes!(invite_person))
}

/// The caller's own tokens, newest first.
#[utoipa::path(get, path = "/v1/tokens", tag = "credentials", params(Paging),
    responses((status = 200, description = "A page", body = Page<Token>)))]
async fn list_tokens(
    Auth(caller): Auth,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<Token>>> {
    Ok(Json(tokens::list(&caller, &paging).await?))
}

/// Makes the caller a token. An `act_as` key cannot.
#[utoipa::path(post, path = "/v1/tokens", tag = "credentials", request_body = NewToken,
    responses((status = 201, description = "The token, with its secret", body = Token)))]
async fn create_token(Auth(caller): Auth, Json(new): Json<NewToken>) -> Result<Created<Token>> {
    Ok(created(tokens::create(&caller, new).await?))
}

/// Ends one of the caller's tokens.
#[utoipa::path(delete, path = "/v1/tokens/{id}", tag = "credentials", responses((status = 204, description = "Ended")))]
async fn delete_token(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    tokens::delete(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// The service keys, newest first. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/keys", tag = "credentials", params(Paging),
    responses((status = 200, description = "A page", body = Page<Key>)))]
async fn list_keys(Auth(caller): Auth, Listing(_none, paging): Listing) -> Result<Json<Page<Key>>> {
    Ok(Json(keys::list(&caller, &paging).await?))
}

/// Makes an `authzen` or `scim` key. Needs `settings.manage`.
#[utoipa::path(post, path = "/v1/keys", tag = "credentials", request_body = NewKey,
    responses((status = 201, description = "The key, with its secret", body = Key)))]
async fn create_key(Auth(caller): Auth, Json(new): Json<NewKey>) -> Result<Created<Key>> {
    Ok(created(keys::create(&caller, new).await?))
}

/// Ends a service key. Needs `settings.manage`.
#[utoipa::path(delete, path = "/v1/keys/{id}", tag = "credentials", responses((status = 204, description = "Ended")))]
async fn revoke_key(Auth(caller): Auth, Path(id): Path<String>) -> Result<StatusCode> {
    keys::revoke(&caller, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}

/// A one-time sign-in link for someone who has never signed in. Needs `settings.manage`.
#[utoipa::path(post, path = "/v1/people/{id}/invitation", tag = "credentials",
    responses((status = 201, description = "The link", body = SignInLink)))]
async fn invite_person(Auth(caller): Auth, Path(id): Path<String>) -> Result<Created<SignInLink>> {
    Ok(created(links::invite(&caller, &id).await?))
}
