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
        "GET /v1/sign-in/mail",
        "PUT /v1/sign-in/mail",
        "GET /v1/invitations",
        "POST /v1/invitations",
    ]
    .map(Case::TakesNoHiddenId)
    .into()
}
