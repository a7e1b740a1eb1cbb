//! The audit trail, and one resource's sharing history.

mod changes;
mod trail;

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_service::Service;
use viewshed_service::audit::{self, SharingChange};

use super::resource::Header;
use super::{Page, Rendered, render};
use crate::http::extract::Path;

pub fn routes() -> Router<Service> {
    Router::new()
        .route("/review/audit", get(trail::list))
        .route("/resources/{id}/history", get(history))
}

#[derive(Template)]
#[template(path = "audit/history.html")]
struct History {
    page: Page,
    header: Header,
    history: viewshed_service::Page<SharingChange>,
}

async fn history(page: Page, Path(id): Path<String>) -> Rendered {
    let history = audit::history(&page.caller, &id, &page.paging()).await?;
    render(&History { header: Header::new(&page, &id, "history")?, page, history })
}

/// An action such as `person.created`, in words; as it is, if there are none for it.
fn action_in_words(page: &Page, action: &str) -> String {
    let (noun, verb) = action.split_once('.').unwrap_or_default();
    let (noun, verb) = (format!("audit-noun-{noun}"), format!("audit-verb-{verb}"));
    if !page.language.has(&noun) || !page.language.has(&verb) {
        return action.into();
    }
    page.t("audit-action").with("noun", page.t(noun)).with("verb", page.t(verb)).to_string()
}
