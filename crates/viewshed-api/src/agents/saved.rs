use axum::http::StatusCode;
use axum::response::IntoResponse;
use utoipa_axum::routes;
use viewshed_agents::saved::{self, NewSavedAnswer};
use viewshed_catalogue::resources::OpenResource;
use viewshed_door::extract::{Json, Path};

use crate::auth::Auth;
use crate::resources::with_etag;
use crate::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(save_answer))
}

/// Saves an answer, with its citations, as a private Markdown artifact. Its file is served only to
/// those who can read all of the answer's sources. Needs `artifact.create`.
#[utoipa::path(post, path = "/v1/messages/{id}/artifact", tag = "conversations", request_body = NewSavedAnswer,
    responses((status = 201, description = "The artifact", body = OpenResource)))]
async fn save_answer(
    Auth(caller): Auth,
    Path(id): Path<String>,
    Json(new): Json<NewSavedAnswer>,
) -> Result<impl IntoResponse> {
    Ok((StatusCode::CREATED, with_etag(saved::save(&caller, &id, new).await?)))
}
