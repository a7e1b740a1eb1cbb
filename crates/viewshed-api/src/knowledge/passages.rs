use axum::http::StatusCode;
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;
use viewshed_agents::chat::acting::audit_private_access;
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::{Page, Paging};
use viewshed_knowledge::statements::NewStatement;
use viewshed_knowledge::{Found, MEMORY, Passage, Search, passages, statements};

use crate::auth::Auth;
use crate::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(search_knowledge))
        .routes(routes!(get_passage))
        .routes(routes!(list_statements, add_statement))
        .routes(routes!(delete_statement))
}

#[derive(Serialize, ToSchema)]
struct SearchResults {
    items: Vec<Found>,
}

/// The best passages among those that the caller may read. A hidden or missing base adds nothing.
#[utoipa::path(post, path = "/v1/search", tag = "knowledge", request_body = Search,
    responses((status = 200, description = "Best first", body = SearchResults)))]
async fn search_knowledge(
    Auth(caller): Auth,
    Json(search): Json<Search>,
) -> Result<Json<SearchResults>> {
    let items = viewshed_knowledge::search(&caller, search).await?;
    if items.iter().any(|found| found.passage.knowledge_base == MEMORY) {
        audit_private_access(&caller).await?;
    }
    Ok(Json(SearchResults { items }))
}

/// What a citation opens. Needs read access to its base.
#[utoipa::path(get, path = "/v1/passages/{id}", tag = "knowledge",
    responses((status = 200, description = "The passage", body = Passage)))]
async fn get_passage(Auth(caller): Auth, Path(id): Path<String>) -> Result<Json<Passage>> {
    let passage = passages::open(&caller, &id).await?;
    if passage.knowledge_base == MEMORY {
        audit_private_access(&caller).await?;
    }
    Ok(Json(passage))
}

/// A base's statements, newest first. Needs read access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/statements", tag = "knowledge", params(Paging),
    responses((status = 200, description = "A page", body = Page<Passage>)))]
async fn list_statements(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<Passage>>> {
    Ok(Json(statements::list(&caller, &kb, &paging).await?))
}

/// Remembers a statement. Needs write access, which everyone has to `me`.
#[utoipa::path(post, path = "/v1/knowledge/{kb}/statements", tag = "knowledge", request_body = NewStatement,
    responses((status = 201, description = "The statement", body = Passage)))]
async fn add_statement(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    Json(new): Json<NewStatement>,
) -> Result<Created<Passage>> {
    Ok(created(statements::add(&caller, &kb, new).await?))
}

/// Forgets a statement. Needs write access.
#[utoipa::path(delete, path = "/v1/knowledge/{kb}/statements/{id}", tag = "knowledge",
    responses((status = 204, description = "Deleted")))]
async fn delete_statement(
    Auth(caller): Auth,
    Path((kb, id)): Path<(String, String)>,
) -> Result<StatusCode> {
    statements::delete(&caller, &kb, &id).await?;
    Ok(StatusCode::NO_CONTENT)
}
