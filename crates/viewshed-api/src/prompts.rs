use utoipa_axum::routes;
use viewshed_catalogue::resources::prompt;
use viewshed_catalogue::resources::prompt::PromptPieces;
use viewshed_door::extract::{Json, Path};

use super::auth::Auth;
use super::{Result, Routes};

pub(super) fn routes() -> Routes {
    Routes::new().routes(routes!(get_prompt_pieces))
}

/// A prompt's text, split at its blanks.
#[utoipa::path(get, path = "/v1/resources/{id}/pieces", tag = "resources",
    responses((status = 200, description = "The pieces", body = PromptPieces)))]
async fn get_prompt_pieces(
    Auth(caller): Auth,
    Path(id): Path<String>,
) -> Result<Json<PromptPieces>> {
    Ok(Json(prompt::open_pieces(&caller.authorize(&id)?).await?))
}
