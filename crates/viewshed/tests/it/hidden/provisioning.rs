use super::Case;
use crate::support::App;

pub async fn cases(_app: &App) -> Vec<Case> {
    [
        "GET /v1/people.csv",
        "POST /v1/people.csv",
        "GET /v1/user-types",
        "POST /v1/user-types",
        "DELETE /v1/user-types/{user_type}",
    ]
    .map(Case::TakesNoHiddenId)
    .into()
}
