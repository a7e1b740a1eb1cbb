//! Telling a person what is newly shared with them.

use askama::Template;
use serde_json::json;
use viewshed_catalogue::news;
use viewshed_catalogue::resources::{ResourceFilter, ResourceItem};
use viewshed_door::Paging;

use crate::page::NAMES_SHOWN;
use crate::{Page, Result, fragment};

#[derive(Template)]
#[template(path = "news.html")]
struct Strip<'a> {
    page: &'a Page,
    items: Vec<ResourceItem>,
    total: usize,
}

/// The first few, or nothing if there are none.
pub async fn strip(page: &Page) -> Result<String> {
    let paging = Paging::first(NAMES_SHOWN as u32);
    let found = news::list(&page.caller, &ResourceFilter::default(), &paging).await?;
    fragment(&Strip { page, items: found.items, total: found.total })
}

/// The request that marks just these, so that what was shared after they were drawn stays new.
pub fn marking<'a>(items: impl Iterator<Item = &'a ResourceItem>) -> String {
    json!({"ids": items.map(|item| &item.id).collect::<Vec<_>>()}).to_string()
}
