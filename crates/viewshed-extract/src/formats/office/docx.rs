//! DOCX.

use std::collections::HashMap;

use office_oxide::docx::table::MergeType;
use office_oxide::docx::{
    BlockElement, DocxDocument, FormFieldKind, NoteBody, Paragraph, ParagraphContent,
    ParagraphProperties, Run, RunContent, StyleSheet, Table, VerticalAlign,
};

use super::numbering::{Counts, Numbering, numeral};
use crate::model::{
    Asides, Document, Flow, FlowCell, Inline, Margins, Numeral, Role, Script, Typeface,
};

pub(super) fn read(file: &DocxDocument, numbering: &Numbering, out: &mut Document) {
    let no_styles = StyleSheet::default();
    let section = file.sections.first();
    let format = |properties: Option<&office_oxide::docx::NoteProperties>| {
        properties.and_then(|it| it.number_format.as_deref()).map(numeral)
    };
    let footnote_numeral = format(section.and_then(|it| it.footnote_properties.as_ref()));
    let endnote_numeral = format(section.and_then(|it| it.endnote_properties.as_ref()));
    let mut reader = Reader {
        styles: file.styles.as_ref().unwrap_or(&no_styles),
        numbering,
        counts: Counts::default(),
        footnotes: Notes::new(&file.footnotes, footnote_numeral.unwrap_or(Numeral::Decimal)),
        endnotes: Notes::new(&file.endnotes, endnote_numeral.unwrap_or(Numeral::LowerRoman)),
    };
    let body = reader.story(&file.body.elements);
    let mut margins = Margins::default();
    for margin in file.headers_footers.iter().filter(|margin| margin.active) {
        margins.add(&reader.story(&margin.content));
    }
    margins.write(body, out);
}

struct Notes<'a> {
    /// Those that the text has not yet referred to.
    bodies: HashMap<u32, &'a [BlockElement]>,
    numeral: Numeral,
    count: usize,
}

impl<'a> Notes<'a> {
    fn new(notes: &'a [NoteBody], numeral: Numeral) -> Self {
        let bodies = notes.iter().map(|note| (note.id, note.content.as_slice())).collect();
        Self { bodies, numeral, count: 0 }
    }

    /// A mark of the author's own follows as text, and takes no number.
    fn take(&mut self, id: u32, has_own_mark: bool) -> (String, &'a [BlockElement]) {
        self.count += usize::from(!has_own_mark);
        let mark = if has_own_mark { String::new() } else { self.numeral.write(self.count) };
        (mark, self.bodies.remove(&id).unwrap_or_default())
    }
}

struct Reader<'a> {
    styles: &'a StyleSheet,
    numbering: &'a Numbering,
    counts: Counts,
    footnotes: Notes<'a>,
    endnotes: Notes<'a>,
}

