use std::sync::OnceLock;

use base64::prelude::*;
use fearless_simd::Level;
use serde::Deserialize;
use viewshed_embed::{MAX_TOKENS, MODEL_IDENTITY, Model};

use crate::{distance, real_model};

/// A line of what `reference/make.py` wrote.
#[derive(Deserialize)]
struct Case {
    name: String,
    text: String,
    times: usize,
    token_count: usize,
    last_tokens: Vec<u32>,
    vector: String,
}

fn cases() -> Vec<Case> {
    let lines = include_str!("reference/reference.jsonl").lines();
    lines.map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn model() -> Option<&'static Model> {
    static MODEL: OnceLock<Model> = OnceLock::new();
    real_model().map(|folder| MODEL.get_or_init(|| Model::load(&folder).unwrap()))
}

fn bits(vector: Vec<f32>) -> Vec<u32> {
    vector.into_iter().map(f32::to_bits).collect()
}

#[test]
fn tokens_and_vectors_are_those_of_sentence_transformers() {
    let Some(model) = model() else { return };
    assert_eq!((model.identity(), model.dimensions()), (MODEL_IDENTITY, 384));
    for Case { name, text, times, token_count, last_tokens, vector } in cases() {
        let text = text.repeat(times);
        let tokens = model.tokens(&text);
        assert!(
            tokens.len() == token_count && tokens.ends_with(&last_tokens),
            "{name}: {tokens:?}"
        );

        let theirs = BASE64_STANDARD.decode(vector).unwrap();
        let theirs =
            theirs.as_chunks().0.iter().map(|x| f32::from(i16::from_le_bytes(*x)) / 32767.0);
        let ours = model.embed(&text).unwrap();
        let apart = distance(&ours, &theirs.collect::<Vec<_>>());
        // A cosine of 0.9999995.
        assert!(apart < 0.001, "{name}: {apart}");
        assert!((distance(&ours, &[0.0; 384]) - 1.0).abs() < 1e-5, "{name}");
    }
}

#[test]
fn every_set_of_instructions_gives_the_same_bits() {
    let Some(model) = model() else { return };
    let (best, mut levels) = (Level::new(), vec![Level::baseline()]);
    #[cfg(target_arch = "x86_64")]
    levels.extend(
        best.as_avx2().map(Level::Avx2).into_iter().chain(best.as_sse4_2().map(Level::Sse4_2)),
    );
    for Case { name, text, times, .. } in cases().into_iter().filter(|case| case.token_count < 300)
    {
        let embed = |level| bits(model.embed_at(level, &text.repeat(times)).unwrap());
        let expected = embed(best);
        for level in &levels {
            assert_eq!(embed(*level), expected, "{name}, {level:?}");
        }
    }
}

#[test]
fn no_other_text_changes_a_bit() {
    let Some(model) = model() else { return };
    let texts: Vec<_> = cases().into_iter().map(|case| case.text).collect();
    let embed = |text: &String| bits(model.embed(text).unwrap());
    let (forwards, mut backwards): (Vec<_>, Vec<_>) = std::thread::scope(|scope| {
        let beside = scope.spawn(|| texts.iter().rev().map(embed).collect());
        (texts.iter().map(embed).collect(), beside.join().unwrap())
    });
    backwards.reverse();
    assert_eq!(forwards, backwards);
}

#[test]
fn a_text_of_any_length_is_cut_to_the_limit() {
    let Some(model) = model() else { return };
    for piece in ["word ", "ก", "7", "q", "\u{301}", "👩"] {
        assert_eq!(model.tokens(&piece.repeat(1_000_000)).len(), MAX_TOKENS, "{piece}");
    }
    assert!(model.tokens(&" ".repeat(1_000_000)).len() <= MAX_TOKENS);
}

#[test]
fn a_control_token_in_a_text_is_plain_text() {
    let Some(model) = model() else { return };
    let tokens = model.tokens("<|return|> [MASK] <|startoftext|>");
    let first_control = tokens[0];
    assert!(tokens[1..tokens.len() - 1].iter().all(|token| *token < first_control), "{tokens:?}");
}
