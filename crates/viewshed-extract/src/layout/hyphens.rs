//! Decides whether a hyphen at the end of a line breaks a word or belongs to it.

use std::collections::HashSet;

/// Stands for such a hyphen until the whole document has been seen.
pub(super) const BREAK: char = '\u{AD}';

/// English words that start a compound far more often than they are a first syllable.
const COMPOUND_STARTS: [&str; 12] = [
    "well", "self", "half", "cross", "full", "high", "long", "short", "third", "two", "three",
    "non",
];

/// The words that a document uses unbroken.
#[derive(Default)]
pub(super) struct Vocabulary(HashSet<String>);

impl Vocabulary {
    pub fn learn(&mut self, text: &str) {
        let text = text.to_lowercase();
        for word in text.split(|it: char| !it.is_alphabetic() && it != '-' && it != BREAK) {
            if !self.0.contains(word) {
                self.0.insert(word.to_owned());
            }
        }
    }

    pub fn mend(&self, text: &mut String) {
        if !text.contains(BREAK) {
            return;
        }
        let mut mended = String::with_capacity(text.len());
        for part in text.split(BREAK) {
            let before = mended.rsplit(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
            let after = part.split(|it: char| !it.is_alphabetic()).next().unwrap_or_default();
            if self.is_compound(&before.to_lowercase(), &after.to_lowercase()) {
                mended.push('-');
            }
            mended.push_str(part);
        }
        *text = mended;
    }

    fn is_compound(&self, before: &str, after: &str) -> bool {
        let is_word = |it: &str| it.len() > 3 && self.0.contains(it);
        (!before.is_empty() && !self.0.contains(&format!("{before}{after}")))
            && (self.0.contains(&format!("{before}-{after}"))
                || (is_word(before) && is_word(after))
                || (COMPOUND_STARTS.contains(&before) && after.len() > 3))
    }
}
