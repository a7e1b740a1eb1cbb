//! A library's tree, kept by id: the feed gives no paths, and does not resend what is below a
//! folder that was moved, renamed or deleted.

use std::collections::HashMap;

use viewshed_store::knowledge::source_items::Item;

use super::connector::Listing;

pub(super) const INDEXED: &str = "indexed";
pub(super) const PENDING: &str = "pending";
pub(super) const RESTRICTED: &str = "restricted";

/// Deeper than SharePoint's longest path allows. It ends a walk round a cycle.
const MAX_DEPTH: usize = 400;

pub(super) type Tree = HashMap<String, Item>;

/// The tree after a listing. A file within `folder` has its path, and is pending if it is new or
/// has changed. What the listing names, or has moved, is unchecked.
pub(super) fn updated(old: &Tree, listing: Listing, folder: &str) -> Tree {
    let mut tree = if listing.is_whole { Tree::new() } else { old.clone() };
    for (id, change) in listing.changes {
        match change {
            Some(item) => {
                let grantees = old.get(&id).and_then(|old| old.grantees.clone());
                tree.insert(id, Item { grantees, ..item })
            }
            None => tree.remove(&id),
        };
    }
    let files = tree.values().filter(|item| item.version.is_some());
    let mut paths: HashMap<_, _> =
        files.filter_map(|file| Some((file.id.clone(), path_of(&tree, file, folder)?))).collect();
    for item in tree.values_mut() {
        let path = paths.remove(&item.id);
        item.checked_at = item.checked_at.filter(|_| item.path == path);
        item.path = path;
        let unchanged = old.get(&item.id).filter(|old| {
            old.path.is_some() && old.version == item.version && format_of(old) == format_of(item)
        });
        (item.outcome, item.detail) = match unchanged {
            _ if item.path.is_none() => (None, None),
            Some(old) => (old.outcome.clone(), old.detail.clone()),
            None => (Some(PENDING.into()), None),
        };
    }
    tree
}

/// From a file within `folder` up to that one.
pub(super) fn folders_above<'a>(
    tree: &'a Tree,
    file: &Item,
    folder: &'a str,
) -> impl Iterator<Item = &'a Item> {
    let above = move |item: &&Item| tree.get(&item.parent).filter(|_| item.id != folder);
    std::iter::successors(tree.get(&file.parent), above).take(MAX_DEPTH)
}

fn format_of(file: &Item) -> Option<&'static str> {
    viewshed_extract::check_name(&file.name).ok()
}

fn path_of(tree: &Tree, file: &Item, folder: &str) -> Option<String> {
    let (mut names, mut parent) = (vec![file.name.as_str()], &file.parent);
    while parent != folder {
        let above = tree.get(parent).filter(|_| names.len() < MAX_DEPTH)?;
        names.push(&above.name);
        parent = &above.parent;
    }
    // A deleted folder takes its contents with it, the source's own folder too.
    tree.get(folder)?;
    names.reverse();
    Some(names.join("/"))
}
