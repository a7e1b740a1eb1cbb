//! Text to terms. Changing anything here calls for a new `schema::FORMAT`.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use tantivy::tokenizer::{Language, RawTokenizer, Stemmer, TextAnalyzer};
use unicode_normalization::char::is_combining_mark;

use crate::compounds::for_each_compound;
use crate::spelling::plain;

/// Longer words match by their beginning.
const MAX_WORD_CHARS: usize = 64;

#[derive(Clone, Copy, PartialEq)]
enum Script {
    Spaced,
    /// Words are not delimited, so pairs of neighbouring characters stand in for them.
    Unspaced,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TermKind {
    /// Only these count toward a passage's length.
    Word,
    /// A code or number without its punctuation.
    Compound,
    /// Two words that stand together.
    Neighbours,
}

/// The words that a passage is indexed under, with repeats. Their number is its length.
pub fn passage_terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    for_each_term(text, true, |term, kind| {
        terms.extend((kind == TermKind::Word).then(|| term.to_owned()));
    });
    terms
}

/// The distinct words of a query, sorted.
pub fn query_terms(text: &str) -> Vec<String> {
    let words = all_query_terms(text).into_iter().filter(|(_, kind)| *kind == TermKind::Word);
    words.map(|(word, _)| word).collect()
}

pub(crate) fn all_query_terms(text: &str) -> BTreeMap<String, TermKind> {
    let mut terms = BTreeMap::new();
    for_each_term(text, false, |term, kind| {
        let known = terms.entry(term.to_owned()).or_insert(kind);
        *known = kind.min(*known);
    });
    terms
}

/// The parts of `text` that `query` matches, in order and apart from each other.
pub fn matches(text: &str, query: &str) -> Vec<Range<usize>> {
    let (wanted, mut hits) = (all_query_terms(query), BTreeSet::new());
    let runs: Vec<_> = runs(text).collect();
    for (run, script) in &runs {
        let mut test = |piece: Range<usize>| {
            let piece = run.start + piece.start..run.start + piece.end;
            if query_terms(&text[piece.clone()]).iter().any(|term| wanted.contains_key(term)) {
                hits.insert((piece.start, piece.end));
            }
        };
        match script {
            Script::Spaced => test(0..run.len()),
            Script::Unspaced => pairs(&text[run.clone()], true, test),
        }
    }
    let mut stemmer = stemmer();
    for_each_compound(text, spaced(&runs), |place, compound| {
        if wanted.contains_key(&stem(&mut stemmer, &plain(compound))) {
            hits.insert((place.start, place.end));
        }
    });
    let mut found: Vec<Range<usize>> = Vec::new();
    for (start, end) in hits {
        match found.last_mut() {
            Some(touching) if touching.end >= start => touching.end = touching.end.max(end),
            _ => found.push(start..end),
        }
    }
    found
}

/// Passages keep `every_character` of an unspaced run, so that a one-character query finds them.
pub(crate) fn for_each_term(
    text: &str,
    every_character: bool,
    mut emit: impl FnMut(&str, TermKind),
) {
    let (text, mut stemmer) = (plain(text), stemmer());
    let runs: Vec<_> = runs(&text).collect();
    let mut previous: Option<String> = None;
    for (run, script) in &runs {
        let (run, before) = (&text[run.clone()], previous.take());
        if *script == Script::Unspaced {
            pairs(run, every_character, |piece| emit(&run[piece], TermKind::Word));
            continue;
        }
        let word = stem(&mut stemmer, run);
        emit(&word, TermKind::Word);
        if let Some(mut both) = before {
            both.extend(["_", &word]);
            emit(&both, TermKind::Neighbours);
        }
        previous = Some(word);
    }
    for_each_compound(&text, spaced(&runs), |_, compound| {
        emit(&stem(&mut stemmer, compound), TermKind::Compound);
    });
}

fn stemmer() -> TextAnalyzer {
    TextAnalyzer::builder(RawTokenizer::default()).filter(Stemmer::new(Language::English)).build()
}

fn stem(stemmer: &mut TextAnalyzer, word: &str) -> String {
    let word = &word[..word.char_indices().nth(MAX_WORD_CHARS).map_or(word.len(), |(at, _)| at)];
    if !word.bytes().all(|byte| byte.is_ascii_lowercase()) {
        return word.to_owned();
    }
    stemmer.token_stream(word).next().map(|stem| stem.text.clone()).unwrap_or_default()
}

fn spaced(runs: &[(Range<usize>, Script)]) -> Vec<Range<usize>> {
    let words = runs.iter().filter(|(_, script)| *script == Script::Spaced);
    words.map(|(run, _)| run.clone()).collect()
}

/// Each word, or stretch of unspaced script.
fn runs(text: &str) -> impl Iterator<Item = (Range<usize>, Script)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let (skipped, script) =
            text[end..].char_indices().find_map(|(at, c)| Some((at, script_of(c)?)))?;
        let start = end + skipped;
        end = text[start..]
            .find(|c| script_of(c) != Some(script))
            .map_or(text.len(), |at| start + at);
        Some((start..end, script))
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
