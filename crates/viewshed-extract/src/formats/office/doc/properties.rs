//! A DOC file's formatting, which is a list of changes to a style, itself such a list.

use super::file::{File, Table};
use crate::formats::office::bytes::{byte, from, long, utf16, word};
use crate::model::story::{Layout, Paragraph, Shape};
use crate::model::{Script, Typeface};

/// Ends a cycle of styles that are based on each other.
const MAX_ANCESTORS: usize = 16;
const TITLE: usize = 62;
const TABLE_DEFINITION: usize = 0xD608;

#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub is_bold: bool,
    pub is_struck: bool,
    pub is_hidden: bool,
    pub is_deleted: bool,
    pub typeface: Typeface,
    pub script: Script,
    /// The character that is shown in place of the text.
    pub symbol: Option<u16>,
}

#[derive(Default)]
pub(super) struct Format {
    pub style: usize,
    pub paragraph: Paragraph,
    pub list: usize,
    pub ends_row: bool,
    pub layout: Layout,
}

#[derive(Default)]
struct Style<'a> {
    /// Which of Word's own styles it is.
    kind: usize,
    base: usize,
    paragraph: &'a [u8],
    characters: &'a [u8],
}

pub(super) struct Styles<'a> {
    styles: Vec<Style<'a>>,
    typefaces: Vec<Typeface>,
}

impl<'a> Styles<'a> {
    pub fn new(file: &File<'a>) -> Self {
        let table = file.table(Table::Styles);
        let mut rest = from(table, 2 + word(table, 0));
        let styles = (0..word(table, 2)).map(|_| {
            let style = sized(&mut rest);
            let after_name = word(table, 4) + 4 + 2 * word(style, word(table, 4));
            let mut lists = from(style, after_name);
            let (paragraph, characters) = match word(style, 2) & 0xF {
                1 => (from(sized(&mut lists), 2), sized(&mut lists)),
                2 => (&[][..], sized(&mut lists)),
                _ => return Style { base: usize::MAX, ..Style::default() },
            };
            Style { kind: word(style, 0) & 0xFFF, base: word(style, 2) >> 4, paragraph, characters }
        });
        let fonts = std::iter::successors(Some(from(file.table(Table::Fonts), 4)), |font| {
            font.get(1 + byte(font, 0)..)
        });
        let typeface = |font| Typeface::named(utf16(from(font, 40), 16).split('\0').next());
        Self { styles: styles.collect(), typefaces: fonts.take(1 << 15).map(typeface).collect() }
    }

    pub fn paragraph(&self, file: &File, last_place: usize) -> Format {
        let [own, saved] = file.paragraph_changes(last_place);
        let mut format = Format { style: word(own, 0), ..Format::default() };
        for style in self.lineage(format.style) {
            match style.kind {
                level @ 1..=9 => format.paragraph.level = Some(level as u8),
                TITLE => format.paragraph.level = Some(0),
                _ => {}
            }
            changes(style.paragraph).for_each(|change| format.apply(change));
        }
        for (code, value) in changes(from(own, 2)).chain(changes(saved)) {
            // Changes too many for their page lie in another stream.
            if matches!(code, 0x6646 | 0x646B) {
                let mut more = from(&file.streams.data, long(value, 0));
                changes(sized(&mut more)).for_each(|change| format.apply(change));
            }
            format.apply((code, value));
        }
        format
    }

    /// The look of the character at `place`, and where it may end.
    pub fn look(&self, file: &File, place: usize, paragraph_style: usize) -> (Look, usize) {
        let ([own, saved], end) = file.character_changes(place);
        let own = || changes(own).chain(changes(saved));
        let character_style = own().filter(|it| it.0 == 0x4A30).last().map(|it| word(it.1, 0));
        let mut look = Look::default();
        for style in
            [paragraph_style].into_iter().chain(character_style).flat_map(|it| self.lineage(it))
        {
            look = self.changed(look, changes(style.characters));
        }
        (self.changed(look, own()), end)
    }

    fn changed<'c>(&self, base: Look, changes: impl Iterator<Item = (usize, &'c [u8])>) -> Look {
        let mut look = base;
        for (code, value) in changes {
            let switch = |inherited: bool| match byte(value, 0) {
                0x80 => inherited,
                0x81 => !inherited,
                value => value != 0,
            };
            match code {
                0x0800 => look.is_deleted = switch(false),
                0x0835 => look.is_bold = switch(base.is_bold),
                0x0837 => look.is_struck = switch(base.is_struck),
                0x2A53 => look.is_struck |= switch(false),
                0x083C => look.is_hidden = switch(base.is_hidden),
                0x2A48 => {
                    look.script = [Script::Normal, Script::Super, Script::Sub][byte(value, 0) % 3]
                }
                0x4A4F | 0x6A09 => {
                    look.typeface = self.typefaces.get(word(value, 0)).copied().unwrap_or_default();
                    look.symbol = (code == 0x6A09).then(|| word(value, 2) as u16).or(look.symbol);
                }
                _ => {}
            }
        }
        look
    }

    /// The styles that one is based on, and last itself.
    fn lineage(&self, style: usize) -> Vec<&Style<'a>> {
        let styles = std::iter::successors(self.styles.get(style), |it| self.styles.get(it.base));
        let mut styles: Vec<_> = styles.take(MAX_ANCESTORS).collect();
        styles.reverse();
        styles
    }
}

impl Format {
    fn apply(&mut self, (code, value): (usize, &[u8])) {
        let first = byte(value, 0);
        match code {
            0x2416 => self.paragraph.in_table = first != 0,
            0x2417 => self.ends_row = first != 0,
            0x260A => self.paragraph.depth = first,
            0x460B => self.list = (word(value, 0) as i16).unsigned_abs().into(),
            0x2640 if first < 9 => self.paragraph.level = Some(first as u8 + 1),
            0x2640 => self.paragraph.level = self.paragraph.level.filter(|&level| level == 0),
            0x3404 => self.layout.is_header = first != 0,
            0xD62B => {
                let shape = self.layout.shapes.get_mut(first);
                shape.into_iter().for_each(|shape| shape.joins_above = byte(value, 1) == 1);
            }
            TABLE_DEFINITION => {
                let edge = |at: usize| i32::from(word(value, 1 + 2 * at) as i16);
                let shape = |at: usize| {
                    let flags = word(value, 3 + 2 * first + 20 * at);
                    Shape {
                        right: edge(at + 1),
                        joins_left: flags & 2 != 0,
                        joins_above: flags & 0x60 == 0x20,
                    }
                };
                (self.layout.left, self.layout.shapes) = (edge(0), (0..first).map(shape).collect());
            }
            _ => {}
        }
    }
}

/// Each change's code and value. The code says how long the value is.
fn changes(mut rest: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let code = word(rest, 0);
        let (start, length) = match code >> 13 {
            0 | 1 => (2, 1),
            3 => (2, 4),
            6 if code == TABLE_DEFINITION => (4, word(rest, 2).saturating_sub(1)),
            6 => (3, byte(rest, 2)),
            7 => (2, 3),
            _ => (2, 2),
        };
        let value;
        (value, rest) = rest.get(start..)?.split_at_checked(length)?;
        Some((code, value))
    })
}

/// Takes bytes that follow their length, and are padded to an even one.
fn sized<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let length = word(rest, 0);
    let bytes = from(rest, 2).get(..length).unwrap_or_default();
    *rest = from(rest, 2 + length.next_multiple_of(2));
    bytes
}
