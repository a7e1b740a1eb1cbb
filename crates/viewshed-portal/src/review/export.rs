//! The inventory as a spreadsheet, streamed a page at a time.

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

const COLUMNS: [&str; 9] =
    ["id", "type", "name", "owner", "owner_id", "level", "can_use", "hidden_from", "step"];

pub async fn csv(page: Page) -> Result<Response> {
    // A refusal must come before the first byte.
    sharing::inventory(&page.caller, super::filter(&page), &Paging::first(1))?;
    let rows =
        stream::try_unfold((page, Some(Paging::first(200).in_parts())), async |(page, paging)| {
            let Some(paging) = paging else { return anyhow::Ok(None) };
            page.caller.refresh().await?;
            let found = sharing::inventory(&page.caller, super::filter(&page), &paging)?;
            let next = found.next_cursor.map(|cursor| Paging { cursor: Some(cursor), ..paging });
            Ok(Some((found.items.into_iter().map(line).collect::<String>(), (page, next))))
        });
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=\"inventory.csv\""),
    ];
    let heading = stream::iter([Ok(format!("{BOM}{}", row(COLUMNS)))]);
    Ok((headers, Body::from_stream(heading.chain(rows))).into_response())
}

fn line(state: SharingState) -> String {
    let target = |rule: &RuleView| {
        let mark = if rule.deleted { "deleted " } else { "" };
        format!("{mark}{}: {}", rule.target.noun(), rule.name)
    };
    let targets = |rules: &[RuleView]| rules.iter().map(target).join("; ");
    let owner = state.owner.as_ref();
    row([
        state.id.as_str(),
        state.kind.as_str(),
        &state.name,
        owner.map_or("", |owner| &owner.name),
        owner.map_or("", |owner| &owner.id),
        &word(&state.level),
        &targets(&state.allow),
        &targets(&state.deny),
        &word(&state.step),
    ])
}
