//! A passage's text as paragraphs and tables.

use super::quote::Quote;

const BAR: &str = " | ";

pub enum Block {
    Text { text: Quote },
    Table { rows: Vec<Row>, width: usize },
}

pub struct Row {
    pub cells: Vec<Quote>,
    pub is_header: bool,
}

impl Block {
    /// Only a document's reader writes tables.
    pub fn all(blocks: &[&str], may_hold_tables: bool, query: &str) -> Vec<Self> {
        let block = |text: &&str| {
            let has_bars = |line: &&str| line.contains(BAR);
            if !may_hold_tables || text.lines().filter(has_bars).count() < 2 {
                return Self::Text { text: Quote::whole(text, query) };
            }
            let header = text.lines().position(|line| has_bars(&line));
            let cell = |cell: &str| Quote::whole(&cell.replace("\\|", "|"), query);
            let row = |(number, line): (usize, &str)| Row {
                cells: line.split(BAR).map(cell).collect(),
                is_header: Some(number) == header,
            };
            let rows: Vec<_> = text.lines().enumerate().map(row).collect();
            Self::Table { width: rows.iter().map(|row| row.cells.len()).max().unwrap_or(1), rows }
        };
        blocks.iter().map(block).collect()
    }
}
