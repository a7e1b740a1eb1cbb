//! What the vectors of every source have in common.

use sha2::{Digest, Sha256};

pub const MAX_DIMENSIONS: usize = 4096;

/// `None` if it has no direction: all zeros, or holding what is not a number.
pub(crate) fn unit(vector: &[f32]) -> Option<Vec<f32>> {
    let length = length(vector);
    length.is_normal().then(|| vector.iter().map(|x| (f64::from(*x) / length) as f32).collect())
}

pub(crate) fn length(vector: &[f32]) -> f64 {
    vector.iter().map(|x| f64::from(*x) * f64::from(*x)).sum::<f64>().sqrt()
}

/// A short name for all that decides which vector a text gets.
pub(crate) fn identity(sort: &str, facts: &[impl AsRef<str>]) -> String {
    let mut digest = Sha256::new();
    for fact in facts {
        digest.update(Sha256::digest(fact.as_ref()));
    }
    format!("{sort}-{}", hex::encode(&digest.finalize()[..12]))
}
