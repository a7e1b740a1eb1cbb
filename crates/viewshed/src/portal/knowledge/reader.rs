//! A passage among its neighbours.

use askama::Template;
use axum::response::Redirect;
use viewshed_core::Id;
use viewshed_service::knowledge::{MOST_QUERY_CHARS, Passage, passages};

use super::quote::Quote;
use super::{base_link, place};
use crate::api::extract::Path;
use crate::portal::{Page, Rendered, Result, render};

#[derive(Template)]
#[template(path = "knowledge/reader.html")]
struct Reader {
    page: Page,
    cited: Passage,
    title: String,
    base_name: String,
    base_page: String,
    earlier: Option<Id>,
    later: Option<Id>,
    /// Each passage's id, its place and its text.
    stretch: Vec<(Id, Option<String>, Quote)>,
}

pub async fn show_passage(page: Page, Path(id): Path<String>) -> Rendered {
    let cited = passages::open(&page.caller, &id).await?;
    let around = passages::surroundings(&page.caller, &id).await?;
    let (base_name, base_page) = base_link(&page, &cited.knowledge_base)?;
    let query: String = page.param("q").chars().take(MOST_QUERY_CHARS).collect();
    let shown = |passage: Passage| {
        (passage.id, place(&page, passage.location.as_deref()), Quote::whole(&passage.text, &query))
    };
    render(&Reader {
        title: match &cited.document {
            Some(document) => document.name.to_string(),
            None => page.t("statement").to_string(),
        },
        stretch: around.passages.into_iter().map(shown).collect(),
        earlier: around.earlier,
        later: around.later,
        cited,
        base_name,
        base_page,
        page,
    })
}

pub async fn show_document(page: Page, Path((kb, id)): Path<(String, String)>) -> Result<Redirect> {
    let first = passages::first_of(&page.caller, &kb, &id).await?;
    Ok(Redirect::to(&format!("/passages/{first}?view=document")))
}
