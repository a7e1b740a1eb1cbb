//! CSV and its kin.

use csv::{Reader, ReaderBuilder, StringRecord};

use crate::Refusal;
use crate::model::{Cell, Document, Grid};

/// On a tie the last one wins. A comma is the likeliest to be part of the text.
const DELIMITERS: [u8; 4] = *b"|,;\t";
const SAMPLE_ROWS: usize = 200;

pub(super) fn read(text: &str, out: &mut Document) -> Result<(), Refusal> {
    // Excel's way of naming the delimiter.
    let named = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n'));
    let (delimiter, text, skipped) = match named.map(|(name, rest)| (name.as_bytes(), rest)) {
        Some((&[delimiter], rest)) => (delimiter, rest, 1),
        _ => (delimiter_of(text), text, 0),
    };
    let grid = match grid(text, delimiter, true) {
        // Much that writes tabs quotes nothing, so a quotation mark is only text there.
        Err(_) if delimiter == b'\t' => grid(text, delimiter, false),
        outcome => outcome,
    };
    out.cells(&grid.map_err(|line| {
        Refusal::unreadable(format!("a quotation mark on line {} is never closed", line + skipped))
    })?);
    Ok(())
}

/// Fails with the line of a quotation mark that would swallow all the rows after it.
fn grid(text: &str, delimiter: u8, has_quotes: bool) -> Result<Grid, u64> {
    let (mut grid, mut record) = (Grid::default(), StringRecord::new());
    // Text holds no NUL, so this row ends up in another only if that one is never closed.
    let text = format!("{}\n\0", without_padding(text, delimiter));
    let mut reader = reader(&text, delimiter, has_quotes);
    // A flexible reader of text in memory has no way to fail.
    while reader.read_record(&mut record).unwrap_or(false) && record.as_slice() != "\0" {
        let (start, line) = record.position().map_or((0, 0), |it| (it.byte() as usize, it.line()));
        // The reader passes over empty lines, which part one table from the next.
        let empty_lines = text.bytes().skip(start).take_while(|&byte| byte == b'\n').count();
        if record.as_slice().ends_with('\0') {
            return Err(line + empty_lines as u64);
        }
        (0..empty_lines).for_each(|_| grid.push_row([]));
        grid.push_row(record.iter().map(|cell| Cell::new(shown(cell))));
    }
    Ok(grid)
}

/// Drops the spaces between a delimiter and an opening quotation mark, as in `a, "b, c"`.
fn without_padding(text: &str, delimiter: u8) -> String {
    let (mut out, mut is_quoted) = (String::with_capacity(text.len()), false);
    for piece in text.split_inclusive('"') {
        let before = piece.strip_suffix('"').unwrap_or(piece).trim_end_matches(' ');
        let opens = before.ends_with([char::from(delimiter), '\n']) && piece.ends_with('"');
        if !is_quoted && opens {
            out.extend([before, "\""]);
        } else {
            out.push_str(piece);
        }
        is_quoted = !is_quoted && (opens || piece == "\"");
    }
    out
}

/// Exports write `="00742"` so that Excel keeps the zeros.
fn shown(cell: &str) -> &str {
    let text = cell.trim().strip_prefix("=\"").and_then(|rest| rest.strip_suffix('"'));
    text.filter(|text| !text.contains('"')).unwrap_or(cell)
}

/// The delimiter under which the most rows agree on a width of two cells or more.
fn delimiter_of(text: &str) -> u8 {
    let agreement = |&delimiter: &u8| {
        let rows = reader(text, delimiter, true).into_records().flatten().take(SAMPLE_ROWS);
        let widths: Vec<_> = rows.map(|row| row.len()).filter(|&width| width > 1).collect();
        widths.iter().map(|width| widths.iter().filter(|&other| other == width).count()).max()
    };
    let best = DELIMITERS.into_iter().max_by_key(agreement);
    best.filter(|delimiter| agreement(delimiter).is_some()).unwrap_or(b',')
}

fn reader(text: &str, delimiter: u8, has_quotes: bool) -> Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.delimiter(delimiter).quoting(has_quotes).has_headers(false).flexible(true);
    builder.from_reader(text.as_bytes())
}
