use utoipa_axum::routes;
use viewshed_agents::outlets::{self, Outlets};
use viewshed_door::extract::{IfMatch, Json, Path};

use crate::auth::Auth;
use crate::tagged::Tagged;
use crate::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_outlets, put_outlets))
}

/// Where a base's text may go. Needs share access.
#[utoipa::path(get, path = "/v1/knowledge/{kb}/outlets", tag = "knowledge",
    params(("kb" = String, Path)),
    responses((status = 200, description = "Its outlets", body = Outlets)))]
async fn get_outlets(Auth(caller): Auth, Path(kb): Path<String>) -> Result<Tagged<Outlets>> {
    Ok(Tagged(outlets::get(&caller, &kb).await?))
}

/// Replaces a base's outlets. Needs share access, and read access to each agent and app.
#[utoipa::path(put, path = "/v1/knowledge/{kb}/outlets", tag = "knowledge", request_body = Outlets,
    params(("kb" = String, Path), ("If-Match" = Option<String>, Header, nullable = false)),
    responses((status = 200, description = "Its outlets", body = Outlets)))]
async fn put_outlets(
    Auth(caller): Auth,
    Path(kb): Path<String>,
    IfMatch(tags): IfMatch,
    Json(new): Json<Outlets>,
) -> Result<Tagged<Outlets>> {
    Ok(Tagged(outlets::put(&caller, &kb, new, tags.as_deref()).await?))
}
