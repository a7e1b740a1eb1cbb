//! Standing denies, under Access review.

use askama::Template;
use axum::Router;
use axum::routing::get;
use itertools::Itertools;
use serde::Deserialize;
use viewshed_catalogue::sharing::standing;
use viewshed_catalogue::sharing::standing::{NamedUnit, StandingTerms, StandingView};
use viewshed_core::{StandingDeny, Target};
use viewshed_door::Service;
use viewshed_identity::directory;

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

/// A standing deny as an audit entry holds it, in words.
pub(super) fn recorded(page: &Page, state: &serde_json::Value) -> Option<String> {
    let StandingDeny { id, owners, types: kinds, deny, .. } =
        StandingDeny::deserialize(state).ok()?;
    let named = |target: Target| {
        let name = directory::named(&page.caller, &target).map(|named| named.name.into());
        NamedUnit { target, name: name.unwrap_or_default(), deleted: false }
    };
    let terms = StandingTerms { id, owners: owners.map(named), types: kinds, deny: named(deny) };
    Some(format!("{} · {}", says(page, &terms), types(page, &terms)))
}

/// What a standing deny says, in a sentence.
fn says(page: &Page, terms: &StandingTerms) -> String {
    let name = |unit: &NamedUnit| page.target_name(&unit.target, &unit.name, unit.deleted);
    let sentence = match &terms.owners {
        Some(owners) => page.t("standing-says").with("owners", name(owners)),
        None => page.t("standing-says-all"),
    };
    sentence.with("deny", name(&terms.deny)).to_string()
}

fn types(page: &Page, terms: &StandingTerms) -> String {
    match &terms.types {
        Some(types) => types.iter().map(|kind| page.of("types", kind)).join(", "),
        None => page.t("all-types").to_string(),
    }
}
