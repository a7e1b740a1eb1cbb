//! Blocks that wait to learn where they stand: in the body, in a table's cell or in a note.

use super::{Cell, Document, Grid, one_line};

/// A longer bold paragraph is a warning or a quotation, and no heading.
const MAX_BOLD_HEADING_CHARS: usize = 100;

/// What a paragraph is to the text around it.
#[derive(Debug, Clone, Default)]
pub(crate) struct Role {
    /// The heading's level, from 1, or 0 for the document's title.
    pub level: Option<u8>,
    /// A list item's depth and label.
    pub item: Option<(usize, String)>,
    /// All of its text is bold.
    pub is_bold: bool,
}

impl Role {
    /// The level that Word's own styles stand for, such as `heading 2`.
    pub fn level_of_style(name: &str) -> Option<u8> {
        match name.trim().to_lowercase().as_str() {
            "title" => Some(0),
            name => name.strip_prefix("heading")?.trim().parse().ok(),
        }
    }
}

#[derive(Debug)]
enum Block {
    Text(Role, String),
    Table(Grid),
}

#[derive(Debug, Default)]
pub(crate) struct Flow(Vec<Block>);

/// A cell of a word processor's or a slide's table.
#[derive(Debug, Default)]
pub(crate) struct FlowCell {
    pub flow: Flow,
    /// Counted from 0.
    pub column: usize,
    /// 0 counts as 1.
    pub columns: usize,
    pub rows: usize,
    /// It is the lower part of the cell above it.
    pub continues: bool,
    pub is_header: bool,
}

impl FlowCell {
    pub fn copy_at(&self, column: usize) -> Self {
        let mut flow = Flow::default();
        flow.push(Role { is_bold: self.flow.is_bold(), ..Role::default() }, self.flow.to_line());
        Self { flow, column, ..*self }
    }
}

impl Flow {
    pub fn push(&mut self, role: Role, text: String) {
        if !text.trim().is_empty() {
            self.0.push(Block::Text(role, text));
        }
    }

    pub fn paragraph(&mut self, text: String) {
        self.push(Role::default(), text);
    }

    pub fn append(&mut self, mut other: Self) {
        self.0.append(&mut other.0);
    }

    /// A table that only frames or arranges text gives up its blocks.
    pub fn table(&mut self, mut rows: Vec<Vec<FlowCell>>) {
        let is_layout = rows.iter().all(|row| row.len() <= 1)
            || (rows.len() == 1 && rows[0].iter().any(|cell| cell.flow.0.len() > 1));
        if is_layout {
            return rows.into_iter().flatten().for_each(|cell| self.append(cell.flow));
        }
        for below in (1..rows.len()).rev() {
            let (upper, lower) = rows.split_at_mut(below);
            let above = &mut upper[below - 1];
            lower[0].retain_mut(|cell| {
                let at = above.binary_search_by_key(&cell.column, |it| it.column);
                let Some(at) = at.ok().filter(|_| cell.continues) else { return true };
                above[at].rows = cell.rows.max(1) + 1;
                false
            });
        }
        let mut grid = Grid::default();
        for row in rows {
            grid.push_row_at(row.into_iter().map(|cell| {
                let FlowCell { flow, column, columns, rows, is_header, .. } = cell;
                let is_bold = flow.is_bold();
                (column, Cell { text: flow.to_line(), columns, rows, is_header, is_bold })
            }));
        }
        self.0.push(Block::Table(grid));
    }

    pub fn is_bold(&self) -> bool {
        self.0
            .iter()
            .all(|it| matches!(it, Block::Text(role, _) if role.is_bold || role.level.is_some()))
    }

    pub fn to_line(&self) -> String {
        let mut line = String::new();
        for block in &self.0 {
            let text = match block {
                Block::Text(role, text) => one_line(&labelled(role, text)),
                Block::Table(grid) => grid.to_line(),
            };
            // With only a space between them, two numbers would read as one.
            if line.ends_with(char::is_numeric) && text.starts_with(char::is_numeric) {
                line.push(';');
            }
            line.extend((!line.is_empty()).then_some(' '));
            line.push_str(&text);
        }
        line
    }

    /// Takes short bold lines for headings, in a text whose author marked none.
    pub fn infer_headings(&mut self) {
        if self.0.iter().any(|it| matches!(it, Block::Text(Role { level: Some(1..), .. }, _))) {
            return;
        }
        let mut leads_to_body = false;
        for block in self.0.iter_mut().rev() {
            let Block::Text(role, text) = block else {
                leads_to_body = true;
                continue;
            };
            let is_title = text.chars().count() <= MAX_BOLD_HEADING_CHARS
                && text.contains(char::is_alphabetic)
                && !text.trim_end().ends_with(['.', ',', ';', '!']);
            if role.is_bold && is_title && leads_to_body && role.level.is_none() {
                role.level =
                    Some(role.item.as_ref().map_or(0, |(depth, _)| *depth.min(&8) as u8) + 1);
            }
            leads_to_body = !role.is_bold;
        }
    }

    pub fn write(self, out: &mut Document) {
        for block in self.0 {
            match &block {
                Block::Table(grid) => out.table(grid),
                Block::Text(role, text) => match (role.level, &role.item) {
                    (Some(level), _) => out.heading(level.saturating_add(1), &labelled(role, text)),
                    (None, Some((depth, label))) => out.item(*depth, label, text),
                    (None, None) => out.paragraph(text),
                },
            }
        }
    }
}

fn labelled(role: &Role, text: &str) -> String {
    role.item.as_ref().map_or_else(|| text.to_owned(), |(_, label)| format!("{label} {text}"))
}

/// Footnotes and text boxes, which follow the paragraph or the table that they belong to.
#[derive(Debug, Default)]
pub(crate) struct Asides(Flow);

impl Asides {
    /// Adds a note, and returns the mark that stands for it in the text.
    pub fn note(&mut self, mark: &str, body: &Flow) -> String {
        let mark = if mark.is_empty() { String::new() } else { format!("[{mark}]") };
        self.0.paragraph(format!("{mark} {}", body.to_line()));
        mark
    }

    /// A box's headings head only the box, so they become paragraphs.
    pub fn text_box(&mut self, mut content: Flow) {
        for block in &mut content.0 {
            if let Block::Text(role, _) = block {
                (role.level, role.is_bold) = (None, false);
            }
        }
        self.0.append(content);
    }

    pub fn settle(&mut self, flow: &mut Flow) {
        flow.append(std::mem::take(&mut self.0));
    }
}

/// A document's page headers and footers, each once.
#[derive(Debug, Default)]
pub(crate) struct Margins(Vec<String>);

impl Margins {
    pub fn add(&mut self, margin: &Flow) {
        let line = margin.to_line();
        // A page number alone says nothing.
        if line.contains(char::is_alphabetic) && !self.0.contains(&line) {
            self.0.push(line);
        }
    }

    /// They go before the body, where no heading claims them.
    pub fn write(self, mut body: Flow, out: &mut Document) {
        self.0.iter().for_each(|line| out.paragraph(line));
        body.infer_headings();
        body.write(out);
    }
}
