//! XLSX and XLSM.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use office_oxide::DocumentFormat;
use office_oxide::ir::{SheetKind, VerticalAlign};
use office_oxide::xlsx::shared_strings::RichTextRun;
use office_oxide::xlsx::{self, CellRef, CellValue, SheetState, Worksheet, XlsxDocument};

use super::mend::{is_on, mended, needs_mending};
use super::numbers::{Formats, truth};
use crate::Refusal;
use crate::formats::package::Package;
use crate::formats::xml::{self, Element};
use crate::model::{Cell, Document, Hidden, Inline, Script, Typeface, sheet_grid};

/// What office_oxide does not tell of a sheet.
#[derive(Default)]
struct Extras {
    hidden_rows: Hidden,
    hidden_columns: Hidden,
    text_boxes: Vec<String>,
}

pub(super) fn read(mut package: Package, out: &mut Document) -> Result<(), Refusal> {
    let mut sound = HashSet::new();
    let mut extras = extras(&mut package, &mut sound)?;
    let file = super::open(mended(package, &sound)?, DocumentFormat::Xlsx)?;
    let Some(book) = file.as_xlsx() else { return Ok(()) };
    let lost = book.unreadable_sheets.first().map(|(name, cause)| format!("sheet {name}: {cause}"));
    let lost_text = book.unreadable_parts.iter().find(|(part, _)| {
        ["sharedstrings", "styles"].iter().any(|name| part.to_lowercase().contains(name))
    });
    let cut = book.worksheets.iter().find_map(|sheet| sheet.damage.clone());
    if let Some(cause) = lost.or(cut).or(lost_text.map(|(part, cause)| format!("{part}: {cause}")))
    {
        return Err(Refusal::damaged(cause));
    }
    let own = book.styles.iter().flat_map(|styles| &styles.number_formats);
    let formats = Formats::new(own.map(|(id, code)| (*id, code)), book.workbook.date1904);
    let is_shown = |it: &&Worksheet| it.state == SheetState::Visible && it.kind != SheetKind::Macro;
    for sheet in book.worksheets.iter().filter(is_shown) {
        let extras = extras.remove(&sheet.name).unwrap_or_default();
        out.sheet(&sheet.name);
        let cells = cells(book, sheet, &formats);
        out.cells(&sheet_grid(cells, &extras.hidden_rows, &extras.hidden_columns));
        extras.text_boxes.iter().for_each(|text| out.paragraph(text));
    }
    Ok(())
}

fn cells<'a>(
    book: &'a XlsxDocument,
    sheet: &'a Worksheet,
    formats: &'a Formats,
) -> impl Iterator<Item = (usize, usize, Cell)> {
    let merges: HashMap<_, _> = (sheet.merged_cells.iter().filter_map(|it| area(it)))
        .map(|(rows, columns)| ((rows.start, columns.start), (rows.len(), columns.len())))
        .collect();
    let headers: HashMap<_, _> = (sheet.tables.iter().filter(|table| table.header_row_count > 0))
        .filter_map(|table| area(&table.range).map(|(rows, columns)| (rows.start, columns)))
        .collect();
    let mut rows: Vec<_> = sheet.rows.iter().collect();
    rows.sort_by_key(|row| row.index);
    rows.into_iter().flat_map(|row| &row.cells).filter_map(move |cell| {
        let (row, column) = (cell.reference.row as usize, cell.reference.col as usize);
        let (text, is_bold) = shown(book, cell, formats)?;
        let (rows, columns) = merges.get(&(row, column)).copied().unwrap_or((1, 1));
        let is_header = headers.get(&row).is_some_and(|columns| columns.contains(&column));
        Some((row, column, Cell { text, columns, rows, is_header, is_bold }))
    })
}

/// A cell's text, and whether it is bold.
fn shown(book: &XlsxDocument, cell: &xlsx::Cell, formats: &Formats) -> Option<(String, bool)> {
    let (styles, style) = (book.styles.as_ref(), cell.style_index.unwrap_or(0));
    let font = styles.and_then(|styles| styles.font_for(style));
    let format = styles.and_then(|styles| styles.number_format_id_for(style)).unwrap_or(0);
    let is_struck = font.is_some_and(|font| font.strike);
    let (text, runs) = match &cell.value {
        CellValue::SharedString(index) => {
            let shared = book.shared_strings.get_shared(*index)?;
            (formats.text(shared.text.clone(), format), shared.rich_text.as_ref())
        }
        CellValue::String(text) => (formats.text(text.clone(), format), cell.rich_runs()),
        CellValue::Number(number) => (formats.number(*number, format), None),
        CellValue::Boolean(value) => (truth(*value), None),
        CellValue::Error(error) => (error.clone(), None),
        CellValue::Date(date) => (date.to_iso_string(), None),
        // No program has worked this formula out yet.
        CellValue::Empty => (format!("={}", cell.formula()?), None),
    };
    let text = match runs.filter(|_| !text.is_empty()) {
        Some(runs) => rich_text(runs, is_struck),
        None if is_struck => return None,
        None => Typeface::named(font.and_then(|it| it.name.as_deref())).show(&text).into_owned(),
    };
    Some((text, font.is_some_and(|font| font.bold)))
}

