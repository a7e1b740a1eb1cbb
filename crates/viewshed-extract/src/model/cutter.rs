//! Packs headings, paragraphs and table rows into passages.

use std::ops::Range;

use text_splitter::TextSplitter;

use super::shorten;
use super::table::Table;
use crate::{Excerpt, MAX_PASSAGE_CHARS, MAX_PASSAGES, Refusal};

const BETWEEN_CELLS: &str = " | ";
/// A table with a longer header is cut into bands of columns, or the header would crowd out rows.
const MAX_HEADER_CHARS: usize = MAX_PASSAGE_CHARS / 2;
/// The most that is repeated of one column's name, of a banner, or of the cell that names a row.
const MAX_NAME_CHARS: usize = MAX_PASSAGE_CHARS / 8;
/// Headings stay with the text below them, unless they take up more than this.
const MAX_LEAD_CHARS: usize = MAX_PASSAGE_CHARS / 4;

#[derive(Default)]
pub(super) struct Cutter {
    done: Vec<Excerpt>,
    location: Option<String>,
    context: String,
    /// The passage that is being filled.
    open: Option<Excerpt>,
    chars: usize,
    has_body: bool,
}

impl Cutter {
    /// Says where the text from here on stands. A passage takes the label of its first body text.
    pub fn label(&mut self, location: Option<String>, context: String) {
        (self.location, self.context) = (location, context);
    }

    /// Ends the open passage, unless it holds only the headings above the next one.
    pub fn end_section(&mut self) {
        if self.has_body || self.chars > MAX_LEAD_CHARS {
            self.flush();
        }
    }

    pub fn heading(&mut self, text: &str) {
        self.text("\n\n", text);
        self.has_body = false;
    }

