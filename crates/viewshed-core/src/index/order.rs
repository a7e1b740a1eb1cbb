use std::borrow::Cow;
use std::cmp::Ordering;

use fixedbitset::FixedBitSet;

/// Below this many members, sorting a set is cheaper than finding it along a long order.
const SORT_BELOW: usize = 256;

/// Slots kept sorted as they come and go, so that no page needs a sort.
#[derive(Default)]
pub(super) struct Order {
    sorted: Vec<u32>,
    /// Slots that were added, removed or given another key since the last `settle`.
    moved: Vec<u32>,
    /// No slot from this one on has been in `sorted`, so none needs taking out.
    slots_seen: usize,
}

/// The first bytes of a text, as numbers that sort as they do.
pub(super) fn opening(text: &str) -> [u64; 4] {
    let (mut bytes, length) = ([[0; 8]; 4], text.len().min(32));
    bytes.as_flattened_mut()[..length].copy_from_slice(&text.as_bytes()[..length]);
    bytes.map(u64::from_be_bytes)
}

impl Order {
    pub fn mark_moved(&mut self, slot: usize) {
        self.moved.push(slot as u32);
    }

    /// Puts the moved slots that are still `live` in their places, in one pass. `rough` is
    /// a key that never contradicts `compare`, and spares most comparisons a trip to memory.
    pub fn settle<K: Ord>(
        &mut self,
        live: impl Fn(usize) -> bool,
        rough: impl Fn(usize) -> K,
        compare: impl Fn(usize, usize) -> Ordering,
    ) {
        if self.moved.is_empty() {
            return;
        }
        let moved: FixedBitSet =
            std::mem::take(&mut self.moved).iter().map(|&s| s as usize).collect();
        let mut arriving: Vec<_> =
            moved.ones().filter(|&s| live(s)).map(|s| (rough(s), s)).collect();
        arriving.sort_unstable_by(|a, b| a.0.cmp(&b.0).then_with(|| compare(a.1, b.1)));
        if moved.minimum().is_some_and(|slot| slot < self.slots_seen) {
            self.sorted.retain(|&slot| !moved.contains(slot as usize));
        }
        self.slots_seen = self.slots_seen.max(moved.len());

        // From the back, so that each slot that stays is shifted at most once.
        let mut unmerged = self.sorted.len();
        self.sorted.resize(unmerged + arriving.len(), 0);
        for (earlier, &(_, slot)) in arriving.iter().enumerate().rev() {
            let place = self.sorted[..unmerged]
                .partition_point(|&other| compare(other as usize, slot).is_lt());
            self.sorted.copy_within(place..unmerged, place + earlier + 1);
            self.sorted[place + earlier] = slot as u32;
            unmerged = place;
        }
    }

    /// The `count` members of `set` in order, leaving out the leading ones that `seen` holds for.
    pub fn walk<'a>(
        &'a self,
        set: &'a FixedBitSet,
        count: usize,
        compare: impl Fn(usize, usize) -> Ordering,
        seen: Option<impl Fn(usize) -> bool>,
    ) -> Walk<'a> {
        if count < SORT_BELOW && count * 64 < self.sorted.len() {
            let unseen = |&slot: &usize| !seen.as_ref().is_some_and(|seen| seen(slot));
            let mut slots: Vec<_> = set.ones().filter(unseen).map(|slot| slot as u32).collect();
            slots.sort_unstable_by(|&a, &b| compare(a as usize, b as usize));
            return Walk { slots: Cow::Owned(slots), passed: 0, set };
        }
        let start = seen.map_or(0, |seen| self.sorted.partition_point(|&slot| seen(slot as usize)));
        Walk { slots: Cow::Borrowed(&self.sorted), passed: start, set }
    }
}

/// The members of a set, as they come along a sorted list of slots.
pub(super) struct Walk<'a> {
    slots: Cow<'a, [u32]>,
    passed: usize,
    set: &'a FixedBitSet,
}

impl Walk<'_> {
    /// The next member, which stays next.
    #[inline]
    pub fn peek(&mut self) -> Option<usize> {
        let rest = &self.slots[self.passed..];
        let found = rest.iter().position(|&slot| self.set.contains(slot as usize));
        self.passed += found.unwrap_or(rest.len());
        found.map(|place| rest[place] as usize)
    }

    /// Drops the slots that are not members, so that [`Walk::rest`] can be indexed.
    pub fn gather(&mut self) {
        let (mut members, mut count) = (self.rest().to_vec(), 0);
        // Written without a branch, which could not be predicted.
        for &slot in self.rest() {
            members[count] = slot;
            count += usize::from(self.set.contains(slot as usize));
        }
        members.truncate(count);
        (self.slots, self.passed) = (Cow::Owned(members), 0);
    }

    pub fn rest(&self) -> &[u32] {
        &self.slots[self.passed..]
    }

    pub fn pass(&mut self, slots: usize) {
        self.passed += slots;
    }
}

impl Iterator for Walk<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.peek().inspect(|_| self.pass(1))
    }
}
