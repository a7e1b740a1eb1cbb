//! Reading order: cuts a page into regions that each read from top to bottom.
//!
//! A gutter between columns of prose looks like one between a table's columns. What tells them
//! apart is the order of drawing: a table is drawn row by row, and prose column by column.

use std::ops::Range;

use super::lines::is_amount;
use super::median;
use super::spans::Span;

const MAX_DEPTH: usize = 16;
const MAX_GUTTERS: usize = 24;
const MAX_CELL_LINES: usize = 6;
/// A gutter's least width, in points.
const GUTTER: f64 = 5.0;

pub(super) fn regions(spans: Vec<Span>) -> Vec<Vec<Span>> {
    let mut regions = Vec::new();
    cut(spans, 0, &mut regions);
    regions
}

fn cut(mut spans: Vec<Span>, depth: usize, regions: &mut Vec<Vec<Span>>) {
    spans.sort_by(|a, b| a.area.y0.total_cmp(&b.area.y0));
    let Some((x, range)) = (depth < MAX_DEPTH).then(|| best_gutter(&spans)).flatten() else {
        return regions.push(spans);
    };
    let below = spans.split_off(range.end);
    let (left, right) = spans.drain(range.start..).partition(|it| it.area.x0 < x);
    for part in [spans, left, right, below] {
        if !part.is_empty() {
            cut(part, depth + 1, regions);
        }
    }
}

/// Where the gutter beside the most spans lies, and those spans.
fn best_gutter(spans: &[Span]) -> Option<(f64, Range<usize>)> {
    let bands = bands(spans);
    let mut best: Option<(f64, Range<usize>)> = None;
    for x in left_edges(spans) {
        let is_clear = |band: &Range<usize>| {
            spans[band.clone()].iter().all(|it| it.area.x0 >= x || it.area.x1 <= x - GUTTER)
        };
        for run in bands.split(|band| !is_clear(band)) {
            let Some(whole) = extent(run) else { continue };
            let parts = drawn_together(run, spans);
            let sides: Vec<_> =
                parts.iter().map(|part| Sides::new(&spans[part.clone()], x)).collect();
            // A table's row of tall cells is drawn as columns are, but has other rows next to it.
            let is_row = |at: usize| {
                let mut neighbours =
                    [at.wrapping_sub(1), at + 1].into_iter().filter_map(|at| sides.get(at));
                sides[at].left.len().min(sides[at].right.len()) <= MAX_CELL_LINES
                    && neighbours.any(|it| !it.left.is_empty() && !it.right.is_empty())
            };
            let mut found: Vec<_> = (0..parts.len())
                .filter(|&at| !is_row(at) && sides[at].are_drawn_as_columns())
                .map(|at| parts[at].clone())
                .collect();
            if found.is_empty() && Sides::new(&spans[whole.clone()], x).read_as_columns() {
                found.push(whole);
            }
            for part in found {
                if best.as_ref().is_none_or(|best| part.len() > best.1.len()) {
                    best = Some((x, part));
                }
            }
        }
    }
    best
}

fn extent(bands: &[Range<usize>]) -> Option<Range<usize>> {
    Some(bands.first()?.start..bands.last()?.end)
}

/// Cuts wherever white space crosses the whole region.
fn bands(spans: &[Span]) -> Vec<Range<usize>> {
    let mut bands: Vec<Range<usize>> = Vec::new();
    let mut bottom = f64::MIN;
    for (at, span) in spans.iter().enumerate() {
        match bands.last_mut() {
            Some(band) if span.area.y0 < bottom => band.end = at + 1,
            _ => bands.push(at..at + 1),
        }
        bottom = bottom.max(span.area.y1);
    }
    bands
}

/// The commonest places at which spans start, other than the margin.
fn left_edges(spans: &[Span]) -> Vec<f64> {
    let mut lefts: Vec<_> = spans.iter().map(|it| it.area.x0).collect();
    lefts.sort_by(f64::total_cmp);
    let mut edges: Vec<_> = lefts.chunk_by(|a, b| b - a < 1.5).skip(1).collect();
    edges.sort_by_key(|edge| std::cmp::Reverse(edge.len()));
    edges.into_iter().take(MAX_GUTTERS).map(|edge| edge[0] - 1.0).collect()
}

