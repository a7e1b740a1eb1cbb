//! PPTX.

use office_oxide::pptx::shape::TextContent;
use office_oxide::pptx::{BulletStyle, GraphicContent, PptxDocument, Shape, Table, TextBody};

use crate::model::{BULLET, Document, Flow, FlowCell, Inline, Numeral, Role, Script, Typeface};

pub(super) fn read(file: &PptxDocument, out: &mut Document) {
    for (number, slide) in (1..).zip(&file.slides).filter(|(_, slide)| !slide.hidden) {
        let (mut title, mut body) = (Flow::default(), Flow::default());
        read_shapes(&slide.shapes, &mut title, &mut body);
        let notes = slide.notes.as_deref().map(text).unwrap_or_default();
        out.slide(number, &title, body, &notes);
    }
}

/// Shapes come in the order in which PowerPoint reads them aloud.
fn read_shapes(shapes: &[Shape], title: &mut Flow, body: &mut Flow) {
    for shape in shapes {
        match shape {
            Shape::Group(group) => read_shapes(&group.children, title, body),
            Shape::AutoShape(shape) => {
                let flow = shape.text_body.as_ref().map(text).unwrap_or_default();
                match shape.placeholder.as_ref().and_then(|it| it.ph_type.as_deref()) {
                    Some("title" | "ctrTitle") => title.append(flow),
                    Some("sldNum" | "dt") => {}
                    _ => body.append(flow),
                }
            }
            Shape::GraphicFrame(frame) => match &frame.content {
                GraphicContent::Table(table) => body.table(rows(table)),
                GraphicContent::Text(lines) => body.paragraph(lines.join("\n")),
                _ => {}
            },
            _ => {}
        }
    }
}

fn rows(table: &Table) -> Vec<Vec<FlowCell>> {
    let rows = table.rows.iter().enumerate().map(|(index, row)| {
        let cells = row.cells.iter().enumerate().filter(|(_, it)| !it.h_merge && !it.v_merge);
        let cell = |(column, cell): (usize, &office_oxide::pptx::TableCell)| FlowCell {
            flow: cell.text_body.as_ref().map(text).unwrap_or_default(),
            column,
            columns: cell.grid_span as usize,
            rows: cell.row_span as usize,
            continues: false,
            is_header: index == 0 && table.first_row_header,
        };
        cells.map(cell).collect()
    });
    rows.collect()
}

fn text(body: &TextBody) -> Flow {
    let mut flow = Flow::default();
    // The numbering at each depth, and how many items it has counted.
    let mut counts: Vec<Option<(&BulletStyle, usize)>> = Vec::new();
    for paragraph in &body.paragraphs {
        let mut line = Inline::default();
        let mut is_blank = true;
        for content in &paragraph.content {
            match content {
                TextContent::Run(run) => {
                    is_blank &= run.text.trim().is_empty();
                    let script = Script::of_offset(run.baseline.unwrap_or(0));
                    let text = if run.strikethrough { "" } else { &run.text };
                    let text = Typeface::named(run.font_name.as_deref()).show(text);
                    line.push_run(script, run.bold == Some(true), &text);
                }
                TextContent::Field(field) => line.push(&field.text),
                TextContent::LineBreak => line.push("\n"),
            }
        }
        let (depth, is_bold, text) = (paragraph.level.min(8) as usize, line.is_bold(), line.take());
        if is_blank && text.trim().is_empty() {
            continue;
        }
        counts.resize(depth + 1, None);
        let before = counts[depth].take();
        let label = match &paragraph.bullet {
            None | Some(BulletStyle::None) => None,
            Some(style @ BulletStyle::AutoNum { scheme, start_at }) => {
                let count = before.filter(|it| it.0 == style).map_or(0, |it| it.1);
                counts[depth] = Some((style, count + 1));
                Some(label(scheme, start_at.unwrap_or(1) as usize + count))
            }
            Some(_) => Some(BULLET.to_owned()),
        };
        flow.push(Role { level: None, item: label.map(|label| (depth, label)), is_bold }, text);
    }
    flow
}

/// `scheme` is a name such as `alphaLcParenR`.
fn label(scheme: &str, number: usize) -> String {
    let numerals = [
        ("alphaLc", Numeral::LOWER),
        ("alphaUc", Numeral::UPPER),
        ("romanLc", Numeral::LowerRoman),
        ("romanUc", Numeral::UpperRoman),
        ("ea1", Numeral::Han),
    ];
    let numeral = numerals.iter().find(|(name, _)| scheme.starts_with(name));
    let number = numeral.map_or(Numeral::Decimal, |it| it.1).write(number);
    match scheme {
        _ if scheme.ends_with("ParenBoth") => format!("({number})"),
        _ if scheme.ends_with("ParenR") => format!("{number})"),
        _ if scheme.ends_with("Period") => format!("{number}."),
        _ => number,
    }
}
