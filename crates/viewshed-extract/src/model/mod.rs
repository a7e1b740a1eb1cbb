//! The document that every format fills, in reading order, and that is cut into passages.

mod cutter;
mod flow;
mod grid;
mod header;
mod inline;
mod list;
mod regions;
mod row;
mod sheet;
pub(crate) mod story;
mod table;
mod typeface;

pub(crate) use flow::{Asides, Flow, FlowCell, Margins, Role};
pub(crate) use grid::{Cell, Grid};
pub(crate) use inline::{Inline, Script, clean, one_line, shorten};
pub(crate) use list::{BULLET, Counter, Level, MAX_LIST_DEPTH, Numeral};
pub(crate) use sheet::{Hidden, sheet_grid};
pub(crate) use typeface::Typeface;

use crate::{Reading, Refusal};
use cutter::Cutter;
use table::{Header, Table};

const MAX_LABEL_CHARS: usize = 120;
/// Contracts give whole clauses a heading's style, for the sake of its numbers.
const MAX_HEADING_CHARS: usize = 200;
const MAX_CONTEXT_CHARS: usize = 400;
const MAX_INDENT: usize = 8;

#[derive(Default)]
pub(crate) struct Document {
    cutter: Cutter,
    /// The attachments that are being read, outermost first.
    enclosures: Vec<String>,
    /// The open page, slide or sheet. A document without them is cited by heading.
    part: Option<String>,
    /// The headings in force, by rising level. A sheet's name has level 0.
    headings: Vec<(u8, String)>,
    /// What stands right above the header of the table that is being cut.
    table_title: Option<String>,
    last_header: Header,
    in_list: bool,
    unread_pages: Vec<u32>,
    refusal: Option<Refusal>,
}

impl Document {
    /// Starts a page. No passage spans two, but the headings above stay in force.
    pub fn page(&mut self, number: usize) {
        self.start_part(format!("page {number}"));
    }

    /// A whole slide, with what its speaker noted.
    pub fn slide(&mut self, number: usize, title: &Flow, body: Flow, notes: &Flow) {
        self.headings.clear();
        self.start_part(format!("slide {number}"));
        self.heading(1, &title.to_line());
        body.write(self);
        let notes = notes.to_line();
        if !notes.is_empty() {
            self.paragraph(&format!("Notes: {notes}"));
        }
    }

    pub fn sheet(&mut self, name: &str) {
        self.headings = vec![(0, label(name))];
        self.start_part(label(&format!("sheet {name}")));
    }

    /// Notes a page, counted from 1, that shows something which was not read.
    pub fn unread_page(&mut self, number: usize) {
        self.unread_pages.extend(u32::try_from(number));
    }

    /// Reads a file within this one, such as an attachment. `name` leads its locations and context.
    pub fn enclosed<T>(&mut self, name: &str, read: impl FnOnce(&mut Self) -> T) -> T {
        self.cutter.flush();
        let outer = (self.part.take(), std::mem::take(&mut self.headings));
        self.enclosures.push(label(name));
        self.relabel();
        let outcome = read(self);
        self.cutter.flush();
        self.enclosures.pop();
        (self.part, self.headings) = outer;
        self.relabel();
        outcome
    }

    /// Level 1 is the highest. A heading ends those of its own level and below.
    pub fn heading(&mut self, level: u8, text: &str) {
        let (level, text) = (level.max(1), one_line(text));
        if text.is_empty() {
            return;
        }
        self.in_list = false;
        let outer = self.headings.partition_point(|(above, _)| *above < level);
        let is_clause = text.chars().count() > MAX_HEADING_CHARS;
        if !is_clause || outer < self.headings.len() {
            self.cutter.end_section();
        }
        self.headings.truncate(outer);
        if is_clause {
            self.relabel();
            return self.paragraph(&text);
        }
        self.headings.push((level, label(&text)));
        self.relabel();
        self.cutter.heading(&text);
    }

