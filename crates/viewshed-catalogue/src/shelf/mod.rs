//! A person's shelf, as an MCP client gets it. Lists hold the shelf; opening takes only read access.

pub mod files;
pub mod prompts;
pub mod skills;

use itertools::Itertools;
use viewshed_core::{Id, LibraryState, ResourceType, fold};
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};

use crate::resources::{self, OpenResource, ResourceFilter};

/// As large as pages go, since some clients read only the first.
const PAGE: u32 = 200;

/// One page of what the caller has of `kinds` on their shelf, by name.
async fn shelf<T>(
    caller: &Caller,
    kinds: &[ResourceType],
    cursor: Option<String>,
    view: impl Fn(OpenResource) -> T,
) -> Result<Page<T>> {
    let ids = ids(caller, kinds, cursor, PAGE)?;
    let mut items = Vec::new();
    for id in &ids.items {
        match open(caller, id).await {
            // It was hidden or deleted a moment ago.
            Err(Error::NotFound) => {}
            opened => items.push(view(opened?)),
        }
    }
    let total = ids.total - (ids.items.len() - items.len());
    Ok(Page { items, total, next_cursor: ids.next_cursor })
}

fn ids(
    caller: &Caller,
    kinds: &[ResourceType],
    cursor: Option<String>,
    limit: u32,
) -> Result<Page<Id>> {
    let paging = Paging { cursor, ..Paging::first(limit) };
    let by_name = ResourceFilter { sort: Some(viewshed_core::Sort::Name), ..Default::default() };
    let index = caller.index();
    let mut set = index.library(caller.person(), LibraryState::Shelf, None);
    set.retain(|resource| kinds.contains(&resource.kind()));
    by_name.page(set, &paging, |resource| resource.id().clone())
}

/// The words of `title` in lower-case ASCII, joined by hyphens. None if it has no such word.
pub(crate) fn slug(title: &str, longest: usize) -> Option<String> {
    let folded = fold(title);
    let words = folded.split(|letter: char| !letter.is_ascii_alphanumeric());
    let mut words = words.filter(|word| !word.is_empty()).join("-");
    words.truncate(longest);
    (!words.is_empty()).then(|| words.trim_end_matches('-').into())
}

async fn open(caller: &Caller, id: &str) -> Result<OpenResource> {
    resources::open(&caller.authorize::<Read>(id)?).await
}

fn no_content() -> Error {
    viewshed_core::Refusal::conflict("no_content", "it has no content yet").into()
}
