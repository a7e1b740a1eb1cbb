//! BM25, and the best hits so far.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use tantivy::DocId;

use crate::Hit;
use crate::words::TermKind;

const K1: f64 = 1.2;
const B: f64 = 0.75;
/// What two words that stand together add, as a share of what one word as rare would.
const NEIGHBOURS_SHARE: f64 = 0.25;

/// Covers the rounding between a bound and the score that it bounds.
const BOUND_MARGIN: f32 = 1.0001;

/// One query term's part of BM25.
#[derive(Clone, Copy)]
pub(crate) struct Weight {
    pub ceiling: f32,
    per_passage: f32,
    per_term: f32,
}

impl Weight {
    pub fn new(kind: TermKind, matching: u64, passages: u64, terms: u64) -> Self {
        let (matching, passages) = (matching as f64, passages as f64);
        let idf = (1.0 + (passages - matching + 0.5) / (matching + 0.5)).ln();
        let share = if kind == TermKind::Neighbours { NEIGHBOURS_SHARE } else { 1.0 };
        Self {
            ceiling: (share * idf * (K1 + 1.0)) as f32,
            per_passage: (K1 * (1.0 - B)) as f32,
            per_term: (K1 * B * passages / terms as f64) as f32,
        }
    }

    pub fn score(self, frequency: u32, length: u32) -> f32 {
        let frequency = frequency as f32;
        self.ceiling * frequency / (frequency + self.per_passage + self.per_term * length as f32)
    }

    /// [`Self::score`] divided through by the frequency, so that it falls with both arguments
    /// whatever the average length. Tantivy's own block maxima hold for one average only.
    pub fn bound(self, rarity: f32, dilution: f32) -> f32 {
        self.ceiling / (1.0 + self.per_passage * rarity + self.per_term * dilution)
    }
}

/// A hit, and where it lies in its scope.
#[derive(Clone, Copy)]
pub(crate) struct Found {
    pub hit: Hit,
    pub part: usize,
    pub doc: DocId,
}

/// The best hits, with the worst on top. Positive floats sort as their bits do.
pub(crate) struct Top {
    limit: usize,
    hits: BinaryHeap<(Reverse<u32>, u64, usize, DocId)>,
    floor: f32,
}

impl Top {
    pub fn new(limit: usize) -> Self {
        Self::above(f32::MIN_POSITIVE, limit)
    }

    pub fn above(floor: f32, limit: usize) -> Self {
        Self { limit, hits: BinaryHeap::new(), floor }
    }

    pub fn floor(&self) -> f32 {
        self.floor
    }

    pub fn raise(&mut self, floor: f32) {
        self.floor = self.floor.max(floor);
    }

    /// A score equal to the worst may still win, by being older.
    pub fn admits(&self, score: f32) -> bool {
        score >= self.floor
    }

    pub fn is_within_reach(&self, bound: f32) -> bool {
        self.admits(bound * BOUND_MARGIN)
    }

    pub fn offer(&mut self, Found { hit, part, doc }: Found) {
        self.hits.push((Reverse(hit.score.to_bits()), hit.key, part, doc));
        if self.hits.len() > self.limit {
            self.hits.pop();
        }
        if self.hits.len() == self.limit
            && let Some((Reverse(worst), ..)) = self.hits.peek()
        {
            self.raise(f32::from_bits(*worst));
        }
    }

    pub fn into_best(self) -> Vec<Found> {
        let found = |(Reverse(bits), key, part, doc)| Found {
            hit: Hit { key, score: f32::from_bits(bits) },
            part,
            doc,
        };
        self.hits.into_sorted_vec().into_iter().map(found).collect()
    }
}
