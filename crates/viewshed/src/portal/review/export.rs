//! The inventory as a spreadsheet, streamed a page at a time.

use axum::body::Body;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::{IntoResponse, Response};
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use viewshed_service::Paging;
use viewshed_service::sharing::{self, RuleView, SharingState};

use crate::portal::format::word;
use crate::portal::{Page, Result};

/// The byte order mark makes Excel read it as UTF-8.
const HEADING: &str = "\u{feff}id,type,name,owner,owner_id,level,can_use,hidden_from,step\n";

pub async fn csv(page: Page) -> Result<Response> {
    // A refusal must come before the first byte.
    sharing::inventory(&page.caller, super::filter(&page), &Paging::first(1))?;
    let rows = stream::try_unfold((page, Some(Paging::first(200))), async |(page, paging)| {
        let Some(paging) = paging else { return anyhow::Ok(None) };
        page.caller.refresh().await?;
        let found = sharing::inventory(&page.caller, super::filter(&page), &paging)?;
        let next = found.next_cursor.map(|cursor| Paging { cursor: Some(cursor), ..paging });
        Ok(Some((write_rows(found.items)?, (page, next))))
    });
    let headers = [
        (CONTENT_TYPE, "text/csv; charset=utf-8"),
        (CONTENT_DISPOSITION, "attachment; filename=\"inventory.csv\""),
    ];
    Ok((headers, Body::from_stream(stream::iter([Ok(HEADING.into())]).chain(rows))).into_response())
}

fn write_rows(states: Vec<SharingState>) -> anyhow::Result<Vec<u8>> {
    let targets = |rules: &[RuleView]| {
        rules.iter().map(|rule| format!("{}: {}", rule.target.noun(), rule.name)).join("; ")
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for state in states {
        let owner = state.owner.map(|owner| (owner.name.to_string(), owner.id.to_string()));
        let (owner_name, owner_id) = owner.unwrap_or_default();
        let cells = [
            state.id.to_string(),
            state.kind.to_string(),
            state.name,
            owner_name,
            owner_id,
            word(&state.level),
            targets(&state.allow),
            targets(&state.deny),
            word(&state.step),
        ];
        writer.write_record(cells.map(as_text))?;
    }
    Ok(writer.into_inner()?)
}

/// Keeps a spreadsheet from running a cell as a formula.
fn as_text(cell: String) -> String {
    if cell.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{cell}") } else { cell }
}
