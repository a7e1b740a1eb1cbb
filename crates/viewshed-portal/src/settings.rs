//! A person's own preferences and tokens.

use std::time::Duration;

use askama::Template;
use axum::Router;
use axum::routing::get;
use itertools::Itertools;
use viewshed_core::Timestamp;
use viewshed_door::Service;
use viewshed_identity::credentials::tokens;
use viewshed_identity::credentials::tokens::Token;

use super::{Page, Rendered, render};

pub fn routes() -> Router<Service> {
    Router::new().route("/settings", get(preferences)).route("/settings/tokens", get(list_tokens))
}

#[derive(Template)]
#[template(path = "settings/preferences.html")]
struct Preferences {
    page: Page,
    zones: Vec<String>,
}

#[derive(Template)]
#[template(path = "settings/tokens.html")]
struct Tokens {
    page: Page,
    tokens: viewshed_door::Page<Token>,
    now: Timestamp,
    /// The lives to choose from, in days, and when each would end.
    lives: [(u64, Timestamp); 4],
}

async fn preferences(page: Page) -> Rendered {
    let known = jiff::tz::db().available().map(|zone| zone.to_string());
    let places = known.filter(|zone| zone.contains('/') && !zone.starts_with("Etc/"));
    let zones = places.chain(["UTC".into(), page.zone_name()]).sorted().dedup().collect();
    render(&Preferences { page, zones })
}

async fn list_tokens(page: Page) -> Rendered {
    let (tokens, now) = (tokens::list(&page.caller, &page.paging()).await?, Timestamp::now());
    let lives = [7, 30, 90, 365].map(|days| (days, now + Duration::from_hours(days * 24)));
    render(&Tokens { page, tokens, now, lives })
}
