//! A passage among its neighbours.

use askama::Template;
use axum::response::Redirect;
use viewshed_core::Id;
use viewshed_door::extract::Path;
use viewshed_knowledge::{MAX_QUERY_CHARS, Passage, passages};

use super::blocks::Block;
use super::quote::Quote;
use super::{base_link, place};
use crate::{Page, Rendered, Result, render};

const HEADING_LEVELS: usize = 6;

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
    stretch: Vec<Shown>,
}

struct Shown {
    id: Id,
    place: Option<String>,
    headings: Vec<Quote>,
    /// The headings above it.
    context: Option<Quote>,
    blocks: Vec<Block>,
}

impl Shown {
    /// The first passage of a section starts with its headings, the section's own last.
    fn new(page: &Page, passage: Passage, query: &str) -> Self {
        let location = passage.location.as_deref();
        let section = location.and_then(|location| location.strip_prefix("section "));
        let blocks: Vec<_> = passage.text.split("\n\n").collect();
        let own_heading = blocks.iter().take(HEADING_LEVELS).position(|&it| Some(it) == section);
        let (headings, body) = blocks.split_at(own_heading.map_or(0, |at| at + 1));
        let name = passage.document.as_ref().map(|document| document.name.as_str());
        let above = name.and_then(|name| passage.context.strip_prefix(name)?.strip_prefix(" > "));
        // A sheet is named as the passage's place.
        let sheet = location.and_then(|location| location.strip_prefix("sheet "));
        let above = above.and_then(|above| match sheet.and_then(|it| above.strip_prefix(it)) {
            Some(rest) => rest.strip_prefix(" > "),
            None => Some(above),
        });
        Self {
            context: above.map(|above| Quote::whole(&above.replace(" > ", " › "), query)),
            place: place(page, location.filter(|_| section.is_none())),
            headings: headings.iter().map(|heading| Quote::whole(heading, query)).collect(),
            blocks: Block::all(body, name.is_some(), query),
            id: passage.id,
        }
    }
}

pub async fn show_passage(page: Page, Path(id): Path<String>) -> Rendered {
    let cited = passages::open(&page.caller, &id).await?;
    let around = passages::surroundings(&page.caller, &id).await?;
    let (base_name, base_page) = base_link(&page, &cited.knowledge_base)?;
    let query: String = page.param("q").chars().take(MAX_QUERY_CHARS).collect();
    let shown = |passage| Shown::new(&page, passage, &query);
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
