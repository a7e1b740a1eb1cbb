//! The audit trail, and one resource's sharing history.

mod changes;
mod trail;

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_core::Timestamp;
use viewshed_door::audit::SharingChange;
use viewshed_door::extract::Path;
use viewshed_door::parts::summarised;
use viewshed_door::{Named, Service, audit};

use super::resource::Header;
use super::{Page, Rendered, render};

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
    history: viewshed_door::Page<Change>,
}

/// A change without its states, each of which can hold thousands of rules.
struct Change {
    at: Timestamp,
    action: String,
    actor: Option<Named>,
    lines: Vec<changes::Line>,
}

async fn history(page: Page, Path(id): Path<String>) -> Rendered {
    let (caller, resource) = (&page.caller, id.as_str());
    let list = |paging| async move { audit::history(caller, resource, &paging).await };
    let summarise = |SharingChange { at, action, actor, before, after }| Change {
        lines: changes::of_sharing(&page, at, before.as_ref(), &after),
        at,
        action,
        actor,
    };
    let history = summarised(page.paging(), list, summarise).await?;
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
