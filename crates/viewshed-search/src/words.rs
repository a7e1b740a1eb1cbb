//! Text to terms. Changing anything here calls for a new `schema::FORMAT`.

use std::collections::BTreeSet;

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

/// Passages keep `every_character` of an unspaced run, so that a one-character query finds them.
pub(crate) fn for_each_term(text: &str, every_character: bool, mut emit: impl FnMut(&str)) {
    let mut stemmer = TextAnalyzer::builder(RawTokenizer::default())
        .filter(Stemmer::new(Language::English))
        .build();
    let folded = viewshed_core::fold(text);
    let mut rest = folded.as_str();
    while let Some(first) = rest.chars().next() {
        let script = script_of(first);
        let (run, after) =
            rest.split_at(rest.find(|c| script_of(c) != script).unwrap_or(rest.len()));
        rest = after;
        match script {
            None => {}
            Some(Script::Unspaced) => pairs(run, every_character, &mut emit),
            Some(Script::Spaced) => {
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

fn pairs(run: &str, every_character: bool, emit: &mut impl FnMut(&str)) {
    let mut previous = None;
    for (start, character) in run.char_indices() {
        let end = start + character.len_utf8();
        if every_character || end - start == run.len() {
            emit(&run[start..end]);
        }
        if let Some(previous) = previous.replace(start) {
            emit(&run[previous..end]);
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
