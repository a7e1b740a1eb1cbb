//! CSV whose cells a spreadsheet shows as text. Every export goes through it.

use csv::{QuoteStyle, Terminator, WriterBuilder};

/// Starts a file, so that Excel reads it as UTF-8.
pub const BOM: &str = "\u{feff}";

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// One line of CSV. A cell that could be taken for a formula gets an apostrophe in front.
///
/// Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in it.
pub fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut line = WriterBuilder::new()
        .quote_style(QuoteStyle::Always)
        .terminator(Terminator::CRLF)
        .from_writer(Vec::new());
    let written = line.write_record(cells.into_iter().map(|cell| inert(cell.as_ref())));
    // Writing text to memory has no way to fail.
    written.ok().and_then(|()| String::from_utf8(line.into_inner().ok()?).ok()).unwrap_or_default()
}

pub fn inert(cell: &str) -> String {
    let is_live = cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(FORMULA_SIGNS);
    if is_live { format!("'{cell}") } else { cell.into() }
}
