//! Joins glyphs into spans: stretches of a line with no wide gap or rule in them.

use std::ops::Range;

use compact_str::CompactString;
use hayro::kurbo::Rect;
use unicode_normalization::char::is_combining_mark;

use super::rules::Rules;
use super::{Table, bidi, is_unspaced, median};
use crate::model::{Inline, Script};

/// Gaps, in ems.
const WORD_GAP: f64 = 0.14;
const SPAN_GAP: f64 = 0.85;

/// What a page draws in one place: a letter, a ligature, a recognised word or a field's value.
/// Positions are in points, with the text upright and `y` growing downwards.
#[derive(Debug, Clone, Default)]
pub(crate) struct Glyph {
    pub text: CompactString,
    pub left: f64,
    pub right: f64,
    pub baseline: f64,
    pub size: f64,
    /// The thickness of a letter's strokes in ems, or zero.
    pub stroke: f64,
    pub follows_space: bool,
    pub is_field: bool,
}

impl Glyph {
    pub fn middle(&self) -> f64 {
        self.left.midpoint(self.right)
    }

    pub fn first(&self) -> char {
        self.text.chars().next().unwrap_or(' ')
    }

    fn shares_line(&self, other: &Self) -> bool {
        (self.baseline - other.baseline).abs() < 0.55 * self.size.max(other.size)
    }
}

#[derive(Debug, Clone, Default)]
pub(super) struct Span {
    pub text: String,
    pub area: Rect,
    pub baseline: f64,
    pub size: f64,
    pub stroke: f64,
    /// Its place in the order of drawing, which is usually the order of reading.
    pub order: usize,
    pub is_field: bool,
    /// In a typewriter's font, as code is.
    pub is_fixed_pitch: bool,
    /// Where each of the text's spaces lies, unless that is not known.
    pub spaces: Vec<Range<f32>>,
    /// A ruled table takes its place among the lines as one span.
    pub table: Option<Box<Table>>,
}

impl Span {
    pub fn append(&mut self, other: &Self) {
        self.spaces.clear();
        self.text.push(' ');
        self.text.push_str(&other.text);
        self.area = self.area.union(other.area);
        if other.text.len() * 2 > self.text.len() {
            (self.baseline, self.size, self.stroke) = (other.baseline, other.size, other.stroke);
        }
    }

    /// The words before and after the space with this number.
    pub fn split_at(&self, space: usize) -> Option<[Self; 2]> {
        let (gap, (at, _)) = (self.spaces.get(space)?, self.text.match_indices(' ').nth(space)?);
        let part = |text: &str, spaces: &[Range<f32>], x0, x1| Self {
            text: text.to_owned(),
            spaces: spaces.to_vec(),
            area: Rect { x0, x1, ..self.area },
            table: None,
            ..*self
        };
        Some([
            part(&self.text[..at], &self.spaces[..space], self.area.x0, gap.start.into()),
            part(&self.text[at + 1..], &self.spaces[space + 1..], gap.end.into(), self.area.x1),
        ])
    }
}

struct Run {
    glyphs: Vec<Glyph>,
    left: f64,
    right: f64,
    /// Of the largest glyph, so that a footnote mark does not set the line.
    baseline: f64,
    size: f64,
    order: usize,
}

impl Run {
    fn new(order: usize, glyph: Glyph) -> Self {
        let Glyph { left, right, baseline, size, .. } = glyph;
        Self { glyphs: vec![glyph], left, right, baseline, size, order }
    }

    /// Whether what lies from `left` to `right` carries this run on, to either side.
    fn reaches(&self, left: f64, right: f64, size: f64, rules: &Rules) -> bool {
        let (from, to) = (self.right.min(right), self.left.max(left));
        let slack = 0.1 * self.size;
        let is_parted = to - from > slack
            && rules.parts(from - slack, to + slack, self.baseline - 0.3 * self.size);
        to - from < SPAN_GAP * self.size.min(size * 1.5) && !is_parted
    }

