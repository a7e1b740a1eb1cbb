use axum::body::Body;
use axum::extract::{FromRequestParts, State};
use axum::http::request::Parts;
use utoipa_axum::routes;
use viewshed_core::KeyScope;
use viewshed_door::body::read_body;
use viewshed_door::download::Binary;
use viewshed_door::extract::{Json, Query};
use viewshed_door::{Service, bearer};
use viewshed_identity::transfer;
use viewshed_identity::transfer::{ImportOptions, ImportReport};

use super::{Result, Routes};

/// The command has no such limit, since it does not share a server's memory.
const MAX_BYTES: usize = 256 << 20;

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(import_records))
}

/// Imports JSON Lines, all or nothing. Needs a key with the scope `import`.
#[utoipa::path(post, path = "/v1/import", tag = "import", params(ImportOptions),
    request_body(content = Binary, content_type = "application/octet-stream"),
    responses((status = 200, description = "What changed", body = ImportReport)))]
async fn import_records(
    State(service): State<Service>,
    mut parts: Parts,
    body: Body,
) -> Result<Json<ImportReport>> {
    let operator = service.authenticate_key(bearer(&parts.headers)?, KeyScope::Import).await?;
    let Query(options) = Query::from_request_parts(&mut parts, &service).await?;
    let file = read_body(body, MAX_BYTES).await?;
    Ok(Json(transfer::import(&operator, &mut &file[..], file.len(), options, &|_, _, _| {}).await?))
}
