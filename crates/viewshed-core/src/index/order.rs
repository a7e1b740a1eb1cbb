use std::cmp::Ordering;

use fixedbitset::FixedBitSet;
use itertools::Either;

/// Below this many members, sorting a set is cheaper than finding it along a long order.
const SORT_BELOW: usize = 256;

/// Slots kept sorted as they come and go, so that no page needs a sort.
#[derive(Default)]
pub(super) struct Order {
    sorted: Vec<u32>,
    /// Slots that were added, removed or given another key since the last `settle`.
    moved: Vec<u32>,
}

impl Order {
    pub fn mark_moved(&mut self, slot: usize) {
        self.moved.push(slot as u32);
    }

    /// Puts the moved slots that are still `live` in their places, in one pass.
    pub fn settle(
        &mut self,
        live: impl Fn(usize) -> bool,
        compare: impl Fn(usize, usize) -> Ordering,
    ) {
        if self.moved.is_empty() {
            return;
        }
        let moved: FixedBitSet =
            std::mem::take(&mut self.moved).iter().map(|&s| s as usize).collect();
        let mut arriving: Vec<u32> = moved.ones().filter(|&s| live(s)).map(|s| s as u32).collect();
        arriving.sort_unstable_by(|&a, &b| compare(a as usize, b as usize));
        self.sorted.retain(|&slot| !moved.contains(slot as usize));

        let mut merged = Vec::with_capacity(self.sorted.len() + arriving.len());
        let mut rest = self.sorted.as_slice();
        for slot in arriving {
            let before =
                rest.partition_point(|&other| compare(other as usize, slot as usize).is_lt());
            merged.extend_from_slice(&rest[..before]);
            merged.push(slot);
            rest = &rest[before..];
        }
        merged.extend_from_slice(rest);
        self.sorted = merged;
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
            let mut slots: Vec<usize> = set.ones().filter(unseen).collect();
            slots.sort_unstable_by(|&a, &b| compare(a, b));
            return Either::Left(slots.into_iter());
        }
        let start = seen.map_or(0, |seen| self.sorted.partition_point(|&slot| seen(slot as usize)));
        Either::Right(Members { slots: self.sorted[start..].iter(), set })
    }
}

pub(super) type Walk<'a> = Either<std::vec::IntoIter<usize>, Members<'a>>;

pub(super) struct Members<'a> {
    slots: std::slice::Iter<'a, u32>,
    set: &'a FixedBitSet,
}

impl Iterator for Members<'_> {
    type Item = usize;

    #[inline]
    fn next(&mut self) -> Option<usize> {
        self.slots.by_ref().map(|&slot| slot as usize).find(|&slot| self.set.contains(slot))
    }
}
