use axum::body::Body;
use axum::http::StatusCode;
use axum::response::Response;
use utoipa_axum::routes;
use viewshed_door::body::read_body;
use viewshed_door::download::{Binary, Disposition};
use viewshed_door::extract::{Json, Listing, Path, Query};
use viewshed_door::{Page, Paging, download};
use viewshed_identity::provisioning::spreadsheet::{SpreadsheetOptions, SpreadsheetReport};
use viewshed_identity::provisioning::user_types::{NewUserTypeMapping, UserTypeMapping};
use viewshed_identity::provisioning::{spreadsheet, user_types};

use super::auth::Auth;
use super::{Created, Result, Routes, created};

const MAX_SPREADSHEET_BYTES: usize = 32 << 20;

pub(super) fn routes() -> Routes {
    Routes::new()
        .routes(routes!(export_people, import_people))
        .routes(routes!(list_user_types, map_user_type))
        .routes(routes!(unmap_user_type))
}

/// Everyone, as a CSV file that can be edited and imported again. Needs `directory.manage`.
#[utoipa::path(get, path = "/v1/people.csv", tag = "directory",
    responses((status = 200, description = "The file", body = Binary, content_type = "text/csv")))]
async fn export_people(Auth(caller): Auth) -> Result<Response> {
    let file = tokio::task::block_in_place(|| spreadsheet::export(&caller))?;
    Ok(download::file("people.csv", "text/csv", file.into_bytes(), Disposition::Attachment))
}

/// Adds and updates people from a CSV file or an .xlsx workbook, all or nothing. Needs
/// `directory.manage`, and whatever the same changes would need one by one.
#[utoipa::path(post, path = "/v1/people.csv", tag = "directory", params(SpreadsheetOptions),
    request_body(content = Binary, content_type = "text/csv"),
    responses((status = 200, description = "What changed", body = SpreadsheetReport)))]
async fn import_people(
    Auth(caller): Auth,
    Query(options): Query<SpreadsheetOptions>,
    body: Body,
) -> Result<Json<SpreadsheetReport>> {
    spreadsheet::check_may_import(&caller)?;
    let file = read_body(body, MAX_SPREADSHEET_BYTES).await?;
    Ok(Json(spreadsheet::import(&caller, &file, options).await?))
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
