//! Text to terms. Changing anything here calls for a new `schema::FORMAT`.

use std::collections::BTreeSet;
use std::ops::Range;

use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, TextAnalyzer};
use unicode_normalization::char::is_combining_mark;

/// Longer words match by their beginning.
const MAX_WORD_CHARS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    /// Words are not delimited, so pairs of neighbouring characters stand in for them.
    Unspaced,
}

/// The terms that a passage is indexed under, with repeats. Their number is its length.
pub fn passage_terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_term(text, true, |term| terms.push(term.to_owned()));
    terms
}

/// The distinct terms of a query, sorted.
pub fn query_terms(text: &str) -> Vec<String> {
    let mut terms = BTreeSet::new();
    for_each_term(text, false, |term| {
        terms.insert(term.to_owned());
    });
    terms.into_iter().collect()
}

/// The parts of `text` that `query` matches, in order and apart from each other.
pub fn matches(text: &str, query: &str) -> Vec<Range<usize>> {
    let wanted = query_terms(query);
    let mut found: Vec<Range<usize>> = Vec::new();
    for (offset, run, script) in runs(text) {
        let mut test = |piece: Range<usize>| {
            if query_terms(&run[piece.clone()]).iter().any(|term| wanted.contains(term)) {
                let (mut start, end) = (offset + piece.start, offset + piece.end);
                while let Some(touching) = found.pop_if(|last| last.end >= start) {
                    start = start.min(touching.start);
                }
                found.push(start..end);
            }
        };
        match script {
            Script::Spaced => test(0..run.len()),
            Script::Unspaced => pairs(run, true, test),
        }
    }
    found
}

/// Passages keep `every_character` of an unspaced run, so that a one-character query finds them.
pub(crate) fn for_each_term(text: &str, every_character: bool, mut emit: impl FnMut(&str)) {
    let mut stemmer = TextAnalyzer::builder(RawTokenizer::default())
        .filter(Stemmer::new(Language::English))
        .build();
    let folded = viewshed_core::fold(text);
    for (_, run, script) in runs(&folded) {
        match script {
            Script::Unspaced => pairs(run, every_character, |piece| emit(&run[piece])),
            Script::Spaced => {
                let end = run.char_indices().nth(MAX_WORD_CHARS).map_or(run.len(), |(at, _)| at);
                let word = &run[..end];
                if word.bytes().all(|byte| byte.is_ascii_lowercase()) {
                    stemmer.token_stream(word).process(&mut |stem| emit(&stem.text));
                } else {
                    emit(word);
                }
            }
        }
    }
}

/// Each word, or stretch of unspaced script, and where it starts.
fn runs(text: &str) -> impl Iterator<Item = (usize, &str, Script)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (skipped, script) =
            text[end..].char_indices().find_map(|(at, c)| Some((at, script_of(c)?)))?;
        let start = end + skipped;
        end = text[start..]
            .find(|c| script_of(c) != Some(script))
            .map_or(text.len(), |at| start + at);
        Some((start, &text[start..end], script))
    })
}

fn pairs(run: &str, every_character: bool, mut emit: impl FnMut(Range<usize>)) {
    let mut previous = None;
    for (start, character) in run.char_indices() {
        let end = start + character.len_utf8();
        if every_character || end - start == run.len() {
            emit(start..end);
        }
        if let Some(previous) = previous.replace(start) {
            emit(previous..end);
        }
    }
}

fn script_of(character: char) -> Option<Script> {
    match character {
        _ if character.is_ascii() => character.is_ascii_alphanumeric().then_some(Script::Spaced),
        _ if !character.is_alphanumeric() && !is_combining_mark(character) => None,
        '\u{0E00}'..='\u{0EFF}' // Thai, Lao
        | '\u{1780}'..='\u{17FF}' // Khmer
        | '\u{3005}'..='\u{30FF}' // kana
        | '\u{3400}'..='\u{9FFF}' // Han
        | '\u{AC00}'..='\u{D7A3}' // Hangul, whose particles attach to words
        | '\u{F900}'..='\u{FAFF}'
        | '\u{20000}'..='\u{323AF}' => Some(Script::Unspaced),
        _ => Some(Script::Spaced),
    }
}
