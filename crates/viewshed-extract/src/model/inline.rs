//! The rules for text within a line.

use std::borrow::Cow;

use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

/// Raised letters that belong to their number or word, as in 1st, 2ème and Mme.
const RAISED_ENDINGS: [&str; 13] =
    ["st", "nd", "rd", "th", "e", "er", "re", "ère", "ème", "me", "º", "ª", "TM"];

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Script {
    #[default]
    Normal,
    Super,
    Sub,
}

impl Script {
    /// Of text that is so far above the line.
    pub fn of_offset(offset: i32) -> Self {
        match offset {
            1.. => Self::Super,
            0 => Self::Normal,
            ..0 => Self::Sub,
        }
    }
}

/// Joins runs of text so that a raised or lowered one never becomes part of a number: `10^5`.
#[derive(Debug, Default)]
pub(crate) struct Inline {
    text: String,
    script: Script,
    /// The raised or lowered text so far, which may arrive in several runs.
    shifted: String,
    needs_gap: bool,
    /// Whether every run with a word in it was bold, once there is one.
    is_bold: Option<bool>,
}

impl Inline {
    pub fn push(&mut self, text: &str) {
        self.push_as(Script::Normal, text);
    }

    pub fn push_as(&mut self, script: Script, text: &str) {
        if text.is_empty() {
            return;
        }
        if script != self.script {
            self.settle();
            self.script = script;
        }
        if script != Script::Normal {
            return self.shifted.push_str(text);
        }
        if std::mem::take(&mut self.needs_gap) && text.starts_with(char::is_alphanumeric) {
            self.text.push(' ');
        }
        self.text.push_str(text);
    }

    /// Adds a run, and notes its weight.
    pub fn push_run(&mut self, script: Script, is_bold: bool, text: &str) {
        if text.contains(char::is_alphanumeric) {
            self.is_bold = Some(is_bold && self.is_bold != Some(false));
        }
        self.push_as(script, text);
    }

    pub fn is_bold(&self) -> bool {
        self.is_bold == Some(true)
    }

    /// Returns the text, and starts afresh.
    pub fn take(&mut self) -> String {
        self.settle();
        std::mem::take(self).text
    }

    fn settle(&mut self) {
        let shifted = std::mem::take(&mut self.shifted);
        let core = shifted.trim();
        let is_word = core.trim_start_matches(['-', '−', '+']).chars().all(char::is_alphanumeric);
        let stands_alone = !core.contains(char::is_alphanumeric) || core.starts_with(['[', '(']);
        let is_plain = stands_alone
            || match self.script {
                Script::Super => RAISED_ENDINGS.contains(&core),
                // H2O is searched for as it is typed.
                _ => is_word && self.text.ends_with(char::is_alphabetic),
            };
        if is_plain {
            return self.text.push_str(&shifted);
        }
        let sign = if self.script == Script::Super { '^' } else { '_' };
        let (open, close) = if is_word { ("", "") } else { ("(", ")") };
        let space = if shifted.ends_with(char::is_whitespace) { " " } else { "" };
        self.text.push_str(&format!("{sign}{open}{core}{close}{space}"));
        self.needs_gap = is_word && space.is_empty();
    }
}

/// Composes accents, drops invisible characters and empty lines, and collapses runs of spaces.
pub(crate) fn clean(text: &str) -> String {
    collapse(text, '\n')
}

/// As [`clean`], with spaces for line breaks.
pub(crate) fn one_line(text: &str) -> String {
    collapse(text, ' ')
}

pub(super) fn clean_keeping_spaces(text: &str) -> String {
    let text = visible(text);
    let lines: Vec<_> = text.lines().map(str::trim_end).collect();
    lines.join("\n").trim_matches('\n').to_owned()
}

pub(crate) fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

fn collapse(text: &str, line_break: char) -> String {
    let mut out = String::with_capacity(text.len());
    for line in visible(text).split(['\n', '\r', '\u{B}', '\u{2028}', '\u{2029}']) {
        let mut gap = line_break;
        for word in line.split_whitespace() {
            if !out.is_empty() {
                out.push(gap);
            }
            out.push_str(word);
            gap = ' ';
        }
    }
    out
}

fn visible(text: &str) -> Cow<'_, str> {
    let is_invisible = |c: char| {
        (c.is_control() && !c.is_whitespace()) || matches!(c, '\u{AD}' | '\u{200B}' | '\u{FEFF}')
    };
    if !text.contains(is_invisible) && is_nfc_quick(text.chars()) == IsNormalized::Yes {
        return Cow::Borrowed(text);
    }
    Cow::Owned(text.chars().filter(|&c| !is_invisible(c)).nfc().collect())
}
