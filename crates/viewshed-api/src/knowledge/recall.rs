//! Taking text back: receipts, recall and retention.

use serde::Deserialize;
use utoipa::IntoParams;
use utoipa_axum::routes;
use viewshed_agents::recall::{self, Recall, Replacement};
use viewshed_agents::retention::{self, Retention, RetentionChange};
use viewshed_door::extract::{Json, Listing, Path, Query};
use viewshed_door::{Page, Paging};
use viewshed_knowledge::documents::former::{self, TracedDocument};
use viewshed_knowledge::receipts::{self, Receipt};

use crate::auth::Auth;
use crate::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_former_documents))
        .routes(routes!(list_document_receipts))
        .routes(routes!(recall_document))
        .routes(routes!(get_retention, set_retention))
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct Rehearsal {
    /// Answer as if it were done, and change nothing.
    dry_run: Option<bool>,
}

#[derive(Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
struct RecallOptions {
    /// Answer as if it were done, and change nothing.
    dry_run: Option<bool>,
    /// Needed if the current file has replaced an earlier one (409 `document_replaced`). `keep`
    /// leaves it in the base, under a new id. What drew on any version is erased either way.
    #[param(inline)]
    replacement: Option<Replacement>,
}

/// A base's deleted, replaced and recalled documents, the latest first. Needs share access or
/// `audit.read`; for a deleted base, `audit.read` or `visibility.manage`.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/former-documents", tag = "knowledge", params(Paging),
    responses((status = 200, description = "A page", body = Page<TracedDocument>)))]
async fn list_former_documents(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<TracedDocument>>> {
    Ok(Json(former::list(&caller, &kb, true, &paging).await?))
}

/// Who was given any of a current or former document. Needs `audit.read`.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/documents/{id}/receipts", tag = "knowledge", params(Paging),
    responses((status = 200, description = "A page", body = Page<Receipt>)))]
async fn list_document_receipts(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<Receipt>>> {
    Ok(Json(receipts::list(&caller, &kb, &id, &paging).await?))
}

/// Deletes a current or former document, and erases every answer, draft, memory and saved answer
/// that drew on it. Needs `visibility.manage`.
#[utoipa::path(post, path = "/v1/knowledge/{kb}/documents/{id}/recall", tag = "knowledge", params(RecallOptions),
    responses((status = 200, description = "What was taken back, and what cannot be", body = Recall)))]
async fn recall_document(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
    Query(RecallOptions { dry_run, replacement }): Query<RecallOptions>,
) -> Result<Json<Recall>> {
    Ok(Json(match dry_run {
        Some(true) => recall::preview(&caller, &kb, &id, replacement).await?,
        _ => recall::recall(&caller, &kb, &id, replacement).await?,
    }))
}

/// How long conversations are kept.
#[utoipa::path(get, path = "/v1/settings/retention", tag = "conversations",
    responses((status = 200, description = "The period", body = Retention)))]
async fn get_retention(Auth(caller): Auth) -> Result<Json<Retention>> {
    Ok(Json(retention::get(&caller).await?))
}

/// Sets how long conversations are kept, and deletes the older ones for good. Needs `settings.manage`.
#[utoipa::path(put, path = "/v1/settings/retention", tag = "conversations", params(Rehearsal), request_body = Retention,
    responses((status = 200, description = "The period, and what it deletes now", body = RetentionChange)))]
async fn set_retention(
    Auth(caller): Auth,
    Query(Rehearsal { dry_run }): Query<Rehearsal>,
    Json(new): Json<Retention>,
) -> Result<Json<RetentionChange>> {
    Ok(Json(match dry_run {
        Some(true) => retention::preview(&caller, new).await?,
        _ => retention::put(&caller, new).await?,
    }))
}
