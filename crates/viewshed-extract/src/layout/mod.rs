//! Reads pages on which text has only a position: PDF, and what OCR finds in a scan.
//!
//! Glyphs become spans and ruled tables as each page arrives. Once all have, running headers are
//! taken out, and each page is cut into columns, and those into tables, headings and paragraphs.

mod aligned;
mod bidi;
mod columns;
mod header;
mod hyphens;
mod lines;
mod margins;
mod paragraphs;
mod ruled;
mod rules;
mod spans;
mod stacks;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

use hayro::kurbo::{Affine, Rect};

pub(crate) use spans::Glyph;

use crate::model::Document;
use hyphens::Vocabulary;
use rules::Rules;
use spans::Span;
use table::{Cell, Table};

/// In ems. Regular type has thinner strokes than this.
const BOLD_STROKE: f64 = 0.085;

/// What is drawn on a page.
#[derive(Default)]
pub(crate) struct Drawing {
    pub area: Rect,
    /// By the direction of the text, in degrees clockwise, and placed by [`upright`] for it.
    pub glyphs: BTreeMap<u16, Vec<Glyph>>,
    /// Level and upright lines, as thin rectangles.
    pub lines: Vec<Rect>,
}

/// Turns a page so that text in that direction is upright.
pub(crate) fn upright(degrees: u16) -> Affine {
    Affine::rotate(-f64::from(degrees).to_radians())
}

#[derive(Default)]
pub(crate) struct Page {
    area: Rect,
    spans: Vec<Span>,
    rules: Rules,
    /// Text in other directions than most of the page's, such as a stamp or an axis label.
    asides: Vec<String>,
}

impl Page {
    pub fn new(drawing: Drawing) -> Self {
        let Drawing { area, mut glyphs, lines } = drawing;
        let main = glyphs.iter().max_by_key(|it| it.1.len()).map_or(0, |it| *it.0);
        let main_glyphs = glyphs.remove(&main).unwrap_or_default();
        let letters = || main_glyphs.iter().map(Glyph::first).filter(|it| it.is_alphabetic());
        let is_right_to_left =
            letters().filter(|&it| bidi::is_right_to_left(it)).count() * 2 > letters().count();

        let turn = upright(main);
        let rules_by =
            |turn: Affine| Rules::new(lines.iter().map(|it| turn.transform_rect_bbox(*it)));
        let mut rules = rules_by(turn);
        let mut spans = spans::spans(main_glyphs, &rules, is_right_to_left);
        let body_count = spans.iter().map(|it| it.order + 1).max().unwrap_or_default();
        let mut asides = Vec::new();
        for (degrees, glyphs) in glyphs {
            for mut span in spans::spans(glyphs, &Rules::default(), is_right_to_left) {
                // A table's header may be set on its side.
                if (degrees + 360 - main).is_multiple_of(90) {
                    span.area = (turn * upright(degrees).inverse()).transform_rect_bbox(span.area);
                    (span.baseline, span.order) = (span.area.center().y, body_count + span.order);
                    spans.push(span);
                } else {
                    asides.push(span.text);
                }
            }
        }
        // Mirrored, such a page has its first column on the left like any other.
        if is_right_to_left {
            rules = rules_by(Affine::FLIP_X * turn);
            for span in &mut spans {
                span.area = Affine::FLIP_X.transform_rect_bbox(span.area);
            }
        }
        ruled::gather(&mut spans, &rules);
        let is_turned = |span: &mut Span| span.order >= body_count && span.table.is_none();
        asides.extend(spans.extract_if(.., is_turned).map(|span| span.text));
        rules.upright = Vec::new();
        Self { area: turn.transform_rect_bbox(area), spans, rules, asides }
    }

    /// Whether any text stands clear of the margins, where a scanner may stamp a page.
    pub fn has_body(&self) -> bool {
        let body = self.area.inflate(0.0, -0.1 * self.area.height());
        self.spans.iter().any(|it| it.area.overlaps(body))
    }

    /// In bytes of text.
    pub fn length(&self) -> usize {
        let cells =
            self.spans.iter().flat_map(|it| &it.table).flat_map(|it| it.rows.iter().flatten());
        let texts = self.spans.iter().map(|it| &it.text).chain(cells.map(|it| &it.text));
        texts.chain(&self.asides).map(String::len).sum()
    }

    pub fn is_empty(&self) -> bool {
        !self.spans.iter().any(|it| it.table.is_some() || it.text.contains(char::is_alphanumeric))
    }

    fn blocks(self, body: Type) -> Vec<Block> {
        let mut blocks: Vec<Block> = Vec::new();
        for region in columns::regions(self.spans) {
            let first = blocks.len();
            read_region(stacks::join(lines::lines(region)), &self.rules, body, &mut blocks);
            // A sentence may run from the foot of one column to the head of the next.
            if let Some([Block::Paragraph(above), Block::Paragraph(below)]) =
                first.checked_sub(1).and_then(|at| blocks.get_mut(at..=first))
                && below.starts_with(char::is_lowercase)
                && !lines::ends_sentence(above)
            {
                paragraphs::run_on(above, below);
                blocks.remove(first);
            }
        }
        blocks.extend((!self.asides.is_empty()).then(|| Block::Aside(self.asides.join("\n"))));
        blocks
    }
}

