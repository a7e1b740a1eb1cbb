//! Puts a spreadsheet's cells into a grid, without its hidden rows and columns.

use std::ops::Range;

use super::{Cell, Grid};

/// Further down than any spreadsheet goes.
const MAX_ROWS: usize = 1 << 24;

/// The hidden ones of a sheet's rows or columns, counted from 0.
#[derive(Debug, Default)]
pub(crate) struct Hidden {
    /// In order, each with the number of hidden ones before it.
    runs: Vec<(Range<usize>, usize)>,
}

impl Hidden {
    pub fn new(mut ranges: Vec<Range<usize>>) -> Self {
        ranges.sort_unstable_by_key(|range| range.start);
        let (mut runs, mut count, mut end) = (Vec::new(), 0, 0);
        for range in ranges {
            let range = range.start.max(end)..range.end.max(range.start).max(end);
            end = range.end;
            runs.push((range.clone(), count));
            count += range.len();
        }
        Self { runs }
    }

    /// Where `length` places from `start` stand among the visible ones.
    fn visible(&self, start: usize, length: usize) -> Range<usize> {
        let place = |index: usize| {
            let runs = &self.runs[..self.runs.partition_point(|(run, _)| run.start < index)];
            index - runs.last().map_or(0, |(run, before)| before + run.end.min(index) - run.start)
        };
        place(start)..place(start.saturating_add(length.max(1)))
    }
}

/// `cells` come row by row, each after its row and its column. A merged cell shows while any of
/// its places does.
pub(crate) fn sheet_grid(
    cells: impl IntoIterator<Item = (usize, usize, Cell)>,
    hidden_rows: &Hidden,
    hidden_columns: &Hidden,
) -> Grid {
    let (mut grid, mut open, mut open_row) = (Grid::default(), Vec::new(), 0);
    for (row, column, cell) in cells {
        let rows = hidden_rows.visible(row, cell.rows);
        let columns = hidden_columns.visible(column, cell.columns);
        if rows.is_empty() || columns.is_empty() {
            continue;
        }
        while open_row < rows.start.min(MAX_ROWS) {
            grid.push_row_at(open.drain(..));
            open_row += 1;
        }
        open.push((columns.start, Cell { rows: rows.len(), columns: columns.len(), ..cell }));
    }
    grid.push_row_at(open);
    grid
}
