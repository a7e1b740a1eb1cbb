//! Tables whose cells are drawn.

use std::collections::BTreeMap;

use hayro::kurbo::Rect;

use super::lines::{self, Line, is_amount};
use super::rules::{Rule, Rules, TOUCH};
use super::spans::Span;
use super::{Cell, Table, paragraphs};

const MAX_CELLS: usize = 50_000;

/// Replaces the spans of each ruled table with one that holds the table.
pub(super) fn gather(spans: &mut Vec<Span>, rules: &Rules) {
    let mut grids: Vec<_> = rules.grids().iter().filter_map(Grid::new).collect();
    grids.sort_by(|a, b| a.area.area().total_cmp(&b.area.area()));
    for grid in grids {
        let is_inside = |span: &Span| grid.area.contains(span.area.center());
        let inside: Vec<_> = spans.iter().filter(|span| is_inside(span)).collect();
        let (Some(table), Some(first)) = (grid.table(&inside), inside.first()) else { continue };
        let span = Span {
            area: grid.area,
            baseline: grid.area.y0,
            size: first.size,
            order: inside.iter().map(|it| it.order).min().unwrap_or_default(),
            table: Some(Box::new(table)),
            ..Span::default()
        };
        spans.retain(|span| !is_inside(span));
        spans.push(span);
    }
}

struct Grid {
    area: Rect,
    xs: Vec<f64>,
    ys: Vec<f64>,
    /// For each square, row by row, its cell.
    cells: Vec<Place>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    row: usize,
    column: usize,
    rows: usize,
    columns: usize,
}

impl Grid {
    fn new(rules: &Rules) -> Option<Self> {
        let (xs, ys) = (edges(&rules.upright, &rules.level), edges(&rules.level, &rules.upright));
        let (width, height) = (xs.len().checked_sub(1)?, ys.len().checked_sub(1)?);
        if width < 2 || height < 2 || width * height > MAX_CELLS {
            return None;
        }
        let middle = |edges: &[f64], at: usize| edges[at].midpoint(edges[at + 1]);
        let reach = 2.0 * TOUCH;
        let has_left = |row, column: usize| {
            rules.parts(xs[column] - 0.1, xs[column] + reach, middle(&ys, row))
        };
        let has_top =
            |row: usize, column| rules.divides(ys[row] - 0.1, ys[row] + reach, middle(&xs, column));
        let mut cells = vec![None; width * height];
        for (row, column) in (0..height).flat_map(|row| (0..width).map(move |it| (row, it))) {
            if cells[row * width + column].is_some() {
                continue;
            }
            let is_open = |&it: &usize| !has_left(row, it) && cells[row * width + it].is_none();
            let end = column + 1 + (column + 1..width).take_while(is_open).count();
            let is_open = |&below: &usize| {
                (column..end)
                    .all(|it| !has_top(below, it) && (it == column || !has_left(below, it)))
            };
            let rows = 1 + (row + 1..height).take_while(is_open).count();
            let place = Place { row, column, rows, columns: end - column };
            for row in row..row + rows {
                cells[row * width + column..row * width + end].fill(Some(place));
            }
        }
        let area = Rect::new(xs[0], ys[0], xs[width], ys[height]);
        Some(Self { area, xs, ys, cells: cells.into_iter().collect::<Option<_>>()? })
    }

    fn place(&self, span: &Span) -> Place {
        let index = |edges: &[f64], at: f64| {
            edges.partition_point(|&edge| edge <= at).clamp(1, edges.len() - 1) - 1
        };
        // Text that overflows its cell starts in it.
        let x = span.area.center().x.min(span.area.x0 + span.size);
        self.cells[index(&self.ys, span.area.center().y) * (self.xs.len() - 1) + index(&self.xs, x)]
    }

