//! Reading an app's tools, page by page.

use std::time::{Duration, Instant};

use foldhash::HashSet;
use itertools::Itertools;
use rmcp::model::PaginatedRequestParams;
use serde_json::Value;
use viewshed_kernel::count_json_values;
use viewshed_store::agents::apps::Tool;

use super::client::{Fault, Link};
use super::http::MAX_VALUES;

/// For a greeting or a page, while someone may be waiting.
pub(super) const STEP_TIMEOUT: Duration = Duration::from_secs(8);
const LIST_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_TOOLS: usize = 500;
const MAX_PAGES: usize = MAX_TOOLS + 1;
const MAX_LIST_BYTES: usize = 8 << 20;
const MAX_NAMED_CHARACTERS: usize = 1_000;
const NOT_LISTED: &str = "the app did not list its tools";

pub(super) struct Listing {
    pub tools: Vec<Tool>,
    /// In sentences.
    pub left_out: Vec<String>,
}

/// Gives up as soon as the list is too large, since each page can take far more than its bytes.
pub(super) async fn list(link: &Link) -> Result<Listing, Fault> {
    let (mut listed, mut cursor, mut bytes, mut values) =
        (Vec::<Tool>::new(), None::<String>, 0, 0);
    let (began, mut left_out, mut names) = (Instant::now(), Vec::new(), Vec::new());
    for page_number in 1.. {
        if page_number > MAX_PAGES || began.elapsed() > LIST_TIMEOUT {
            return Err(Fault::Other("the app's list of tools did not come to an end".into()));
        }
        let may_start_over = cursor.as_deref() == Some("");
        let asked = PaginatedRequestParams::default().with_cursor(cursor);
        let page = link.http.bounded(STEP_TIMEOUT, link.peer.list_tools(Some(asked))).await?;
        let mut page = page.map_err(|_| link.http.fault(NOT_LISTED))?;
        // An empty cursor is a valid one, but some servers mean the end by it.
        let is_known = |tool: &rmcp::model::Tool| listed.iter().any(|it| it.name == tool.name);
        if may_start_over && page.tools.first().is_none_or(is_known) {
            break;
        }
        let offered = std::mem::take(&mut link.http.seen.lock().tools);
        let kept: HashSet<&str> = page.tools.iter().map(|tool| &*tool.name).collect();
        let invalid = offered.into_iter().filter(|name| !kept.contains(name.as_str()));
        names.extend(invalid.map(|name| shortened(link, name)).take(MAX_TOOLS - names.len()));

        let is_cut = listed.len() + page.tools.len() > MAX_TOOLS;
        page.tools.truncate(MAX_TOOLS - listed.len());
        let json = serde_json::to_vec(&page.tools).map_err(|_| link.http.fault(NOT_LISTED))?;
        (bytes, values) = (bytes + json.len(), values + count_json_values(&json));
        if bytes > MAX_LIST_BYTES || values > MAX_VALUES {
            let most = MAX_LIST_BYTES >> 20;
            let cause = format!("the app's tools are over {most} MiB or {MAX_VALUES} JSON values");
            return Err(Fault::Other(cause));
        }
        listed.extend(page.tools.into_iter().map(|tool| kept_as(link, tool)));
        cursor = page.next_cursor;
        if is_cut {
            left_out.push(format!("only the app's first {MAX_TOOLS} tools are kept"));
            break;
        }
        if cursor.is_none() {
            break;
        }
    }
    if !names.is_empty() {
        let names = shortened(link, names.join(", "));
        left_out.push(format!("these tools are left out for a faulty x-mcp-header: {names}"));
    }
    // A policy is by name, so a namesake must not run under the first one's.
    let names = listed.iter().map(|tool| &tool.name).duplicates().join(", ");
    if !names.is_empty() {
        let names = shortened(link, names);
        left_out.push(format!("only the first tool of each of these names is kept: {names}"));
    }
    let tools = listed.into_iter().unique_by(|tool| tool.name.clone()).collect();
    Ok(Listing { tools, left_out })
}

fn shortened(link: &Link, mut names: String) -> String {
    if let Some(secret) = &link.secret {
        secret.hide_in_text(&mut names);
    }
    match names.char_indices().nth(MAX_NAMED_CHARACTERS) {
        Some((end, _)) => format!("{}…", &names[..end]),
        None => names,
    }
}

/// Every reader gets the list, so it must not repeat the secret that it was fetched with.
fn kept_as(link: &Link, listed: rmcp::model::Tool) -> Tool {
    let mut tool = Tool {
        name: listed.name.into(),
        description: listed.description.unwrap_or_default().into(),
        input_schema: Value::Object((*listed.input_schema).clone()),
        read_only_hint: listed.annotations.is_some_and(|hints| hints.read_only_hint == Some(true)),
    };
    if let Some(secret) = &link.secret {
        secret.hide_in_text(&mut tool.name);
        secret.hide_in_text(&mut tool.description);
        secret.hide_in(&mut tool.input_schema);
    }
    tool
}
