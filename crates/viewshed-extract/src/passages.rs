//! Packs headings, paragraphs and table rows into passages.

use text_splitter::TextSplitter;
use unicode_normalization::UnicodeNormalization;

use crate::{Excerpt, MAX_PASSAGE_CHARS, MAX_PASSAGES, Refusal};

const MAX_LOCATION_CHARS: usize = 120;

/// A longer header would crowd out the rows that it is repeated above.
const MAX_HEADER_CHARS: usize = MAX_PASSAGE_CHARS / 4;

#[derive(Default)]
pub(crate) struct Passages {
    done: Vec<Excerpt>,
    location: Option<String>,
    /// Pages, slides and sheets are cited as such. Other documents are cited by heading.
    has_parts: bool,
    text: String,
    chars: usize,
    has_body: bool,
}

impl Passages {
    /// Starts a page, slide or sheet. No passage spans two.
    pub fn part(&mut self, location: &str) {
        self.flush();
        self.has_parts = true;
        self.location = Some(shorten(&one_line(location), MAX_LOCATION_CHARS));
    }

    /// Starts a passage, unless the open one holds only the headings above this one.
    pub fn heading(&mut self, text: &str) {
        let text = one_line(text);
        if text.is_empty() {
            return;
        }
        if self.has_body {
            self.flush();
        }
        self.append("\n\n", &text);
        self.has_body = false;
        if !self.has_parts {
            self.location = Some(shorten(&format!("section {text}"), MAX_LOCATION_CHARS));
        }
    }

    pub fn paragraph(&mut self, text: &str) {
        self.append("\n\n", &clean(text));
    }

    /// Keeps rows whole, and repeats the header in each passage that the table runs into.
    pub fn table(&mut self, rows: impl IntoIterator<Item = Vec<String>>) {
        let mut header: Option<String> = None;
        let mut separator = "\n\n";
        for row in rows {
            let mut cells: Vec<_> = row.iter().map(|cell| one_line(cell)).collect();
            while cells.pop_if(|cell| cell.is_empty()).is_some() {}
            if cells.is_empty() {
                continue;
            }
            let line = cells.join(" | ");
            let chars = line.chars().count();
            match &header {
                Some(header) if !self.fits(chars) && header.chars().count() <= MAX_HEADER_CHARS => {
                    self.flush();
                    self.append(separator, header);
                    self.has_body = false;
                }
                // A row with one filled cell is a title above the header.
                None if cells.iter().filter(|cell| !cell.is_empty()).count() > 1 => {
                    header = Some(line.clone());
                }
                _ => {}
            }
            self.append(separator, &line);
            separator = "\n";
        }
    }

    pub fn finish(mut self) -> Result<Vec<Excerpt>, Refusal> {
        self.flush();
        match self.done.len() {
            0 => Err(Refusal::NoText),
            1..=MAX_PASSAGES => Ok(self.done),
            _ => Err(Refusal::unreadable(format!(
                "it has more than {MAX_PASSAGES} passages, so split it into several files"
            ))),
        }
    }

    fn fits(&self, chars: usize) -> bool {
        self.chars + 2 + chars <= MAX_PASSAGE_CHARS
    }

    fn append(&mut self, separator: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        let chars = text.chars().count();
        if !self.fits(chars) && (self.has_body || self.chars > MAX_HEADER_CHARS) {
            self.flush();
        }
        if self.fits(chars) {
            return self.push(separator, text);
        }
        // Split at sentences, leaving room for a heading that waits for its first paragraph.
        let splitter = TextSplitter::new(MAX_PASSAGE_CHARS - 2 - self.chars);
        for (number, piece) in splitter.chunks(text).enumerate() {
            if number > 0 {
                self.flush();
            }
            self.push(separator, piece);
        }
    }

    fn push(&mut self, separator: &str, text: &str) {
        if !self.text.is_empty() {
            self.text.push_str(separator);
            self.chars += separator.len();
        }
        self.text.push_str(text);
        self.chars += text.chars().count();
        self.has_body = true;
    }

    fn flush(&mut self) {
        let text = std::mem::take(&mut self.text);
        (self.chars, self.has_body) = (0, false);
        if text.contains(char::is_alphanumeric) && self.done.len() <= MAX_PASSAGES {
            self.done.push(Excerpt { location: self.location.clone(), text });
        }
    }
}

/// Composes accents, drops invisible characters and empty lines, and collapses runs of spaces.
pub(crate) fn clean(text: &str) -> String {
    let is_invisible = |c: char| {
        (c.is_control() && !c.is_whitespace()) || matches!(c, '\u{AD}' | '\u{200B}' | '\u{FEFF}')
    };
    let visible: String = text.chars().filter(|&c| !is_invisible(c)).nfc().collect();
    let lines = visible.split(['\n', '\r']);
    let lines = lines.map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    lines.filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n")
}

fn one_line(text: &str) -> String {
    clean(text).replace('\n', " ")
}

pub(crate) fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
