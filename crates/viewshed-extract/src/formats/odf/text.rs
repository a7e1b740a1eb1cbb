//! OpenDocument's paragraphs, lists, tables and shapes, which its three kinds of file share.

use std::collections::HashMap;

use super::styles::{Look, OUTLINE, Styles};
use crate::formats::xml::{Element, Node};
use crate::model::{Asides, Counter, Flow, FlowCell, Inline, Role};

/// Comments, deleted text, templates, and what describes a picture.
const NOT_SHOWN: [&str; 9] = [
    "annotation",
    "tracked-changes",
    "forms",
    "title",
    "desc",
    "binary-data",
    "number",
    "ruby-text",
    "script",
];
/// A text table's row or cell is repeated this often at most. Beyond that it is only padding.
const MAX_REPEATS: usize = 64;

/// Where in a list the blocks stand.
#[derive(Clone, Copy)]
struct Place<'a> {
    style: &'a str,
    counter: usize,
    depth: usize,
}

pub(super) struct Reader<'a> {
    styles: &'a Styles,
    /// Formulas and charts, by their links.
    objects: Option<&'a HashMap<String, Element>>,
    counters: Vec<Counter>,
    /// The counter of each list with an id, and of the last list of each style.
    by_id: HashMap<String, usize>,
    by_style: HashMap<String, usize>,
    outline: Counter,
    /// Notes wait for the end of a table.
    open_tables: usize,
    /// For the first paragraph of a list's item.
    label: Option<(usize, String)>,
    /// What the cell around the text gives it.
    pub look: Look,
}

impl<'a> Reader<'a> {
    pub fn new(styles: &'a Styles, objects: Option<&'a HashMap<String, Element>>) -> Self {
        let (counters, by_id, by_style, outline, open_tables, label, look) = Default::default();
        Self { styles, objects, counters, by_id, by_style, outline, open_tables, label, look }
    }

