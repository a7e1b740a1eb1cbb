//! From a model's unit vectors to small whole numbers, which every processor multiplies alike.

use crate::nibbles::CHUNK;

/// Keeps nearness finite for a model that tells nothing apart.
const HIGHEST_BASELINE: f32 = 0.9;
/// A stored vector begins with its scale and its offset.
pub(crate) const HEAD_BYTES: usize = 8;

/// What all of one model's vectors have in common. It is taken out before they are rounded, since
/// it can be fourteen times as large as what tells them apart.
#[derive(Clone)]
pub struct Frame {
    centre: Vec<f32>,
    /// The cosine between unrelated texts.
    baseline: f32,
}

/// A query's meaning.
#[derive(Clone)]
pub struct Direction {
    pub(crate) dimensions: usize,
    /// With zeros after the last dimension.
    pub(crate) numbers: Vec<[i8; CHUNK]>,
    pub(crate) sum: i32,
    pub(crate) length: f32,
    scale: f32,
    shift: f32,
    stretch: f32,
}

/// Zero if they differ in their dimensions.
pub fn cosine(one: &[f32], other: &[f32]) -> f32 {
    if one.len() == other.len() { one.iter().zip(other).map(|(a, b)| a * b).sum() } else { 0.0 }
}

impl Frame {
    /// From the vectors of some texts that have nothing to do with each other.
    pub fn new(unrelated: &[Vec<f32>]) -> Self {
        let (count, dimensions) = (unrelated.len() as f32, unrelated.first().map_or(0, Vec::len));
        let mean = |at| unrelated.iter().map(|vector| vector[at]).sum::<f32>() / count;
        let pairs = (unrelated.iter().enumerate())
            .flat_map(|(at, one)| unrelated[..at].iter().map(|other| cosine(one, other)));
        let baseline = pairs.sum::<f32>() / f32::max(count * (count - 1.0) / 2.0, 1.0);
        Self {
            centre: (0..dimensions).map(mean).collect(),
            baseline: baseline.clamp(0.0, HIGHEST_BASELINE),
        }
    }

    pub fn dimensions(&self) -> usize {
        self.centre.len()
    }

    /// A passage's vector as it is kept: two floats, and a byte a dimension.
    pub fn store(&self, vector: &[f32]) -> Vec<u8> {
        let (numbers, scale) = self.round(vector);
        let offset = cosine(vector, &self.centre) - cosine(&self.centre, &self.centre);
        let head = [scale, offset].into_iter().flat_map(f32::to_le_bytes);
        head.chain(numbers.into_iter().map(i8::cast_unsigned)).collect()
    }

    pub fn direction(&self, vector: &[f32]) -> Direction {
        let (mut numbers, scale) = self.round(vector);
        numbers.resize(numbers.len().next_multiple_of(CHUNK), 0);
        let wide = numbers.iter().map(|&number| i32::from(number));
        Direction {
            dimensions: self.dimensions(),
            numbers: numbers.as_chunks().0.into(),
            sum: wide.clone().sum(),
            length: (wide.map(|number| number * number).sum::<i32>() as f32).sqrt(),
            scale,
            shift: cosine(vector, &self.centre) - self.baseline,
            stretch: (1.0 - self.baseline).recip(),
        }
    }

    /// Its way from the centre, as numbers up to ±127 and what one of them stands for.
    fn round(&self, vector: &[f32]) -> (Vec<i8>, f32) {
        assert_eq!(vector.len(), self.dimensions(), "a vector of another model");
        let way = vector.iter().zip(&self.centre).map(|(own, centre)| own - centre);
        let scale = way.clone().fold(f32::EPSILON, |most, step| most.max(step.abs())) / 127.0;
        (way.map(|step| (step / scale).round() as i8).collect(), scale)
    }
}

impl Direction {
    /// 0 for unrelated texts and 1 for the same, whatever the model. It never falls as `dot`, the
    /// product of both sides' whole numbers, rises.
    #[inline(always)]
    pub(crate) fn nearness(&self, dot: f32, scale: f32, offset: f32) -> f32 {
        (self.shift + offset + self.scale * scale * dot) * self.stretch
    }
}
