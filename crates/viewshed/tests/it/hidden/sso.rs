use super::Case;
use crate::support::App;

pub async fn cases(_app: &App) -> Vec<Case> {
    [
        "GET /v1/sign-in",
        "PUT /v1/sign-in",
        "DELETE /v1/sign-in",
        "GET /v1/sign-in/attempts",
        "DELETE /v1/sign-in/pins",
        "DELETE /v1/sign-in/pins/{person}",
        "POST /v1/sign-in/first-admin",
    ]
    .map(Case::TakesNoHiddenId)
    .into()
}
