//! Word, PowerPoint and Excel.

use std::io::Cursor;

use office_oxide::ir::{Element, InlineContent, List, Note};
use office_oxide::options::ParseOptions;
use office_oxide::{DocumentFormat, OfficeError};

use crate::Refusal;
use crate::model::{Cell, Document, Grid};

const MAX_UNPACKED_BYTES: u64 = 1 << 30;
const MAX_PART_BYTES: u64 = 512 << 20;

pub(super) fn read(extension: &str, file: Vec<u8>, out: &mut Document) -> Result<(), Refusal> {
    let format = match extension {
        "docx" => DocumentFormat::Docx,
        "pptx" => DocumentFormat::Pptx,
        _ => DocumentFormat::Xlsx,
    };
    let mut options = ParseOptions::default();
    options.include_deleted_text = false;
    options.include_hidden_text = false;
    options.limits.package_bytes = MAX_UNPACKED_BYTES;
    options.limits.part_bytes = MAX_PART_BYTES;
    let document = office_oxide::Document::from_reader_with(Cursor::new(file), format, &options)
        .map_err(refusal)?;
    let sections = document.to_ir().sections;
    // Half a document would pass for the whole.
    if let Some(loss) = document.damage().iter().find(|damage| damage.is_loss()) {
        return Err(Refusal::unreadable(&loss.detail));
    }

    let reader = Reader { format };
    for (index, section) in sections.iter().enumerate() {
        let number = (index + 1).to_string();
        match format {
            DocumentFormat::Pptx => out.slide(index + 1),
            DocumentFormat::Xlsx => {
                out.sheet(section.title.as_ref().unwrap_or(&number));
            }
            _ => {}
        }
        reader.walk(&section.elements, out);
        reader.walk(section.speaker_notes.as_deref().unwrap_or_default(), out);
    }
    Ok(())
}

fn refusal(error: OfficeError) -> Refusal {
    match error {
        OfficeError::UnsupportedFormat(why) if why.contains("password") => {
            Refusal::PasswordProtected
        }
        other => Refusal::unreadable(other),
    }
}

struct Reader {
    format: DocumentFormat,
}

impl Reader {
    fn walk(&self, elements: &[Element], out: &mut Document) {
        for element in elements {
            match element {
                Element::Heading(heading) => {
                    out.heading(heading.level, &inline_text(&heading.content))
                }
                Element::TextBox(text_box) => self.walk(&text_box.content, out),
                Element::Table(table) => {
                    let mut grid = Grid::default();
                    for row in &table.rows {
                        grid.push_row(
                            row.cells.iter().map(|cell| Cell::new(self.text_of_all(&cell.content))),
                        );
                    }
                    out.table(&grid);
                }
                other => out.paragraph(&self.text_of(other)),
            }
        }
    }

    fn text_of_all(&self, elements: &[Element]) -> String {
        elements.iter().map(|element| self.text_of(element)).collect::<Vec<_>>().join("\n")
    }

    fn text_of(&self, element: &Element) -> String {
        match element {
            Element::Heading(heading) => inline_text(&heading.content),
            Element::Paragraph(paragraph) => inline_text(&paragraph.content),
            Element::CodeBlock(code) => code.content.clone(),
            Element::List(list) => self.list_text(list),
            Element::TextBox(text_box) => self.text_of_all(&text_box.content),
            Element::Table(table) => (table.rows.iter().flat_map(|row| &row.cells))
                .map(|cell| self.text_of_all(&cell.content) + "\n")
                .collect(),
            Element::Endnote(note) if self.is_comment(note) => String::new(),
            Element::Footnote(note) | Element::Endnote(note) => self.text_of_all(&note.content),
            _ => String::new(),
        }
    }

    fn list_text(&self, list: &List) -> String {
        let mut text = String::new();
        for item in &list.items {
            text += &format!("• {}\n", self.text_of_all(&item.content));
            text.extend(item.nested.iter().map(|nested| self.list_text(nested)));
        }
        text
    }

    /// Reviewers' comments arrive as endnotes. Only Word has real ones.
    fn is_comment(&self, note: &Note) -> bool {
        self.format != DocumentFormat::Docx
            || note.marker.as_ref().is_some_and(|marker| marker.starts_with("Comment"))
    }
}

fn inline_text(content: &[InlineContent]) -> String {
    let pieces = content.iter().map(|inline| match inline {
        InlineContent::Text(span) => span.text.as_str(),
        InlineContent::LineBreak => "\n",
        _ => "",
    });
    pieces.collect()
}
