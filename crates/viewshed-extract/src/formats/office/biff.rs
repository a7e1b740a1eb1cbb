//! XLS. office_oxide gives the values, and the workbook's records say how they are shown.

use std::collections::HashMap;

use office_oxide::ir::SheetKind;
use office_oxide::xls::{CellValue, Sheet, XlsDocument};

use super::numbers::Formats;
use crate::Refusal;
use crate::model::{Cell, Document, Hidden, sheet_grid};

const END: usize = 0x0A;
const EPOCH: usize = 0x22;
const FONT: usize = 0x31;
const COLUMN: usize = 0x7D;
const SHEET: usize = 0x85;
const STYLE: usize = 0xE0;
const ROW: usize = 0x208;
const FORMAT: usize = 0x41E;

#[derive(Clone, Copy, Default)]
struct Style {
    is_bold: bool,
    is_struck: bool,
    format: u32,
}

pub(super) fn read(book: &XlsDocument, stream: &[u8], out: &mut Document) -> Result<(), Refusal> {
    if book.truncated() {
        return Err(Refusal::damaged(book.notices().first().map_or("it breaks off", |it| it)));
    }
    let (formats, styles) = (formats(stream), styles(stream));
    let mut starts: Vec<_> = (records(stream).filter(|(kind, _)| *kind == SHEET))
        .map(|(_, data)| word(data, 0) | word(data, 2) << 16)
        .collect();
    starts.sort_unstable();
    if starts.len() != book.sheets.len() {
        return Err(Refusal::damaged("a sheet is missing"));
    }
    for (sheet, start) in book.sheets.iter().zip(starts) {
        if !sheet.hidden && sheet.kind != SheetKind::Macro {
            let (rows, columns) = hidden(stream.get(start..).unwrap_or_default());
            out.sheet(&sheet.name);
            out.cells(&sheet_grid(cells(sheet, &formats, &styles), &rows, &columns));
        }
    }
    Ok(())
}

fn cells<'a>(
    sheet: &'a Sheet,
    formats: &'a Formats,
    styles: &'a [Style],
) -> impl Iterator<Item = (usize, usize, Cell)> {
    let length = |first: u16, last: u16| usize::from(last.saturating_sub(first)) + 1;
    let merges: HashMap<(usize, usize), _> = (sheet.merged_cells.iter())
        .map(|&(top, bottom, left, right)| {
            ((top.into(), left.into()), (length(top, bottom), length(left, right)))
        })
        .collect();
    let values = sheet.rows.iter().enumerate().flat_map(|(row, values)| {
        values.iter().enumerate().map(move |(column, value)| (row, column, value))
    });
    values.filter_map(move |(row, column, value)| {
        let style = sheet.xf.get(row).and_then(|it| it.get(column)).map_or(0, |&it| it.into());
        let Style { is_bold, is_struck, format } =
            styles.get::<usize>(style).copied().unwrap_or_default();
        let text = match value {
            CellValue::Empty => return None,
            CellValue::Number(number) => formats.number(*number, format),
            CellValue::String(text) => formats.text(text.clone(), format),
            other => other.as_text(),
        };
        let (rows, columns) = merges.get(&(row, column)).copied().unwrap_or((1, 1));
        let cell = Cell { rows, columns, is_bold, ..Cell::new(text) };
        (!is_struck).then_some((row, column, cell))
    })
}

fn styles(stream: &[u8]) -> Vec<Style> {
    let (mut fonts, mut styles) = (Vec::new(), Vec::new());
    for (kind, data) in records(stream) {
        if kind == FONT {
            // No font has the number 4.
            fonts.extend((fonts.len() == 4).then(Style::default));
            let (is_bold, is_struck) = (word(data, 6) >= 600, word(data, 2) & 8 != 0);
            fonts.push(Style { is_bold, is_struck, format: 0 });
        } else if kind == STYLE {
            let font = fonts.get(word(data, 0)).copied().unwrap_or_default();
            styles.push(Style { format: word(data, 2) as u32, ..font });
        }
    }
    styles
}

fn formats(stream: &[u8]) -> Formats {
    let is_excel_95 = word(stream, 4) < 0x600;
    let code = |data: &[u8]| {
        let is_wide = !is_excel_95 && word(data, 4) & 1 != 0;
        let encoding = if is_wide { encoding_rs::UTF_16LE } else { encoding_rs::WINDOWS_1252 };
        let text = data.get(if is_excel_95 { 3 } else { 5 }..).unwrap_or_default();
        (word(data, 0) as u32, encoding.decode_without_bom_handling(text).0.into_owned())
    };
    let codes: Vec<_> = records(stream).filter(|it| it.0 == FORMAT).map(|it| code(it.1)).collect();
    let counts_from_1904 = records(stream).any(|(kind, data)| kind == EPOCH && word(data, 0) == 1);
    Formats::new(codes.iter().map(|(id, code)| (*id, code)), counts_from_1904)
}

fn hidden(sheet: &[u8]) -> (Hidden, Hidden) {
    let (mut rows, mut columns) = (Vec::new(), Vec::new());
    for (kind, data) in records(sheet) {
        if kind == ROW && word(data, 12) & 0x20 != 0 {
            rows.push(word(data, 0)..word(data, 0) + 1);
        } else if kind == COLUMN && (word(data, 8) & 1 != 0 || word(data, 4) == 0) {
            columns.push(word(data, 0)..word(data, 2) + 1);
        }
    }
    (Hidden::new(rows), Hidden::new(columns))
}

/// Each record's kind and data, up to the end of the workbook's head or of one sheet's cells.
fn records(mut stream: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    std::iter::from_fn(move || {
        let (kind, length) = (word(stream, 0), word(stream, 2));
        let data;
        (data, stream) = stream.get(4..)?.split_at_checked(length)?;
        (kind != END).then_some((kind, data))
    })
}

/// Two bytes, or 0 past the end.
pub(super) fn word(data: &[u8], at: usize) -> usize {
    let bytes = data.get(at..).and_then(<[u8]>::first_chunk);
    bytes.map_or(0, |bytes| u16::from_le_bytes(*bytes).into())
}