    pub fn text(&mut self, separator: &str, text: &str) {
        if text.is_empty() {
            return;
        }
        let chars = length(text);
        if !self.fits(chars) {
            self.end_section();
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

    /// Keeps rows whole where it can, and repeats the header in each passage that they run into.
    pub fn table(&mut self, table: &Table, context: String) {
        self.context = context;
        let names: Vec<_> = table.header.iter().map(|name| shorten(name, MAX_NAME_CHARS)).collect();
        // What is not repeated in full is still said once.
        for (name, _) in table.header.iter().zip(&names).filter(|(name, short)| name != short) {
            self.text("\n\n", name);
        }
        let widths = (0..table.columns.len()).map(|at| names.get(at).map_or(0, |it| length(it)));
        for band in bands(&widths.collect::<Vec<_>>(), MAX_HEADER_CHARS) {
            // A later band starts with the first column again, which says whose row it is.
            let columns: Vec<_> = (band.start > 0).then_some(0).into_iter().chain(band).collect();
            self.band(table, &names, &columns);
        }
    }

    pub fn flush(&mut self) {
        (self.chars, self.has_body) = (0, false);
        let passage = self.open.take().filter(|it| it.text.contains(char::is_alphanumeric));
        self.done.extend(passage.filter(|_| self.done.len() <= MAX_PASSAGES));
    }

    pub fn finish(mut self) -> Result<Vec<Excerpt>, Refusal> {
        self.flush();
        if self.done.len() > MAX_PASSAGES {
            return Err(Refusal::unreadable(format!(
                "it has more than {MAX_PASSAGES} passages, so split it into several files"
            )));
        }
        Ok(self.done)
    }

    fn band(&mut self, table: &Table, names: &[String], columns: &[usize]) {
        let pick = |at: &usize| names.get(*at).map(String::as_str);
        let names: Vec<_> = columns.iter().filter_map(pick).collect();
        let header = names.join(BETWEEN_CELLS);
        let header_chars = length(&header);
        let is_later = columns.get(1).is_some_and(|&second| second > 1);
        let (mut banner, mut is_under_header) = (String::new(), false);
        for &row in &table.rows {
            if self.done.len() > MAX_PASSAGES {
                return;
            }
            let new_banner = table.banner(row).map(|text| shorten(text, MAX_NAME_CHARS));
            let cells = match table.banner(row) {
                Some(text) => vec![text],
                None => table.cells(row, columns),
            };
            if is_later && new_banner.is_none() && cells[1..].iter().all(|cell| cell.is_empty()) {
                continue;
            }
            let line = cells.join(BETWEEN_CELLS);
            let chars = length(&line);
            if new_banner.is_some() {
                banner.clear();
            }
            if is_under_header && self.fits(chars) {
                self.push("\n", &line);
            } else if header_chars + length(&banner) + chars + 4 <= MAX_PASSAGE_CHARS {
                if is_under_header {
                    self.flush();
                }
                self.block(&[&header, &banner, &line]);
                is_under_header = true;
            } else {
                match new_banner {
                    Some(_) => self.text("\n\n", &line),
                    None => self.long_row(&names, &cells),
                }
                is_under_header = false;
            }
            banner = new_banner.unwrap_or(banner);
        }
        if table.rows.is_empty() {
            self.block(&[&header]);
        }
    }

    /// Cuts a row that no passage can hold into small tables, each under its own columns' names.
    fn long_row(&mut self, names: &[&str], cells: &[&str]) {
        let name = |at: usize| names.get(at).copied();
        let key = shorten(cells[0], MAX_NAME_CHARS);
        let room = MAX_PASSAGE_CHARS - 2 * MAX_NAME_CHARS - 16;
        let widths: Vec<_> = (cells.iter().enumerate())
            .map(|(at, cell)| length(cell) + name(at).map_or(0, length) + BETWEEN_CELLS.len())
            .collect();
        for band in bands(&widths, room) {
            let lead = (band.start > 0).then_some(0);
            let header: Vec<_> = lead.into_iter().chain(band.clone()).filter_map(name).collect();
            let header = header.join(BETWEEN_CELLS);
            let lead = lead.map_or(String::new(), |_| format!("{key}{BETWEEN_CELLS}"));
            let line = cells[band.clone()].join(BETWEEN_CELLS);
            if band.len() > 1 || widths[band.start] <= room {
                self.block(&[&header, &(lead + &line)]);
                continue;
            }
            let room = MAX_PASSAGE_CHARS - length(&header) - length(&lead) - 4;
            for piece in TextSplitter::new(room).chunks(&line) {
                self.block(&[&header, &format!("{lead}{piece}")]);
            }
        }
    }

    /// Adds lines that stay together, and that an empty passage has room for.
    fn block(&mut self, lines: &[&str]) {
        let lines: Vec<_> = lines.iter().copied().filter(|line| !line.is_empty()).collect();
        let text = lines.join("\n");
        if !self.fits(length(&text)) {
            self.flush();
        }
        if !text.is_empty() {
            self.push("\n\n", &text);
        }
    }

    fn fits(&self, chars: usize) -> bool {
        self.chars + 2 + chars <= MAX_PASSAGE_CHARS
    }

    fn push(&mut self, separator: &str, text: &str) {
        let passage = self.open.get_or_insert_default();
        if !self.has_body {
            passage.location.clone_from(&self.location);
            passage.context.clone_from(&self.context);
        }
        if !passage.text.is_empty() {
            passage.text.push_str(separator);
            self.chars += separator.len();
        }
        passage.text.push_str(text);
        self.chars += length(text);
        self.has_body = true;
    }
}

/// Groups neighbouring columns so that no group of two or more is wider than `room`.
fn bands(widths: &[usize], room: usize) -> Vec<Range<usize>> {
    let (mut bands, mut used) = (Vec::<Range<usize>>::new(), 0);
    for (at, width) in widths.iter().map(|width| width + BETWEEN_CELLS.len()).enumerate() {
        match bands.last_mut() {
            Some(band) if used + width <= room => band.end += 1,
            _ => {
                bands.push(at..at + 1);
                used = 0;
            }
        }
        used += width;
    }
    bands
}

fn length(text: &str) -> usize {
    text.chars().count()
}