    pub fn story<'e>(&mut self, elements: impl IntoIterator<Item = &'e Element>) -> Flow {
        let (mut flow, mut asides) = (Flow::default(), Asides::default());
        for element in elements {
            self.block(element, None, &mut flow, &mut asides);
            asides.settle(&mut flow);
        }
        flow
    }

    fn block(
        &mut self,
        element: &Element,
        list: Option<Place>,
        flow: &mut Flow,
        asides: &mut Asides,
    ) {
        match element.name() {
            _ if is_hidden(element) => {}
            "p" | "h" => self.paragraph(element, list.is_some(), flow, asides),
            "list" => self.list(element, list, flow, asides),
            "table" => self.table(element, flow, asides),
            "section" => flow.append(self.story(element.children())),
            "object" => {
                let content = element.attribute("href").and_then(|link| self.objects?.get(link));
                let chart = content.and_then(|it| it.child("body")?.child("chart")?.child("chart"));
                let titles =
                    chart.into_iter().flat_map(|it| it.all("title")).flat_map(Element::children);
                let data = chart.into_iter().flat_map(|it| it.all("table"));
                flow.append(Reader::new(self.styles, None).story(titles.chain(data)));
                flow.paragraph(self.formula(element).unwrap_or_default());
            }
            _ => element.children().for_each(|child| self.block(child, None, flow, asides)),
        }
    }

    fn list(&mut self, list: &Element, outer: Option<Place>, flow: &mut Flow, asides: &mut Asides) {
        let styles = self.styles;
        let of_paragraph = || {
            let paragraph = list.descendants().find(|it| matches!(it.name(), "p" | "h"))?;
            let mut styles = styles.lineage("paragraph", paragraph.attribute("style-name"));
            styles.find_map(|style| style.attribute("list-style-name"))
        };
        let style = list.attribute("style-name").or(outer.map(|it| it.style)).or_else(of_paragraph);
        let style = style.unwrap_or("none");
        let place = match outer {
            Some(outer) => Place { style, depth: outer.depth + 1, ..outer },
            None => Place { style, counter: self.counter_of(list, style), depth: 0 },
        };
        for item in list.children() {
            // An item that holds only a list is there to give that list its depth.
            let has_text = item
                .children()
                .find(|it| it.name() != "soft-page-break")
                .is_some_and(|it| it.name() != "list");
            if item.name() == "list-item" && has_text {
                let levels = styles.levels(item.attribute("style-override").unwrap_or(style));
                let label = self.counters[place.counter].next(
                    levels,
                    place.depth,
                    item.number("start-value"),
                );
                self.label = Some((place.depth, label));
            }
            for child in item.children() {
                self.block(child, Some(place), flow, asides);
                if self.open_tables == 0 {
                    asides.settle(flow);
                }
            }
            self.label = None;
        }
    }

    fn counter_of(&mut self, list: &Element, style: &str) -> usize {
        let named = list.attribute("continue-list").and_then(|id| self.by_id.get(id));
        let last = self
            .by_style
            .get(style)
            .filter(|_| list.attribute("continue-numbering") == Some("true"));
        let counter = named.or(last).copied().unwrap_or_else(|| {
            self.counters.push(Counter::default());
            self.counters.len() - 1
        });
        self.by_id.extend(list.attribute("id").map(|id| (id.to_owned(), counter)));
        self.by_style.insert(style.to_owned(), counter);
        counter
    }

    fn paragraph(
        &mut self,
        element: &Element,
        in_list: bool,
        flow: &mut Flow,
        asides: &mut Asides,
    ) {
        let style = element.attribute("style-name");
        let lineage = || self.styles.lineage("paragraph", style);
        let mut role = Role { item: self.label.take(), ..Role::default() };
        if element.name() == "h" {
            let level = element.number("outline-level").unwrap_or(1).clamp(1, 10);
            role.level = Some(level as u8);
            let list = lineage().find_map(|style| style.attribute("list-style-name"));
            let levels = self.styles.levels(list.unwrap_or(OUTLINE));
            let is_numbered =
                list != Some("") && element.attribute("is-list-header") != Some("true");
            if is_numbered && !in_list && !levels.is_empty() {
                let label = self.outline.next(levels, level - 1, element.number("start-value"));
                role.item = Some((0, label));
            }
        } else if lineage().any(|style| style.attribute("name") == Some("Title")) {
            role.level = Some(0);
        }
        if element.descendants().any(|it| it.name() == "hidden-paragraph" && is_hidden(it)) {
            return;
        }
        let mut line = Inline::default();
        self.inline(element, self.styles.look("paragraph", style, self.look), &mut line, asides);
        role.is_bold = line.is_bold();
        flow.push(role, line.take());
    }

    fn inline(&mut self, parent: &Element, look: Look, line: &mut Inline, asides: &mut Asides) {
        let is_shown = !look.is_hidden && !look.is_struck;
        for node in &parent.nodes {
            let element = match node {
                Node::Element(element) => element,
                // Line breaks in the XML are only white space.
                Node::Text(text) if is_shown => {
                    let text = text.replace('\n', " ");
                    line.push_run(look.script, look.is_bold, &look.typeface.show(&text));
                    continue;
                }
                Node::Text(_) => continue,
            };
            match element.name() {
                "span" => {
                    let look = self.styles.look("text", element.attribute("style-name"), look);
                    self.inline(element, look, line, asides);
                }
                _ if is_hidden(element) => {}
                "a" if element.tag.starts_with("text") => self.inline(element, look, line, asides),
                _ if !is_shown => {}
                "s" | "tab" => line.push(" "),
                "line-break" => line.push("\n"),
                "note" => {
                    let mark =
                        element.child("note-citation").map(Element::text).unwrap_or_default();
                    line.push(&asides.note(&mark, &self.story(element.all("note-body"))));
                }
                _ if element.tag.starts_with("draw") => {
                    match element.child("object").and_then(|it| self.formula(it)) {
                        Some(formula) => line.push(&formula),
                        None => asides.text_box(self.story([element])),
                    }
                }
                _ => self.inline(element, look, line, asides),
            }
        }
    }

    /// A formula as its author typed it.
    fn formula(&self, object: &Element) -> Option<String> {
        let content =
            self.objects?.get(object.attribute("href")?).filter(|it| it.name() == "math")?;
        content.descendants().find(|it| it.name() == "annotation").map(Element::text)
    }

    fn table(&mut self, table: &Element, flow: &mut Flow, asides: &mut Asides) {
        let mut rows = Vec::new();
        self.open_tables += 1;
        self.rows(table, &mut rows, asides);
        self.open_tables -= 1;
        flow.table(rows);
    }

    fn rows(&mut self, group: &Element, rows: &mut Vec<Vec<FlowCell>>, asides: &mut Asides) {
        for row in group.children().filter(|it| it.name().contains("row") && !is_hidden(it)) {
            if row.name() != "table-row" {
                self.rows(row, rows, asides);
                continue;
            }
            let (mut cells, mut column) = (Vec::new(), 0);
            for cell in row.children().filter(|it| it.name().ends_with("table-cell")) {
                let mut content = Flow::default();
                cell.children().for_each(|child| self.block(child, None, &mut content, asides));
                let repeats = cell.number("number-columns-repeated").unwrap_or(1).min(MAX_REPEATS);
                let made = FlowCell {
                    flow: content,
                    column,
                    columns: cell.number("number-columns-spanned").unwrap_or(1),
                    rows: cell.number("number-rows-spanned").unwrap_or(1),
                    continues: false,
                    is_header: group.name() == "table-header-rows",
                };
                if cell.name() == "table-cell" {
                    let copies: Vec<_> = (1..repeats).map(|at| made.copy_at(column + at)).collect();
                    cells.extend([made].into_iter().chain(copies));
                }
                column += repeats;
            }
            rows.push(cells);
        }
    }
}

pub(super) fn is_hidden(element: &Element) -> bool {
    let is_text = element.tag.starts_with("text");
    (NOT_SHOWN.contains(&element.name()) && !(is_text && element.name() == "title"))
        || element.name().ends_with("-source")
        || element.attribute("is-hidden") == Some("true")
        || element.attribute("display") == Some("none")
        || matches!(element.attribute("visibility"), Some("collapse" | "filter"))
}
