use askama::Template;
use viewshed_knowledge::{Found, Passage, Search, matches};

use super::quote::Quote;
use super::{base_link, place};
use crate::{Page, Result};

/// How many hits show at first, and how many more at each asking.
const STEP: u32 = 20;
/// As many as one search gives.
const MOST: u32 = 100;

#[derive(Template)]
#[template(path = "knowledge/results.html")]
pub struct Results {
    page: Page,
    hits: Vec<Hit>,
    /// The address that shows further hits, if there are any.
    more: Option<String>,
    is_cut: bool,
    /// Whether any hit has a word of the query.
    has_words: bool,
}

struct Hit {
    passage: Passage,
    /// Its base, if several were searched, and its place in its document.
    whereabouts: Vec<String>,
    snippet: Quote,
}

impl Results {
    /// For the page's `q`, if it has one, in one base or in all.
    pub async fn new(page: &Page, base: Option<&str>) -> Result<Option<Self>> {
        let query = page.param("q").trim();
        if query.is_empty() {
            return Ok(None);
        }
        let shown = page.param("hits").parse::<u32>().map_or(STEP, |asked| asked.clamp(STEP, MOST));
        let search = Search {
            query: query.into(),
            knowledge_bases: base.map(|base| vec![base.into()]),
            limit: Some(MOST.min(shown + 1)),
            ..Search::default()
        };
        let hit = |Found { passage, .. }| {
            let (name, _) = base_link(page, &passage.knowledge_base).ok()?;
            let whereabouts =
                [base.is_none().then_some(name), place(page, passage.location.as_deref())];
            let whereabouts = whereabouts.into_iter().flatten().collect();
            Some(Hit { whereabouts, snippet: Quote::snippet(&passage.text, query), passage })
        };
        let found = viewshed_knowledge::search(&page.caller, search).await?;
        let further = || format!("{}#hit-{shown}", page.link_with("hits", shown + STEP));
        let more = (found.len() > shown as usize).then(further);
        let is_cut = found.len() == MOST as usize;
        let has_words = found.iter().any(|Found { passage, .. }| {
            [&passage.text, &passage.context].iter().any(|text| !matches(text, query).is_empty())
        });
        let hits = found.into_iter().take(shown as usize).filter_map(hit).collect();
        Ok(Some(Self { page: page.clone(), hits, more, is_cut, has_words }))
    }
}