/// A run without a font of its own has the cell's.
fn rich_text(runs: &[RichTextRun], is_cell_struck: bool) -> String {
    let mut line = Inline::default();
    for run in
        runs.iter().filter(|it| !is_cell_struck || it.font_size.is_some() || it.font_name.is_some())
    {
        let text = Typeface::named(run.font_name.as_deref()).show(&run.text);
        line.push_as(script(run.vert_align.as_ref()), &text);
    }
    line.take()
}

pub(super) fn script(align: Option<&VerticalAlign>) -> Script {
    match align {
        Some(VerticalAlign::Superscript) => Script::Super,
        Some(VerticalAlign::Subscript) => Script::Sub,
        _ => Script::Normal,
    }
}

/// The rows and the columns of a range such as `A1:C2`.
fn area(range: &str) -> Option<(Range<usize>, Range<usize>)> {
    let (first, last) = range.split_once(':')?;
    let (first, last) = (CellRef::parse(first)?, CellRef::parse(last)?);
    Some((first.row as usize..last.row as usize + 1, first.col as usize..last.col as usize + 1))
}

/// By the name of each visible sheet. Those with nothing to mend join `sound`.
fn extras(
    package: &mut Package,
    sound: &mut HashSet<String>,
) -> Result<HashMap<String, Extras>, Refusal> {
    let missing = |part: &str| Refusal::damaged(format!("{part} is missing"));
    let links = package.links("")?;
    let path = links.iter().find(|link| link.kind == "officeDocument").map(|it| it.path.as_str());
    let path = path.unwrap_or("xl/workbook.xml");
    if path.ends_with(".bin") {
        return Err(Refusal::UnsupportedFormat("Binary workbooks are not read.".to_owned()));
    }
    let book = package.xml(path)?.ok_or_else(|| missing(path))?;
    let links: HashMap<_, _> =
        package.links(path)?.into_iter().map(|it| (it.id, it.path)).collect();
    let mut all = HashMap::new();
    for sheet in book.all("sheets").flat_map(Element::children) {
        let path = sheet.attribute("id").and_then(|id| links.get(id));
        let Some(path) = path.filter(|_| sheet.attribute("state").is_none_or(|it| it == "visible"))
        else {
            continue;
        };
        let part = package.read(path)?.ok_or_else(|| missing(path))?;
        sound.extend((!needs_mending(path, &part)).then(|| path.clone()));
        let mut extras = hidden(&part)?;
        for link in package.links(path)?.iter().filter(|link| link.kind == "drawing") {
            package.xml(&link.path)?.iter().for_each(|it| text_boxes(it, &mut extras.text_boxes));
        }
        all.insert(sheet.attribute("name").unwrap_or_default().to_owned(), extras);
    }
    Ok(all)
}

fn hidden(part: &[u8]) -> Result<Extras, Refusal> {
    let (mut rows, mut columns, mut row) = (Vec::new(), Vec::new(), 0_usize);
    xml::for_each_start(part, &["row", "col"], |element| {
        let is_flat = |size| element.attribute(size).is_some_and(|it| it.parse() == Ok(0.0));
        let is_hidden = element.attribute("hidden").is_some() && is_on(element, "hidden");
        if element.name() == "row" {
            row = element.number("r").unwrap_or(row.saturating_add(1));
            rows.extend((is_hidden || is_flat("ht")).then_some(row.saturating_sub(1)..row));
        } else if let Some((first, last)) = element.number("min").zip(element.number("max")) {
            columns
                .extend((is_hidden || is_flat("width")).then_some(first.saturating_sub(1)..last));
        }
    })?;
    let (hidden_rows, hidden_columns) = (Hidden::new(rows), Hidden::new(columns));
    Ok(Extras { hidden_rows, hidden_columns, text_boxes: Vec::new() })
}

fn text_boxes(element: &Element, found: &mut Vec<String>) {
    if super::mend::is_hidden_shape(element) || element.name() == "Fallback" {
        return;
    }
    if element.name() != "txBody" {
        return element.children().for_each(|child| text_boxes(child, found));
    }
    let mut line = Inline::default();
    for run in element.all("p").flat_map(|it| it.children().map(Some).chain([None])) {
        let Some(run) = run.filter(|run| run.name() != "br") else {
            line.push("\n");
            continue;
        };
        let look = |name| run.child("rPr").and_then(|it| it.attribute(name));
        let offset = look("baseline").and_then(|it| it.parse().ok()).unwrap_or(0);
        if let Some(text) =
            run.child("t").filter(|_| look("strike").is_none_or(|it| it == "noStrike"))
        {
            line.push_as(Script::of_offset(offset), &text.text());
        }
    }
    found.push(line.take());
}