    fn widen(&mut self, left: f64, right: f64, baseline: f64, size: f64) {
        (self.left, self.right) = (self.left.min(left), self.right.max(right));
        if size > self.size * 1.05 {
            (self.baseline, self.size) = (baseline, size);
        }
    }
}

/// `glyphs` are in the order of drawing.
pub(super) fn spans(glyphs: Vec<Glyph>, rules: &Rules, is_right_to_left: bool) -> Vec<Span> {
    let mut runs: Vec<Run> = Vec::new();
    for (order, mut glyph) in attach_accents(glyphs).into_iter().enumerate() {
        if let Some(run) = runs.last_mut()
            && let Some(last) = run.glyphs.last()
            && last.shares_line(&glyph)
            && glyph.size < 2.0 * run.size
            && glyph.is_field == last.is_field
            && run.reaches(glyph.left, glyph.right, glyph.size, rules)
        {
            // From here on, `follows_space` means a space on the left.
            if let Some(last) = run.glyphs.last_mut().filter(|last| glyph.left < last.left) {
                last.follows_space |= std::mem::take(&mut glyph.follows_space);
            }
            run.widen(glyph.left, glyph.right, glyph.baseline, glyph.size);
            run.glyphs.push(glyph);
        } else {
            runs.push(Run::new(order, glyph));
        }
    }
    join_runs(runs, rules)
        .into_iter()
        .filter_map(|run| span(run, rules, is_right_to_left))
        .collect()
}

/// Joins neighbours that were not drawn one after the other.
fn join_runs(mut runs: Vec<Run>, rules: &Rules) -> Vec<Run> {
    runs.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    for row in runs.chunk_by_mut(is_level) {
        row.sort_by(|a, b| a.left.total_cmp(&b.left));
    }
    let mut joined: Vec<Run> = Vec::with_capacity(runs.len());
    for run in runs {
        match joined.last_mut() {
            Some(last)
                if is_level(last, &run)
                    && last.reaches(run.left, run.right, run.size, rules)
                    && !overprints(last, &run) =>
            {
                last.widen(run.left, run.right, run.baseline, run.size);
                last.order = last.order.min(run.order);
                last.glyphs.extend(run.glyphs);
            }
            _ => joined.push(run),
        }
    }
    joined
}

fn is_level(a: &Run, b: &Run) -> bool {
    (a.baseline - b.baseline).abs() < 0.2 * a.size.min(b.size)
}

/// Other words on top of a run, whose letters must not be shuffled into it.
fn overprints(under: &Run, over: &Run) -> bool {
    let Some(first) = over.glyphs.first() else { return false };
    let covers = |it: &&Glyph| (it.left..it.right).contains(&first.middle());
    over.left < under.right - 0.3 * under.size
        && under.glyphs.iter().rev().take(500).find(covers).is_some_and(|it| it.text != first.text)
}

/// Makes one glyph of a letter and the accents or vowel marks drawn over it.
fn attach_accents(glyphs: Vec<Glyph>) -> Vec<Glyph> {
    let mut letters: Vec<Glyph> = Vec::with_capacity(glyphs.len());
    let mut glyphs = glyphs.into_iter().peekable();
    let mut waiting = CompactString::default();
    while let Some(mut glyph) = glyphs.next() {
        let is_mark = glyph.text.chars().all(is_combining_mark);
        let accent = combining_form(&glyph.text);
        if !is_mark && accent.is_none() {
            add_marks(&mut glyph, &std::mem::take(&mut waiting));
            letters.push(glyph);
            continue;
        }
        let x = if is_mark { glyph.left + 0.05 * glyph.size } else { glyph.middle() };
        let is_under = |it: &Glyph| {
            (it.left..it.right).contains(&x) && (it.baseline - glyph.baseline).abs() < it.size
        };
        // Right-to-left text is drawn backwards, so its marks come before their letter.
        let leads = glyphs.peek().is_some_and(|next| {
            if is_mark {
                bidi::is_right_to_left(next.first())
                    && (is_under(next) || !letters.last().is_some_and(is_under))
            } else {
                is_under(next)
            }
        });
        let marks = accent.unwrap_or(&glyph.text);
        match letters.last_mut() {
            _ if leads => {
                waiting.push_str(marks);
                if let Some(next) = glyphs.peek_mut() {
                    next.follows_space |= glyph.follows_space;
                }
            }
            Some(last) if is_mark && last.shares_line(&glyph) => {
                add_marks(last, marks);
                last.right = last.right.max(glyph.right.min(last.right + glyph.size));
            }
            Some(last) if is_under(last) => add_marks(last, marks),
            _ => letters.push(glyph),
        }
    }
    letters
}

