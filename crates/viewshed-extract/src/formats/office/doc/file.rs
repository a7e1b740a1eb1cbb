//! Where a DOC file keeps its text, and the formatting of each stretch of it. [MS-DOC] has the
//! layouts. Places in the text count UTF-16 units.
//!
//! [MS-DOC]: https://learn.microsoft.com/openspecs/office_file_formats/ms-doc

use std::ops::Range;

use crate::Refusal;
use crate::formats::office::bytes::{byte, from, long, word};

const PAGE_BYTES: usize = 512;

pub(in crate::formats::office) struct Streams {
    pub main: Vec<u8>,
    pub table: Vec<u8>,
    pub data: Vec<u8>,
}

/// The parts of the text, by their order in it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Body = 0,
    Footnotes = 1,
    Margins = 2,
    Endnotes = 5,
    TextBoxes = 6,
}

/// The tables, by their order in the file's head.
#[derive(Clone, Copy)]
pub(super) enum Table {
    Styles = 1,
    FootnoteMarks = 2,
    Footnotes = 3,
    Margins = 11,
    CharacterPages = 12,
    ParagraphPages = 13,
    Fonts = 15,
    Pieces = 33,
    Shapes = 40,
    EndnoteMarks = 46,
    Endnotes = 47,
    TextBoxes = 56,
    Lists = 73,
    ListUses = 74,
}

/// A stretch of the text that is stored in one place.
struct Piece {
    places: Range<usize>,
    offset: usize,
    unit_bytes: usize,
    /// Formatting that a quick save added.
    changes: Vec<u8>,
}

/// Formatting, by the offsets of the text that has it.
type Runs<'a> = Vec<(Range<usize>, &'a [u8])>;

pub(super) struct File<'a> {
    pub streams: &'a Streams,
    pub text: Vec<u16>,
    pieces: Vec<Piece>,
    characters: Runs<'a>,
    paragraphs: Runs<'a>,
}

impl<'a> File<'a> {
    pub fn open(streams: &'a Streams) -> Result<Self, Refusal> {
        let (text, pieces, characters, paragraphs) = Default::default();
        let mut file = Self { streams, text, pieces, characters, paragraphs };
        file.read_text().ok_or_else(|| Refusal::damaged("some of its text is missing"))?;
        let lost = || Refusal::damaged("its formatting is missing");
        file.characters = file.runs(Table::CharacterPages).ok_or_else(lost)?;
        file.paragraphs = file.runs(Table::ParagraphPages).ok_or_else(lost)?;
        Ok(file)
    }

    pub fn part(&self, part: Part) -> Range<usize> {
        let length = |index| long(&self.streams.main, 0x4C + 4 * index);
        let start = (0..part as usize).map(length).sum();
        start..start + length(part as usize)
    }

    /// A table's length, and everything from its start.
    pub fn open_ended(&self, table: Table) -> (usize, &'a [u8]) {
        let entry = from(&self.streams.main, 0x9A + 8 * table as usize);
        (long(entry, 4), from(&self.streams.table, long(entry, 0)))
    }

