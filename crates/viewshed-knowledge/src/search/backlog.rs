//! What the log has added and this node has yet to index. It is indexed a slice at a time, so that
//! a large document holds up only the searches of its own base.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use viewshed_core::Id;
use viewshed_search::Batch;
use viewshed_store::knowledge::log::Entry;

/// Passages in one commit of the index.
pub(super) const SLICE: usize = 1_000;

/// Picks bases by their keys.
pub(crate) type Wanted = Arc<dyn Fn(&str) -> bool + Send + Sync>;

/// By base and item, the positions that are left.
#[derive(Clone, Default)]
pub(super) struct Backlog(HashMap<String, HashMap<Id, Range<i64>>>);

impl Backlog {
    /// A removal takes effect at once. Following an entry again does no harm.
    pub fn follow(&mut self, entry: Entry, batch: &mut Batch<'_>) {
        match entry {
            Entry::Added { base, item, positions } => {
                batch.remove_item(&item);
                self.0.entry(base).or_default().insert(item, positions);
            }
            Entry::Removed(item) => {
                batch.remove_item(&item);
                for items in self.0.values_mut() {
                    items.remove(&item);
                }
            }
            Entry::BaseEmptied(base) => {
                batch.remove_base(&base);
                self.0.remove(&base);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn count(&self, wanted: &Wanted) -> usize {
        let bases = self.0.iter().filter(|(base, _)| wanted(base));
        bases
            .flat_map(|(_, items)| items.values())
            .map(|left| (left.end - left.start) as usize)
            .sum()
    }

    pub fn take_slice(&mut self, wanted: &Wanted) -> Vec<i64> {
        let bases = self.0.iter_mut().filter(|(base, _)| wanted(base));
        let slice = bases.flat_map(|(_, items)| items.values_mut()).flatten().take(SLICE).collect();
        self.0.retain(|_, items| {
            items.retain(|_, left| !left.is_empty());
            !items.is_empty()
        });
        slice
    }
}