fn read_region(mut lines: Vec<lines::Line>, rules: &Rules, body: Type, blocks: &mut Vec<Block>) {
    let (mut prose, mut at) = (0, 0);
    while at < lines.len() {
        let ruled = lines[at].spans[0].table.take().map(|table| (*table, 1));
        let Some((table, length)) = ruled.or_else(|| aligned::table_at(&lines[at..], rules, body))
        else {
            at += 1;
            continue;
        };
        paragraphs::read(&lines[prose..at], body, blocks);
        blocks.extend(table.parts(body).into_iter().map(Block::Table));
        at += length;
        prose = at;
    }
    paragraphs::read(&lines[prose..], body, blocks);
}

/// Writes a document's pages, of which the first is page 1.
pub(crate) fn write(mut pages: Vec<Page>, out: &mut Document) {
    let body = Type::of_body(&pages);
    margins::remove(&mut pages, body.size);
    let mut pages: Vec<_> = pages.into_iter().map(|page| page.blocks(body)).collect();
    let mut vocabulary = Vocabulary::default();
    pages.iter_mut().flatten().flat_map(Block::texts).for_each(|text| vocabulary.learn(text));
    pages.iter_mut().flatten().flat_map(Block::texts).for_each(|text| vocabulary.mend(text));

    let mut open_table: Option<Vec<Range<f64>>> = None;
    let mut last_aside = String::new();
    for (number, blocks) in (1..).zip(pages) {
        out.page(number);
        for (at, block) in blocks.into_iter().enumerate() {
            match block {
                // A watermark is on every page.
                Block::Aside(text) if text == last_aside => {}
                Block::Aside(text) => {
                    out.paragraph(&text);
                    last_aside = text;
                }
                Block::Heading { text, size } => {
                    open_table = None;
                    out.heading(heading_level(&text, size / body.size), &text);
                }
                Block::Paragraph(text) => {
                    open_table = None;
                    out.paragraph(&text);
                }
                Block::Table(table) if table.is_form(body) => {
                    open_table = None;
                    for row in table.rows {
                        out.paragraph(
                            &row.into_iter().map(|it| it.text).collect::<Vec<_>>().join(" | "),
                        );
                    }
                }
                Block::Table(table) => {
                    let goes_on = at == 0 && open_table.is_some_and(|it| table.lines_up_with(&it));
                    open_table = Some(table.columns.clone());
                    let grid = table.into_grid(body);
                    if goes_on { out.continued_table(&grid) } else { out.table(&grid) }
                }
            }
        }
    }
}

/// Larger type ranks higher, and in one size `2` ranks above `2.1`.
fn heading_level(text: &str, scale: f64) -> u8 {
    let number = text.split(' ').next().unwrap_or_default();
    let parts = number.split('.').take_while(|it| it.parse::<u8>().is_ok()).count();
    let depth = if parts == 0 { 4 } else { parts.min(3) as u8 };
    ((4.0 - scale).clamp(0.0, 4.0) * 12.0).round() as u8 * 5 + depth
}

enum Block {
    Heading { text: String, size: f64 },
    Paragraph(String),
    Table(Table),
    Aside(String),
}

impl Block {
    fn texts(&mut self) -> Vec<&mut String> {
        match self {
            Self::Heading { text, .. } | Self::Paragraph(text) | Self::Aside(text) => vec![text],
            Self::Table(table) => table.rows.iter_mut().flatten().map(|it| &mut it.text).collect(),
        }
    }
}

#[derive(Clone, Copy)]
struct Type {
    size: f64,
    stroke: f64,
    is_fixed_pitch: bool,
}

impl Type {
    /// Whether strokes so thick stand out from this type.
    fn is_bold(self, stroke: f64) -> bool {
        stroke > BOLD_STROKE.max(1.25 * self.stroke)
    }

    fn of_body(pages: &[Page]) -> Self {
        let samples = || {
            let spans = pages.iter().flat_map(|page| &page.spans);
            spans.flat_map(|span| {
                let cells = span.table.as_ref().map_or(0, |it| it.rows.len());
                std::iter::repeat_n(span, span.text.len().div_ceil(8) + cells)
            })
        };
        Self {
            is_fixed_pitch: samples().filter(|it| it.is_fixed_pitch).count() * 3
                > samples().count() * 2,
            size: median(samples().map(|it| it.size)).unwrap_or(10.0),
            stroke: median(samples().map(|it| it.stroke).filter(|&it| it > 0.0))
                .unwrap_or_default(),
        }
    }
}

/// The lower of the middle two, where there are two.
pub(crate) fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    let middle = values.len().checked_sub(1)? / 2;
    Some(*values.select_nth_unstable_by(middle, f64::total_cmp).1)
}

/// Scripts that put no spaces between words: Thai, Lao, Khmer, Chinese and Japanese.
pub(crate) fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{E00}'..='\u{EFF}' | '\u{1780}'..='\u{17FF}' | '\u{2E80}'..='\u{30FF}' | '\u{3400}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF9F}')
}
