//! How long conversations are kept, and what another period would delete.

use askama::Template;
use axum::Router;
use axum::routing::get;
use viewshed_agents::retention::{self, MAX_DAYS, Retention, RetentionChange};
use viewshed_door::Service;

use crate::{Page, Rendered, render};

pub fn routes() -> Router<Service> {
    Router::new().route("/system/retention", get(show))
}

#[derive(Template)]
#[template(path = "system/retention.html")]
struct Screen {
    page: Page,
    current: Option<u32>,
    /// The period that the query names, if it is a valid one.
    wanted: Option<(u32, RetentionChange)>,
}

async fn show(page: Page) -> Rendered {
    let current = retention::get(&page.caller).await?.conversation_days;
    let days = page.param("days").trim().parse().ok().filter(|days| (1..=MAX_DAYS).contains(days));
    let mut wanted = None;
    if let Some(days) = days {
        let new = Retention { conversation_days: Some(days) };
        wanted = Some((days, retention::preview(&page.caller, new).await?));
    }
    render(&Screen { page, current, wanted })
}

impl Screen {
    fn effect(&self, change: &RetentionChange) -> String {
        let messages = self.page.t("retention-messages").count(change.messages);
        let effect = self.page.t("retention-effect").count(change.conversations);
        effect.with("messages", messages.to_string()).to_string()
    }
}
