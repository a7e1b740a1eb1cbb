//! Fills the document as the walk enters and leaves each node.

use htmd::node::Node;

use super::element::{
    BLOCKS, Manner, heading_level, is_left_out, manner, numerals, shown_value, surroundings,
};
use super::style::{Style, Styles};
use super::tree::children;
use crate::model::{BULLET, Cell, Document, Grid, Inline, Numeral};

/// What leaving an element ends.
enum End {
    Nothing,
    Text(&'static str),
    Block,
    List,
    Item,
    Table,
    RowGroup,
    Row,
    Cell,
}

struct List {
    /// None for bullets.
    numerals: Option<Numeral>,
    next: i64,
    step: i64,
}

#[derive(Default)]
struct Table {
    grid: Grid,
    /// The open group's. No cell spans beyond them.
    rows: Vec<Vec<Cell>>,
    footer: Vec<Vec<Cell>>,
    in_header: bool,
    in_footer: bool,
    cell: Option<Cell>,
}

pub(super) struct Writer<'a> {
    styles: &'a Styles<'a>,
    out: &'a mut Document,
    open: Vec<(Manner, End)>,
    line: Inline,
    /// The label of the list item whose text is to come.
    label: Option<String>,
    lists: Vec<List>,
    tables: Vec<Table>,
}

