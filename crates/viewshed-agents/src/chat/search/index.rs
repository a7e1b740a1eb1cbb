//! The words of one person's conversations. It knows nothing of access.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::Arc;

use foldhash::HashMap;
use viewshed_core::{Id, fold};
use viewshed_kernel::access::AccessVersion;
use viewshed_store::agents::words::Stamped;

/// Longer words match by their beginning. A sentence in a script with no spaces is one word.
const LONGEST_ASCII_WORD: usize = 64;

#[derive(Default)]
pub(super) struct Index {
    /// One that has changed or gone leaves its place empty.
    pub conversations: Vec<Option<Stamped>>,
    pub texts: Vec<Text>,
    /// The texts that hold each word.
    postings: HashMap<Arc<str>, Vec<u32>>,
    words: BTreeSet<Arc<str>>,
    /// About how much memory it takes.
    pub bytes: usize,
}

/// A title or a message.
pub(super) struct Text {
    pub conversation: usize,
    /// Of a reply that may be withheld.
    pub delivery: Option<Id>,
    /// Whether the person could read that reply, and when.
    pub readable: Option<(AccessVersion, bool)>,
}

pub(super) fn words_of(folded: &str) -> impl Iterator<Item = &str> {
    // Marks that `fold` keeps are parts of their letters.
    let is_between = |c: char| !c.is_alphanumeric() && !('\u{300}'..'\u{2000}').contains(&c);
    let words = folded.split(is_between).filter(|word| !word.is_empty());
    words.map(|it| if it.is_ascii() { &it[..it.len().min(LONGEST_ASCII_WORD)] } else { it })
}

impl Index {
    pub fn add(&mut self, conversation: usize, delivery: Option<Id>, text: &str) {
        let number = self.texts.len() as u32;
        self.texts.push(Text { conversation, delivery, readable: None });
        self.bytes += size_of::<Text>();
        for word in words_of(&fold(text)) {
            match self.postings.get_mut(word) {
                Some(texts) if texts.last() == Some(&number) => continue,
                Some(texts) => texts.push(number),
                None => {
                    let word = Arc::<str>::from(word);
                    self.bytes += word.len() + 128;
                    self.postings.insert(word.clone(), vec![number]);
                    self.words.insert(word);
                }
            }
            self.bytes += 6;
        }
    }

    /// The texts with a word that begins with `word`. Outside ASCII, where words may not stand
    /// apart, it may be anywhere in one. A text may come twice.
    pub fn holding(&self, word: &str) -> Vec<usize> {
        let words: Vec<_> = if word.is_ascii() {
            let from = self.words.range::<str, _>((Bound::Included(word), Bound::Unbounded));
            from.take_while(|it| it.starts_with(word)).collect()
        } else {
            self.words.iter().filter(|it| it.contains(word)).collect()
        };
        let texts = words.into_iter().flat_map(|word| &self.postings[word]).map(|at| *at as usize);
        texts.filter(|at| self.conversations[self.texts[*at].conversation].is_some()).collect()
    }

    /// Whether most of it is of conversations as they no longer are.
    pub fn is_mostly_outdated(&self) -> bool {
        let outdated = self.texts.iter().filter(|it| self.conversations[it.conversation].is_none());
        2 * outdated.count() > self.texts.len()
    }
}
