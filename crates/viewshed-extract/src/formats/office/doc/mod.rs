//! DOC, from Word 97 on. office_oxide reads this format too, but without its lists' labels.

mod file;
mod lists;
mod properties;

use std::collections::HashMap;
use std::ops::Range;

use super::bytes::{long, word};
use super::numbering::{Counts, Numbering};
use crate::Refusal;
use crate::model::story::Story;
use crate::model::{Document, Flow, Margins, Numeral};
pub(super) use file::Streams;
use file::{File, Part, Table};
use properties::{Look, Styles};

/// The first stories among the page headers are the lines above footnotes.
const SEPARATORS: usize = 6;

const NOTE_MARK: u16 = 0x02;
const CELL_END: u16 = 0x07;
const PAGE_END: u16 = 0x0C;
const PARAGRAPH_END: u16 = 0x0D;
const FIELD_START: u16 = 0x13;
const FIELD_RESULT: u16 = 0x14;
const FIELD_END: u16 = 0x15;
const HARD_HYPHEN: u16 = 0x1E;

pub(super) fn read(streams: &Streams, out: &mut Document) -> Result<(), Refusal> {
    let file = File::open(streams)?;
    let mut reader = Reader {
        styles: Styles::new(&file),
        numbering: lists::numbering(&file),
        counts: Counts::default(),
        asides: asides(&file),
        notes: [0; 2],
        file: &file,
    };
    let body = reader.story(file.part(Part::Body));
    let mut margins = Margins::default();
    for range in file.stories(Part::Margins, Table::Margins, 0).into_iter().skip(SEPARATORS) {
        margins.add(&reader.story(range));
    }
    margins.write(body, out);
    Ok(())
}

/// Footnotes, endnotes and text boxes, by where the body refers to them.
fn asides(file: &File) -> HashMap<usize, Vec<(Part, Range<usize>)>> {
    let mut all: HashMap<_, Vec<_>> = HashMap::new();
    for (part, marks, texts) in [
        (Part::Footnotes, Table::FootnoteMarks, Table::Footnotes),
        (Part::Endnotes, Table::EndnoteMarks, Table::Endnotes),
    ] {
        for ((at, _), range) in file.entries(marks, 2).zip(file.stories(part, texts, 0)) {
            all.entry(at.start).or_default().push((part, range));
        }
    }
    let shapes = file.entries(Table::Shapes, 26);
    let anchors: HashMap<_, _> = shapes.map(|(at, shape)| (long(shape, 0), at.start)).collect();
    let mut ranges = file.stories(Part::TextBoxes, Table::TextBoxes, 22);
    ranges.pop();
    for ((_, text_box), range) in file.entries(Table::TextBoxes, 22).zip(ranges) {
        let is_deleted = word(text_box, 8) & 1 != 0;
        // A box within a group has no place of its own, and goes last.
        let at = anchors.get(&long(text_box, 14)).copied();
        let at = at.unwrap_or(file.part(Part::Body).end.saturating_sub(1));
        all.entry(at).or_default().extend((!is_deleted).then_some((Part::TextBoxes, range)));
    }
    all
}

struct Reader<'a> {
    file: &'a File<'a>,
    styles: Styles<'a>,
    numbering: Numbering,
    counts: Counts,
    asides: HashMap<usize, Vec<(Part, Range<usize>)>>,
    /// How many footnotes and endnotes have been numbered.
    notes: [usize; 2],
}

impl Reader<'_> {
    fn story(&mut self, range: Range<usize>) -> Flow {
        let (file, mut story, mut start) = (self.file, Story::default(), range.start);
        // For each open field, whether its instruction is still being read.
        let mut fields = Vec::new();
        let is_end = |unit: &u16| matches!(*unit, PARAGRAPH_END | CELL_END | PAGE_END);
        for units in file.text.get(range).unwrap_or_default().split_inclusive(is_end) {
            let last = start + units.len() - 1;
            let mut format = self.styles.paragraph(file, last);
            let (mut at, mut is_mark_shown) = (start, true);
            while at <= last {
                let (look, end) = self.styles.look(file, at, format.style);
                self.run(at..end.min(last + 1), look, &mut fields, &mut story);
                (at, is_mark_shown) = (end, !look.is_hidden && !look.is_deleted);
            }
            start = last + 1;
            let is_cell_end = units.last() == Some(&CELL_END);
            if format.ends_row && is_cell_end {
                story.layout = std::mem::take(&mut format.layout);
                story.end_row();
                continue;
            }
            // A paragraph whose mark is deleted runs on into the next one.
            if is_mark_shown || is_cell_end {
                story.label =
                    self.numbering.label(&mut self.counts, format.list, format.paragraph.depth);
                match is_cell_end {
                    true => story.end_cell(format.paragraph),
                    false => story.end_paragraph(format.paragraph),
                }
            }
        }
        story.finish()
    }

    fn run(&mut self, range: Range<usize>, look: Look, fields: &mut Vec<bool>, story: &mut Story) {
        let is_shown = !(look.is_hidden || look.is_deleted || look.is_struck);
        let mut units = Vec::with_capacity(range.len());
        let flush = |units: &mut Vec<u16>, story: &mut Story| {
            let text = String::from_utf16_lossy(&std::mem::take(units));
            story.line.push_run(look.script, look.is_bold, &look.typeface.show(&text));
        };
        for at in range {
            let unit = self.file.text[at];
            match unit {
                FIELD_START => fields.push(true),
                FIELD_RESULT => fields.iter_mut().rev().take(1).for_each(|it| *it = false),
                FIELD_END => drop(fields.pop()),
                _ if !is_shown || fields.last() == Some(&true) => continue,
                HARD_HYPHEN => units.push(b'-'.into()),
                0x09 | 0x0B | 0x20.. => units.push(look.symbol.unwrap_or(unit)),
                _ => {}
            }
            for (part, range) in self.asides.remove(&at).unwrap_or_default() {
                flush(&mut units, story);
                let flow = self.story(range);
                if part == Part::TextBoxes {
                    story.asides.text_box(flow);
                    continue;
                }
                let kind = usize::from(part == Part::Endnotes);
                self.notes[kind] += usize::from(unit == NOTE_MARK);
                let numeral = [Numeral::Decimal, Numeral::LowerRoman][kind];
                let mark = if unit == NOTE_MARK { numeral } else { Numeral::None };
                story.line.push(&story.asides.note(&mark.write(self.notes[kind]), &flow));
            }
        }
        flush(&mut units, story);
    }
}
