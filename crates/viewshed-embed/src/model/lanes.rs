//! The layout of a text's numbers, and the steps that treat each token alone.
//!
//! Tokens go in blocks of 16, and a block is one vector for each feature, with a lane for each
//! token. So no step sums across lanes, and the width of the processor's registers changes no bit.
//! Multiplications and additions are never fused, for the same reason.
//!
//! These functions loop plainly: a closure that is not inlined loses the chosen instructions.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16};
use fearless_simd_macros::simd;

pub const LANES: usize = 16;

/// One feature of a block of tokens.
pub type Lanes<S> = f32x16<S>;

/// Adding this rounds a small number to a whole one, which is then in the sum's low bits.
pub const ROUNDER: f32 = 12_582_912.0;

pub fn zeros<S: Simd>(simd: S, count: usize) -> Vec<Lanes<S>> {
    vec![Lanes::splat(simd, 0.0); count]
}

#[simd]
pub fn add<S: Simd>(simd: S, sums: &mut [Lanes<S>], terms: &[Lanes<S>]) {
    for (sum, term) in sums.iter_mut().zip(terms) {
        *sum += *term;
    }
}

/// Layer normalisation, with no bias.
pub struct Norm {
    pub weights: Vec<f32>,
    pub epsilon: f32,
}

#[simd]
pub fn normalize<S: Simd>(simd: S, norm: &Norm, blocks: &mut [Lanes<S>]) {
    let width = norm.weights.len();
    for block in blocks.chunks_exact_mut(width) {
        let (mut sum, mut squares) = (Lanes::splat(simd, 0.0), Lanes::splat(simd, 0.0));
        for x in &*block {
            sum += *x;
        }
        let mean = sum / width as f32;
        for x in &mut *block {
            *x -= mean;
            squares += *x * *x;
        }
        let scale = Lanes::splat(simd, 1.0) / (squares / width as f32 + norm.epsilon).sqrt();
        for (x, weight) in block.iter_mut().zip(&norm.weights) {
            *x = *x * scale * *weight;
        }
    }
}

/// SiLU of each block's first `width` features, times its other `width`.
#[simd]
pub fn gate<S: Simd>(simd: S, width: usize, blocks: &[Lanes<S>], gated: &mut [Lanes<S>]) {
    for (block, gated) in blocks.chunks_exact(2 * width).zip(gated.chunks_exact_mut(width)) {
        let (inputs, gates) = block.split_at(width);
        for ((x, gate), out) in inputs.iter().zip(gates).zip(gated) {
            *out = *x / (exp2(simd, *x * -std::f32::consts::LOG2_E) + 1.0) * *gate;
        }
    }
}

/// Two to the power of `x`, to about three parts in a million. It stays between 2⁻⁶⁰ and 2⁶⁰, as
/// what would follow from a smaller number is slow on some processors.
#[inline(always)]
pub fn exp2<S: Simd>(simd: S, x: Lanes<S>) -> Lanes<S> {
    let x = x.max(-60.0).min(60.0);
    let rounded = x + ROUNDER;
    let fraction = x - (rounded - ROUNDER);
    // Taylor's series: the coefficients are (ln 2)ⁿ / n!.
    let mut power = Lanes::splat(simd, 1.333_355_8e-3);
    for coefficient in [9.618_129e-3, 5.550_411e-2, 0.240_226_5, std::f32::consts::LN_2, 1.0] {
        power = power * fraction + coefficient;
    }
    (power.bitcast::<i32x16<S>>() + (rounded.bitcast::<i32x16<S>>() << 23)).bitcast()
}
