//! An agent's Markdown, rewritten for programs that do not know which addresses may be links.

use std::ops::Range;

use foldhash::HashSet;
use itertools::Itertools;
use pulldown_cmark::{Event, LinkType, Options, Parser, Tag, TagEnd, TextMergeWithOffset};

use crate::bare_domains;

/// A rewrite can change how its neighbours are read, so the result is read again.
const READINGS: usize = 4;
/// Added to each limit that follows from the source's length, so that no short text meets one.
pub const ALLOWANCE: usize = 4 << 10;
/// Columns of indentation and markers at the start of a line, which bound how deep it is nested.
const MAX_INDENT: usize = 512;

/// Markdown that loads nothing, and links to no address but `links`. Any other is shown as code, an
/// image becomes a link, and raw HTML becomes text. With `None`, every address may be a link.
pub fn defuse(text: &str, links: Option<&[String]>) -> String {
    let allowed = Allowed(links.map(|all| all.iter().map(String::as_str).collect()));
    let mut current = text.to_owned();
    for _ in 0..READINGS {
        if !is_cheap_to_parse(&current) {
            break;
        }
        let next = rewritten(&current, &allowed);
        if next == current {
            return current;
        }
        current = next;
    }
    let fence = ticks_around(text, 3);
    format!("{fence}\n{text}\n{fence}")
}

/// `text` as a code span, in which nothing is markup.
pub(crate) fn code(text: &str) -> String {
    let (ticks, text) = (ticks_around(text, 1), text.replace(['\n', '\r'], " "));
    let pad = if text.contains('`') { " " } else { "" };
    format!("{ticks}{pad}{}{pad}{ticks}", text.replace('|', "\\|"))
}

fn ticks_around(text: &str, least: usize) -> String {
    let longest = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(least.max(longest + 1))
}

struct Allowed<'a>(Option<HashSet<&'a str>>);

impl Allowed<'_> {
    fn has(&self, address: &str) -> bool {
        self.0.as_ref().is_none_or(|all| all.contains(address))
    }

    /// The address in `word`, if a renderer might make a link of it and may not. One that
    /// `runs_on` into markup could be taken together with that.
    fn forbidden_in<'w>(&self, word: &'w str, runs_on: bool) -> Option<&'w str> {
        let address = word.trim_start_matches(['(', '"', '\'']);
        let address =
            address.trim_end_matches(|it: char| it.is_whitespace() || ".,;:!?)\"'".contains(it));
        let has_host_after = |mark| address.split_once(mark).is_some_and(|it| it.1.contains('.'));
        let is_address = address.contains("://")
            || address.contains("](")
            || address.to_ascii_lowercase().contains("www.")
            || has_host_after('@')
            || bare_domains::is_in(address);
        (is_address && self.0.is_some() && (runs_on || !self.has(address))).then_some(address)
    }

    /// Plain text as Markdown.
    fn plain(&self, text: &str, runs_on: bool) -> String {
        let word = |word: &str| {
            let runs_on = runs_on && !word.ends_with(char::is_whitespace);
            let address = self.forbidden_in(word, runs_on);
            match address.and_then(|it| Some((it, word.split_once(it)?))) {
                Some((it, (before, after))) => format!("{before}{}{after}", code(it)),
                None => escaped(word),
            }
        };
        text.split_inclusive(char::is_whitespace).map(word).collect()
    }

    fn has_forbidden(&self, text: &str, runs_on: bool) -> bool {
        text.split_inclusive(char::is_whitespace).any(|word| {
            self.forbidden_in(word, runs_on && !word.ends_with(char::is_whitespace)).is_some()
        })
    }

    fn link(&self, label: &str, address: &str) -> String {
        let shown = if label.is_empty() { address } else { label };
        if self.has(address) && !address.contains(['<', '>', '\\', '\n', '|']) {
            format!("[{}](<{address}>)", escaped(shown))
        } else if shown == address || address.is_empty() {
            code(shown)
        } else {
            format!("{} {}", self.plain(label, false), code(address))
        }
    }
}

fn escaped(text: &str) -> String {
    let marks = |letter| "\\`*_[]<~|&".contains(letter).then_some('\\').into_iter().chain([letter]);
    text.chars().flat_map(marks).collect()
}

