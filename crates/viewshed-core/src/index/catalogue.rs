//! The resources of one type, by slot.

use std::cmp::{Ordering, Reverse};
use std::num::NonZeroU32;

use fixedbitset::FixedBitSet;

use super::Sort;
use super::blocks::Blocks;
use super::order::{Order, opening};
use super::words::Words;
use crate::decision::Policy;
use crate::{Id, ResourceType, Timestamp};

/// A resource's type and slot. It never reaches a cursor or an id.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Handle(NonZeroU32);

impl Handle {
    pub const FIRST: Self = Self(NonZeroU32::MIN);

    pub fn new(kind: ResourceType, slot: usize) -> Self {
        Self(NonZeroU32::MIN.saturating_add((slot as u32) << 3 | kind as u32))
    }

    pub fn kind(self) -> ResourceType {
        ResourceType::ALL[self.number() & 7]
    }

    pub fn slot(self) -> usize {
        self.number() >> 3
    }

    #[inline]
    pub fn entry_in(self, catalogues: &[Catalogue; 6]) -> &Entry {
        &catalogues[self.number() & 7].entries[self.slot()]
    }

    #[inline]
    fn number(self) -> usize {
        self.0.get() as usize - 1
    }
}

/// What a check reads, the id and the policy, lies in the first cache line.
#[repr(C, align(64))]
pub(super) struct Entry {
    pub id: Id,
    pub policy: Policy,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub words: Words,
    pub edition: u32,
    pub version: u32,
}

const _: () = assert!(size_of::<Entry>() <= 128);

#[derive(Default)]
pub(super) struct Catalogue {
    pub entries: Blocks<Entry>,
    /// The [`signature`] of each folded name.
    pub signatures: Vec<u64>,
    pub live: FixedBitSet,
    pub org_wide: FixedBitSet,
    pub org_wide_count: usize,
    pub with_allows: FixedBitSet,
    pub with_owner: FixedBitSet,
    by_newest: Order,
    by_name: Order,
    vacant: Vec<usize>,
}

/// One bit for each pair of neighbouring bytes. A name can only contain a text whose bits it has.
pub(super) fn signature(folded: &str) -> u64 {
    let bit = |pair: &[u8]| {
        1 << ((u32::from(pair[0]) << 8 | u32::from(pair[1])).wrapping_mul(0x9E37_79B1) >> 26)
    };
    folded.as_bytes().windows(2).fold(0, |bits, pair| bits | bit(pair))
}

impl Catalogue {
    pub fn insert(&mut self, entry: Entry) -> usize {
        let slot = if let Some(slot) = self.vacant.pop() {
            self.entries[slot] = entry;
            slot
        } else {
            let slot = self.entries.push(entry);
            self.signatures.push(0);
            for set in
                [&mut self.live, &mut self.org_wide, &mut self.with_allows, &mut self.with_owner]
            {
                set.grow(slot + 1);
            }
            slot
        };
        self.live.insert(slot);
        self.index_policy(slot);
        self.by_newest.mark_moved(slot);
        self.index_name(slot);
        slot
    }

    pub fn replace(&mut self, slot: usize, entry: Entry) {
        let old = std::mem::replace(&mut self.entries[slot], entry);
        self.index_policy(slot);
        if old.created_at != self.entries[slot].created_at {
            self.by_newest.mark_moved(slot);
        }
        if old.words.folded_name() != self.entries[slot].words.folded_name() {
            self.index_name(slot);
        }
    }

    pub fn remove(&mut self, slot: usize) {
        let entry = &mut self.entries[slot];
        (entry.policy, entry.words) = Default::default();
        self.index_policy(slot);
        self.live.remove(slot);
        self.by_newest.mark_moved(slot);
        self.index_name(slot);
        self.vacant.push(slot);
    }

    pub fn settle(&mut self) {
        let (mut by_newest, mut by_name) =
            (std::mem::take(&mut self.by_newest), std::mem::take(&mut self.by_name));
        let live = |slot| self.live.contains(slot);
        let age = |slot: usize| Reverse(self.entries[slot].created_at);
        by_newest.settle(live, age, |a, b| self.compare(Sort::Newest, a, self, b));
        let name = |slot: usize| opening(self.entries[slot].words.folded_name());
        by_name.settle(live, name, |a, b| self.compare(Sort::Name, a, self, b));
        (self.by_newest, self.by_name) = (by_newest, by_name);
    }

    pub fn order(&self, sort: Sort) -> &Order {
        match sort {
            Sort::Newest => &self.by_newest,
            Sort::Name => &self.by_name,
        }
    }

    /// How `slot` here sorts against `other_slot` in `other`.
    #[inline]
    pub fn compare(&self, sort: Sort, slot: usize, other: &Self, other_slot: usize) -> Ordering {
        let (mine, theirs) = (&self.entries[slot], &other.entries[other_slot]);
        match sort {
            Sort::Newest => (theirs.created_at, &theirs.id).cmp(&(mine.created_at, &mine.id)),
            Sort::Name => {
                (mine.words.folded_name(), &mine.id).cmp(&(theirs.words.folded_name(), &theirs.id))
            }
        }
    }

    fn index_name(&mut self, slot: usize) {
        self.signatures[slot] = signature(self.entries[slot].words.folded_name());
        self.by_name.mark_moved(slot);
    }

    fn index_policy(&mut self, slot: usize) {
        let policy = &self.entries[slot].policy;
        self.org_wide_count -= usize::from(self.org_wide.contains(slot));
        self.org_wide_count += usize::from(policy.org_wide());
        self.org_wide.set(slot, policy.org_wide());
        self.with_allows.set(slot, !policy.allows().is_empty());
        self.with_owner.set(slot, policy.owner.is_some());
    }
}
