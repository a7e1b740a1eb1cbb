//! Fills the document as the walk enters and leaves each node.

use htmd::node::Node;

use super::style::{Style, Styles};
use super::tree::{children, descendants, is_for_layout, text_of};
use crate::model::{BULLET, Cell, Document, Grid, Inline, Numeral, Script, one_line};

const NOT_CONTENT: [&str; 18] = [
    "head",
    "title",
    "script",
    "style",
    "template",
    "nav",
    "svg",
    "iframe",
    "noframes",
    "noembed",
    "audio",
    "video",
    "canvas",
    "datalist",
    "rt",
    "rp",
    "annotation",
    "annotation-xml",
];
const BLOCKS: [&str; 31] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "dialog",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hgroup",
    "hr",
    "legend",
    "main",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "td",
    "th",
    "tr",
];

/// What an element passes on to those within it.
#[derive(Clone, Copy, Default)]
struct Manner {
    script: Script,
    /// Struck out or transparent. It takes up its place, in a table or a numbered list.
    is_void: bool,
    is_invisible: bool,
    is_tiny: bool,
    is_bold: bool,
    keeps_spaces: bool,
    in_link: bool,
    /// The nearest table holds data.
    in_grid: bool,
    heading: Option<u8>,
}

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

fn is_left_out(node: &Node, tag: &str, style: &Style) -> bool {
    let has =
        |name: &str, value: &str| node.attr(name).is_some_and(|it| it.eq_ignore_ascii_case(value));
    let is_permalink = || {
        tag == "a"
            && node.attr("href").is_some_and(|it| it.contains('#'))
            && matches!(text_of(node).trim(), "¶" | "#" | "§" | "🔗" | "↩" | "↩︎")
    };
    // A class such as `md:block` shows it on a wide screen, by a selector that simplecss skips.
    let is_responsive = || {
        node.attr("class").is_some_and(|it| {
            [":block", ":flex", ":grid", ":inline", ":table"].iter().any(|kind| it.contains(kind))
        })
    };
    // A page that hides the whole of itself shows it again by script.
    let is_hidden = !matches!(tag, "html" | "body")
        && ((style.get("display") == "none" && !is_responsive())
            || (node.attr("hidden").is_some() && !has("hidden", "until-found")));
    NOT_CONTENT.contains(&tag)
        || is_hidden
        || has("role", "navigation")
        || (tag == "dialog" && node.attr("open").is_none())
        || is_permalink()
}

fn manner(node: &Node, tag: &str, style: &Style, outer: Manner) -> Manner {
    if matches!(tag, "html" | "body") {
        return outer;
    }
    let is_struck = matches!(tag, "s" | "strike" | "del")
        || ["text-decoration", "text-decoration-line"]
            .iter()
            .any(|it| style.get(it).contains("line-through"));
    let is_second_in = |parent: &str| {
        node.parent().is_some_and(|it| {
            it.tag_name() == Some(parent)
                && children(&it).find(|it| it.tag_name().is_some()).as_ref() != Some(node)
        })
    };
    let script = match (tag, style.get("vertical-align").as_str()) {
        _ if is_note_mark(node, tag) => Script::Normal,
        ("sup", _) | ("span", "super") => Script::Super,
        ("sub", _) | ("span", "sub") => Script::Sub,
        _ if tag.starts_with('m') && is_second_in("msup") => Script::Super,
        _ if tag.starts_with('m') && is_second_in("msub") => Script::Sub,
        _ => outer.script,
    };
    let (visibility, weight) = (style.get("visibility"), style.get("font-weight"));
    Manner {
        script,
        // Set by a class, no opacity is usually where a script fades something in from.
        is_void: outer.is_void
            || is_struck
            || (style.is_zero("opacity") == Some(true) && node.attr("class").is_none()),
        is_invisible: if visibility.is_empty() {
            outer.is_invisible
        } else {
            visibility != "visible" && visibility != "inherit"
        },
        is_tiny: style.is_zero("font-size").unwrap_or(outer.is_tiny),
        is_bold: outer.is_bold
            || matches!(tag, "b" | "strong")
            || matches!(weight.as_str(), "bold" | "600" | "700"),
        keeps_spaces: outer.keeps_spaces
            || tag == "pre"
            || (tag == "div" && style.get("white-space").starts_with("pre")),
        in_link: outer.in_link || tag == "a",
        in_grid: if tag == "table" { !is_for_layout(node) } else { outer.in_grid },
        heading: outer.heading.or(heading_level(node, tag)),
    }
}

