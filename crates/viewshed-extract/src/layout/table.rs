//! A table as it was found on a page, before it becomes the document's.

use std::ops::Range;

use super::lines::is_amount;
use super::{Type, aligned};
use crate::model::{self, Grid};

#[derive(Debug, Clone)]
pub(super) struct Table {
    pub columns: Vec<Range<f64>>,
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Debug, Clone)]
pub(super) struct Cell {
    pub column: usize,
    pub columns: usize,
    pub rows: usize,
    pub stroke: f64,
    pub text: String,
}

impl Table {
    pub fn new(columns: Vec<Range<f64>>) -> Self {
        Self { columns, rows: Vec::new() }
    }

    /// Tables that share one grid: a header that follows an empty row or a title starts another.
    pub fn parts(self, body: Type) -> Vec<Self> {
        let has_amounts = |row: &[Cell]| row.iter().any(|it| is_amount(&it.text));
        let is_bold = |row: &[Cell]| row.iter().all(|it| body.is_bold(it.stroke));
        let mut starts = vec![0];
        for (at, [above, row, below]) in self.rows.array_windows().enumerate().skip(2) {
            let is_header = match above.len() {
                0 => has_amounts(below) || is_bold(row),
                1 => {
                    has_amounts(below)
                        && is_bold(above)
                        && (is_bold(row) || row.len() > 2 && row[0].column > 0)
                }
                _ => false,
            };
            starts.extend((is_header && row.len() > 1 && !has_amounts(row)).then_some(at));
        }
        starts.push(self.rows.len());
        let part = |&[start, end]: &[usize; 2]| {
            let rows = self.rows[start..end].iter().filter(|it| !it.is_empty());
            let mut part = Self { columns: self.columns.clone(), rows: rows.cloned().collect() };
            if starts.len() > 2 {
                part.drop_empty_columns();
            }
            part
        };
        starts.array_windows().map(part).collect()
    }

    /// Joins a column to the one before if it only widens cells that start further left.
    pub fn drop_empty_columns(&mut self) {
        let (mut starts, mut is_covered) =
            (vec![false; self.columns.len()], vec![false; self.columns.len()]);
        for cell in self.rows.iter().flatten() {
            starts[cell.column] = true;
            is_covered[cell.column..cell.column + cell.columns].fill(true);
        }
        let kept: Vec<_> = (0..starts.len()).filter(|&at| starts[at] || !is_covered[at]).collect();
        let place = |column: usize| kept.partition_point(|&it| it < column);
        for cell in self.rows.iter_mut().flatten() {
            let end = place(cell.column + cell.columns);
            cell.column = place(cell.column);
            cell.columns = end - cell.column;
        }
        let ends = kept.iter().skip(1).copied().chain([starts.len()]);
        self.columns = kept
            .iter()
            .zip(ends)
            .map(|(&at, end)| self.columns[at].start..self.columns[end - 1].end)
            .collect();
    }

    /// Labels beside their values, or boxes of all sizes, have no header to stand under.
    pub fn is_form(&self, body: Type) -> bool {
        let is_label = |cell: &Cell| body.is_bold(cell.stroke) || cell.text.ends_with(':');
        let has_pairs = |row: &&Vec<Cell>| {
            row.len() >= 4
                && row.iter().enumerate().all(|(at, it)| is_label(it) == at.is_multiple_of(2))
        };
        if self.rows.iter().take(3).filter(has_pairs).count() >= 2
            && self.rows.first().is_some_and(|it| it.len() < 4 || has_pairs(&it))
        {
            return true;
        }
        let cells = || self.rows.iter().flatten();
        let body =
            || self.rows.iter().skip(2).flatten().filter(|it| it.columns < self.columns.len());
        let wide = body().filter(|it| it.columns > 1).count();
        let long = cells().filter(|it| it.text.len() > 150 && it.columns < self.columns.len());
        let repeated: usize = long.map(|it| it.text.len() * (it.rows * it.columns - 1)).sum();
        let is_box = |it: &Cell| it.text.chars().count() > 120 && it.columns < self.columns.len();
        let starts_with_box = self.rows.first().is_some_and(|row| row.iter().any(is_box));
        (starts_with_box && cells().any(|it| it.rows * it.columns > 1))
            || (wide >= 4 && wide * 3 > body().count())
            || repeated > cells().map(|it| it.text.len()).sum::<usize>() / 2
    }

    pub fn lines_up_with(&self, columns: &[Range<f64>]) -> bool {
        self.columns.len() == columns.len()
            && self.columns.iter().zip(columns).all(|(a, b)| aligned::overlap(a, b) > 0.0)
    }

    pub fn into_grid(self, body: Type) -> Grid {
        let mut grid = Grid::default();
        let last = self.columns.len() - 1;
        for row in self.rows {
            // An empty last column still counts, for a table that goes on from the page before.
            let end = row
                .iter()
                .all(|it| it.column + it.columns <= last)
                .then(|| (last, model::Cell::new("")));
            let cells = row.into_iter().map(|Cell { column, columns, rows, stroke, text }| {
                (
                    column,
                    model::Cell {
                        columns,
                        rows,
                        is_bold: body.is_bold(stroke),
                        ..model::Cell::new(text)
                    },
                )
            });
            grid.push_row_at(cells.chain(end));
        }
        grid
    }
}
