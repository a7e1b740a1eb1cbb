//! CSV and its kin.

use crate::model::{Cell, Document, Grid};

/// On a tie the last one wins. A comma is the likeliest to be part of the text.
const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];
const SAMPLE_ROWS: usize = 50;

pub(super) fn read(text: &str, out: &mut Document) {
    // Excel's way of naming the delimiter.
    let named = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n'));
    let (delimiter, text) = match named.map(|(name, rest)| (name.as_bytes(), rest)) {
        Some((&[delimiter], rest)) => (delimiter, rest),
        _ => (delimiter_of(text), text),
    };
    let mut grid = Grid::default();
    rows(text, delimiter).for_each(|row| grid.push_row(row.into_iter().map(Cell::new)));
    out.cells(&grid);
}

/// The delimiter under which the most rows agree on a width of two cells or more.
fn delimiter_of(text: &str) -> u8 {
    let agreement = |&delimiter: &u8| {
        let widths: Vec<_> = rows(text, delimiter).take(SAMPLE_ROWS).map(|row| row.len()).collect();
        let sharing = |width: usize| widths.iter().filter(|&&other| other == width).count();
        widths.iter().filter(|&&width| width > 1).map(|&width| (sharing(width), width)).max()
    };
    DELIMITERS.into_iter().max_by_key(agreement).unwrap_or(b',')
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Vec<String>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true);
    // A flexible reader of text in memory has no way to fail.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    records.map(|record| record.iter().map(str::to_owned).collect())
}
