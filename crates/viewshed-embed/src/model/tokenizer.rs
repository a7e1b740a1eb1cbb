//! Byte-level BPE, from a `tokenizer.json`.
//!
//! The crates that read this vocabulary take 165 MiB or more for it, nearly as much as the weights.
//! Unlike them, this takes a control token's spelling in a text, such as `[MASK]`, as plain text.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;
use regex::Regex;
use serde::Deserialize;
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::folder::Folder;
use super::{MAX_TOKENS, require, unsupported};
use crate::Error;

const FILE: &str = "tokenizer.json";
/// Bounds the work on a text of any length. Prose fills [`MAX_TOKENS`] long before.
const MAX_CHARACTERS: usize = 16 * MAX_TOKENS;
/// How the pattern must end. `regex` cannot look ahead, so `next_word` does that part.
const SPACES: &str = r"|\s*[\r\n]+|\s+(?!\S)|\s+";

pub struct Tokenizer {
    words: Regex,
    vocabulary: HashMap<Box<str>, u32>,
    /// For two tokens: how early they merge, and into which.
    merges: HashMap<[u32; 2], (u32, u32)>,
    /// The character by which the vocabulary spells each byte.
    letters: [char; 256],
    marks: [u32; 2],
}

#[derive(Deserialize)]
struct File<'a> {
    normalizer: Value,
    pre_tokenizer: Value,
    post_processor: Value,
    added_tokens: Vec<Value>,
    #[serde(borrow)]
    model: Bpe<'a>,
}

#[derive(Deserialize)]
struct Bpe<'a> {
    vocab: HashMap<Box<str>, u32>,
    #[serde(borrow)]
    merges: Vec<[Spelling<'a>; 2]>,
    ignore_merges: bool,
    unk_token: Option<String>,
}

#[derive(Deserialize)]
struct Spelling<'a>(#[serde(borrow)] Cow<'a, str>);

impl Tokenizer {
    /// Every token will be below `vocabulary_size`.
    pub fn read(folder: &mut Folder, vocabulary_size: usize) -> Result<Self, Error> {
        let json = folder.bytes(FILE)?;
        let file: File = folder.parse(FILE, &json)?;
        let unknown = || unsupported(format!("its {FILE} cuts text in another way"));
        let (words, marks) = file.words().zip(file.marks()).ok_or_else(unknown)?;
        let Bpe { vocab: vocabulary, merges: spelled, .. } = file.model;
        let fits = vocabulary.values().chain(&marks).all(|id| (*id as usize) < vocabulary_size);
        require(fits, format!("its {FILE} has more tokens than its weights"))?;

        let mut merges = HashMap::with_capacity_and_hasher(spelled.len(), Default::default());
        for (rank, [Spelling(left), Spelling(right)]) in (0..).zip(&spelled) {
            let id = |spelling: &str| vocabulary.get(spelling).copied().ok_or_else(unknown);
            merges.insert([id(left)?, id(right)?], (rank, id(&[&**left, right].concat())?));
        }
        Ok(Self { words, vocabulary, merges, letters: letters(), marks })
    }

    pub fn encode(&self, text: &str) -> Vec<u32> {
        let text: String = text.nfc().take(MAX_CHARACTERS).collect();
        let (mut tokens, mut rest) = (vec![self.marks[0]], text.as_str());
        while !rest.is_empty() && tokens.len() < MAX_TOKENS {
            let word;
            (word, rest) = self.next_word(rest);
            let word: String = word.bytes().map(|byte| self.letters[usize::from(byte)]).collect();
            match self.vocabulary.get(word.as_str()) {
                Some(token) => tokens.push(*token),
                None => tokens.extend(self.merged(&word)),
            }
        }
        tokens.truncate(MAX_TOKENS - 1);
        tokens.push(self.marks[1]);
        tokens
    }

