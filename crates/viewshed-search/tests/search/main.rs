#![cfg(test)]

mod files;
mod matching;
mod meaning;
mod properties;

use viewshed_search::{Passage, PassageIndex, Query};

/// Files each text in the base `kb`, with its position as key and item.
fn fill(index: &PassageIndex, texts: &[&str]) {
    let mut batch = index.batch();
    for (key, text) in texts.iter().enumerate() {
        batch.add(&Passage::new(key as u64, "kb", &key.to_string(), text)).unwrap();
    }
    batch.commit("filled").unwrap();
}

fn keys(index: &PassageIndex, text: &str) -> Vec<u64> {
    let hits = index.scope(["kb"]).search(&Query::new(text, 10)).unwrap();
    hits.iter().map(|hit| hit.key).collect()
}

fn unit(vector: Vec<f32>) -> Vec<f32> {
    let length = viewshed_search::cosine(&vector, &vector).sqrt();
    vector.into_iter().map(|number| number / length).collect()
}
