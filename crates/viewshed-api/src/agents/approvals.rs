use axum::response::Response;
use utoipa_axum::routes;
use viewshed_agents::runs::approvals;
use viewshed_agents::runs::approvals::{Approval, ApprovalFilter, Decision};
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::parts::json_page;
use viewshed_door::{Page, Paging};

use crate::auth::Auth;
use crate::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_approvals))
        .routes(routes!(get_approval))
        .routes(routes!(decide_approval))
}

/// What agents have asked the caller to approve, newest first.
#[utoipa::path(get, path = "/v1/approvals", tag = "approvals",
    params(ApprovalFilter, Paging),
    responses((status = 200, description = "A page", body = Page<Approval>)))]
async fn list_approvals(
    Auth(caller): Auth,
    Listing(filter, paging): Listing<ApprovalFilter>,
) -> Result<Response> {
    json_page(caller, paging, move |caller, paging| {
        let filter = filter.clone();
        async move { approvals::list(&caller, &filter, &paging).await }
    })
    .await
}

/// A request with its exact arguments, and how it ended.
#[utoipa::path(get, path = "/v1/approvals/{id}", tag = "approvals",
    params(("id" = String, Path)),
    responses((status = 200, description = "The request", body = Approval)))]
async fn get_approval(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<Approval>> {
    Ok(Json(approvals::get(&caller, &id).await?))
}

/// Approves or denies a pending request. A second decision is 409.
#[utoipa::path(post, path = "/v1/approvals/{id}/decision", tag = "approvals", request_body = Decision,
    params(("id" = String, Path)),
    responses((status = 200, description = "The request", body = Approval)))]
async fn decide_approval(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(decision): Json<Decision>,
) -> Result<Json<Approval>> {
    Ok(Json(approvals::decide(&caller, &id, decision).await?))
}
