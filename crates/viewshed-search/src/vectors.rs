//! One model's vectors in memory, by their passages' keys. It knows nothing of bases or deletions:
//! a search asks it only about the passages that the word index says are there.
//!
//! A scan waits for memory, so each number's high four bits are kept apart from its low four. The
//! high ones bound a vector's nearness, and the low are read only if that bound could reach the top.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use foldhash::HashMap;

use crate::frame::HEAD_BYTES;
use crate::nibbles::{CHUNK, Nibbles, multiply, pack, prefetch};
use crate::{Direction, Frame};

/// Slots in one allocation: few enough that growing never copies much, and too many for the
/// allocator to round up to a class of size, which would cost a third more.
const SHELF_SLOTS: usize = 16_384;
/// Neighbouring keys that share one table of slots.
const PAGE_KEYS: usize = 256;
const NO_SLOT: u32 = u32::MAX;
/// The middle of what four bits can hold.
const MIDDLE: f32 = 7.5;
/// Covers the rounding in a bound.
const BOUND_MARGIN: f32 = 64.0;
const ROWS_AT_ONCE: usize = u64::BITS as usize;

/// A vector takes a byte a dimension, and 24 more.
pub struct Vectors {
    dimensions: usize,
    /// In one row.
    chunks: usize,
    level: Level,
    pages: HashMap<u64, Box<[u32; PAGE_KEYS]>>,
    shelves: Vec<Shelf>,
}

/// Its numbers are kept with 128 added, so that neither half has a sign.
struct Shelf {
    high: Vec<Nibbles>,
    low: Vec<Nibbles>,
    scales: Vec<f32>,
    offsets: Vec<f32>,
    /// How far a vector's low halves lie from [`MIDDLE`], all together.
    slacks: Vec<f32>,
    keys: Vec<u64>,
}

/// A vector whose high halves leave it a chance.
pub(crate) struct Sifted {
    /// The caller's own number for it.
    pub number: u32,
    slot: u32,
    high: i32,
}

impl Vectors {
    pub fn new(frame: &Frame) -> Self {
        let dimensions = frame.dimensions();
        let (chunks, level) = (dimensions.div_ceil(CHUNK), Level::new());
        Self { dimensions, chunks, level, pages: HashMap::default(), shelves: Vec::new() }
    }

    pub(crate) fn dimensions(&self) -> usize {
        self.dimensions
    }

    pub fn keys(&self) -> impl Iterator<Item = u64> {
        self.shelves.iter().flat_map(|shelf| &shelf.keys).copied()
    }

    /// Adds or replaces the vectors of the keys from `first` on, as [`Frame::store`] gave them.
    pub fn put(&mut self, first: u64, stored: &[u8]) {
        for (key, stored) in (first..).zip(stored.chunks_exact(HEAD_BYTES + self.dimensions)) {
            let (head, numbers) = stored.split_at(HEAD_BYTES);
            let [scale, offset] = [0, 1].map(|at| f32::from_le_bytes(head.as_chunks().0[at]));
            let twice_off = numbers.iter().map(|byte| 2 * i32::from(byte & 15) - 15);
            let slack = (twice_off.map(|off| off * off).sum::<i32>() as f32).sqrt() / 2.0;
            let (shelf, row) = self.slot_for(key, [scale, offset, slack]);
            for (at, numbers) in row.zip(numbers.chunks(CHUNK)) {
                let mut chunk = [0; CHUNK];
                chunk[..numbers.len()].copy_from_slice(numbers);
                shelf.high[at] = pack(chunk.map(|byte| (byte ^ 128) >> 4));
                shelf.low[at] = pack(chunk.map(|byte| byte & 15));
            }
        }
    }

    /// Sets a key's scale, offset and slack, and says where its row goes.
    fn slot_for(&mut self, key: u64, floats: [f32; 3]) -> (&mut Shelf, Range<usize>) {
        let slot = self.slot_of(key).unwrap_or_else(|| self.make_room(key));
        let (row, shelf) = (self.row(slot), &mut self.shelves[slot / SHELF_SLOTS]);
        let at = slot % SHELF_SLOTS;
        [shelf.scales[at], shelf.offsets[at], shelf.slacks[at]] = floats;
        (shelf, row)
    }

    fn make_room(&mut self, key: u64) -> usize {
        if self.shelves.last().is_none_or(|last| last.keys.len() == SHELF_SLOTS) {
            // Only the first grows by steps, which keeps a small organisation small.
            let slots = if self.shelves.is_empty() { 0 } else { SHELF_SLOTS };
            let [high, low] = [(); 2].map(|()| Vec::with_capacity(slots * self.chunks));
            let [scales, offsets, slacks] = [(); 3].map(|()| Vec::with_capacity(slots));
            let keys = Vec::with_capacity(slots);
            self.shelves.push(Shelf { high, low, scales, offsets, slacks, keys });
        }
        let number = self.shelves.len() - 1;
        let shelf = &mut self.shelves[number];
        let slot = number * SHELF_SLOTS + shelf.keys.len();
        for floats in [&mut shelf.scales, &mut shelf.offsets, &mut shelf.slacks] {
            floats.push(0.0);
        }
        shelf.keys.push(key);
        shelf.high.resize(shelf.keys.len() * self.chunks, [0; _]);
        shelf.low.resize(shelf.high.len(), [0; _]);
        let page = self.pages.entry(key / PAGE_KEYS as u64);
        page.or_insert_with(|| Box::new([NO_SLOT; _]))[key as usize % PAGE_KEYS] = slot as u32;
        slot
    }

