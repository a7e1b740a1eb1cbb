//! Finds the table in a file: its separator, its header and its rows.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use foldhash::HashMap;
use itertools::Itertools;
use unicode_normalization::UnicodeNormalization;
use viewshed_core::Refusal;

use super::cells::{self, Column, Row};

/// On a tie the last one wins.
const SEPARATORS: [u8; 4] = [b'|', b'\t', b';', b','];
/// How far down the header may be.
const HEADER_ROWS: usize = 50;
const MAX_ROWS: usize = 200_000;
const MAX_COLUMNS: usize = 16_384;
/// A last line that no file holds. Only a quote that is never closed can swallow it.
const END: &str = "\0";

pub(super) struct Sheet {
    pub rows: Vec<Row>,
    pub ignored_columns: Vec<String>,
}

/// A row's number and its cells.
type Record = (u64, csv::StringRecord);

pub(super) fn read(file: &[u8]) -> Result<Sheet, Refusal> {
    let text = decode(file)? + "\n" + END;
    let (separator, (header_row, header)) = find_header(&text)?;
    let headings: Vec<String> = header.iter().map(cells::tidy).collect();
    let columns: Vec<_> = headings.iter().map(|heading| Column::called(heading)).collect();
    if let Some(twice) = columns.iter().flatten().duplicates().next() {
        let detail = format!("two columns mean {}; keep one", twice.heading());
        return Err(at(header_row, Refusal::invalid(detail)));
    }
    let width = headings.iter().rposition(|heading| !heading.is_empty()).map_or(0, |last| last + 1);

    let mut rows: Vec<Row> = Vec::new();
    let (mut places, mut first_length) = (HashMap::default(), None);
    for (number, record) in records(&text, separator).skip_while(|(row, _)| *row <= header_row) {
        if record.as_slice() == END {
            break;
        }
        let fault = |detail: &str| Err(at(number, Refusal::invalid(detail)));
        if record.as_slice().ends_with(END) {
            return fault("a quotation mark opens here and never closes");
        }
        let cells: Vec<String> = record.iter().take(MAX_COLUMNS).map(cells::tidy).collect();
        if cells.iter().all(String::is_empty) || cells == headings {
            continue;
        }
        // Blank cells past the header are harmless if every row has them.
        let usual_length = header.len().max(*first_length.get_or_insert(cells.len()));
        if cells.len() > usual_length || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            let separator = char::from(separator);
            return fault(&format!(
                "it has more cells than the header; put quotes around a cell that holds {separator:?}"
            ));
        }
        let row = Row::read(number, &columns, cells).map_err(|why| at(number, why))?;
        match *places.entry(row.email.to_lowercase()).or_insert(rows.len()) {
            place if place == rows.len() => rows.push(row),
            place if rows[place].says_the_same_as(&row) => {}
            place => {
                let first = rows[place].number;
                return fault(&format!("{} is also in row {first}, with other values", row.email));
            }
        }
        if rows.len() > MAX_ROWS {
            return Err(Refusal::too_large(format!("a file holds at most {MAX_ROWS} people")));
        }
    }
    if rows.is_empty() {
        return Err(at(header_row, Refusal::invalid("there are no people below the header")));
    }
    let ignored = headings.into_iter().zip(columns).filter(|(_, column)| column.is_none());
    let ignored = ignored.map(|(heading, _)| heading).filter(|heading| !heading.is_empty());
    Ok(Sheet { rows, ignored_columns: ignored.collect() })
}

pub(super) fn at(row: u64, refusal: Refusal) -> Refusal {
    let detail = refusal.detail.chars().take(500).collect();
    Refusal { detail, ..refusal }.at(format!("row {row}"))
}

fn decode(file: &[u8]) -> Result<String, Refusal> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(file, true);
    let (text, _, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(file);
    if is_damaged || text.contains('\0') {
        return Err(Refusal::invalid(
            "this is not a text file; in Excel or Google Sheets, save it as CSV UTF-8",
        ));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n").nfc().collect())
}

/// The first row with an email column and the most known ones, under whichever separator.
fn find_header(text: &str) -> Result<(u8, Record), Refusal> {
    let candidates = SEPARATORS.into_iter().flat_map(|separator| {
        let top = records(text, separator).take(HEADER_ROWS);
        top.filter(|(_, cells)| cells.len() <= MAX_COLUMNS).filter_map(move |(row, cells)| {
            let known: Vec<_> = cells.iter().filter_map(Column::called).collect();
            let rank = (known.len(), cells.len(), std::cmp::Reverse(row));
            known.contains(&Column::Email).then_some((rank, (separator, (row, cells))))
        })
    });
    candidates.max_by_key(|(rank, _)| *rank).map(|(_, header)| header).ok_or_else(|| {
        Refusal::invalid(format!(
            "no row among the first {HEADER_ROWS} is a header with an \"email\" column; the columns are {}",
            Column::ALL.map(Column::heading).join(", ")
        ))
    })
}

fn records(text: &str, separator: u8) -> impl Iterator<Item = Record> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(separator).has_headers(false).flexible(true);
    // A flexible reader of text in memory has no way to fail.
    let mut row = 0;
    reader.from_reader(text.as_bytes()).into_records().flatten().map(move |record| {
        // The reader passes over empty lines, which a spreadsheet counts as rows.
        let start = record.position().map_or(0, csv::Position::byte) as usize;
        row += 1 + text.bytes().skip(start).take_while(|&byte| byte == b'\n').count() as u64;
        (row, record)
    })
}
