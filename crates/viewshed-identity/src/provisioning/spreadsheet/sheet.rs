//! Finds the table among a file's rows, and reads its people.

use foldhash::HashMap;
use viewshed_core::Refusal;

use super::cells::{self, Row};
use super::columns::{Column, Header};
use super::faults::{Faults, at};

/// How far down the header may be.
const HEADER_ROWS: usize = 50;
const MAX_PEOPLE: usize = 200_000;
/// These two are the size of a sheet in Excel.
pub(super) const MAX_ROWS: u64 = 1_048_576;
pub(super) const MAX_COLUMNS: usize = 16_384;
pub(super) const MAX_ROW_BYTES: usize = 1 << 20;

#[derive(Default)]
pub(super) struct Sheet {
    pub rows: Vec<Row>,
    /// Of the rows that are not among those.
    pub faults: Faults,
    pub ignored_columns: Vec<String>,
    pub ignored_sheets: Vec<String>,
    /// A workbook numbers its days from then, or from 1900.
    pub counts_from_1904: bool,
}

/// A row as it stands in the file.
pub(super) struct Record {
    pub number: u64,
    /// In cells, empty ones included.
    pub length: usize,
    /// Those that are not empty, in the order of their places.
    pub cells: Vec<(usize, String)>,
}

impl Record {
    pub fn cell(&self, place: usize) -> &str {
        let found = self.cells.binary_search_by_key(&place, |(place, _)| *place);
        found.map_or("", |at| &self.cells[at].1)
    }

    /// The place after its last cell that says something.
    fn width(&self) -> usize {
        let last = self.cells.iter().rfind(|(_, cell)| !cells::tidy(cell).is_empty());
        last.map_or(0, |(place, _)| place + 1)
    }
}

/// The first row with an email column and the most known ones.
pub(super) fn find_header(
    records: impl Iterator<Item = Result<Record, Refusal>>,
) -> Result<Option<Header>, Refusal> {
    let mut best: Option<Header> = None;
    for record in records.take(HEADER_ROWS) {
        match record {
            Ok(record) => {
                best = best.into_iter().chain(Header::read(record)).max_by_key(Header::rank)
            }
            Err(why) => return best.map(Some).ok_or(why),
        }
    }
    Ok(best)
}

/// Only where there is a `separator` can a cell have been split by mistake.
pub(super) fn read(
    header: Header,
    records: impl Iterator<Item = Result<Record, Refusal>>,
    separator: Option<char>,
) -> Result<Sheet, Refusal> {
    let (header_row, header_width) = (header.record.number, header.record.width());
    header.check().map_err(|why| at(header_row, why))?;
    let mut sheet = Sheet { ignored_columns: header.ignored(), ..Sheet::default() };
    let (mut places, mut first_length) = (HashMap::default(), None);
    for record in records {
        let record = record?;
        let (number, width) = (record.number, record.width());
        if number > MAX_ROWS {
            return Err(too_long());
        }
        if number <= header_row || width == 0 || header.is_repeated_by(&record) {
            continue;
        }
        // Blank cells past the header are harmless if every row has them.
        let usual_length = header.record.length.max(*first_length.get_or_insert(record.length));
        let row = match separator {
            Some(separator) if record.length > usual_length || width > header_width => {
                Err(Refusal::invalid(format!(
                    "it has more cells than the header; put quotes around a cell that holds {separator:?}"
                )))
            }
            _ => Row::read(&header, &record),
        };
        if let Err(why) = row.and_then(|row| add(row, &mut sheet.rows, &mut places)) {
            sheet.faults.add(number, why);
        }
        if sheet.rows.len() > MAX_PEOPLE {
            return Err(Refusal::too_large(format!("a file holds at most {MAX_PEOPLE} people")));
        }
    }
    if first_length.is_none() {
        return Err(at(header_row, Refusal::invalid("there are no people below the header")));
    }
    Ok(sheet)
}

fn add(row: Row, rows: &mut Vec<Row>, places: &mut HashMap<String, usize>) -> Result<(), Refusal> {
    match rows.get(*places.entry(row.email.to_lowercase()).or_insert(rows.len())) {
        None => rows.push(row),
        Some(first) if first.says_the_same_as(&row) => {}
        Some(Row { number, .. }) => {
            let detail = format!("{} is also in row {number}, with other values", row.email);
            return Err(Refusal::invalid(detail));
        }
    }
    Ok(())
}

pub(super) fn no_header() -> Refusal {
    Refusal::invalid(format!(
        "no row among the first {HEADER_ROWS} is a header with an \"email\" column; the columns are {}",
        Column::EXPORTED.map(Column::heading).join(", ")
    ))
}

pub(super) fn too_wide() -> Refusal {
    Refusal::too_large(format!("it has over {MAX_COLUMNS} cells"))
}

pub(super) fn too_long() -> Refusal {
    Refusal::too_large(format!("a file has at most {MAX_ROWS} rows, empty ones included"))
}
