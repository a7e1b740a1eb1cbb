//! Self-attention with rotary positions, for a block of queries at a time.

use std::f32::consts::LOG2_E;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::MAX_TOKENS;
use super::config::Reach;
use super::lanes::{LANES, Lanes, exp2, zeros};
use super::linear::has_wide_registers;

/// What the layers of one [`Reach`] share.
pub struct Attention {
    pub reach: Reach,
    width: usize,
    head_width: usize,
    /// For each block and pair of a head's features, the sines and cosines of its places.
    turns: Vec<[[f32; LANES]; 2]>,
}

impl Attention {
    pub fn new(reach: Reach, width: usize, heads: usize) -> Self {
        let (head_width, pairs) = (width / heads, width / heads / 2);
        let turn = |index: usize| {
            let frequency = reach.theta.powf(-((index % pairs) as f64) / pairs as f64);
            let angle = |lane| (index / pairs * LANES + lane) as f64 * frequency;
            [f64::sin, f64::cos].map(|wave| std::array::from_fn(|lane| wave(angle(lane)) as f32))
        };
        let turns = (0..MAX_TOKENS / LANES * pairs).map(turn).collect();
        Self { reach, width, head_width, turns }
    }

    /// The blocks to either side that a block's tokens look at.
    pub fn blocks_around(&self) -> usize {
        self.reach.tokens.div_ceil(LANES)
    }

    /// What the tokens of one block gather. `projected` holds each block's queries, keys and values.
    pub fn gather<S: Simd>(
        &self,
        simd: S,
        projected: &[Lanes<S>],
        tokens: usize,
        block: usize,
        out: &mut [Lanes<S>],
    ) {
        let end = tokens.div_ceil(LANES).min(block + self.blocks_around() + 1);
        let seen = block.saturating_sub(self.blocks_around())..end;
        let sight = Sight { attention: self, projected, tokens, block, seen };
        if has_wide_registers::<S>() {
            gather::<S, 8>(simd, &sight, out);
        } else {
            gather::<S, 4>(simd, &sight, out);
        }
    }
}

/// Turns the queries and keys of one block by their places.
#[simd]
pub fn rotate<S: Simd>(simd: S, attention: &Attention, block: usize, projected: &mut [Lanes<S>]) {
    let pairs = attention.head_width / 2;
    for head in projected[..2 * attention.width].chunks_exact_mut(attention.head_width) {
        let (firsts, seconds) = head.split_at_mut(pairs);
        let turns = &attention.turns[block * pairs..];
        for ((x, y), [sine, cosine]) in firsts.iter_mut().zip(seconds).zip(turns) {
            let (sine, cosine) = (Lanes::simd_from(simd, *sine), Lanes::simd_from(simd, *cosine));
            (*x, *y) = (*x * cosine - *y * sine, *y * cosine + *x * sine);
        }
    }
}

/// One block of queries, and the blocks of keys that it sees.
struct Sight<'a, S: Simd> {
    attention: &'a Attention,
    projected: &'a [Lanes<S>],
    tokens: usize,
    block: usize,
    seen: Range<usize>,
}

/// Works on `SUMS` keys, and then features, at once.
#[simd]
fn gather<S: Simd, const SUMS: usize>(simd: S, sight: &Sight<S>, out: &mut [Lanes<S>]) {
    let Attention { width, head_width, reach, .. } = *sight.attention;
    let seen = &sight.projected[sight.seen.start * 3 * width..sight.seen.end * 3 * width];
    let (zero, scale) = (Lanes::splat(simd, 0.0), LOG2_E / (head_width as f32).sqrt());

    // Added to a key's scores, this hides it from the queries that it is too far from.
    let mut masks = zeros(simd, sight.seen.len() * LANES);
    let places = Lanes::from_fn(simd, |lane| (sight.block * LANES + lane) as f32);
    for (key, mask) in (sight.seen.start * LANES..).zip(&mut masks) {
        let reach = if key < sight.tokens { reach.tokens as f32 } else { -1.0 };
        *mask = (places - key as f32).abs().simd_le(reach).select(zero, zero + f32::MIN);
    }

    let mut scores = zeros(simd, masks.len());
    for head in (0..width).step_by(head_width) {
        let queries = &sight.projected[sight.block * 3 * width + head..][..head_width];
        for (block, scores) in seen.chunks_exact(3 * width).zip(scores.as_chunks_mut::<LANES>().0) {
            let keys = &block[width + head..][..head_width];
            for (part, scores) in scores.as_chunks_mut::<SUMS>().0.iter_mut().enumerate() {
                let mut sums = [zero; SUMS];
                for (query, keys) in queries.iter().zip(keys) {
                    let keys = &keys.as_slice().as_chunks::<SUMS>().0[part];
                    for index in 0..SUMS {
                        sums[index] += *query * keys[index];
                    }
                }
                *scores = sums;
            }
        }

        let (mut highest, mut total) = (zero + f32::MIN, zero);
        for (score, mask) in scores.iter_mut().zip(&masks) {
            *score = *score * scale + *mask;
            highest = highest.max(*score);
        }
        for score in &mut scores {
            *score = exp2(simd, *score - highest);
            total += *score;
        }

        for first in (head..head + head_width).step_by(SUMS) {
            let mut sums = [zero; SUMS];
            for (block, shares) in seen.chunks_exact(3 * width).zip(scores.as_chunks::<LANES>().0) {
                let values = &block[2 * width + first..][..SUMS];
                for (key, share) in shares.iter().enumerate() {
                    for index in 0..SUMS {
                        sums[index] += *share * values[index].as_slice()[key];
                    }
                }
            }
            for index in 0..SUMS {
                out[first + index] = sums[index] / total;
            }
        }
    }
}