fn add_marks(letter: &mut Glyph, marks: &str) {
    if !marks.is_empty() && letter.text == "ı" {
        letter.text = "i".into();
    }
    letter.text.push_str(marks);
}

/// TeX draws an accented letter as two glyphs.
fn combining_form(accent: &str) -> Option<&'static str> {
    Some(match accent {
        "`" => "\u{300}",
        "´" => "\u{301}",
        "ˆ" => "\u{302}",
        "˜" => "\u{303}",
        "¯" => "\u{304}",
        "˘" => "\u{306}",
        "˙" => "\u{307}",
        "¨" => "\u{308}",
        "˚" => "\u{30A}",
        "˝" => "\u{30B}",
        "ˇ" => "\u{30C}",
        "¸" => "\u{327}",
        "˛" => "\u{328}",
        _ => return None,
    })
}

fn span(run: Run, rules: &Rules, is_right_to_left: bool) -> Option<Span> {
    let mut glyphs = run.glyphs;
    glyphs.sort_by(|a, b| a.left.total_cmp(&b.left));
    // Shadows and imitation bold draw each glyph twice.
    glyphs.dedup_by(|a, b| a.text == b.text && a.left - b.left <= 0.3 * (b.right - b.left));
    remove_leaders(&mut glyphs);
    remove_struck(&mut glyphs, rules, run.baseline, run.size);
    let size = median(glyphs.iter().map(|it| it.size))?.max(run.size * 0.75);
    let ordinary = || glyphs.iter().filter(|it| it.size >= 0.9 * size);
    let baseline = median(ordinary().map(|it| it.baseline)).unwrap_or(run.baseline);
    let strokes = || glyphs.iter().map(|it| it.stroke).filter(|&it| it > 0.0);
    // The lightest quarter, so that a bold first word does not make a bold line.
    let middle = median(strokes()).unwrap_or_default();
    let stroke = median(strokes().filter(|&it| it <= middle)).unwrap_or_default();
    let right = glyphs.iter().map(|it| it.right).fold(f64::MIN, f64::max);
    let area =
        Rect::new(glyphs.first()?.left, baseline - 0.7 * size, right, baseline + 0.15 * size);
    let is_field = glyphs.first()?.is_field;
    let widths = || glyphs.iter().map(|it| it.right - it.left);
    let is_fixed_pitch = glyphs.iter().any(|it| it.first().is_ascii_alphabetic())
        && widths().all(|it| (it - widths().next().unwrap_or(it)).abs() < 0.01 * size);

    let (pieces, mut spaces) = with_spaces(&glyphs, baseline, size);
    let mut inline = Inline::default();
    for (piece, script) in bidi::logical(pieces, is_right_to_left) {
        inline.push_as(script, piece);
    }
    let mut text = inline.take();
    // A first glyph with no known meaning is a bullet from a symbol font.
    if text == "\u{FFFD}" || text.starts_with("\u{FFFD} ") {
        text = text.replacen('\u{FFFD}', "•", 1);
    }
    if is_right_to_left
        || text.contains(bidi::is_right_to_left)
        || text.matches(' ').count() != spaces.len()
    {
        spaces = Vec::new();
    }
    Some(Span {
        text,
        area,
        baseline,
        size,
        stroke,
        order: run.order,
        is_field,
        is_fixed_pitch,
        spaces,
        table: None,
    })
}

