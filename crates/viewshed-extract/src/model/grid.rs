//! Cells in rows and columns. A cell that spans several stands in each of them.

use std::ops::Range;

use super::one_line;
use super::row::Row;
use crate::Refusal;

const MAX_COLUMNS: usize = 16_384;
/// Counts a cell once for each place that it spans.
const MAX_CELLS: usize = 30_000_000;

#[derive(Debug, Clone)]
pub(crate) struct Cell {
    pub text: String,
    pub columns: usize,
    pub rows: usize,
    /// The file calls it a header, as HTML does with `th`.
    pub is_header: bool,
    /// It is bold, or stands out in some other way. That only hints at a header.
    pub is_bold: bool,
}

impl Cell {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), columns: 1, rows: 1, is_header: false, is_bold: false }
    }
}

/// One filled place. Those of one spanning cell have the same `start`.
#[derive(Debug, Clone, Copy)]
pub(super) struct Slot {
    start: u32,
    end: u32,
    pub column: u16,
    pub is_header: bool,
    pub is_bold: bool,
}

impl Slot {
    pub fn is_same_cell(&self, other: &Self) -> bool {
        self.start == other.start
    }

    pub fn stands_out(&self) -> bool {
        self.is_header || self.is_bold
    }
}

/// A cell that reaches into rows still to come.
#[derive(Debug)]
struct Overhang {
    slot: Slot,
    columns: Range<usize>,
    rows_left: usize,
}

/// Only filled places are stored, so a stray cell in a far corner costs nothing.
#[derive(Debug, Default)]
pub(crate) struct Grid {
    text: String,
    slots: Vec<Slot>,
    row_ends: Vec<usize>,
    overhangs: Vec<Overhang>,
    width: usize,
    is_too_large: bool,
}

impl Grid {
    /// Adds a row as HTML does: each cell takes the next column that no span from above covers.
    pub fn push_row(&mut self, cells: impl IntoIterator<Item = Cell>) {
        let mut covered: Vec<_> = self.overhangs.iter().map(|it| it.columns.clone()).collect();
        covered.sort_unstable_by_key(|columns| columns.start);
        let mut covered = covered.into_iter().peekable();
        let mut next = 0;
        self.push_row_at(cells.into_iter().map(|cell| {
            while let Some(columns) = covered.next_if(|columns| columns.start <= next) {
                next = next.max(columns.end);
            }
            let column = next;
            next += cell.columns.clamp(1, MAX_COLUMNS);
            (column, cell)
        }));
    }

    /// Adds a row whose cells know their columns, counted from 0. A span hides what it covers.
    pub fn push_row_at(&mut self, cells: impl IntoIterator<Item = (usize, Cell)>) {
        let first = self.slots.len();
        for mut overhang in std::mem::take(&mut self.overhangs) {
            self.fill(overhang.slot, overhang.columns.clone());
            overhang.rows_left -= 1;
            self.overhangs.extend((overhang.rows_left > 0).then_some(overhang));
        }
        for (column, cell) in cells {
            let Some(slot) = self.store(column, &cell) else { continue };
            let columns = column..column.saturating_add(cell.columns.max(1)).min(MAX_COLUMNS);
            self.width = self.width.max(columns.end);
            self.fill(slot, columns.clone());
            if cell.rows > 1 {
                self.overhangs.push(Overhang { slot, columns, rows_left: cell.rows - 1 });
            }
        }
        if !self.slots[first..].is_sorted_by(|left, right| left.column < right.column) {
            let mut row = self.slots.split_off(first);
            row.sort_by_key(|slot| slot.column);
            row.dedup_by_key(|slot| slot.column);
            self.slots.append(&mut row);
        }
        self.row_ends.push(self.slots.len());
    }

    /// The grid as running text, for a table that stands within another's cell.
    pub fn to_line(&self) -> String {
        let rows = self.rows().filter(|row| !row.is_empty());
        let line = |row: Row| row.cells().map(|(_, text)| text).collect::<Vec<_>>().join(", ");
        rows.map(line).collect::<Vec<_>>().join("; ").replace("\\|", "|")
    }

    pub(super) fn check_size(&self) -> Result<(), Refusal> {
        if self.is_too_large {
            return Err(Refusal::unreadable(format!(
                "a table has more than {MAX_COLUMNS} columns or {MAX_CELLS} cells"
            )));
        }
        Ok(())
    }

    pub(super) fn width(&self) -> usize {
        self.width
    }

    pub(super) fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        let starts = std::iter::once(&0).chain(&self.row_ends);
        starts
            .zip(&self.row_ends)
            .map(|(&start, &end)| Row { grid: self, slots: &self.slots[start..end] })
    }

    pub(super) fn text(&self, slot: &Slot) -> &str {
        &self.text[slot.start as usize..slot.end as usize]
    }

    fn store(&mut self, column: usize, cell: &Cell) -> Option<Slot> {
        let mut text = one_line(&cell.text);
        if text.contains('|') {
            text = text.replace('|', "\\|");
        }
        let end = u32::try_from(self.text.len() + text.len()).ok();
        let column = u16::try_from(column).ok().filter(|_| column < MAX_COLUMNS);
        let Some((end, column)) = end.zip(column) else {
            self.is_too_large |= !text.is_empty();
            return None;
        };
        self.text.push_str(&text);
        let Cell { is_header, is_bold, .. } = *cell;
        Some(Slot { start: end - text.len() as u32, end, column, is_header, is_bold })
    }

    fn fill(&mut self, slot: Slot, columns: Range<usize>) {
        if slot.start < slot.end {
            self.is_too_large |= self.slots.len() + columns.len() > MAX_CELLS;
            if !self.is_too_large {
                self.slots.extend(columns.map(|column| Slot { column: column as u16, ..slot }));
            }
        }
    }
}
