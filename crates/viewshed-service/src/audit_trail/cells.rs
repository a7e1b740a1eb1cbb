//! CSV whose cells a spreadsheet shows as text. Every export goes through it.

/// Starts a file, so that Excel reads it as UTF-8.
pub const BOM: &str = "\u{feff}";

const FORMULA_SIGNS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];

/// One line of CSV. A cell that could be taken for a formula gets an apostrophe in front.
///
/// Every cell is quoted, so that a spreadsheet which splits at semicolons finds no new cell in it.
pub fn row(cells: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let quoted = |cell: &str| {
        let is_live =
            cell.starts_with(['\t', '\r']) || cell.trim_start().starts_with(FORMULA_SIGNS);
        format!("\"{}{}\"", if is_live { "'" } else { "" }, cell.replace('"', "\"\""))
    };
    cells.into_iter().map(|cell| quoted(cell.as_ref())).collect::<Vec<_>>().join(",") + "\r\n"
}
