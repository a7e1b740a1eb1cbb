//! XLS. office_oxide gives the values, and the workbook's records say how they are shown.

mod strings;

use std::collections::HashMap;

use office_oxide::ir::SheetKind;
use office_oxide::xls::{CellValue, Sheet, XlsDocument};

use super::bytes::{byte, from, long, word};
use super::numbers::Formats;
use crate::Refusal;
use crate::model::{Cell, Document, Hidden, Inline, Script, Typeface, sheet_grid};
use strings::Runs;

const END: usize = 0x0A;
const EPOCH: usize = 0x22;
const FONT: usize = 0x31;
const CONTINUE: usize = 0x3C;
const COLUMN: usize = 0x7D;
const SHEET: usize = 0x85;
const STYLE: usize = 0xE0;
const STRINGS: usize = 0xFC;
const STRING_CELL: usize = 0xFD;
const ROW: usize = 0x208;
const FORMAT: usize = 0x41E;

#[derive(Clone, Copy, Default)]
struct Font {
    is_bold: bool,
    is_struck: bool,
    script: Script,
    typeface: Typeface,
}

/// What the workbook's head says about all its sheets.
struct Book {
    formats: Formats,
    fonts: Vec<Font>,
    /// Each style's font, and its number format.
    styles: Vec<(usize, u32)>,
    runs: HashMap<usize, Runs>,
}

pub(super) fn read(file: &XlsDocument, stream: &[u8], out: &mut Document) -> Result<(), Refusal> {
    if file.truncated() {
        return Err(Refusal::damaged(file.notices().first().map_or("it breaks off", |it| it)));
    }
    let mut starts: Vec<_> = all(stream, SHEET).map(|data| long(data, 0)).collect();
    starts.sort_unstable();
    if starts.len() != file.sheets.len() {
        return Err(Refusal::damaged("a sheet is missing"));
    }
    let book = Book::new(stream);
    for (sheet, start) in file.sheets.iter().zip(starts) {
        if !sheet.hidden && sheet.kind != SheetKind::Macro {
            let (rows, columns) = hidden(from(stream, start));
            out.sheet(&sheet.name);
            out.cells(&sheet_grid(book.cells(sheet, from(stream, start)), &rows, &columns));
        }
    }
    Ok(())
}

impl Book {
    fn new(stream: &[u8]) -> Self {
        let mut fonts: Vec<_> = (all(stream, FONT))
            .map(|data| Font {
                is_bold: word(data, 6) >= 600,
                is_struck: word(data, 2) & 8 != 0,
                script: [Script::Normal, Script::Super, Script::Sub][word(data, 8) % 3],
                typeface: Typeface::named(Some(&decode(from(data, 16), byte(data, 15) & 1 != 0))),
            })
            .collect();
        // No font has the number 4.
        fonts.insert(fonts.len().min(4), Font::default());
        let styles = all(stream, STYLE).map(|data| (word(data, 0), word(data, 2) as u32)).collect();
        let strings = (records(stream).skip_while(|(kind, _)| *kind != STRINGS))
            .take_while(|(kind, _)| matches!(*kind, STRINGS | CONTINUE));
        Self {
            formats: formats(stream),
            fonts,
            styles,
            runs: strings::runs(strings.map(|it| it.1)),
        }
    }

    fn cells(&self, sheet: &Sheet, stream: &[u8]) -> impl Iterator<Item = (usize, usize, Cell)> {
        let length = |first: u16, last: u16| usize::from(last.saturating_sub(first)) + 1;
        let merges: HashMap<(usize, usize), _> = (sheet.merged_cells.iter())
            .map(|&(top, bottom, left, right)| {
                ((top.into(), left.into()), (length(top, bottom), length(left, right)))
            })
            .collect();
        let runs: HashMap<_, _> = all(stream, STRING_CELL)
            .filter_map(|it| Some(((word(it, 0), word(it, 2)), self.runs.get(&long(it, 6))?)))
            .collect();
        let values = sheet.rows.iter().enumerate().flat_map(|(row, values)| {
            values.iter().enumerate().map(move |(column, value)| (row, column, value))
        });
        values.filter_map(move |(row, column, value)| {
            let style = sheet.xf.get(row).and_then(|it| it.get(column)).copied().unwrap_or(0);
            let (font, format) = self.styles.get(usize::from(style)).copied().unwrap_or_default();
            let text = match value {
                CellValue::Empty => return None,
                CellValue::Number(number) => self.formats.number(*number, format),
                CellValue::String(text) => self.formats.text(text.clone(), format),
                other => other.as_text(),
            };
            let text = match runs.get(&(row, column)) {
                Some(runs) => self.rich_text(&text, font, runs),
                None if self.font(font).is_struck => return None,
                None => self.font(font).typeface.show(&text).into_owned(),
            };
            let (rows, columns) = merges.get(&(row, column)).copied().unwrap_or((1, 1));
            Some((
                row,
                column,
                Cell { rows, columns, is_bold: self.font(font).is_bold, ..Cell::new(text) },
            ))
        })
    }

    fn rich_text(&self, text: &str, first_font: usize, runs: &Runs) -> String {
        let units: Vec<_> = text.encode_utf16().collect();
        let (mut line, mut start, mut font) = (Inline::default(), 0, self.font(first_font));
        for &(end, next) in runs.iter().chain(&[(units.len(), 0)]) {
            let end = end.clamp(start, units.len());
            if !font.is_struck {
                let text = String::from_utf16_lossy(&units[start..end]);
                line.push_as(font.script, &font.typeface.show(&text));
            }
            (start, font) = (end, self.font(next));
        }
        line.take()
    }

    fn font(&self, number: usize) -> Font {
        self.fonts.get(number).copied().unwrap_or_default()
    }
}

fn formats(stream: &[u8]) -> Formats {
    let is_excel_95 = word(stream, 4) < 0x600;
    let code = |data: &[u8]| {
        let is_wide = !is_excel_95 && word(data, 4) & 1 != 0;
        (word(data, 0) as u32, decode(from(data, if is_excel_95 { 3 } else { 5 }), is_wide))
    };
    let codes: Vec<_> = all(stream, FORMAT).map(code).collect();
    let counts_from_1904 = all(stream, EPOCH).any(|data| word(data, 0) == 1);
    Formats::new(codes.iter().map(|(id, code)| (*id, code)), counts_from_1904)
}

fn decode(text: &[u8], is_wide: bool) -> String {
    let encoding = if is_wide { encoding_rs::UTF_16LE } else { encoding_rs::WINDOWS_1252 };
    encoding.decode_without_bom_handling(text).0.into_owned()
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

fn all(stream: &[u8], kind: usize) -> impl Iterator<Item = &[u8]> {
    records(stream).filter(move |record| record.0 == kind).map(|record| record.1)
}