impl<'a> Writer<'a> {
    pub fn new(styles: &'a Styles<'a>, out: &'a mut Document) -> Self {
        Self {
            styles,
            out,
            open: Vec::new(),
            line: Inline::default(),
            label: None,
            lists: Vec::new(),
            tables: Vec::new(),
        }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// Returns whether to go on into the node's children.
    pub fn enter(&mut self, node: &Node) -> bool {
        let outer = self.manner();
        let Some(tag) = node.tag_name() else {
            if let Some(text) = node.text() {
                self.text(&text, outer);
            }
            self.open.push((outer, End::Nothing));
            return true;
        };
        let inline = node.attr("style");
        let style = self.styles.of(node, inline.as_deref().unwrap_or_default());
        if is_left_out(node, tag, &style) {
            self.open.push((outer, End::Nothing));
            return false;
        }
        let manner = manner(node, tag, &style, outer);
        let control = shown_value(node, tag, manner);
        let end = match &control {
            Some(value) => {
                self.text(&format!(" {value} "), manner);
                End::Nothing
            }
            None => self.start(node, tag, &style, manner),
        };
        self.open.push((manner, end));
        control.is_none()
    }

    pub fn leave(&mut self) {
        if self.open.last().is_some_and(|it| !matches!(it.1, End::Nothing | End::Text(_))) {
            self.end_block();
        }
        let Some((manner, end)) = self.open.pop() else { return };
        match (end, self.tables.last_mut()) {
            (End::Text(text), _) => self.text(text, manner),
            (End::List, _) => drop(self.lists.pop()),
            (End::Item, _) => self.label = None,
            (End::Cell, Some(table)) => {
                if let Some((row, cell)) = table.rows.last_mut().zip(table.cell.take()) {
                    row.push(cell);
                }
            }
            (End::RowGroup, Some(table)) if table.in_footer => table.footer.append(&mut table.rows),
            (End::RowGroup, Some(table)) => {
                push_rows(&mut table.grid, std::mem::take(&mut table.rows))
            }
            (End::Table, _) => {
                let Some(Table { mut grid, footer, .. }) = self.tables.pop() else { return };
                push_rows(&mut grid, footer);
                match self.cell() {
                    Some(cell) => cell.text.extend([" ", &grid.to_line()]),
                    None => self.out.table(&grid),
                }
            }
            _ => {}
        }
    }

    pub fn finish(mut self) {
        self.end_block();
    }

    fn manner(&self) -> Manner {
        self.open.last().map(|it| it.0).unwrap_or_default()
    }

    fn cell(&mut self) -> Option<&mut Cell> {
        self.tables.iter_mut().rev().find_map(|it| it.cell.as_mut())
    }

    fn text(&mut self, text: &str, manner: Manner) {
        if manner.is_void || manner.is_invisible || manner.is_tiny {
            return self.line.push(" ");
        }
        if let Some(cell) = self.cell().filter(|_| !text.trim().is_empty()) {
            cell.is_bold &= manner.is_bold;
        }
        if manner.keeps_spaces || !text.contains('\n') {
            self.line.push_as(manner.script, text);
        } else {
            self.line.push_as(manner.script, &text.replace('\n', " "));
        }
    }

    fn start(&mut self, node: &Node, tag: &str, style: &Style, manner: Manner) -> End {
        let display = style.get("display");
        let is_list = matches!(tag, "ul" | "ol" | "menu");
        let is_block = match display.as_str() {
            _ if is_list
                || matches!(
                    tag,
                    "li" | "table" | "thead" | "tbody" | "tfoot" | "tr" | "td" | "th"
                ) =>
            {
                true
            }
            "block" | "flex" | "grid" | "list-item" => true,
            _ => BLOCKS.contains(&tag) || heading_level(node, tag).is_some(),
        };
        if !is_block
            || self.manner().heading.is_some()
            || (display == "inline" && matches!(tag, "div" | "p"))
        {
            let (before, after) =
                surroundings(node, tag, is_block || display.starts_with("inline-"));
            match tag {
                "br" => self.line.push("\n"),
                _ if after.is_empty() && before.is_empty() => return End::Nothing,
                _ => self.text(before, manner),
            }
            return End::Text(after);
        }
        self.end_block();
        let number = |name: &str| node.attr(name).and_then(|it| it.trim().parse::<i64>().ok());
        match (tag, self.tables.last_mut().filter(|_| manner.in_grid)) {
            _ if is_list => {
                let is_reversed = node.attr("reversed").is_some();
                let count =
                    || children(node).filter(|it| it.tag_name() == Some("li")).count() as i64;
                self.lists.push(List {
                    numerals: numerals(node, tag, style),
                    next: number("start").unwrap_or_else(|| if is_reversed { count() } else { 1 }),
                    step: if is_reversed { -1 } else { 1 },
                });
                End::List
            }
            ("li", _) => {
                let counted = self.lists.last_mut().and_then(|list| {
                    let number = number("value").unwrap_or(list.next);
                    list.next = number.saturating_add(list.step);
                    let numerals = list.numerals?;
                    Some(
                        usize::try_from(number)
                            .map_or_else(|_| number.to_string(), |it| numerals.write(it))
                            + ".",
                    )
                });
                self.label = Some(counted.unwrap_or_else(|| BULLET.to_owned()));
                End::Item
            }
            ("table", _) if manner.in_grid => {
                self.tables.push(Table::default());
                End::Table
            }
            ("thead" | "tbody" | "tfoot", Some(table)) => {
                (table.in_header, table.in_footer) = (tag == "thead", tag == "tfoot");
                End::RowGroup
            }
            ("tr", Some(table)) => {
                table.rows.push(Vec::new());
                End::Row
            }
            ("td" | "th", Some(table)) => {
                let span = |name| number(name).and_then(|it| usize::try_from(it).ok());
                table.cell = Some(Cell {
                    columns: span("colspan").unwrap_or(1).clamp(1, 1_000),
                    rows: span("rowspan")
                        .map_or(1, |rows| if rows == 0 { usize::MAX } else { rows }),
                    is_header: tag == "th" || table.in_header,
                    is_bold: true,
                    ..Cell::new("")
                });
                End::Cell
            }
            _ => End::Block,
        }
    }

    fn end_block(&mut self) {
        let text = self.line.take();
        if text.trim().is_empty() {
            return;
        }
        let (manner, label) = (self.manner(), self.label.take());
        let depth = self.lists.len().saturating_sub(1);
        let counter = label.as_deref().filter(|&it| it != BULLET).unwrap_or_default();
        if let Some(cell) = self.cell() {
            let gap = if label.is_some() && !cell.text.is_empty() { "; " } else { " " };
            cell.text.extend([gap, counter, " ", &text]);
            cell.text.truncate(cell.text.trim_end().len());
        } else if let Some(level) = manner.heading {
            self.out.heading(level, &format!("{counter} {text}"));
        } else if let Some(label) = label {
            self.out.item(depth, &label, &text);
        } else if manner.keeps_spaces {
            self.out.preformatted(&text);
        } else {
            self.out.paragraph(&text);
        }
    }
}

fn push_rows(grid: &mut Grid, rows: Vec<Vec<Cell>>) {
    let count = rows.len();
    for (at, row) in rows.into_iter().enumerate() {
        grid.push_row(row.into_iter().map(|cell| Cell { rows: cell.rows.min(count - at), ..cell }));
    }
}