    /// None where the rules frame a page, a form or a chart, and do not order its text.
    fn table(&self, spans: &[&Span]) -> Option<Table> {
        let mut filled: BTreeMap<Place, Vec<Span>> = BTreeMap::new();
        for &span in spans {
            if span.table.is_some() {
                return None;
            }
            filled.entry(self.place(span)).or_default().push(span.clone());
        }
        let filled: Vec<_> =
            filled.into_iter().map(|(at, spans)| (at, lines::lines(spans))).collect();
        let all_lines = || filled.iter().flat_map(|it| &it.1);
        let has_columns = |lines: &[Line]| lines.iter().filter(|it| it.has_wide_gap()).count() > 1;
        let has_figures = |lines: &[Line]| {
            lines
                .iter()
                .filter(|line| line.spans.iter().filter(|it| is_amount(&it.text)).count() > 1)
                .count()
                > 2
        };
        let unruled: usize =
            filled.iter().filter(|it| has_columns(&it.1)).map(|it| it.1.len()).sum();
        let is_two_cells = |line: &&Line| {
            line.spans.len() > 1 && line.spans.last().is_some_and(|it| is_amount(&it.text))
        };
        let shared = all_lines().filter(is_two_cells).count();
        let rows: Vec<_> = filled.chunk_by(|a, b| a.0.row == b.0.row).collect();
        if (shared > 2 && shared * 4 > all_lines().count())
            || unruled * 3 > all_lines().count()
            || filled.iter().any(|it| has_figures(&it.1))
            || rows.len() < 2
            || rows.iter().all(|it| it.len() < 2)
        {
            return None;
        }

        // Rows with no text are left out, so spans count only the rows that are kept.
        let starts: Vec<_> = rows.iter().map(|row| row_starts(row)).collect();
        let mut table = Table::new(self.xs.array_windows().map(|&[a, b]| a..b).collect());
        let mut bottom = 0;
        for (number, row) in rows.iter().enumerate() {
            let top = row[0].0.row;
            // An empty row may part two tables that share one grid.
            if number > 0 && top > bottom {
                table.rows.push(Vec::new());
            }
            bottom = row.iter().map(|it| it.0.row + it.0.rows).fold(bottom, usize::max);
            let first = table.rows.len();
            table.rows.resize(first + starts[number].len(), Vec::new());
            for (place, lines) in *row {
                let cell = |rows, lines: &[Line]| Cell {
                    column: place.column,
                    columns: place.columns,
                    rows,
                    stroke: lines[0].stroke,
                    text: paragraphs::unwrap(lines),
                };
                if place.rows > 1 || starts[number].len() == 1 {
                    let spanned = rows[number..].iter().zip(&starts[number..]);
                    let spanned = spanned.take_while(|it| it.0[0].0.row < place.row + place.rows);
                    table.rows[first].push(cell(spanned.map(|it| it.1.len()).sum(), lines));
                    continue;
                }
                let part = |line: &Line| {
                    starts[number]
                        .partition_point(|&it| it < line.baseline + 0.5 * line.size)
                        .max(1)
                        - 1
                };
                for lines in lines.chunk_by(|a, b| part(a) == part(b)) {
                    table.rows[first + part(&lines[0])].push(cell(1, lines));
                }
            }
        }
        table.drop_empty_columns();
        Some(table)
    }
}

/// The baselines at which rows start between two rules. A statement rules its columns and not its
/// rows, which shows in amounts standing one above another, since an amount never wraps.
fn row_starts(row: &[(Place, Vec<Line>)]) -> Vec<f64> {
    let cells = || row.iter().filter(|it| it.0.rows == 1).map(|it| &it.1);
    let amounts = || cells().filter(|lines| lines.iter().all(|it| is_amount(&it.text())));
    let mut starts: Vec<_> = amounts().flatten().map(|it| (it.baseline, it.size)).collect();
    starts.sort_by(|a, b| a.0.total_cmp(&b.0));
    starts.dedup_by(|a, b| a.0 - b.0 < 0.5 * a.1);
    let is_stacked = amounts().any(|lines| lines.len() > 1)
        && row.first().is_some_and(|it| it.1.len() >= starts.len() || it.0.rows > 1)
        && cells().filter(|lines| lines.len() > 1).count() > 1;
    if is_stacked { starts.into_iter().map(|it| it.0).collect() } else { vec![f64::MIN] }
}

/// Where `rules` lie, and where those `across` them end, since a table may have no outer border.
fn edges(rules: &[Rule], across: &[Rule]) -> Vec<f64> {
    let mut edges: Vec<_> = rules.iter().map(|it| it.at).collect();
    edges.dedup_by(|a, b| *a - *b < 2.0 * TOUCH);
    let from = across.iter().map(|it| it.from).fold(f64::MAX, f64::min);
    let to = across.iter().map(|it| it.to).fold(f64::MIN, f64::max);
    if edges.first().is_some_and(|first| first - from > 3.0 * TOUCH) {
        edges.insert(0, from);
    }
    if edges.last().is_some_and(|last| to - last > 3.0 * TOUCH) {
        edges.push(to);
    }
    edges
}