    /// Forgets the others. Those that stay keep their order, so that a scan still reads straight on.
    pub fn retain(&mut self, is_kept: impl Fn(u64) -> bool) {
        self.pages.clear();
        for old in std::mem::take(&mut self.shelves) {
            for (at, &key) in old.keys.iter().enumerate().filter(|&(_, &key)| is_kept(key)) {
                let from = self.row(at);
                let (shelf, row) =
                    self.slot_for(key, [old.scales[at], old.offsets[at], old.slacks[at]]);
                shelf.high[row.clone()].copy_from_slice(&old.high[from.clone()]);
                shelf.low[row].copy_from_slice(&old.low[from]);
            }
        }
    }

    fn slot_of(&self, key: u64) -> Option<usize> {
        let slot = self.pages.get(&(key / PAGE_KEYS as u64))?[key as usize % PAGE_KEYS];
        (slot != NO_SLOT).then_some(slot as usize)
    }

    /// Where a slot's numbers are within its shelf.
    fn row(&self, slot: usize) -> Range<usize> {
        let start = slot % SHELF_SLOTS * self.chunks;
        start..start + self.chunks
    }

    /// 0 for unrelated texts and 1 for the same. None for a passage that has no vector yet.
    pub fn nearness(&self, query: &Direction, key: u64) -> Option<f32> {
        let mut sifted = Vec::new();
        self.sift(query, key..key + 1, 0, f32::NEG_INFINITY, &mut sifted);
        Some(self.finish(query, sifted.first()?).1)
    }

    /// Adds at least those of `keys` that are as near as `floor`. The first key's number is `number`.
    pub(crate) fn sift(
        &self,
        query: &Direction,
        mut keys: Range<u64>,
        mut number: u32,
        floor: f32,
        sifted: &mut Vec<Sifted>,
    ) {
        while !keys.is_empty() {
            let within = keys.start as usize % PAGE_KEYS;
            let most = (PAGE_KEYS - within).min(ROWS_AT_ONCE).min((keys.end - keys.start) as usize);
            let page = self.pages.get(&(keys.start / PAGE_KEYS as u64));
            let slots = &page.map_or(&[NO_SLOT; PAGE_KEYS], |page| page)[within..][..most];
            let count = if slots[0] == NO_SLOT {
                slots.iter().take_while(|&&slot| slot == NO_SLOT).count()
            } else {
                let slots = &slots[..most.min(SHELF_SLOTS - slots[0] as usize % SHELF_SLOTS)];
                dispatch!(self.level, _simd => self.sift_slots(query, slots, number, floor, sifted))
            };
            (keys.start, number) = (keys.start + count as u64, number + count as u32);
        }
    }

    /// Sifts as many of one shelf's slots as follow each other, and says how many those were.
    #[inline(always)]
    fn sift_slots(
        &self,
        query: &Direction,
        slots: &[u32],
        number: u32,
        floor: f32,
        sifted: &mut Vec<Sifted>,
    ) -> usize {
        let follows =
            bits(slots.iter().enumerate().map(|(at, &slot)| slot == slots[0] + at as u32));
        let (first, count) = (slots[0] as usize, follows.trailing_ones() as usize);
        let (shelf, mut highs) = (&self.shelves[first / SHELF_SLOTS], [0; ROWS_AT_ONCE]);
        multiply(
            self.level,
            &query.numbers,
            &shelf.high[self.row(first).start..],
            &mut highs[..count],
        );

        // By Cauchy and Schwarz, the low halves add at most their middle and length × slack.
        let middle = MIDDLE * query.sum as f32 + BOUND_MARGIN;
        let places = first % SHELF_SLOTS..first % SHELF_SLOTS + count;
        let floats = (shelf.scales[places.clone()].iter())
            .zip(&shelf.offsets[places.clone()])
            .zip(&shelf.slacks[places]);
        let mut chances = bits(floats.zip(&highs).map(|(((&scale, &offset), &slack), &high)| {
            let most = (16 * high - 128 * query.sum) as f32 + middle + query.length * slack;
            query.nearness(most, scale, offset) >= floor
        }));
        while chances != 0 {
            let at = chances.trailing_zeros();
            prefetch(self.level, &shelf.low[self.row(first + at as usize)]);
            sifted.push(Sifted {
                number: number + at,
                slot: slots[0] + at,
                high: highs[at as usize],
            });
            chances &= chances - 1;
        }
        count
    }

    /// A sifted vector's key and nearness.
    pub(crate) fn finish(&self, query: &Direction, sifted: &Sifted) -> (u64, f32) {
        let slot = sifted.slot as usize;
        let (shelf, at, mut low) = (&self.shelves[slot / SHELF_SLOTS], slot % SHELF_SLOTS, [0]);
        multiply(self.level, &query.numbers, &shelf.low[self.row(slot)], &mut low);
        let dot = (16 * sifted.high + low[0] - 128 * query.sum) as f32;
        (shelf.keys[at], query.nearness(dot, shelf.scales[at], shelf.offsets[at]))
    }
}

/// The first in the lowest bit. It has no branch, so the compiler takes many at once.
#[inline(always)]
fn bits(truths: impl Iterator<Item = bool>) -> u64 {
    truths.enumerate().fold(0, |bits, (at, truth)| bits | u64::from(truth) << at)
}
