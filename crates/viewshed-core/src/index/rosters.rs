//! Stored lists of resources that never change, kept in this index's numbering.

use foldhash::HashMap;

use super::Index;
use super::catalogue::Handle;
use crate::Id;

/// Past either, the rosters are dropped, and read again as they are wanted.
const MOST_MEMBERS: usize = 1 << 22;
const MOST_DELETIONS: usize = 1 << 12;

#[derive(Default)]
pub(super) struct Rosters {
    by_id: HashMap<String, Roster>,
    members: usize,
    /// A deleted resource's slot is used again. A roster reads this when it is next wanted.
    deletions: Vec<(Handle, Id)>,
}

pub(super) struct Roster {
    /// Sorted.
    numbered: Vec<Handle>,
    /// Members that were deleted. An import can use their ids again.
    deleted: Vec<String>,
    deletions_read: usize,
}

impl Rosters {
    pub fn note_deletion(&mut self, handle: Handle, id: &Id) {
        if self.deletions.len() == MOST_DELETIONS {
            *self = Self::default();
        } else if !self.by_id.is_empty() {
            self.deletions.push((handle, id.clone()));
        }
    }

    /// A roster that is not kept is numbered from its `text`, if that is given.
    pub fn get(&mut self, index: &Index, id: &str, text: Option<&str>) -> Option<&Roster> {
        if !self.by_id.contains_key(id) {
            self.add(index, id, text?);
        }
        let roster = self.by_id.get_mut(id)?;
        for (handle, id) in &self.deletions[roster.deletions_read..] {
            if let Ok(place) = roster.numbered.binary_search(handle) {
                roster.numbered.remove(place);
                roster.deleted.push(id.to_string());
            }
        }
        roster.deletions_read = self.deletions.len();
        Some(roster)
    }

    fn add(&mut self, index: &Index, id: &str, text: &str) {
        if self.members > MOST_MEMBERS {
            *self = Self::default();
        }
        let (mut numbered, mut deleted) = (Vec::new(), Vec::new());
        for id in text.split_ascii_whitespace() {
            match index.resource(id) {
                Some(resource) => numbered.push(resource.handle),
                None => deleted.push(id.to_owned()),
            }
        }
        numbered.sort_unstable();
        self.members += numbered.len() + deleted.len();
        let deletions_read = self.deletions.len();
        self.by_id.insert(id.into(), Roster { numbered, deleted, deletions_read });
    }
}

impl Roster {
    /// The members that exist.
    pub fn handles(&self, index: &Index) -> impl Iterator<Item = Handle> {
        let returned = self.deleted.iter().filter_map(|id| Some(index.resource(id)?.handle));
        self.numbered.iter().copied().chain(returned)
    }

    pub fn missing(&self, index: &Index) -> impl Iterator<Item = &str> {
        self.deleted.iter().map(String::as_str).filter(|id| index.resource(id).is_none())
    }
}
