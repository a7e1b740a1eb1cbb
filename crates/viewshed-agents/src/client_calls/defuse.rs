//! Markdown in which nothing is an image, and only given addresses can become links.
//!
//! The client's renderer is unknown: it may link bare addresses, take HTML, and disagree with any
//! parser of ours on what is code. So the rules go by words and hold everywhere. They only add to
//! the text, and mostly a space, which leaves the meaning of code alone. The one exception is a
//! bare domain, which `user.address.id` would pass for: it stays where code is beyond doubt.

use std::ops::Range;

use foldhash::HashSet;
use linkify::LinkFinder;

use crate::bare_domains::{self, CLOSERS};

/// Entities that could spell an address.
const ENTITIES: [&str; 8] =
    ["#", "colon;", "period;", "sol;", "bsol;", "commat;", "quest;", "num;"];

/// Any other address comes out as `https[:]//example[.]com`, and a link, an image or a tag that
/// could lead to one is broken with a space. Without `allowed`, any address may be a link.
pub fn defuse(text: &str, allowed: Option<&[String]>) -> String {
    let allowed = allowed.map(|all| all.iter().map(String::as_str).collect());
    let shown = String::with_capacity(text.len());
    let mut pass =
        Pass { text, allowed, shown, has_definition: false, has_macro: false, fence: None };
    let mut start = 0;
    for line in text.split_inclusive(['\n', '\r']) {
        pass.fence = fence_at(line, pass.fence);
        for word in line.split_inclusive(is_gap) {
            pass.word(start..start + word.len());
            start += word.len();
        }
    }
    pass.shown
}

/// The indentation of the fence that any renderer has `line` under, given that of the line before.
/// Only a fence that names its language counts, since another may be the end of an earlier one.
fn fence_at(line: &str, open: Option<usize>) -> Option<usize> {
    let words = line.trim_start_matches(' ');
    let indent = line.len() - words.len();
    if !["```", "~~~"].iter().any(|fence| words.trim_start().starts_with(fence)) {
        return open.filter(|open| indent >= *open || words.chars().all(is_gap));
    }
    let language = words.strip_prefix("```")?.trim_end_matches(is_gap);
    let is_name = !language.is_empty()
        && language.chars().all(|it| it.is_ascii_alphanumeric() || "+#-".contains(it));
    (is_name && indent < 4).then_some(indent)
}

/// The start of `draft` whose defusing no later text can change.
pub fn settled(draft: &str) -> &str {
    let last_word = draft.trim_end_matches(|letter| !is_gap(letter)).len();
    // Every rule begins at a punctuation mark.
    let unsure = draft[last_word..].find(|letter: char| letter.is_ascii_punctuation());
    let mut end = unsure.map_or(draft.len(), |at| last_word + at);
    let mut whole_words = &draft[..last_word];
    // A destination may stand apart from what opens it, and has not ended yet.
    while ["](", "]:"].iter().any(|it| whole_words.trim_end_matches(is_lead_in).ends_with(it)) {
        whole_words = whole_words.trim_end_matches(is_lead_in).trim_end_matches(|it| !is_gap(it));
        end = whole_words.len();
    }
    draft[..end].trim_end_matches(is_gap)
}

fn is_gap(letter: char) -> bool {
    matches!(letter, ' ' | '\t' | '\n' | '\r')
}

/// What may stand before a link's destination, a quotation's marker included.
fn is_lead_in(letter: char) -> bool {
    letter.is_whitespace() || letter.is_control() || matches!(letter, '>' | '\u{feff}')
}

struct Pass<'a> {
    text: &'a str,
    allowed: Option<HashSet<&'a str>>,
    shown: String,
    /// Whether a `[label]: address` has been kept, which any later `![label]` could use.
    has_definition: bool,
    /// Whether the likes of `vec![` has been kept, which any later destination could make an image.
    has_macro: bool,
    /// As [`fence_at`] gives it for this line.
    fence: Option<usize>,
}

