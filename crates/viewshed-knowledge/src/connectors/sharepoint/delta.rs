//! Reading a library's delta feed to its end.

use serde::Deserialize;
use serde::de::IgnoredAny;
use viewshed_store::knowledge::source_items::Item as StoredItem;

use super::graph::{Graph, GraphError};
use crate::connectors::connector::Listing;

const MAX_ITEMS: usize = 1_000_000;
const MAX_PAGES: usize = 50_000;
/// An item's id, parent, name and version. SharePoint's longest path has 400 characters.
const MAX_ITEM_BYTES: usize = 4_096;
/// Has the feed list an item whose permissions changed. Graph takes the last only with the others.
const SHARING_CHANGES: &str =
    "deltashowremovedasdeleted, deltatraversepermissiongaps, deltashowsharingchanges";

#[derive(Deserialize)]
struct Page {
    value: Vec<Item>,
    #[serde(rename = "@odata.nextLink")]
    next_link: Option<String>,
    #[serde(rename = "@odata.deltaLink")]
    delta_link: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Item {
    id: String,
    name: Option<String>,
    size: Option<i64>,
    e_tag: Option<String>,
    last_modified_date_time: Option<String>,
    parent_reference: Option<Parent>,
    file: Option<File>,
    deleted: Option<IgnoredAny>,
}

#[derive(Deserialize)]
struct Parent {
    id: Option<String>,
}

#[derive(Deserialize)]
struct File {
    hashes: Option<Hashes>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Hashes {
    quick_xor_hash: Option<String>,
}

impl Item {
    fn into_change(self) -> (String, Option<StoredItem>) {
        // Only the hash outlasts a rename, and it is not always there.
        let version = self.file.map(|file| {
            let hash = file.hashes.and_then(|hashes| hashes.quick_xor_hash);
            hash.or(self.e_tag).or(self.last_modified_date_time).unwrap_or_default()
        });
        let item = StoredItem {
            id: self.id.clone(),
            parent: self.parent_reference.and_then(|parent| parent.id).unwrap_or_default(),
            name: self.name.unwrap_or_default().replace(char::is_control, ""),
            version,
            size: self.size.unwrap_or_default(),
            ..StoredItem::default()
        };
        (self.id, self.deleted.is_none().then_some(item))
    }
}

/// Goes on with `listing` to the feed's end, and returns the link to later changes.
pub(super) async fn list(
    graph: &mut Graph<'_>,
    drive: &str,
    listing: &mut Listing,
) -> Result<String, GraphError> {
    let beginning = graph.address(&["drives", drive, "root", "delta"]);
    match follow(graph, &beginning, listing).await {
        Err(GraphError::Resync(afresh)) => {
            *listing = Listing { next: afresh, ..Listing::since(None) };
            follow(graph, &beginning, listing).await
        }
        outcome => outcome,
    }
}

async fn follow(
    graph: &mut Graph<'_>,
    beginning: &str,
    Listing { changes, next: address, .. }: &mut Listing,
) -> Result<String, GraphError> {
    let mut prefer = Some(SHARING_CHANGES);
    for _ in 0..MAX_PAGES {
        let page: Page =
            match graph.get_preferring(address.as_deref().unwrap_or(beginning), prefer).await {
                // An app without full control may be refused that. Deletions must still arrive.
                Err(GraphError::Forbidden) if prefer.take().is_some() => continue,
                page => page?,
            };
        for (id, change) in page.value.into_iter().map(Item::into_change) {
            let texts =
                change.iter().flat_map(|it| [&it.parent, &it.name].into_iter().chain(&it.version));
            if id.len() + texts.map(String::len).sum::<usize>() > MAX_ITEM_BYTES {
                return Err(GraphError::Unexpected("an item's name or id is overlong"));
            }
            // An item can repeat, and its last appearance counts.
            changes.insert(id, change);
        }
        if changes.len() > MAX_ITEMS {
            break;
        }
        match (page.next_link, page.delta_link) {
            (Some(next), _) => *address = Some(next),
            (None, Some(delta_link)) => return Ok(delta_link),
            (None, None) => return Err(GraphError::Unexpected("the listing stops before its end")),
        }
    }
    Err(GraphError::Unexpected("the library lists over a million items"))
}
