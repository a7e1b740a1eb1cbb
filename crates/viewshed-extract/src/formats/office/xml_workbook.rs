//! Excel 2003's XML workbook, which many web applications export under the name `.xls`.

use std::collections::HashMap;

use super::numbers::{Formats, truth};
use crate::Refusal;
use crate::formats::xml::{self, Element, Node};
use crate::model::{Cell, Document, Hidden, Inline, Script, sheet_grid};

pub(super) const NAMESPACE: &str = "urn:schemas-microsoft-com:office:spreadsheet";
/// Further than any sheet goes, in either direction.
const MAX_PLACES: usize = 1 << 24;

struct Style {
    formats: Formats,
    is_bold: bool,
    is_struck: bool,
}

pub(super) fn read(text: &str, out: &mut Document) -> Result<(), Refusal> {
    let book = xml::parse(text.as_bytes())?;
    let styles: HashMap<_, _> = (book.all("Styles").flat_map(Element::children))
        .filter_map(|it| Some((it.attribute("ID")?, style(it))))
        .collect();
    let is_shown = |sheet: &&Element| {
        let state = sheet.child("WorksheetOptions").and_then(|it| it.child("Visible"));
        state.is_none_or(|it| !it.text().contains("Hidden"))
    };
    for sheet in book.all("Worksheet").filter(is_shown) {
        let Some(table) = sheet.child("Table") else { continue };
        let hidden = |name| {
            let hidden = placed(table, name).filter(|it| is_set(it.2, "Hidden"));
            Hidden::new(hidden.map(|(start, length, _)| start..start + length).collect())
        };
        out.sheet(sheet.attribute("Name").unwrap_or_default());
        out.cells(&sheet_grid(cells(table, &styles), &hidden("Row"), &hidden("Column")));
    }
    Ok(())
}

fn cells(table: &Element, styles: &HashMap<&str, Style>) -> Vec<(usize, usize, Cell)> {
    let mut cells = Vec::new();
    // By its first column, the column and the row after a cell that reaches down.
    let mut reaching = HashMap::new();
    for (at, _, row) in placed(table, "Row") {
        let mut next = 0;
        for cell in row.all("Cell") {
            while let Some(&(right, _)) = reaching.get(&next).filter(|(_, below)| at < *below) {
                next = right;
            }
            let column = index(cell).unwrap_or(next);
            let (columns, rows) = (length(cell, "MergeAcross"), length(cell, "MergeDown"));
            next = column + columns;
            reaching.extend((rows > 1).then_some((column, (next, at + rows))));
            let style = cell.attribute("StyleID").or(row.attribute("StyleID"));
            let style = style.and_then(|id| styles.get(id));
            if let Some(data) = cell.child("Data").filter(|_| !style.is_some_and(|it| it.is_struck))
            {
                let (text, is_bold) = (shown(data, style), style.is_some_and(|it| it.is_bold));
                cells.push((at, column, Cell { columns, rows, is_bold, ..Cell::new(text) }));
            }
        }
    }
    cells
}

/// Each run of rows or of columns, after where it starts and how long it is.
fn placed<'a>(
    table: &'a Element,
    name: &'a str,
) -> impl Iterator<Item = (usize, usize, &'a Element)> {
    table.all(name).scan(0, |next, child| {
        let start = index(child).unwrap_or(*next);
        *next = start + length(child, "Span");
        Some((start, *next - start, child))
    })
}

fn index(element: &Element) -> Option<usize> {
    Some(element.number("Index")?.clamp(1, MAX_PLACES) - 1)
}

fn length(element: &Element, more: &str) -> usize {
    1 + element.number(more).unwrap_or(0).min(MAX_PLACES)
}

fn style(element: &Element) -> Style {
    let code = match element.child("NumberFormat").and_then(|it| it.attribute("Format")) {
        Some("Percent") => "0.00%",
        Some("Fixed") => "0.00",
        Some("Standard" | "Currency" | "Euro Currency") => "#,##0.00",
        Some(code) if code.contains(['0', '#', ';']) => code,
        _ => "",
    };
    let has = |name| element.child("Font").is_some_and(|font| is_set(font, name));
    let formats = Formats::of_code(code, false);
    Style { formats, is_bold: has("Bold"), is_struck: has("StrikeThrough") }
}

fn shown(data: &Element, style: Option<&Style>) -> String {
    let text = data.text();
    match (data.attribute("Type"), text.trim().parse()) {
        (Some("Number"), Ok(number)) => match style {
            Some(style) => style.formats.number(number, 0),
            None => super::numbers::general(number),
        },
        (Some("Boolean"), Ok(number)) => truth(number != 0.0),
        (Some("DateTime"), _) => {
            // A time of day is stored on the calendar's day zero.
            let moment = text.trim_start_matches("1899-12-31T").trim_end_matches(".000");
            moment.trim_end_matches("T00:00:00").replace('T', " ")
        }
        _ => {
            let mut line = Inline::default();
            rich_text(data, Script::Normal, &mut line);
            line.take()
        }
    }
}

fn rich_text(element: &Element, script: Script, line: &mut Inline) {
    for node in &element.nodes {
        match node {
            Node::Text(text) => line.push_as(script, text),
            Node::Element(inner) => match inner.name() {
                "S" => {}
                "Sup" => rich_text(inner, Script::Super, line),
                "Sub" => rich_text(inner, Script::Sub, line),
                _ => rich_text(inner, script, line),
            },
        }
    }
}

fn is_set(element: &Element, attribute: &str) -> bool {
    element.attribute(attribute) == Some("1")
}
