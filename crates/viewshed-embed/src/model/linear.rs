//! Matrix products, in 16-bit integers: twice as many fit an instruction as floats do, and their
//! sums are exact.
//!
//! A row of weights and a token's features are each scaled to a fixed length. A dot product is at
//! most the product of the two lengths, so it fits 32 bits whatever the numbers are.

use fearless_simd::prelude::*;
use fearless_simd::{i16x32, i32x16};
use fearless_simd_macros::simd;

use super::lanes::{Lanes, ROUNDER};
use super::tensors::Tensor;
use crate::vector::length;

/// The outputs whose weights are kept together.
pub const PANEL: usize = 8;
/// The blocks that are worth multiplying together.
pub const GROUP: usize = 3;
pub const MAX_INPUTS: usize = 16_384;

const TOKEN_LENGTH: f32 = 32_700.0;
const ROW_LENGTH: f64 = 65_000.0;
/// Rounding moves each input by a half at most.
const SLACK: f64 = MAX_INPUTS.isqrt() as f64 / 2.0;
const _: () = assert!((TOKEN_LENGTH as f64 + SLACK) * (ROW_LENGTH + SLACK) < i32::MAX as f64);

pub struct Linear {
    inputs: usize,
    /// For each panel and pair of inputs, the two weights of each output.
    pairs: Vec<[i32; PANEL]>,
    /// What one step of each output's weights stands for.
    steps: Vec<f32>,
}

impl Linear {
    /// `weights` has a row for each output.
    pub fn new(weights: &Tensor) -> Self {
        let (outputs, inputs) = (weights.rows(), weights.columns);
        let mut pairs = vec![[0; PANEL]; outputs / PANEL * inputs / 2];
        let mut steps = Vec::with_capacity(outputs);
        for output in 0..outputs {
            let row = weights.row(output);
            let largest = row.iter().fold(f32::MIN_POSITIVE, |most, weight| most.max(weight.abs()));
            let step = ((length(&row) / ROW_LENGTH) as f32).max(largest / f32::from(i16::MAX));
            let whole = |weight: f32| (weight / step + ROUNDER).to_bits() as i32;
            let panel = &mut pairs[output / PANEL * inputs / 2..];
            for (pair, [first, second]) in panel.iter_mut().zip(row.as_chunks().0) {
                pair[output % PANEL] = (whole(*first) & 0xFFFF) | (whole(*second) << 16);
            }
            steps.push(step);
        }
        Self { inputs, pairs, steps }
    }

    pub fn inputs(&self) -> usize {
        self.inputs
    }

    /// Takes up to a [`GROUP`] of blocks, and writes as many.
    pub fn apply<S: Simd>(&self, simd: S, blocks: &[Lanes<S>], out: &mut [Lanes<S>]) {
        match blocks.len() / self.inputs {
            3 if has_wide_registers::<S>() => product::<S, 3, PANEL>(simd, self, blocks, out),
            2 if has_wide_registers::<S>() => product::<S, 2, PANEL>(simd, self, blocks, out),
            1 if has_wide_registers::<S>() => product::<S, 1, PANEL>(simd, self, blocks, out),
            _ => {
                for (block, out) in blocks.chunks(self.inputs).zip(out.chunks_mut(self.steps.len()))
                {
                    product::<S, 1, 4>(simd, self, block, out);
                }
            }
        }
    }
}

/// Whether one register holds all 16 lanes. If not, fewer sums can be kept in them at once.
pub const fn has_wide_registers<S: Simd>() -> bool {
    size_of::<S::f32s>() == size_of::<Lanes<S>>()
}

/// Keeps the sums of `BLOCKS` × `OUTPUTS` in registers while it passes over the inputs.
#[simd]
fn product<S: Simd, const BLOCKS: usize, const OUTPUTS: usize>(
    simd: S,
    linear: &Linear,
    blocks: &[Lanes<S>],
    out: &mut [Lanes<S>],
) {
    let (inputs, outputs) = (linear.inputs, linear.steps.len());
    let mut features = vec![[i16x32::splat(simd, 0); BLOCKS]; inputs / 2];
    let mut token_steps = [Lanes::splat(simd, 0.0); BLOCKS];
    for (index, block) in blocks.chunks_exact(inputs).enumerate() {
        let mut squares = [Lanes::splat(simd, 1e-30); 4];
        for four in block.as_chunks::<4>().0 {
            for (sum, x) in squares.iter_mut().zip(four) {
                *sum += *x * *x;
            }
        }
        let length = (squares[0] + squares[1] + squares[2] + squares[3]).sqrt();
        let scale = Lanes::splat(simd, TOKEN_LENGTH) / length;
        token_steps[index] = length / TOKEN_LENGTH;
        for (pair, [first, second]) in features.iter_mut().zip(block.as_chunks().0) {
            let first: i32x16<S> = (*first * scale + ROUNDER).bitcast();
            let second: i32x16<S> = (*second * scale + ROUNDER).bitcast();
            pair[index] = ((first & 0xFFFF) | (second << 16)).bitcast();
        }
    }

    for first in (0..outputs).step_by(OUTPUTS) {
        let panel = &linear.pairs[first / PANEL * features.len()..][..features.len()];
        let part = first % PANEL / OUTPUTS;
        let mut sums = [[i32x16::splat(simd, 0); BLOCKS]; OUTPUTS];
        for (pairs, weights) in features.iter().zip(panel) {
            let weights = &weights.as_chunks::<OUTPUTS>().0[part];
            for output in 0..OUTPUTS {
                let weight: i16x32<S> = i32x16::splat(simd, weights[output]).bitcast();
                for block in 0..BLOCKS {
                    sums[output][block] += pairs[block].pairwise_dot_product(weight);
                }
            }
        }
        for (output, sums) in (first..).zip(sums) {
            for block in 0..BLOCKS {
                let sum: Lanes<S> = sums[block].to_float();
                out[block * outputs + output] = sum * token_steps[block] * linear.steps[output];
            }
        }
    }
}