fn heading_level(node: &Node, tag: &str) -> Option<u8> {
    if node.attr("role").is_some_and(|it| it == "heading") {
        return node.attr("aria-level").and_then(|it| it.parse().ok()).or(Some(2));
    }
    tag.strip_prefix('h')?.parse().ok()
}

/// A raised link to a footnote, without brackets of its own.
fn is_note_mark(node: &Node, tag: &str) -> bool {
    let is_link = |it: Node| it.tag_name() == Some("a") && it.attr("href").is_some();
    tag == "sup"
        && (children(node).any(is_link) || node.parent().is_some_and(is_link))
        && text_of(node).trim().parse::<u16>().is_ok()
}

/// What stands before and after an element that does not break the line.
fn surroundings(node: &Node, tag: &str, is_box: bool) -> (&'static str, &'static str) {
    let in_fraction =
        tag.starts_with('m') && node.parent().is_some_and(|it| it.tag_name() == Some("mfrac"));
    match tag {
        _ if is_note_mark(node, tag) => ("[", "]"),
        _ if in_fraction
            && children(node).next().is_some()
            && std::iter::successors(node.next_sibling(), Node::next_sibling)
                .any(|it| it.tag_name().is_some()) =>
        {
            ("(", ")/")
        }
        _ if in_fraction => ("(", ")"),
        "msqrt" => ("√(", ")"),
        "q" => ("“", "”"),
        "button" | "label" | "mtd" => (" ", " "),
        _ if is_box => (" ", " "),
        _ => ("", ""),
    }
}

/// What a control or an image shows, in place of any children.
fn shown_value(node: &Node, tag: &str, manner: Manner) -> Option<String> {
    let attribute = |name: &str| node.attr(name).map(|it| one_line(&it)).unwrap_or_default();
    Some(match tag {
        // Outside a table, a linked image is a logo or a badge.
        "img" if manner.in_link && !manner.in_grid => String::new(),
        "img" => attribute("alt"),
        "input" => match attribute("type").to_ascii_lowercase().as_str() {
            "checkbox" | "radio" if node.attr("checked").is_some() => "[x]".to_owned(),
            "checkbox" | "radio" => "[ ]".to_owned(),
            "hidden" | "password" | "submit" | "button" | "reset" | "image" => String::new(),
            _ => attribute("value"),
        },
        "select" => {
            let options = || descendants(node.clone()).filter(|it| it.tag_name() == Some("option"));
            let chosen: Vec<_> = options()
                .filter(|it| it.attr("selected").is_some())
                .map(|it| text_of(&it))
                .collect();
            if chosen.is_empty() {
                options().next().map(|it| text_of(&it)).unwrap_or_default()
            } else {
                chosen.join(", ")
            }
        }
        _ => return None,
    })
}

fn numerals(list: &Node, tag: &str, style: &Style) -> Option<Numeral> {
    let kind = Some(style.get("list-style-type")).filter(|it| !it.is_empty());
    match kind.or_else(|| list.attr("type").map(|it| it.to_string())).as_deref().unwrap_or(tag) {
        "a" | "lower-alpha" | "lower-latin" => Some(Numeral::LOWER),
        "A" | "upper-alpha" | "upper-latin" => Some(Numeral::UPPER),
        "i" | "lower-roman" => Some(Numeral::LowerRoman),
        "I" | "upper-roman" => Some(Numeral::UpperRoman),
        "disc" | "circle" | "square" => None,
        kind => (tag == "ol" || kind == "decimal").then_some(Numeral::Decimal),
    }
}
