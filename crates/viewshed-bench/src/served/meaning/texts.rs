//! Made-up passages and vectors that are spread as a real handbook's are. How much a scan can skip
//! depends on that.

use std::fs;
use std::path::Path;

use anyhow::{Result, ensure};
use itertools::Itertools;
use rand::prelude::*;
use viewshed_embed::Model;
use viewshed_search::cosine;
use walkdir::WalkDir;

/// Real paragraphs that are embedded.
const SAMPLES: usize = 200;
/// Real vectors that go into a made-up one.
const MIXED: usize = 4;
const LEAST_WORDS: usize = 8;

pub struct Texts {
    sentences: Vec<String>,
    centre: Vec<f32>,
    /// From the centre to each sample.
    ways: Vec<Vec<f32>>,
}

impl Texts {
    /// From the prose of the Markdown files under a folder.
    pub fn read(folder: &Path, model: &Model, rng: &mut StdRng) -> Result<Self> {
        let entries: Vec<_> = WalkDir::new(folder).sort_by_file_name().into_iter().try_collect()?;
        let paths = entries.iter().map(|entry| entry.path());
        let paths = paths.filter(|path| path.extension().is_some_and(|it| it == "md"));
        let files: Vec<_> = paths.map(fs::read_to_string).try_collect()?;
        let is_prose = |text: &&str| {
            text.starts_with(char::is_uppercase) && text.split(' ').count() >= LEAST_WORDS
        };
        let paragraphs = files.iter().flat_map(|file| file.lines()).filter(is_prose).collect_vec();
        let sentences = paragraphs.iter().flat_map(|it| it.split(". ")).filter(is_prose);
        let plain = |sentence: &str| sentence.replace(|c: char| c.is_ascii_punctuation(), " ");
        let sentences = sentences.map(plain).collect_vec();
        ensure!(sentences.len() >= SAMPLES, "{} has too little prose", folder.display());

        let samples = paragraphs.sample(rng, SAMPLES).map(|paragraph| model.embed(paragraph));
        let samples: Vec<_> = samples.try_collect()?;
        let mean = |at| samples.iter().map(|it| it[at]).sum::<f32>() / samples.len() as f32;
        let centre = (0..samples[0].len()).map(mean).collect_vec();
        let way = |sample: &Vec<f32>| sample.iter().zip(&centre).map(|(a, b)| a - b).collect();
        Ok(Self { sentences, ways: samples.iter().map(way).collect(), centre })
    }

    /// A Markdown file of `passages` sections.
    pub fn file(&self, passages: usize, sentences: usize, rng: &mut StdRng) -> String {
        let mut section = || self.sentences.sample(rng, sentences).join(". ");
        (0..passages).map(|number| format!("# {number}\n{}.\n", section())).collect()
    }

    /// The first ten words of a sentence.
    pub fn query(&self, rng: &mut StdRng) -> String {
        self.sentences[rng.random_range(0..self.sentences.len())]
            .split_whitespace()
            .take(10)
            .join(" ")
    }

    /// With the samples' mean and covariance.
    pub fn vector(&self, rng: &mut StdRng) -> Vec<f32> {
        let mut vector = self.centre.clone();
        for way in self.ways.sample(rng, MIXED) {
            let weight = if rng.random() { 1.0 } else { -1.0 } / (MIXED as f32).sqrt();
            vector.iter_mut().zip(way).for_each(|(number, step)| *number += weight * step);
        }
        let length = cosine(&vector, &vector).sqrt();
        vector.into_iter().map(|number| number / length).collect()
    }
}
