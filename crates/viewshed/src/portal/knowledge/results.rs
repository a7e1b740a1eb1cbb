use askama::Template;
use viewshed_service::knowledge::{self, Found, Passage, Search};

use super::quote::Quote;
use super::{base_link, place};
use crate::portal::{Page, Result};

const SHOWN: u32 = 20;

#[derive(Template)]
#[template(path = "knowledge/results.html")]
pub struct Results {
    page: Page,
    hits: Vec<Hit>,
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
        let search = Search {
            query: query.into(),
            knowledge_bases: base.map(|base| vec![base.into()]),
            conversation: None,
            limit: Some(SHOWN),
        };
        let hit = |Found { passage, .. }| {
            let (name, _) = base_link(page, &passage.knowledge_base).ok()?;
            let whereabouts =
                [base.is_none().then_some(name), place(page, passage.location.as_deref())];
            let whereabouts = whereabouts.into_iter().flatten().collect();
            Some(Hit { whereabouts, snippet: Quote::snippet(&passage.text, query), passage })
        };
        let hits = knowledge::search(&page.caller, search).await?.into_iter().filter_map(hit);
        Ok(Some(Self { page: page.clone(), hits: hits.collect() }))
    }
}
