use super::Case;
use crate::support::App;

pub async fn cases(_app: &App) -> Vec<Case> {
    Vec::new()
}
