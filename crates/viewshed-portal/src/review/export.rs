//! A review's list as a spreadsheet, streamed a page at a time.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use viewshed_catalogue::sharing;
use viewshed_catalogue::sharing::{RuleView, SharingState};
use viewshed_door::Paging;
use viewshed_door::csv_export::{BOM, row};

use crate::format::word;
use crate::{Page, Result};

pub const COLUMNS: [&str; 9] =
    ["id", "type", "name", "owner", "owner_id", "level", "can_use", "hidden_from", "step"];

type Lines = viewshed_door::Result<viewshed_door::Page<String>>;

/// A list that checks the reader's access again for each page.
pub trait Pages: Send + 'static {
    fn lines(&mut self, paging: &Paging) -> impl Future<Output = Lines> + Send;
}

pub fn stream(file_name: &str, heading: String, pages: impl Pages) -> Response {
    let first = Some(Paging::first(200).in_parts());
    let rows = stream::try_unfold((pages, first), |(mut pages, paging)| async move {
        let Some(paging) = paging else { return anyhow::Ok(None) };
        let found = pages.lines(&paging).await?;
        let next = found.next_cursor.map(|cursor| Paging { cursor: Some(cursor), ..paging });
        Ok(Some((found.items.concat(), (pages, next))))
    });
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8".into()),
        (CONTENT_DISPOSITION, format!("attachment; filename=\"{file_name}\"")),
    ];
    let heading = stream::iter([Ok(format!("{BOM}{heading}"))]);
    (headers, Body::from_stream(heading.chain(rows))).into_response()
}

struct Inventory(Page);

impl Pages for Inventory {
    async fn lines(&mut self, paging: &Paging) -> Lines {
        self.0.caller.refresh().await?;
        let found = sharing::inventory(&self.0.caller, super::filter(&self.0), paging)?;
        Ok(found.with_items(found.items.iter().map(|state| row(cells(state))).collect()))
    }
}

pub async fn csv(page: Page) -> Result<Response> {
    // A refusal must come before the first byte.
    sharing::inventory(&page.caller, super::filter(&page), &Paging::first(1))?;
    Ok(stream("inventory.csv", row(COLUMNS), Inventory(page)))
}

pub fn targets(rules: &[RuleView]) -> String {
    let target = |rule: &RuleView| {
        let mark = if rule.deleted { "deleted " } else { "" };
        format!("{mark}{}: {}", rule.target.noun(), rule.name)
    };
    rules.iter().map(target).join("; ")
}

pub fn cells(state: &SharingState) -> [String; COLUMNS.len()] {
    let owner = state.owner.as_ref();
    [
        state.id.to_string(),
        state.kind.to_string(),
        state.name.clone(),
        owner.map(|owner| owner.name.to_string()).unwrap_or_default(),
        owner.map(|owner| owner.id.to_string()).unwrap_or_default(),
        word(&state.level),
        targets(&state.allow),
        targets(&state.deny),
        word(&state.step),
    ]
}
