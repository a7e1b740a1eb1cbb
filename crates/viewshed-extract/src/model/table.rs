//! Finds the tables in a grid: their titles, their header, and the rows that stand under it.

use super::grid::{Grid, Slot};

const MAX_HEADER_ROWS: usize = 5;
/// How many rows are looked at to learn what a column holds.
const SAMPLE_ROWS: usize = 8;

pub(super) type Row<'a> = &'a [Slot];

pub(super) struct Table<'a> {
    pub grid: &'a Grid,
    pub titles: Vec<String>,
    /// The grid's columns that hold anything.
    pub columns: Vec<u16>,
    /// One for each column, or none.
    pub header: Vec<String>,
    pub rows: Vec<Row<'a>>,
}

impl<'a> Table<'a> {
    /// The row's text in each of `columns`, which count the table's own.
    pub fn cells(&self, row: Row<'a>, columns: &[usize]) -> Vec<&'a str> {
        let slots = columns.iter().map(|&column| at(row, self.columns[column]));
        slots.map(|slot| slot.map_or("", |slot| self.grid.text(slot))).collect()
    }

    /// The text of a row that is one cell across the whole table, and so heads the rows below.
    pub fn banner(&self, row: Row<'a>) -> Option<&'a str> {
        (row.len() > 1 && row.len() == self.columns.len() && is_single(row))
            .then(|| self.grid.text(&row[0]))
    }
}

pub(super) fn whole(grid: &Grid) -> Vec<Table<'_>> {
    vec![read(grid, grid.rows().filter(|row| !row.is_empty()).collect())]
}

pub(super) fn continued(grid: &Grid, header: Vec<String>) -> Vec<Table<'_>> {
    let mut tables = whole(grid);
    if header.len() == grid.width() && tables[0].header != header {
        let rows = grid.rows().filter(|row| !row.is_empty()).collect();
        let columns = (0..grid.width() as u16).collect();
        tables[0] = Table { grid, titles: Vec::new(), columns, header, rows };
    }
    tables
}

/// An empty row ends a table only if a header follows it.
pub(super) fn of_sheet(grid: &Grid) -> Vec<Table<'_>> {
    let rows: Vec<_> = grid.rows().collect();
    let mut groups: Vec<Vec<Row>> = Vec::new();
    for block in rows.split(|row| row.is_empty()).filter(|block| !block.is_empty()) {
        match groups.last_mut() {
            Some(group) if !starts_table(grid, group, block) => group.extend(block),
            _ => groups.push(block.to_vec()),
        }
    }
    groups.into_iter().map(|rows| read(grid, rows)).collect()
}

fn starts_table(grid: &Grid, above: &[Row], block: &[Row]) -> bool {
    let Some(first) = block.iter().find(|row| !is_single(row)) else { return false };
    let numbers = |row: Row| row.iter().filter(|slot| is_value(grid.text(slot))).count();
    above.last().is_some_and(|last| numbers(first) == 0 && (numbers(last) > 0 || is_bold(first)))
}

fn read<'a>(grid: &'a Grid, mut rows: Vec<Row<'a>>) -> Table<'a> {
    let titles = rows.iter().position(|row| !is_single(row)).unwrap_or(0);
    let titles = rows.drain(..titles).map(|row| grid.text(&row[0]).to_owned()).collect();
    let mut columns: Vec<_> = rows.iter().flat_map(|row| *row).map(|slot| slot.column).collect();
    columns.sort_unstable();
    columns.dedup();
    let stack: Vec<_> = rows.drain(..header_height(grid, &rows)).collect();
    let name = |&column: &u16| {
        let mut names: Vec<_> =
            stack.iter().filter_map(|row| at(row, column)).map(|it| grid.text(it)).collect();
        names.dedup();
        names.join(" ")
    };
    let header = if stack.is_empty() { Vec::new() } else { columns.iter().map(name).collect() };
    Table { grid, titles, columns, header, rows }
}

fn header_height(grid: &Grid, rows: &[Row]) -> usize {
    let rows = &rows[..rows.len().min(SAMPLE_ROWS)];
    let Some(first) = rows.first().filter(|_| rows.len() > 1) else { return 0 };
    if first[0].is_header && !first.iter().all(|slot| slot.is_header) {
        return 0;
    }
    let is_stacked = |pair: &&[Row]| {
        let spans = pair[0].chunk_by(Slot::is_same_cell).any(|span| span.len() > 1);
        spans && !pair[1].iter().any(|slot| is_value(grid.text(slot)))
    };
    1 + rows[..rows.len() - 1].windows(2).take(MAX_HEADER_ROWS).take_while(is_stacked).count()
}

fn at(row: Row<'_>, column: u16) -> Option<&Slot> {
    row.binary_search_by_key(&column, |slot| slot.column).ok().map(|index| &row[index])
}

fn is_single(row: Row) -> bool {
    row.first().zip(row.last()).is_some_and(|(first, last)| first.is_same_cell(last))
}

fn is_bold(row: Row) -> bool {
    row.iter().all(|slot| slot.is_bold)
}

fn is_value(text: &str) -> bool {
    !text.contains(char::is_alphabetic) && text.contains(char::is_numeric)
}
