use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use utoipa_axum::routes;
use viewshed_door::audit::{AuditEntry, AuditFilter, Checkpoint, ExportFormat, SharingChange};
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::parts::json_page;
use viewshed_door::{Page, Paging, audit};

use super::auth::Auth;
use super::{Result, Routes, check_unpaged};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_audit_entries))
        .routes(routes!(get_audit_checkpoint))
        .routes(routes!(list_sharing_history))
}

/// The audit trail, newest first; or, with `format`, all of it as a file. Needs `audit.read`.
#[utoipa::path(get, path = "/v1/audit", tag = "audit", params(AuditFilter, Paging),
    responses((status = 200, description = "A page, or the export", content(
        (Page<AuditEntry> = "application/json"),
        (String = "application/x-ndjson"),
        (String = "text/csv"),
    ))))]
async fn list_audit_entries(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<AuditFilter>,
) -> Result<Response> {
    let Some(format) = filter.format else {
        let list = move |caller, paging| {
            let filter = filter.clone();
            async move { audit::list(&caller, &filter, &paging).await }
        };
        return json_page(caller, paging, list).await;
    };
    check_unpaged(&paging)?;
    let (media_type, disposition) = match format {
        ExportFormat::Jsonl => ("application/x-ndjson", "attachment; filename=\"audit.jsonl\""),
        ExportFormat::Csv => ("text/csv; charset=utf-8", "attachment; filename=\"audit.csv\""),
    };
    // An error breaks the connection off, so that a part is never taken for the whole.
    let body = Body::from_stream(audit::export(&caller, &filter, format).await?);
    Ok(([(CONTENT_TYPE, media_type), (CONTENT_DISPOSITION, disposition)], body).into_response())
}

/// A signed checkpoint of the trail so far, to keep elsewhere. Needs `audit.read`.
#[utoipa::path(get, path = "/v1/audit/checkpoint", tag = "audit",
    responses((status = 200, description = "The checkpoint", body = Checkpoint)))]
async fn get_audit_checkpoint(Auth(caller): Auth) -> Result<Json<Checkpoint>> {
    Ok(Json(audit::checkpoint(&caller).await?))
}

/// Every change to its sharing and owner, newest first. Needs share access or `audit.read`.
#[utoipa::path(get, path = "/v1/visibility/resources/{id}/history", tag = "visibility", params(Paging),
    responses((status = 200, description = "A page", body = Page<SharingChange>)))]
async fn list_sharing_history(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Listing(_filter, paging): Listing,
) -> Result<Response> {
    json_page(caller, paging, move |caller, paging| {
        let id = id.clone();
        async move { audit::history(&caller, &id, &paging).await }
    })
    .await
}