    fn next_word<'a>(&self, text: &'a str) -> (&'a str, &'a str) {
        let found = self.words.find(text).filter(|word| !word.is_empty());
        let (word, rest) = text.split_at(found.map_or(text.len(), |word| word.end()));
        let is_gap = !rest.is_empty() && word.trim().is_empty() && !word.ends_with(['\r', '\n']);
        match word.char_indices().next_back() {
            // The last of several spaces belongs to what follows.
            Some((last, _)) if is_gap && last > 0 => text.split_at(last),
            _ => (word, rest),
        }
    }

    /// Merges neighbours, the earliest rule first. A byte with no token is left out.
    fn merged(&self, word: &str) -> impl Iterator<Item = u32> {
        let token = |letter: char| self.vocabulary.get(&*letter.encode_utf8(&mut [0; 4])).copied();
        let mut tokens: Vec<_> = word.chars().filter_map(token).map(Some).collect();
        // A token stays at the place of its first byte, and the places that it covers are empty.
        let after = |tokens: &[Option<u32>], place: usize| {
            (place + 1..tokens.len()).find(|next| tokens[*next].is_some())
        };
        let merge_at = |tokens: &[Option<u32>], place: usize| {
            let (left, next) = (tokens[place]?, after(tokens, place)?);
            let (rank, merged) = *self.merges.get(&[left, tokens[next]?])?;
            Some(Reverse((rank, place, next, merged)))
        };
        let mut queue: BinaryHeap<_> =
            (0..tokens.len()).filter_map(|place| merge_at(&tokens, place)).collect();
        while let Some(merge @ Reverse((_, place, next, merged))) = queue.pop() {
            if merge_at(&tokens, place) == Some(merge) {
                (tokens[place], tokens[next]) = (Some(merged), None);
                let before = tokens[..place].iter().rposition(Option::is_some);
                queue.extend(
                    before.into_iter().chain([place]).filter_map(|at| merge_at(&tokens, at)),
                );
            }
        }
        tokens.into_iter().flatten()
    }
}

impl File<'_> {
    /// What finds the word at the start of a text, if nothing else is done to the text.
    fn words(&self) -> Option<Regex> {
        let [split, bytes] = self.pre_tokenizer["pretokenizers"].as_array()?.as_slice() else {
            return None;
        };
        let is_control = |token: &Value| {
            token["special"] == true
                || token["content"].as_str().is_some_and(|it| it.starts_with("<|"))
        };
        let is_plain = (self.normalizer.is_null() || self.normalizer["type"] == "NFC")
            && (split["behavior"] == "Isolated" && split["invert"] == false)
            && bytes["type"] == "ByteLevel"
            && (bytes["add_prefix_space"] == false && bytes["use_regex"] == false)
            && (self.model.ignore_merges && self.model.unk_token.is_none())
            && self.added_tokens.iter().all(is_control);
        let pattern = split["pattern"]["Regex"].as_str()?.strip_suffix(SPACES)?;
        Regex::new(&format!(r"\A(?:{pattern}|\s*[\r\n]+|\s+)")).ok().filter(|_| is_plain)
    }

    /// The tokens that go before and after a text.
    fn marks(&self) -> Option<[u32; 2]> {
        let [start, _, end] = self.post_processor["single"].as_array()?.as_slice() else {
            return None;
        };
        let token = |mark: &Value| {
            let name = mark["SpecialToken"]["id"].as_str()?;
            u32::deserialize(&self.post_processor["special_tokens"][name]["ids"][0]).ok()
        };
        Some([token(start)?, token(end)?])
    }
}

/// A byte that prints in Latin-1 stands for itself, and the others take U+0100 and up in turn.
fn letters() -> [char; 256] {
    let mut spare = '\u{100}'..;
    std::array::from_fn(|byte| match byte as u8 {
        printable @ (b'!'..=b'~' | 0xA1..=0xAC | 0xAE..) => char::from(printable),
        _ => spare.next().unwrap_or_default(),
    })
}