/// Shortens a row of dots that leads the eye to a page number or an amount.
fn remove_leaders(glyphs: &mut Vec<Glyph>) {
    let is_dot = |glyph: &Glyph| {
        glyph.text.chars().all(|it| matches!(it, '.' | '·' | '…' | ' ' | '\u{FFFD}'))
            && glyph.text != "\u{FFFD}"
    };
    let mut end = 0;
    let count = glyphs.len();
    for dots in glyphs.chunk_by_mut(|a, b| is_dot(a) && is_dot(b)) {
        end += dots.len();
        if is_dot(&dots[0]) && dots.iter().map(|it| it.text.chars().count()).sum::<usize>() > 4 {
            dots.iter_mut().for_each(|dot| dot.text.clear());
            dots[dots.len() / 2].text.push_str(if end < count { "…" } else { "" });
        }
    }
    glyphs.retain(|it| !it.text.is_empty());
}

/// A strike runs through letters and ends with them, unlike a chart's or a table's line.
fn remove_struck(glyphs: &mut Vec<Glyph>, rules: &Rules, baseline: f64, size: f64) {
    let (Some(first), Some(last)) = (glyphs.first(), glyphs.last()) else { return };
    let (left, right) = (first.left - 0.6 * size, last.right + 0.6 * size);
    for rule in rules.level_between(baseline - 0.45 * size, baseline - 0.17 * size) {
        if rule.from >= left && rule.to <= right && rule.to - rule.from > 0.4 * size {
            glyphs.retain(|it| !(rule.from..rule.to).contains(&it.middle()));
        }
    }
}

fn with_spaces(
    glyphs: &[Glyph],
    baseline: f64,
    size: f64,
) -> (Vec<(&str, Script)>, Vec<Range<f32>>) {
    let between_letters = glyphs.array_windows().filter(|[a, b]| {
        a.first().is_alphabetic() && b.first().is_alphabetic() && !b.follows_space
    });
    let gaps: Vec<_> = between_letters.map(|[a, b]| b.left - a.right).collect();
    // Letters may be set apart, as in a title.
    let tracking = median(gaps.iter().copied()).filter(|_| gaps.len() >= 4).unwrap_or_default();
    let tracking = tracking.clamp(-0.1 * size, 0.5 * size);

    let mut pieces = Vec::with_capacity(glyphs.len() * 5 / 4);
    let mut spaces = Vec::new();
    let mut before: Option<(&Glyph, f64)> = None;
    for glyph in glyphs {
        if let Some((last, right)) = before {
            let gap = (glyph.left - right - tracking) / glyph.size.max(last.size);
            let least = match (
                is_unspaced(last.first()) && is_unspaced(glyph.first()),
                glyph.follows_space,
            ) {
                (_, true) => 0.03,
                (true, false) => 0.6,
                (false, false) => WORD_GAP,
            };
            if gap > least {
                pieces.push((" ", Script::Normal));
                spaces.push(right as f32..glyph.left as f32);
            }
        }
        let rise = (baseline - glyph.baseline) / size;
        let script = match glyph.size < 0.9 * size {
            // A whole recognised word, whose size is only an estimate.
            _ if glyph.text.chars().nth(3).is_some() => Script::Normal,
            true if rise > 0.2 => Script::Super,
            true if rise < -0.08 => Script::Sub,
            false if rise > 0.3 && glyph.first().is_ascii_digit() => Script::Super,
            _ => Script::Normal,
        };
        pieces.push((glyph.text.as_str(), script));
        before = Some((glyph, before.map_or(glyph.right, |(_, right)| right.max(glyph.right))));
    }
    (pieces, spaces)
}
