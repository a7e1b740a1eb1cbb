//! A table as it is cut into passages: its titles, its header, and the rows under that.

use super::grid::Grid;
use super::header;
use super::regions::{self, Region};
use super::row::Row;

/// A longer lone cell above a header is a title, and not the name of a group of columns.
const MAX_GROUP_CHARS: usize = 30;

pub(super) struct Table<'a> {
    pub titles: Vec<&'a str>,
    /// The grid's columns in which any cell starts.
    pub columns: Vec<u16>,
    /// One for each column, or none.
    pub header: Vec<String>,
    pub rows: Vec<Row<'a>>,
}

/// The names above a table's columns, by the grid's columns.
#[derive(Default, Clone, PartialEq)]
pub(super) struct Header(Vec<String>);

impl<'a> Table<'a> {
    fn new(Region { mut titles, mut rows }: Region<'a>) -> Self {
        if let Some(mut first) = rows.iter().position(|row| !row.is_single()) {
            first -= usize::from(first > 0 && names_group(rows[first - 1], &rows[first..]));
            titles.extend(rows.drain(..first));
        }
        let titles = titles.into_iter().flat_map(Row::cells).map(|(_, text)| text).collect();
        let starts = rows.iter().flat_map(|row| row.spans()).map(|span| span[0].column);
        let columns = regions::columns(starts);
        let stack: Vec<_> = rows.drain(..header::height(&rows)).collect();
        let header = if stack.is_empty() { Vec::new() } else { header::names(&stack, &columns) };
        // A row in which spans only begin or end says nothing that its neighbour does not.
        rows.dedup_by(|row, above| {
            let is_same = row.is_within(*above) || above.is_within(*row);
            if is_same && above.slots.len() < row.slots.len() {
                *above = *row;
            }
            is_same
        });
        Self { titles, columns, header, rows }
    }

    /// The row's text in each of `columns`, which count the table's own.
    pub fn cells(&self, row: Row<'a>, columns: &[usize]) -> Vec<&'a str> {
        columns.iter().map(|&at| row.text_at(self.columns[at]).unwrap_or_default()).collect()
    }

    /// The text of a row that is one cell across the whole table, and so heads the rows below.
    pub fn banner(&self, row: Row<'a>) -> Option<&'a str> {
        let [first, .., last] = self.columns[..] else { return None };
        let is_heading = || row.at(last).is_some() || (row.stands_out() && self.columns.len() > 2);
        row.text_at(first).filter(|_| row.is_single() && is_heading())
    }

    pub fn header_in(&self, grid: &Grid) -> Header {
        let mut names = vec![String::new(); if self.header.is_empty() { 0 } else { grid.width() }];
        for (&column, name) in self.columns.iter().zip(&self.header) {
            names[usize::from(column)].clone_from(name);
        }
        Header(names)
    }
}

/// A document's own table. Its empty rows are only spacing.
pub(super) fn whole(grid: &Grid) -> Vec<Table<'_>> {
    let rows: Vec<_> = grid.rows().filter(|row| !row.is_empty()).collect();
    tables(regions::stacked(&rows))
}

pub(super) fn continued(grid: &Grid, header: Header) -> Vec<Table<'_>> {
    let tables = whole(grid);
    let repeats_it = tables.first().is_none_or(|table| table.header_in(grid) == header);
    if repeats_it || header.0.len() != grid.width() {
        return tables;
    }
    let rows = grid.rows().filter(|row| !row.is_empty()).collect();
    let columns = (0..).take(grid.width()).collect();
    vec![Table { titles: Vec::new(), columns, header: header.0, rows }]
}

pub(super) fn of_sheet(grid: &Grid) -> Vec<Table<'_>> {
    tables(regions::of_sheet(&grid.rows().collect::<Vec<_>>()))
}

fn tables(regions: Vec<Region<'_>>) -> Vec<Table<'_>> {
    let regions = regions.into_iter().filter(|it| !it.rows.is_empty() || !it.titles.is_empty());
    regions.map(Table::new).collect()
}

/// Whether a lone cell is the top of a stacked header, since it leaves the first column alone.
fn names_group(lone: Row, rows: &[Row]) -> bool {
    let is_indented = rows.iter().take(2).any(|row| row.first_column() < lone.first_column());
    let is_short = lone.cells().all(|(_, text)| text.chars().count() <= MAX_GROUP_CHARS);
    let stack: Vec<_> = [lone].into_iter().chain(rows.iter().copied().take(16)).collect();
    is_indented && (is_short || lone.slots.len() > 1) && header::height(&stack) > 1
}
