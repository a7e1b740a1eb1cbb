//! Standing denies, under Access review.

use askama::Template;
use axum::Router;
use axum::routing::get;
use itertools::Itertools;
use viewshed_catalogue::sharing::standing;
use viewshed_catalogue::sharing::standing::{NamedUnit, StandingTerms, StandingView};
use viewshed_door::Service;

use super::{Page, Rendered, render};

pub fn routes() -> Router<Service> {
    Router::new().route("/review/standing", get(list))
}

#[derive(Template)]
#[template(path = "review/standing.html")]
struct StandingDenies {
    page: Page,
    all: viewshed_door::Page<StandingView>,
}

async fn list(page: Page) -> Rendered {
    render(&StandingDenies { all: standing::list(&page.caller, &page.paging()).await?, page })
}

/// What a standing deny says, in a sentence.
pub(super) fn says(page: &Page, terms: &StandingTerms) -> String {
    let name = |unit: &NamedUnit| match unit.deleted {
        true => page.of("deleted", unit.target.noun()).with("name", &unit.name).to_string(),
        false => unit.name.clone(),
    };
    let sentence = match &terms.owners {
        Some(owners) => page.t("standing-says").with("owners", name(owners)),
        None => page.t("standing-says-all"),
    };
    sentence.with("deny", name(&terms.deny)).to_string()
}

pub(super) fn types(page: &Page, terms: &StandingTerms) -> String {
    match &terms.types {
        Some(types) => types.iter().map(|kind| page.of("types", kind)).join(", "),
        None => page.t("all-types").to_string(),
    }
}
