//! ODS, one row at a time. A cell holds the text that it shows.

use std::ops::Range;

use super::styles::{Look, Styles};
use super::text::{Reader, is_hidden};
use crate::Refusal;
use crate::formats::package::{MAX_UNPACKED_BYTES, too_large};
use crate::formats::xml::Element;
use crate::model::{Cell, Document, Flow, Hidden, sheet_grid};

#[derive(Default)]
pub(super) struct Sheets {
    open: Sheet,
    /// What the cells take up, since a few bytes can repeat one a billion times.
    bytes: u64,
}

#[derive(Default)]
struct Sheet {
    cells: Vec<(usize, usize, Cell)>,
    next_row: usize,
    /// Where each run of columns ends, and the style of its cells.
    columns: Vec<(usize, Option<String>)>,
    hidden_rows: Vec<Range<usize>>,
    hidden_columns: Vec<Range<usize>>,
    text_boxes: Flow,
}

impl Sheets {
    /// Takes what it can use of an element that has just ended. `within` starts at its sheet.
    pub fn closed(
        &mut self,
        within: &[Element],
        element: Element,
        styles: &Styles,
        out: &mut Document,
    ) -> Result<Option<Element>, Refusal> {
        if within.iter().any(|it| matches!(it.name(), "table-row" | "shapes")) {
            return Ok(Some(element));
        }
        let is_in_sheet = within.first().is_some_and(|it| it.name() == "table");
        match element.name() {
            "table-column" if is_in_sheet => {
                let start = self.open.columns.last().map_or(0, |(end, _)| *end);
                let end = start + repeats(&element, "number-columns-repeated");
                self.open.hidden_columns.extend(is_hidden(&element).then_some(start..end));
                let style = element.attribute("default-cell-style-name").map(str::to_owned);
                self.open.columns.push((end, style));
            }
            "table-row" if is_in_sheet => self.row(&element, styles)?,
            "shapes" => self.open.text_boxes.append(Reader::new(styles, None).story([&element])),
            "table" if within.is_empty() => {
                let sheet = std::mem::take(&mut self.open);
                if !styles.is_hidden("table", &element) {
                    let rows = Hidden::new(sheet.hidden_rows);
                    out.sheet(element.attribute("name").unwrap_or_default());
                    out.cells(&sheet_grid(sheet.cells, &rows, &Hidden::new(sheet.hidden_columns)));
                    sheet.text_boxes.write(out);
                }
            }
            _ => {}
        }
        Ok(None)
    }

    fn row(&mut self, row: &Element, styles: &Styles) -> Result<(), Refusal> {
        let sheet = &mut self.open;
        let rows = sheet.next_row..sheet.next_row + repeats(row, "number-rows-repeated");
        sheet.next_row = rows.end;
        sheet.hidden_rows.extend(is_hidden(row).then_some(rows.clone()));
        let (mut cells, mut next) = (Vec::new(), 0);
        for cell in row.children().filter(|it| it.name().ends_with("table-cell")) {
            let columns = next..next + repeats(cell, "number-columns-repeated");
            next = columns.end;
            let of_column = || {
                let run = sheet.columns.partition_point(|(end, _)| *end <= columns.start);
                sheet.columns.get(run)?.1.as_deref()
            };
            let style = (cell.attribute("style-name").or(row.attribute("default-cell-style-name")))
                .or_else(of_column);
            let mut reader = Reader::new(styles, None);
            sheet
                .text_boxes
                .append(reader.story(cell.children().filter(|it| it.tag.starts_with("draw"))));
            reader.look = styles.look("table-cell", style, Look::default());
            let text = match cell.child("p") {
                Some(_) => reader.story(cell.all("p")).to_line(),
                None => value(cell).unwrap_or_default().to_owned(),
            };
            if text.is_empty() || cell.name() != "table-cell" {
                continue;
            }
            let bytes = (text.len() + size_of::<(usize, usize, Cell)>()) as u64;
            let copies = (rows.len() * columns.len()) as u64;
            self.bytes = self.bytes.saturating_add(bytes.saturating_mul(copies));
            if self.bytes > MAX_UNPACKED_BYTES {
                return Err(too_large());
            }
            let made = Cell {
                columns: cell.number("number-columns-spanned").unwrap_or(1),
                rows: cell.number("number-rows-spanned").unwrap_or(1),
                is_bold: reader.look.is_bold,
                ..Cell::new(text)
            };
            cells.extend(columns.map(|column| (column, made.clone())));
        }
        for row in rows.take(if cells.is_empty() { 0 } else { usize::MAX }) {
            sheet.cells.extend(cells.iter().map(|(column, cell)| (row, *column, cell.clone())));
        }
        Ok(())
    }
}

/// For files whose writer left out the text.
fn value(cell: &Element) -> Option<&str> {
    let names = ["string-value", "value", "date-value", "time-value", "boolean-value"];
    names.into_iter().find_map(|name| cell.attribute(name))
}

fn repeats(element: &Element, attribute: &str) -> usize {
    element.number(attribute).unwrap_or(1).clamp(1, 1 << 24)
}
