//! Taking out of a server's error whatever it repeats of what it was sent.
//!
//! An agent's owner reads its errors, and may read neither a person's message, nor a passage, nor
//! the key. The common words of errors always stay, so that their absence tells nothing of a message.

use std::fmt::Write;

use itertools::Itertools;
use serde_json::{Map, Value};
use url::Url;

const GAP: &str = "…";
const MAX_TERMS: usize = 80;
const MAX_TERM_BYTES: usize = 80;
/// A longer run of letters and digits is a key, an id or encoded text.
const MAX_WORD_BYTES: usize = 20;
/// Shorter parts of a secret stand in any text by chance.
const TELLING_PART: usize = 4;
/// So many words in the order in which they were sent are an echo, however common each is.
const ECHO: usize = 3;

const COMMON_WORDS: &str = "a access account after again allowed alternate an and api are argument \
    arguments array assistant at authentication auto available back bad balance be been billing \
    body busy but by call called calling calls can cannot capacity chat check choice code \
    completion completions content context could credit credits current deployment details do \
    does due effort empty enable enabled engine error exceed exceeded exceeds exist expected \
    extra failed field filter filtered flag for forbidden format found from function functions \
    gateway has have however id in incorrect increase increasing input inputs instead insufficient \
    internal invalid is it jinja json key large later length limit limited load loading long low \
    management many max maximum memory message messages method min minute missing mode model \
    models must name no none not null object of on only or out output overloaded param parameter \
    parameters parse parser pass passed per permission permitted plan please policy process \
    processing prompt properties provided provider quota rate reached reasoning reduce request \
    requested requests required requires resource response responses resulted retry role roles s \
    schema seconds server service set signature size stream string subscription supplied support \
    supported system temperature template that the thinking this thought time timeout to token \
    tokens too tool tools try type unauthorized unavailable unexpected unknown unrecognized \
    unsupported upstream use user v1 valid validation value values was when while window with you \
    your";

pub(super) struct Private {
    /// In lower case, as is all that is compared.
    secrets: Vec<String>,
    /// Every word that was sent, with a space on each side. None if only the secrets are private.
    sent: Option<String>,
    /// The model's name and the names of the request's fields.
    harmless: Vec<String>,
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty())
}

fn gather(value: &Value, sent: &mut String) {
    match value {
        Value::Array(items) => items.iter().for_each(|item| gather(item, sent)),
        Value::Object(fields) => fields.iter().for_each(|(name, value)| {
            gather(&name.as_str().into(), sent);
            gather(value, sent);
        }),
        Value::String(text) => words(&text.to_lowercase()).for_each(|word| {
            let _ = write!(sent, "{word} ");
        }),
        other => {
            let _ = write!(sent, "{other} ");
        }
    }
}

impl Private {
    pub fn new(secrets: &[String], request: Option<(&Map<String, Value>, &Url)>) -> Self {
        let secrets = secrets.iter().flat_map(|secret| secret.split_whitespace());
        let (secrets, mut harmless) = (secrets.map(str::to_lowercase).collect(), Vec::new());
        let sent = request.map(|(body, url)| {
            let model = body.get("model").and_then(Value::as_str);
            harmless.extend(body.keys().map(String::as_str).chain(model).map(str::to_lowercase));
            let mut sent = String::from(" ");
            body.values().chain([&url.as_str().into()]).for_each(|it| gather(it, &mut sent));
            sent
        });
        Self { secrets, sent, harmless }
    }

    /// `may_have_written` if the model may have begun its answer. The error may then quote words
    /// that were never sent or received, so only common ones stay, as they do after a quotation mark.
    pub fn left_out_of(&self, error: &str, may_have_written: bool) -> String {
        let is_space = |letter: char| letter.is_whitespace() || letter.is_control();
        let terms = error.split(is_space).filter(|it| !it.is_empty()).take(MAX_TERMS).collect_vec();
        let lower = terms.iter().map(|term| term.to_lowercase()).collect_vec();
        let mut stays = lower.iter().map(|term| !self.may_be_secret(term)).collect_vec();
        if let Some(sent) = &self.sent {
            let mut only_common = may_have_written;
            for (term, stays) in lower.iter().zip(&mut stays) {
                only_common |= opens_quotation(term);
                *stays = *stays && (self.is_common(term) || (!only_common && is_new(term, sent)));
            }
            let placed = lower.iter().enumerate().filter(|(_, term)| term.len() <= MAX_TERM_BYTES);
            let placed = placed.flat_map(|(at, term)| words(term).map(move |word| (at, word)));
            for run in placed.collect_vec().windows(ECHO) {
                let spans_terms = run[0].0 != run[ECHO - 1].0;
                if spans_terms
                    && sent.contains(&format!(" {} ", run.iter().map(|it| it.1).join(" ")))
                {
                    run.iter().for_each(|(at, _)| stays[*at] = false);
                }
            }
        }
        let shown =
            terms.into_iter().zip(stays).map(|(term, stays)| if stays { term } else { GAP });
        shown.dedup_by(|one, next| *one == GAP && *next == GAP).join(" ")
    }

    fn may_be_secret(&self, term: &str) -> bool {
        let bare = term.trim_matches(|letter: char| !letter.is_alphanumeric());
        let is_part = |word: &str, secret: &str| {
            word.len() >= TELLING_PART && secret.contains(word) && !is_common_word(word)
        };
        term.len() > MAX_TERM_BYTES
            || term.contains("**")
            || words(term).any(|word| word.len() > MAX_WORD_BYTES)
            || self.secrets.iter().any(|secret| {
                bare == secret.as_str()
                    || (secret.len() >= TELLING_PART && term.contains(secret.as_str()))
                    || words(term).any(|word| is_part(word, secret))
            })
    }

    fn is_common(&self, term: &str) -> bool {
        let bare = term.trim_matches(|letter: char| letter.is_ascii_punctuation());
        self.harmless.iter().any(|name| name == bare)
            || (term.is_ascii() && words(term).all(is_common_word))
    }
}

fn is_common_word(word: &str) -> bool {
    COMMON_WORDS.split(' ').any(|common| common == word)
}

/// Whether it is plain, and no part of it was sent. Escapes would hide that one was.
fn is_new(term: &str, sent: &str) -> bool {
    term.is_ascii()
        && !term.contains(['\\', '%', '&', '@'])
        && !term.contains("://")
        && words(term).all(|word| is_common_word(word) || !sent.contains(word))
}

/// An apostrophe within a word opens none.
fn opens_quotation(term: &str) -> bool {
    let mut neighbours = [' '].into_iter().chain(term.chars()).tuple_windows();
    term.contains(['"', '`', '{', '“', '‘', '«'])
        || neighbours.any(|(before, letter)| letter == '\'' && !before.is_alphanumeric())
}
