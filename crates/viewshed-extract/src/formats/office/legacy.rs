//! PPT, and DOC from before Word 97, from office_oxide's own model.

use office_oxide::ir::{DocumentIR, Element, InlineContent, List, Table};

use super::xlsx::script;
use crate::model::{BULLET, Document, Flow, FlowCell, Inline, Margins, Role};

pub(super) fn read_word(file: &DocumentIR, out: &mut Document) {
    let (mut body, mut margins) = (Flow::default(), Margins::default());
    for section in &file.sections {
        body.append(flow(&section.elements));
        for margin in [&section.header, &section.footer].into_iter().flatten() {
            margins.add(&flow(&margin.content));
        }
    }
    margins.write(body, out);
}

pub(super) fn read_slides(file: &DocumentIR, out: &mut Document) {
    for (number, slide) in (1..).zip(&file.sections).filter(|(_, slide)| !slide.hidden) {
        let is_title = |element: &&Element| matches!(element, Element::Heading(_));
        let is_body = |it: &&Element| !is_title(it) && !matches!(it, Element::Endnote(_));
        let (title, body) =
            (slide.elements.iter().filter(is_title), slide.elements.iter().filter(is_body));
        out.slide(number, &flow(title), flow(body), &flow(slide.speaker_notes.iter().flatten()));
    }
}

fn flow<'a>(elements: impl IntoIterator<Item = &'a Element>) -> Flow {
    let mut made = Flow::default();
    for element in elements {
        match element {
            Element::Heading(heading) => {
                made.push(
                    Role { level: Some(heading.level), ..Role::default() },
                    line(&heading.content).take(),
                );
            }
            Element::Paragraph(paragraph) => {
                let mut line = line(&paragraph.content);
                made.push(Role { is_bold: line.is_bold(), ..Role::default() }, line.take());
            }
            Element::List(list) => items(list, 0, &mut made),
            Element::Table(table) => made.table(rows(table)),
            Element::TextBox(text_box) => made.append(flow(&text_box.content)),
            // Reviewers' comments arrive as endnotes.
            Element::Endnote(note)
                if note.marker.as_ref().is_some_and(|it| it.starts_with("Comment")) => {}
            Element::Footnote(note) | Element::Endnote(note) => made.append(flow(&note.content)),
            _ => {}
        }
    }
    made
}

/// The model does not tell numbers from bullets reliably, and a wrong number is worse than none.
fn items(list: &List, depth: usize, made: &mut Flow) {
    for item in &list.items {
        let role = Role { item: Some((depth, BULLET.to_owned())), ..Role::default() };
        made.push(role, flow(&item.content).to_line());
        item.nested.iter().for_each(|nested| items(nested, depth + 1, made));
    }
}

fn rows(table: &Table) -> Vec<Vec<FlowCell>> {
    // For each column, the first row that no span from above covers.
    let mut free_from: Vec<usize> = Vec::new();
    let rows = table.rows.iter().enumerate().map(|(index, row)| {
        let mut next = 0;
        let cells = row.cells.iter().map(|cell| {
            let column = next + free_from.iter().skip(next).take_while(|&&it| it > index).count();
            let (columns, rows) = (cell.col_span.max(1) as usize, cell.row_span as usize);
            next = column + columns;
            free_from.resize(free_from.len().max(next), 0);
            free_from[column..next].fill(index + rows);
            let flow = flow(&cell.content);
            FlowCell { flow, column, columns, rows, continues: false, is_header: row.is_header }
        });
        cells.collect()
    });
    rows.collect()
}

fn line(content: &[InlineContent]) -> Inline {
    let mut line = Inline::default();
    for piece in content {
        match piece {
            InlineContent::Text(span) if !span.strikethrough => {
                line.push_run(script(span.vertical_align.as_ref()), span.bold, &span.text);
            }
            InlineContent::LineBreak => line.push("\n"),
            _ => {}
        }
    }
    line
}