impl Pass<'_> {
    fn word(&mut self, Range { start, end }: Range<usize>) {
        let (text, mut done) = (self.text, start);
        let word = &text[start..end];
        let may_have_one =
            self.allowed.as_ref().is_some_and(|all| !all.is_empty()) && word.contains([':', '@']);
        for link in may_have_one.then(|| LinkFinder::new().links(word)).into_iter().flatten() {
            if start + link.start() < done || !self.allows(link.as_str()) {
                continue;
            }
            self.other(done..start + link.start());
            let rest = text[start + link.end()..end].trim_start_matches(CLOSERS);
            done = end - rest.len();
            self.shown.push_str(&text[start + link.start()..done]);
            // A renderer that links bare addresses would take in the rest of the word.
            let is_label =
                rest.strip_prefix("](").is_some_and(|to| self.is_allowed_destination(to));
            if !is_label && rest.starts_with(|letter| !is_gap(letter)) {
                self.shown.push(' ');
            }
        }
        self.other(done..end);
    }

    /// A part of a word that holds no allowed address.
    fn other(&mut self, range: Range<usize>) {
        let (text, is_address) =
            (self.text, self.allowed.is_some() && holds_address(&self.text[range.clone()]));
        for (at, letter) in text[range.clone()].char_indices() {
            let (before, after) =
                (&text[..range.start + at], &text[range.start + at + letter.len_utf8()..]);
            let may_be_linked = self.allowed.is_some() && self.fence.is_none();
            match letter {
                '.' if is_address && after.starts_with(char::is_alphanumeric) => {
                    self.shown.push_str("[.]");
                }
                '.' if may_be_linked && bare_domains::has_last_dot_between(before, after) => {
                    self.shown.push_str("[.]")
                }
                ':' if is_address && after.starts_with(['/', '\\']) => self.shown.push_str("[:]"),
                _ => self.shown.push(letter),
            }
            let must_break = match letter {
                '!' if after.starts_with('[') => self.opens_image(before),
                '!' => is_address && after.starts_with(['.', ':']),
                ']' if after.starts_with(['(', ':']) => self.opens_other_destination(after),
                '<' => self.opens_tag(after) || may_be_linked && opens_html_block(before, after),
                '&' if self.allowed.is_some() => {
                    ENTITIES.iter().any(|entity| after.starts_with(entity))
                }
                _ => false,
            };
            if must_break {
                self.shown.push(' ');
            }
        }
    }

    fn allows(&self, address: &str) -> bool {
        self.allowed.as_ref().is_none_or(|all| all.contains(address))
    }

    /// Whether the `![` after `before` is to be made a link.
    fn opens_image(&mut self, before: &str) -> bool {
        let is_code = before.ends_with(|it: char| it.is_ascii_alphanumeric() || it == '#');
        self.has_macro |= is_code && !self.has_definition;
        !is_code || self.has_definition
    }

    /// Whether the `(` or `:` that `text` starts with could lead to another site, and may not.
    fn opens_other_destination(&mut self, text: &str) -> bool {
        let to = text[1..].trim_start_matches(is_lead_in);
        let is_scheme = |letter: char| letter.is_ascii_alphanumeric() || "+-.".contains(letter);
        let mut past_scheme = to.trim_start_matches(is_scheme).chars();
        let may_leave = match past_scheme.next() {
            Some(':') => past_scheme.next().is_some_and(|letter| !is_gap(letter)),
            Some('\\' | '&') => true,
            _ => to.starts_with(['/', '<']),
        };
        let is_kept = may_leave && self.is_allowed_destination(to);
        self.has_definition |= is_kept && text.starts_with(':');
        may_leave && !is_kept
    }

    fn is_allowed_destination(&self, to: &str) -> bool {
        let end = to.find(|letter| is_gap(letter) || "()]".contains(letter)).unwrap_or(to.len());
        let is_whole = self.allowed.is_none() || !to[end..].starts_with(['(', ']']);
        !self.has_macro && is_whole && self.allows(&to[..end])
    }

    /// Whether a `<` before `text` could open an autolink, or a tag that loads or leads somewhere.
    fn opens_tag(&self, text: &str) -> bool {
        let end = text.find(|letter| is_gap(letter) || "<>".contains(letter)).unwrap_or(text.len());
        let (inside, is_closed) = (&text[..end], text[end..].starts_with('>'));
        let rest = inside.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '-');
        let name = &inside[..inside.len() - rest.len()];
        let is_any_of = |names: &[&str]| names.iter().any(|it| name.eq_ignore_ascii_case(it));
        match &self.allowed {
            None => {
                return is_any_of(&["img", "image", "video"]) && !(is_closed && rest.is_empty());
            }
            Some(all) if is_closed && all.contains(inside) => return false,
            Some(_) => {}
        }
        let is_bare = is_closed && matches!(rest, "" | "/") || rest.starts_with([',', ';']);
        let is_code = is_any_of(&["script", "style"]);
        name.starts_with(char::is_alphabetic) && (is_code || !is_bare)
            || inside.contains([':', '@'])
    }
}

/// Whether a `<` here could begin a block of HTML, in which a fence would open no code.
fn opens_html_block(before: &str, after: &str) -> bool {
    let before =
        before.trim_end_matches(|it: char| it.is_ascii_digit() || " \t>-+*.)".contains(it));
    let past_name = after.trim_start_matches(|it: char| it.is_ascii_alphanumeric() || it == '-');
    let is_tag = past_name.len() < after.len() && !past_name.starts_with([':', '@', '.', '_', '+']);
    (before.is_empty() || before.ends_with(['\n', '\r']))
        && (is_tag || after.starts_with(['/', '!', '?']))
}

fn holds_address(part: &str) -> bool {
    if !part.contains(['.', '/']) {
        return false;
    }
    let plain = part.replace('\\', "").to_ascii_lowercase();
    let is_domain =
        |text: &str| text.split('.').skip(1).any(|it| it.starts_with(char::is_alphabetic));
    plain.contains("//")
        || plain.contains("www.")
        || plain.split_once('@').is_some_and(|(user, host)| !user.is_empty() && is_domain(host))
}
