use utoipa_axum::routes;
use viewshed_agents::setup::versions::restore;
use viewshed_catalogue::resources::versions::{self, Version, VersionItem};
use viewshed_door::extract::{Json, Listing, Path};
use viewshed_door::{Page, Paging};

use super::auth::Auth;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_versions))
        .routes(routes!(get_version))
        .routes(routes!(restore_version))
}

/// The last 100 versions of a prompt, a skill or an agent's instructions, newest first. Needs
/// write access.
#[utoipa::path(get, path = "/v1/resources/{id}/versions", tag = "resources", params(Paging),
    responses((status = 200, description = "A page", body = Page<VersionItem>)))]
async fn list_versions(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Listing(_none, paging): Listing,
) -> Result<Json<Page<VersionItem>>> {
    Ok(Json(versions::list(&caller.authorize(&id)?, &paging).await?))
}

/// What one version said. Needs write access.
#[utoipa::path(get, path = "/v1/resources/{id}/versions/{n}", tag = "resources",
    responses((status = 200, description = "The version", body = Version)))]
async fn get_version(
    Auth(caller): Auth,
    Path((id, n)): Path<(String, i64)>,
) -> Result<Json<Version>> {
    Ok(Json(versions::get(&caller.authorize(&id)?, n).await?))
}

/// Saves a version's text, and a skill's files, as a new version. Needs write access.
#[utoipa::path(post, path = "/v1/resources/{id}/versions/{n}/restore", tag = "resources",
    responses((status = 200, description = "The new version", body = Version)))]
async fn restore_version(
    Auth(caller): Auth,
    Path((id, n)): Path<(String, i64)>,
) -> Result<Json<Version>> {
    Ok(Json(restore(&caller, &id, n).await?))
}