impl Reader<'_> {
    fn story(&mut self, blocks: &[BlockElement]) -> Flow {
        let (mut flow, mut asides) = (Flow::default(), Asides::default());
        for block in blocks {
            self.block(block, &mut flow, &mut asides);
            asides.settle(&mut flow);
        }
        flow
    }

    fn block(&mut self, block: &BlockElement, flow: &mut Flow, asides: &mut Asides) {
        match block {
            BlockElement::Paragraph(paragraph) => self.paragraph(paragraph, flow, asides),
            BlockElement::Table(table) => self.table(table, flow, asides),
        }
    }

    fn table(&mut self, table: &Table, flow: &mut Flow, asides: &mut Asides) {
        let mut rows = Vec::new();
        for row in &table.rows {
            let (mut cells, mut column) = (Vec::new(), 0_usize);
            for cell in &row.cells {
                let properties = cell.properties.as_ref();
                let merge = properties.and_then(|it| it.vertical_merge.as_ref());
                let mut made = FlowCell {
                    column,
                    columns: properties.and_then(|it| it.grid_span).unwrap_or(1).max(1) as usize,
                    continues: matches!(merge, Some(MergeType::Continue)),
                    is_header: row.properties.as_ref().is_some_and(|it| it.is_header),
                    ..FlowCell::default()
                };
                for block in
                    cell.content.iter().filter(|_| !properties.is_some_and(|it| it.deleted))
                {
                    self.block(block, &mut made.flow, asides);
                }
                column += made.columns;
                cells.push(made);
            }
            rows.push(cells);
        }
        flow.table(rows);
    }

    fn paragraph(&mut self, paragraph: &Paragraph, flow: &mut Flow, asides: &mut Asides) {
        let own = paragraph.properties.as_ref();
        let style = own.and_then(|it| it.style_id.as_deref());
        let mut line = Inline::default();
        for content in &paragraph.content {
            let runs = match content {
                ParagraphContent::Run(run) => std::slice::from_ref(run),
                ParagraphContent::Hyperlink(link) => &link.runs,
            };
            runs.iter().for_each(|run| self.run(run, style, &mut line, asides));
        }
        let (is_bold, text) = (line.is_bold(), line.take());
        let mark = own.and_then(|it| it.run_properties.as_deref());
        if text.is_empty() && self.styles.effective_hidden(style, mark) {
            return;
        }
        let properties = self.styles.effective_paragraph_properties(own);
        let item = self.item(own, &properties);
        flow.push(Role { level: self.level(style, &properties), item, is_bold }, text);
    }

    fn item(
        &mut self,
        own: Option<&ParagraphProperties>,
        properties: &ParagraphProperties,
    ) -> Option<(usize, String)> {
        let reference = properties.numbering_ref.as_ref()?;
        let style = own.and_then(|it| it.style_id.as_deref());
        let mut list = reference.num_id as usize;
        // A style may name only a depth, in the list of the style that it is based on.
        if list == 0 && reference.ilvl > 0 && own.is_none_or(|it| it.numbering_ref.is_none()) {
            let based_on = |id: &&str| self.styles.styles.get(*id)?.based_on.as_deref();
            let lists = std::iter::successors(style, based_on).take(16).filter_map(|id| {
                self.styles.styles.get(id)?.paragraph_properties.as_ref()?.numbering_ref.as_ref()
            });
            list = lists.map(|it| it.num_id as usize).find(|&it| it > 0)?;
        }
        let of_style = style.filter(|_| own.is_some_and(|it| it.numbering_ref.is_none()));
        let depth = of_style.and_then(|style| self.numbering.depth_of_style(list, style));
        let depth = depth.unwrap_or(reference.ilvl.into());
        Some((depth, self.numbering.label(&mut self.counts, list, depth)?))
    }

    fn level(&self, style: Option<&str>, properties: &ParagraphProperties) -> Option<u8> {
        let name = style
            .map(|id| self.styles.styles.get(id).and_then(|it| it.name.as_deref()).unwrap_or(id));
        let outline = properties.outline_level.filter(|&level| level < 9).map(|level| level + 1);
        outline.or_else(|| Role::level_of_style(name?))
    }

    fn run(&mut self, run: &Run, style: Option<&str>, line: &mut Inline, asides: &mut Asides) {
        let look = self.styles.effective_run_properties(style, run.properties.as_ref());
        if [look.hidden, look.strike, look.dstrike].contains(&Some(true)) {
            return;
        }
        let script = match look.vertical_align {
            Some(VerticalAlign::Superscript) => Script::Super,
            Some(VerticalAlign::Subscript) => Script::Sub,
            _ => Script::Normal,
        };
        let is_bold = look.bold == Some(true);
        let typeface = Typeface::named(look.font_name.as_deref());
        for content in &run.content {
            let (mark, note) = match content {
                RunContent::FootnoteRef(id, has_own_mark) => {
                    self.footnotes.take(*id, *has_own_mark)
                }
                RunContent::EndnoteRef(id, has_own_mark) => self.endnotes.take(*id, *has_own_mark),
                RunContent::Text(text) => {
                    line.push_run(script, is_bold, &typeface.show(text));
                    continue;
                }
                other => {
                    self.object(other, line, asides);
                    continue;
                }
            };
            line.push(&asides.note(&mark, &self.story(note)));
        }
    }

    fn object(&mut self, content: &RunContent, line: &mut Inline, asides: &mut Asides) {
        match content {
            RunContent::Break(_) => line.push("\n"),
            RunContent::Tab => line.push(" "),
            // What was typed into a field follows it as text.
            RunContent::FormField(field)
                if matches!(field.kind, FormFieldKind::TextInput { .. }) => {}
            RunContent::FormField(field) => line.push(field.display_text.as_deref().unwrap_or("")),
            RunContent::TextBox(blocks) => asides.text_box(self.story(blocks)),
            RunContent::Drawing(drawing) => {
                let mut flow = Flow::default();
                flow.paragraph([&drawing.chart_text[..], &drawing.dgm_text].concat().join("\n"));
                asides.text_box(flow);
            }
            _ => {}
        }
    }
}