fn rewritten(source: &str, allowed: &Allowed) -> String {
    let parser = Parser::new_ext(source, Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH);
    // Each use of a definition is written out in full, so the definition itself becomes text.
    let definitions = parser.reference_definitions().iter().map(|(_, it)| it.span.clone());
    let mut edits: Vec<(Range<usize>, String)> =
        definitions.map(|span| (span.clone(), allowed.plain(&source[span], false))).collect();
    let (mut events, mut is_code) = (TextMergeWithOffset::new(parser.into_offset_iter()), false);
    while let Some((event, mut span)) = events.next() {
        let is_image = matches!(event, Event::Start(Tag::Image { .. }));
        match event {
            Event::Start(Tag::CodeBlock(_)) => is_code = true,
            Event::End(TagEnd::CodeBlock) => is_code = false,
            Event::Html(html) | Event::InlineHtml(html) => {
                edits.push((span, allowed.plain(&html, false)));
            }
            Event::Text(text) if !is_code => {
                let runs_on = source[span.end..].starts_with(|next: char| !next.is_whitespace());
                // The closing marks of emphasis, as in `**address**`, add nothing to an address.
                let mut rest =
                    source[span.end..].chars().take(8).take_while(|it| !it.is_whitespace());
                let runs_on =
                    runs_on && (rest.clone().count() == 8 || !rest.all(|it| "*_~.,:".contains(it)));
                if allowed.has_forbidden(&text, runs_on) {
                    span.start -= usize::from(source[..span.start].ends_with('\\'));
                    edits.push((span, allowed.plain(&text, runs_on)));
                }
            }
            Event::Start(
                Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. },
            ) => {
                let (label, is_simple) = label_of(events.by_ref().map(|(event, _)| event));
                let is_whole =
                    matches!(link_type, LinkType::Inline | LinkType::Autolink | LinkType::Email);
                if is_image || !is_simple || !is_whole || !allowed.has(&dest_url) {
                    edits.push((span, allowed.link(&label, &dest_url)));
                }
            }
            _ => {}
        }
    }
    let (mut result, mut done) = (String::new(), 0);
    for (span, text) in edits.into_iter().sorted_by_key(|(span, _)| span.start) {
        result.extend([source.get(done..span.start).unwrap_or_default(), &text]);
        done = done.max(span.end);
    }
    result + &source[done..]
}

/// Reads to the end of a link. Returns its words, and whether it holds no image, link or HTML.
fn label_of<'a>(events: impl Iterator<Item = Event<'a>>) -> (String, bool) {
    let (mut label, mut is_simple, mut depth) = (String::new(), true, 0);
    for event in events {
        match event {
            Event::Start(Tag::Link { .. } | Tag::Image { .. }) => {
                (depth, is_simple) = (depth + 1, false);
            }
            Event::End(TagEnd::Link | TagEnd::Image) if depth == 0 => break,
            Event::End(TagEnd::Link | TagEnd::Image) => depth -= 1,
            Event::Text(text) | Event::Code(text) => label.push_str(&text),
            Event::InlineHtml(html) => {
                label.push_str(&html);
                is_simple = false;
            }
            Event::SoftBreak | Event::HardBreak => label.push(' '),
            _ => {}
        }
    }
    (label, is_simple)
}

/// The parser builds its whole tree before it writes a byte, fills each short row out to its
/// table's width, and walks every open list for each line. This errs toward plain text.
pub fn is_cheap_to_parse(source: &str) -> bool {
    let (mut cells, mut columns) = (0, 0);
    for line in source.lines() {
        if line.trim_matches([' ', '\t']).is_empty() {
            columns = 0;
            continue;
        }
        for row in line.split('\r') {
            if indent(row) > MAX_INDENT {
                return false;
            }
            if row.contains('-') && !row.contains(char::is_alphanumeric) {
                columns = columns.max(row.split('|').filter(|cell| cell.contains('-')).count());
            }
            cells += columns;
        }
    }
    cells <= source.chars().count() + ALLOWANCE
}

fn indent(line: &str) -> usize {
    let width = |byte| match byte {
        b' ' | b'>' => Some(1),
        b'\t' => Some(4),
        b'-' | b'+' | b'*' | b'.' | b')' | b'0'..=b'9' | 0x0b | 0x0c => Some(0),
        _ => None,
    };
    line.bytes().map_while(width).sum()
}
