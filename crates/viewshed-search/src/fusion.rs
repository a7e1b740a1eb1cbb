//! Joining words and meaning into one score.

/// A passage that has none of the query's words must be this near to be found at all.
pub(crate) const LEAST_NEARNESS: f32 = 0.05;
/// The share of the words' highest possible score that earns half of their bonus.
const HALF_BONUS_AT: f32 = 0.35;
/// Keeps weak matches in their order.
const LEAST_SLOPE: f32 = 0.01;

/// What the words add to nearness, for a `share` of their highest possible score. A few stray words
/// add next to nothing, so they cannot bury an answer in another language. Most of the words add
/// nearly 1, which lets meaning choose among the passages that have them.
pub(crate) fn bonus(share: f32) -> f32 {
    let square = (share / HALF_BONUS_AT) * (share / HALF_BONUS_AT);
    square * square / (1.0 + square * square) + LEAST_SLOPE * share
}
