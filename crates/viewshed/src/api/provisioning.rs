use axum::http::StatusCode;
use utoipa_axum::routes;
use viewshed_service::provisioning::user_types::{self, NewUserTypeMapping, UserTypeMapping};
use viewshed_service::{Page, Paging};

use super::auth::Auth;
use super::extract::{Json, Listing, Path};
use super::{Created, Result, Routes, created};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(list_user_types, map_user_type)).routes(routes!(unmap_user_type))
}

/// The groups that follow a value of SCIM's `userType`. Needs `settings.manage`.
#[utoipa::path(get, path = "/v1/user-types", tag = "directory", params(Paging),
    responses((status = 200, description = "A page", body = Page<UserTypeMapping>)))]
async fn list_user_types(
    Auth(caller): Auth,
    Listing(_filter, paging): Listing,
) -> Result<Json<Page<UserTypeMapping>>> {
    Ok(Json(user_types::list(&caller, &paging).await?))
}

/// Makes a local group follow a `userType`, in place of any other. Needs `settings.manage`,
/// `directory.manage` and each capability that the group gives.
#[utoipa::path(post, path = "/v1/user-types", tag = "directory", request_body = NewUserTypeMapping,
    responses((status = 201, description = "The mapping", body = UserTypeMapping)))]
async fn map_user_type(
    Auth(caller): Auth,
    Json(new): Json<NewUserTypeMapping>,
) -> Result<Created<UserTypeMapping>> {
    Ok(created(user_types::map(&caller, new).await?))
}

/// Ends a mapping. The group keeps its members. Needs `settings.manage` and `directory.manage`.
#[utoipa::path(delete, path = "/v1/user-types/{user_type}", tag = "directory",
    responses((status = 204, description = "Ended")))]
async fn unmap_user_type(Auth(caller): Auth, Path(user_type): Path<String>) -> Result<StatusCode> {
    user_types::unmap(&caller, &user_type).await?;
    Ok(StatusCode::NO_CONTENT)
}