    /// Line breaks are kept, and runs of spaces are not.
    pub fn paragraph(&mut self, text: &str) {
        let text = clean(text);
        self.in_list &= text.is_empty();
        self.cutter.text("\n\n", &text);
    }

    /// A list item or a numbered clause. `label` is `•` or `7.2`, and the outermost depth is 0.
    pub fn item(&mut self, depth: usize, label: &str, text: &str) {
        let text = clean(text);
        if text.is_empty() {
            return;
        }
        let line = format!("{} {text}", one_line(label));
        let line = "  ".repeat(depth.min(MAX_INDENT)) + line.trim_start();
        self.cutter.text(if self.in_list { "\n" } else { "\n\n" }, &line);
        self.in_list = true;
    }

    /// Text whose indentation matters, such as code.
    pub fn preformatted(&mut self, text: &str) {
        self.in_list = false;
        self.cutter.text("\n\n", &inline::clean_keeping_spaces(text));
    }

    /// One table, with whatever titles and stacked headers its first rows hold.
    pub fn table(&mut self, grid: &Grid) {
        self.tables(grid, table::whole);
    }

    /// The rest of the last table, as on a later page. It goes under that table's header, whether
    /// or not it repeats it. With another number of columns it is a table of its own.
    pub fn continued_table(&mut self, grid: &Grid) {
        let header = self.last_header.clone();
        self.tables(grid, |grid| table::continued(grid, header));
    }

    /// A sheet's cells, which may hold several tables and notes.
    pub fn cells(&mut self, grid: &Grid) {
        self.tables(grid, table::of_sheet);
    }

    /// There may be no passage at all, but only if a page is unread.
    pub fn finish(mut self) -> Result<Reading, Refusal> {
        if let Some(refusal) = self.refusal {
            return Err(refusal);
        }
        let passages = self.cutter.finish()?;
        self.unread_pages.sort_unstable();
        self.unread_pages.dedup();
        if passages.is_empty() && self.unread_pages.is_empty() {
            return Err(Refusal::NoText);
        }
        Ok(Reading { passages, unread_pages: self.unread_pages })
    }

    fn tables<'a>(&mut self, grid: &'a Grid, find: impl FnOnce(&'a Grid) -> Vec<Table<'a>>) {
        if let Err(refusal) = grid.check_size() {
            self.refusal = Some(refusal);
            return;
        }
        self.in_list = false;
        for table in find(grid) {
            for title in &table.titles {
                self.cutter.text("\n\n", title);
            }
            self.table_title = table
                .titles
                .iter()
                .find(|it| it.chars().count() <= MAX_LABEL_CHARS)
                .map(|title| label(title));
            let later_context = self.context();
            self.table_title = None;
            self.cutter.table(&table, later_context);
            self.relabel();
            if !table.rows.is_empty() {
                self.last_header = table.header_in(grid);
            }
        }
    }

    fn start_part(&mut self, location: String) {
        self.cutter.flush();
        self.in_list = false;
        self.part = Some(location);
        self.relabel();
    }

    fn relabel(&mut self) {
        let section = || self.headings.last().map(|(_, text)| label(&format!("section {text}")));
        let places = self.enclosures.iter().cloned().chain(self.part.clone().or_else(section));
        let location = places.collect::<Vec<_>>().join(", ");
        self.cutter.label((!location.is_empty()).then_some(location), self.context());
    }

    fn context(&self) -> String {
        let headings = self.headings.iter().map(|(_, text)| text);
        let trail = self.enclosures.iter().chain(headings).chain(&self.table_title);
        let mut trail: Vec<_> = trail.map(String::as_str).collect();
        trail.dedup();
        // The nearest headings say the most.
        while trail.iter().map(|step| step.chars().count()).sum::<usize>() > MAX_CONTEXT_CHARS {
            trail.remove(0);
        }
        trail.join(" > ")
    }
}

fn label(text: &str) -> String {
    shorten(&one_line(text), MAX_LABEL_CHARS)
}
