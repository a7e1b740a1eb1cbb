//! Passages of Zipf-distributed words, and BM25 over them by brute force.

use anyhow::Result;
use itertools::Itertools;
use rand::distr::weighted::WeightedIndex;
use rand::prelude::*;

use crate::workload::zipf;

const VOCABULARY: usize = 50_000;
const PASSAGES_PER_BASE: usize = 100;
const PASSAGES_PER_DOCUMENT: usize = 10;
pub const TOP: usize = 10;

/// A word's rank.
pub type Word = u16;

pub struct Corpus {
    pub passages: Vec<Vec<Word>>,
    pub bases: Vec<String>,
    spellings: Vec<String>,
    frequencies: WeightedIndex<f64>,
}

impl Corpus {
    pub fn generate(passages: usize, rng: &mut StdRng) -> Result<Self> {
        let mut corpus = Self {
            passages: Vec::new(),
            bases: (0..passages.div_ceil(PASSAGES_PER_BASE))
                .map(|_| format!("res_{:020x}", rng.random::<u128>() >> 48))
                .collect(),
            spellings: (0..VOCABULARY).map(spelling).collect(),
            frequencies: zipf(VOCABULARY)?,
        };
        // Tantivy rounds lengths over 40, after which its scores could not be compared with ours.
        for _ in 0..passages {
            let length = rng.random_range(20..=40);
            let words = corpus.words(rng).take(length).collect();
            corpus.passages.push(words);
        }
        Ok(corpus)
    }

    /// One to four different words, drawn as the passages' are.
    pub fn query(&self, rng: &mut StdRng) -> Vec<Word> {
        let count = rng.random_range(1..=4);
        self.words(rng).unique().take(count).collect()
    }

    pub fn spell(&self, words: &[Word]) -> impl Iterator<Item = &str> {
        words.iter().map(|&word| self.spellings[usize::from(word)].as_str())
    }

    pub fn text(&self, words: &[Word]) -> String {
        self.spell(words).join(" ")
    }

    /// Documents arrive in no order of bases.
    pub fn base_of(&self, passage: usize) -> usize {
        Self::document_of(passage) % self.bases.len()
    }

    pub fn document_of(passage: usize) -> usize {
        passage / PASSAGES_PER_DOCUMENT
    }

    /// The best scores among the passages of `bases`, which is sorted.
    pub fn best_scores(&self, query: &[Word], bases: &[usize]) -> Vec<f32> {
        let searched = (self.passages.iter().enumerate())
            .filter(|(number, _)| bases.binary_search(&self.base_of(*number)).is_ok())
            .map(|(_, words)| words)
            .collect_vec();
        let count = searched.len() as f64;
        let mean_length = searched.iter().map(|words| words.len() as f64).sum::<f64>() / count;
        let mut scores = vec![0.0; searched.len()];
        for word in query {
            let matching = searched.iter().filter(|words| words.contains(word)).count() as f64;
            let idf = (1.0 + (count - matching + 0.5) / (matching + 0.5)).ln();
            for (score, words) in scores.iter_mut().zip(&searched) {
                let frequency = words.iter().filter(|&other| other == word).count() as f64;
                let norm = 1.2 * (0.25 + 0.75 * words.len() as f64 / mean_length);
                *score += (idf * 2.2 * frequency / (frequency + norm)) as f32;
            }
        }
        scores.into_iter().filter(|&score| score > 0.0).k_largest_by(TOP, f32::total_cmp).collect()
    }

    fn words(&self, rng: &mut StdRng) -> impl Iterator<Item = Word> {
        (&self.frequencies).sample_iter(rng).map(|rank| rank as Word)
    }
}

/// Frequent words are short. None ends in a way that a stemmer would change.
fn spelling(mut rank: usize) -> String {
    let mut word = String::new();
    loop {
        word.extend([b"bdfghjlmnprt"[rank % 12], b"aiou"[rank / 12 % 4]].map(char::from));
        rank /= 48;
        if rank == 0 {
            return word + "k";
        }
    }
}
