//! What a font's glyph means, and how heavy it is.

use std::collections::HashMap;

use compact_str::{CompactString, ToCompactString};
use hayro::hayro_interpret::font::{Glyph, GlyphIdentifier};
use hayro::hayro_interpret::hayro_cmap::BfString;
use hayro::kurbo::{ParamCurve, Shape};
use unicode_normalization::UnicodeNormalization;

use crate::model::Typeface;

/// Stands for a glyph whose font does not say what it means.
pub(super) const UNKNOWN: char = '\u{FFFD}';
pub(super) const UNITS_PER_EM: f64 = 1000.0;

#[derive(Default)]
pub(super) struct Letters {
    shapes: HashMap<GlyphIdentifier, Form>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Form {
    /// The mean thickness of its strokes, in ems. Fonts seldom say truly that they are bold.
    pub stroke: f64,
    /// It is drawn well above the baseline, as a font's own footnote figures are.
    pub is_raised: bool,
}

impl Letters {
    pub fn form(&mut self, glyph: &Glyph) -> Form {
        let Glyph::Outline(glyph) = glyph else { return Form::default() };
        *self.shapes.entry(glyph.identifier()).or_insert_with(|| {
            let outline = glyph.outline();
            let halves = outline.segments().map(|it| {
                let middle = it.eval(0.5);
                middle.distance(it.start()) + middle.distance(it.end())
            });
            Form {
                stroke: 2.0 * outline.area().abs() / halves.sum::<f64>().max(1.0) / UNITS_PER_EM,
                is_raised: outline.control_box().y0 > 0.25 * UNITS_PER_EM,
            }
        })
    }
}

pub(super) fn text(glyph: &Glyph) -> CompactString {
    match glyph.as_unicode() {
        Some(BfString::Char(letter)) if letter.is_ascii_graphic() => letter.to_compact_string(),
        Some(BfString::Char(letter)) => plain(letter.encode_utf8(&mut [0; 4])),
        Some(BfString::String(text)) => plain(&text),
        None if matches!(glyph, Glyph::Outline(it) if it.outline().is_empty()) => " ".into(),
        None => UNKNOWN.to_compact_string(),
    }
}

/// Whether the codes of a font with no names for its glyphs read as words. Older TeX and report
/// writers keep each letter's usual code; others number glyphs as they meet them.
pub(super) fn are_latin(codes: impl Iterator<Item = u8>) -> bool {
    let (mut all, mut letters, mut vowels) = (0, 0, 0);
    for code in codes {
        all += 1;
        letters += usize::from(code.is_ascii_alphabetic());
        vowels += usize::from(b"aeiou".contains(&code.to_ascii_lowercase()));
    }
    letters >= 20 && letters * 2 > all && vowels * 10 > letters * 3
}

pub(super) fn latin(code: u8) -> CompactString {
    match code {
        // Where TeX keeps its ligatures.
        11..=15 => ["ff", "fi", "fl", "ffi", "ffl"][usize::from(code - 11)].into(),
        27..=31 => ["ff", "fi", "fl", "ffi", "ffl"][usize::from(code - 27)].into(),
        _ => plain(&encoding_rs::WINDOWS_1252.decode_without_bom_handling(&[code]).0),
    }
}

/// Spells out ligatures, Arabic letter shapes and the radicals that stand in for Chinese characters.
pub(super) fn plain(text: &str) -> CompactString {
    let mut plain = CompactString::default();
    for letter in text.chars() {
        match letter {
            '\u{2F00}'..='\u{2FDF}' | '\u{FB00}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}' => {
                plain.extend(std::iter::once(letter).nfkc().skip_while(|&it| it == ' '));
            }
            '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{FEFF}' => {}
            // A soft hyphen that is drawn is a hyphen.
            '\u{AD}' => plain.push('-'),
            _ if letter.is_whitespace() => plain.push(' '),
            '\u{F0A7}'..='\u{F0FF}' if let Some(it) = Typeface::WINGDINGS.symbol(letter) => {
                plain.push(it);
            }
            '\u{F020}' => plain.push(' '),
            '\u{E000}'..='\u{F8FF}' | '\u{FFFF}' => plain.push(UNKNOWN),
            _ if letter.is_control() => plain.push(UNKNOWN),
            _ => plain.push(letter),
        }
    }
    plain
}