/// Cuts `bands` wherever everything above was drawn before anything below.
fn drawn_together(bands: &[Range<usize>], spans: &[Span]) -> Vec<Range<usize>> {
    let mut parts: Vec<(Range<usize>, usize)> = Vec::new();
    for band in bands {
        let orders = || spans[band.clone()].iter().map(|it| it.order);
        let first = orders().min().unwrap_or_default();
        let mut part = (band.clone(), orders().max().unwrap_or_default());
        while let Some((above, last)) = parts.pop_if(|above| above.1 > first) {
            part = (above.start..part.0.end, part.1.max(last));
        }
        parts.push(part);
    }
    parts.into_iter().map(|part| part.0).collect()
}

/// The spans on each side of a gutter, from top to bottom.
struct Sides<'a> {
    left: Vec<&'a Span>,
    right: Vec<&'a Span>,
}

impl<'a> Sides<'a> {
    fn new(spans: &'a [Span], x: f64) -> Self {
        let (left, right) = spans.iter().partition(|it| it.area.x0 < x);
        Self { left, right }
    }

    fn are_drawn_as_columns(&self) -> bool {
        let has_table = self.left.iter().chain(&self.right).any(|it| it.table.is_some());
        let (left, right) = (rows(&self.left), rows(&self.right));
        let fewest = left.len().min(right.len());
        if fewest == 0 || (fewest < 2 && !has_table) {
            return false;
        }
        let crossings = self.crossings();
        let prose = (is_prose(&left), is_prose(&right));
        if prose.0 && prose.1 && fewest >= 4 {
            return crossings <= 3.max(fewest / 3);
        }
        if crossings > 1 + fewest / 6 {
            return false;
        }
        // A report may draw its labels first and its amounts afterwards.
        let is_level = |row: &&&[&Span]| {
            let (baseline, slack) = (row[0].baseline, 0.25 * row[0].size);
            let near = left.partition_point(|it| it[0].baseline < baseline - slack);
            left.get(near).is_some_and(|it| it[0].baseline < baseline + slack)
        };
        let are_rows = right.iter().filter(is_level).count() * 5 >= fewest * 4;
        let are_amounts = most(&right, |row| row.iter().all(|it| is_amount(&it.text)));
        let are_labels =
            most(&left, |row| row.iter().all(|it| it.text.ends_with(':') || it.text.len() < 6));
        let are_lists = fewest >= 12 && self.left.len().abs_diff(self.right.len()) > 1;
        has_table
            || !(are_rows && (are_amounts || are_labels || !(prose.0 || prose.1 || are_lists)))
    }

    /// Two equal columns of running text, in whatever order they were drawn.
    fn read_as_columns(&self) -> bool {
        let (left, right) = (rows(&self.left), rows(&self.right));
        let runs_on = |rows: &[&[&Span]]| {
            rows.len() >= 8
                && is_prose(rows)
                && rows.iter().filter(|row| row[0].text.starts_with(char::is_lowercase)).count() * 3
                    > rows.len() * 2
        };
        let width = |side: &[&Span]| median(side.iter().map(|it| it.area.width())).unwrap_or(1.0);
        runs_on(&left)
            && runs_on(&right)
            && (0.85..1.18).contains(&(width(&self.left) / width(&self.right)))
    }

    /// How often the drawing goes from one side to the other.
    fn crossings(&self) -> usize {
        let left = self.left.iter().map(|it| (it.order, false));
        let mut sides: Vec<_> = left.chain(self.right.iter().map(|it| (it.order, true))).collect();
        sides.sort_unstable();
        sides.array_windows().filter(|[a, b]| a.1 != b.1).count()
    }
}

fn rows<'a>(side: &'a [&'a Span]) -> Vec<&'a [&'a Span]> {
    side.chunk_by(|a, b| (a.baseline - b.baseline).abs() < 0.4 * a.size).collect()
}

fn most(rows: &[&[&Span]], holds: impl Fn(&[&Span]) -> bool) -> bool {
    rows.iter().filter(|row| holds(row)).count() * 2 > rows.len()
}

fn is_prose(rows: &[&[&Span]]) -> bool {
    most(rows, |row| row.iter().any(|it| it.area.width() > 10.0 * it.size && !is_amount(&it.text)))
}