    pub fn table(&self, table: Table) -> &'a [u8] {
        let (length, rest) = self.open_ended(table);
        rest.get(..length).unwrap_or_default()
    }

    pub fn entries(
        &self,
        table: Table,
        size: usize,
    ) -> impl Iterator<Item = (Range<usize>, &'a [u8])> + use<'a> {
        entries(self.table(table), size)
    }

    /// The stretches that a table cuts a part into.
    pub fn stories(&self, part: Part, table: Table, size: usize) -> Vec<Range<usize>> {
        let (part, mut end) = (self.part(part), 0);
        let within = |(range, _): (Range<usize>, _)| {
            let start = range.start.max(end);
            end = range.end.max(start);
            part.start + start..part.end.min(part.start + end)
        };
        self.entries(table, size).map(within).collect()
    }

    /// The changes that format a character, and the place at which others may take over.
    pub fn character_changes(&self, place: usize) -> ([&[u8]; 2], usize) {
        self.changes(&self.characters, place)
    }

    /// The first starts with the paragraph's style.
    pub fn paragraph_changes(&self, last_place: usize) -> [&[u8]; 2] {
        self.changes(&self.paragraphs, last_place).0
    }

    fn changes<'s>(&'s self, runs: &'s Runs, place: usize) -> ([&'s [u8]; 2], usize) {
        let piece = &self.pieces[self.pieces.partition_point(|piece| piece.places.end <= place)];
        let offset = piece.offset + (place - piece.places.start) * piece.unit_bytes;
        let run = runs.get(runs.partition_point(|(offsets, _)| offsets.end <= offset));
        let Some((offsets, changes)) = run.filter(|(offsets, _)| offsets.contains(&offset)) else {
            return ([&[], &piece.changes], place + 1);
        };
        let end = place + (offsets.end - offset).div_ceil(piece.unit_bytes);
        ([changes, &piece.changes], end.min(piece.places.end))
    }

    fn read_text(&mut self) -> Option<()> {
        let (mut table, mut saved) = (self.table(Table::Pieces), Vec::new());
        while table.first() == Some(&1) {
            let changes;
            (changes, table) = table.get(3..)?.split_at_checked(word(table, 1))?;
            saved.push(changes);
        }
        for (places, piece) in entries(table.get(5..)?.get(..long(table, 1))?, 8) {
            let (offset, change) = (long(piece, 2), word(piece, 6));
            let is_narrow = offset & 1 << 30 != 0;
            let (offset, unit_bytes) =
                if is_narrow { ((offset ^ 1 << 30) / 2, 1) } else { (offset, 2) };
            let bytes = self.streams.main.get(offset..)?.get(..places.len() * unit_bytes)?;
            if places.start != self.text.len() || places.end > self.streams.main.len() {
                return None;
            } else if is_narrow {
                self.text.extend(
                    encoding_rs::WINDOWS_1252.decode_without_bom_handling(bytes).0.encode_utf16(),
                );
            } else {
                self.text.extend(bytes.as_chunks().0.iter().map(|&pair| u16::from_le_bytes(pair)));
            }
            let changes = match change & 1 {
                0 => short_change(change),
                _ => saved.get(change >> 1)?.to_vec(),
            };
            self.pieces.extend((!places.is_empty()).then_some(Piece {
                places,
                offset,
                unit_bytes,
                changes,
            }));
        }
        (self.part(Part::Body).end <= self.text.len()).then_some(())
    }

    fn runs(&self, table: Table) -> Option<Runs<'a>> {
        let is_paragraphs = matches!(table, Table::ParagraphPages);
        let (size, mut runs) = (if is_paragraphs { 13 } else { 1 }, Vec::new());
        for (_, number) in self.entries(table, 4) {
            let page = from(&self.streams.main, (long(number, 0) & 0x3F_FFFF) * PAGE_BYTES);
            let page = page.get(..PAGE_BYTES)?;
            let index = page.get(..4 + (4 + size) * byte(page, PAGE_BYTES - 1))?;
            for (offsets, entry) in entries(index, size) {
                let at = 2 * byte(entry, 0);
                let (start, length) = match byte(page, at) {
                    _ if at == 0 => (0, 0),
                    length if !is_paragraphs => (at + 1, length),
                    0 => (at + 2, 2 * byte(page, at + 1)),
                    half => (at + 1, 2 * half - 1),
                };
                runs.push((offsets, page.get(start..PAGE_BYTES.min(start + length))?));
            }
        }
        runs.sort_by_key(|(offsets, _)| offsets.start);
        Some(runs)
    }
}

/// A table of boundaries, followed by `size` bytes for each stretch between two of them.
fn entries(table: &[u8], size: usize) -> impl Iterator<Item = (Range<usize>, &[u8])> {
    let count = table.len().saturating_sub(4) / (4 + size);
    (0..count).map(move |at| {
        let places = long(table, 4 * at)..long(table, 4 * at + 4);
        (places, &table[4 * (count + 1) + at * size..][..size])
    })
}

/// The long form of a change that a piece holds in two bytes, if it matters here.
fn short_change(change: usize) -> Vec<u8> {
    let code: u16 = match change >> 1 & 0x7F {
        0x18 => 0x2416,
        0x19 => 0x2417,
        0x41 => 0x0800,
        0x57 => 0x0837,
        0x5C => 0x083C,
        0x68 => 0x2A48,
        _ => return Vec::new(),
    };
    [&code.to_le_bytes()[..], &[(change >> 8) as u8]].concat()
}
