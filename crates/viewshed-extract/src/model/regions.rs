//! Parts a grid into the tables that stand below and beside each other in it.

use std::collections::BTreeSet;

use super::header;
use super::row::{Row, SAMPLE_ROWS};

/// The most rows that a note above a table has, if no empty row follows it.
const MAX_PREAMBLE_ROWS: usize = 30;
/// Each cut between columns reads the rows again.
const MAX_SIDE_CUTS: usize = 16;

/// One table's rows, none of them empty.
#[derive(Default)]
pub(super) struct Region<'a> {
    /// Lone cells that an empty row parts from the rest.
    pub titles: Vec<Row<'a>>,
    pub rows: Vec<Row<'a>>,
}

/// The table that is being gathered.
#[derive(Default)]
struct Open<'a> {
    region: Region<'a>,
    /// Its rows of several cells.
    full: Vec<Row<'a>>,
    columns: BTreeSet<u16>,
}

/// An empty row ends a table only if another header follows it.
pub(super) fn stacked<'a>(rows: &[Row<'a>]) -> Vec<Region<'a>> {
    let (mut done, mut open) = (Vec::new(), Open::default());
    // Lone cells and empty rows belong to the next row of several cells.
    let mut lead = 0;
    for (at, &row) in rows.iter().enumerate().filter(|(_, it)| !it.is_empty() && !it.is_single()) {
        let mut between = &rows[lead..at];
        lead = at + 1;
        if open.full.is_empty() || open.ends_at(between, row, &rows[lead..]) {
            if !open.full.is_empty() {
                let gap = between.iter().position(|row| row.is_empty()).unwrap_or(0);
                open.region.rows.extend(&between[..gap]);
                between = &between[gap..];
                done.push(std::mem::take(&mut open).region);
            }
            let gap = between.iter().rposition(|row| row.is_empty()).unwrap_or(0);
            open.region.titles.extend(filled(&between[..gap]));
            between = &between[gap..];
        }
        open.region.rows.extend(filled(between).chain([row]));
        open.full.push(row);
        if row.slots.len() != open.columns.len() || !row.columns().eq(open.columns.iter().copied())
        {
            open.columns.extend(row.columns());
        }
    }
    // Notes below a table are no rows of it, but a lone total under one of its columns is.
    let rest = &rows[lead..];
    let is_note = |row: &Row| open.columns.first().is_some_and(|&it| row.first_column() <= it);
    let gap = rest.iter().position(|row| row.is_empty()).unwrap_or(rest.len());
    let end = (gap..rest.len()).rfind(|&at| !rest[at].is_empty() && !is_note(&rest[at]));
    let (last_rows, notes) = rest.split_at(end.map_or(gap, |last| last + 1));
    open.region.rows.extend(filled(last_rows));
    done.extend([open.region, Region { titles: filled(notes).collect(), rows: Vec::new() }]);
    done
}

/// As [`stacked`], and also tables that an empty column parts.
pub(super) fn of_sheet<'a>(rows: &[Row<'a>]) -> Vec<Region<'a>> {
    let mut done = Vec::new();
    for Region { titles, mut rows } in stacked(rows) {
        let first = done.len();
        for _ in 0..MAX_SIDE_CUTS {
            let Some(column) = side_cut(&rows) else { break };
            let left: Vec<_>;
            (left, rows) = rows.iter().map(|&row| split(row, column)).unzip();
            done.extend(stacked(&left));
        }
        match done.get_mut(first) {
            Some(region) => {
                region.titles.splice(..0, titles);
                done.extend(stacked(&rows));
            }
            None => done.push(Region { titles, rows }),
        }
    }
    done
}

impl Open<'_> {
    /// Whether `row` is the header of another table.
    fn ends_at(&self, between: &[Row], row: Row, after: &[Row]) -> bool {
        let gap = between.iter().filter(|row| row.is_empty()).count();
        let has_title = between.len() > gap;
        let is_wider = || row.columns().filter(|column| !self.columns.contains(column)).count();
        if gap == 0 && !row.stands_out() && self.full.len() > MAX_PREAMBLE_ROWS {
            return false;
        }
        let below =
            after.iter().take(2 * SAMPLE_ROWS).filter(|it| !it.is_empty() && !it.is_single());
        let below: Vec<_> = below.take(SAMPLE_ROWS).copied().collect();
        if below.is_empty() {
            return false;
        }
        let (top, last) = (self.full[0], self.full[self.full.len() - 1]);
        let stands_out = row.stands_out() && !below.iter().all(|row| row.stands_out());
        let heads_below = (stands_out && !row.has_amounts()) || row.names_figures_of(&below);

        // What stood above was a note, such as `Printed on | 3 March`.
        let covers_all = self.columns.iter().all(|&column| row.at(column).is_some());
        let is_note = self.full.len() <= MAX_PREAMBLE_ROWS
            && self.columns.iter().copied().eq(row.columns().take(self.columns.len()))
            && last.spans().skip(1).all(|span| span.len() == 1)
            && !row.hangs_from(last);
        if is_note
            && is_wider() > 0
            && (heads_below
                || (gap > 0 && !row.has_amounts() && !top.stands_out() && self.columns.len() == 2))
        {
            return true;
        }
        if gap > 0 && 2 * is_wider() >= row.slots.len() {
            return true;
        }
        let head = &self.full[..self.full.len().min(2 * SAMPLE_ROWS)];
        let with_next: Vec<_> = head.iter().chain([&row]).chain(&below).copied().collect();
        let body = &self.full[header::height(&with_next).min(self.full.len())..];
        let body = &body[body.len().saturating_sub(SAMPLE_ROWS)..];
        if body.is_empty() {
            return gap > 0 && stands_out && !row.has_amounts();
        }
        let is_unlike_body = row.names_figures_of(body);
        if gap == 0 {
            let is_marked = row.is_marked() && !last.is_marked() && !row.has_amounts();
            return stands_out
                && covers_all
                && !row.hangs_from(last)
                && (is_marked || is_unlike_body);
        }
        if (is_unlike_body && (heads_below || covers_all))
            || (stands_out && heads_below && !last.stands_out())
        {
            return true;
        }
        // Nothing but words, so only their arrangement can tell.
        let repeats = |rows: &[Row]| {
            row.cells().any(|(column, text)| rows.iter().any(|it| it.text_at(column) == Some(text)))
        };
        if row.has_amounts() || repeats(body) || repeats(&below) || top.stands_out() {
            return false;
        }
        let is_narrower = self.columns.iter().any(|&column| {
            body.iter().all(|row| row.at(column).is_some())
                && below.iter().chain([&row]).all(|row| row.at(column).is_none())
        });
        repeats(&[top]) || (below.len() > 1 && is_narrower) || (has_title && gap > 1)
    }
}

/// The first empty column with tables of different heights on its two sides. A mere spacer has
/// the same rows on both.
fn side_cut(rows: &[Row]) -> Option<u16> {
    let columns = columns(rows.iter().filter(|row| !row.is_single()).flat_map(|row| row.columns()));
    let gaps = columns.windows(2).filter(|pair| pair[0] + 1 < pair[1]).map(|pair| pair[0] + 1);
    gaps.take(MAX_SIDE_CUTS).find(|&gap| {
        let is_full = |row: Row| !row.is_empty() && !row.is_single();
        let sides = rows.iter().map(|&row| split(row, gap));
        let (left, right): (Vec<_>, Vec<_>) = sides.map(|(l, r)| (is_full(l), is_full(r))).unzip();
        let count = |side: &[bool]| side.iter().filter(|&&is_full| is_full).count();
        let runs =
            |side: &[bool]| side.split(|is_full| !is_full).filter(|it| !it.is_empty()).count();
        let both = left.iter().zip(&right).filter(|(left, right)| **left && **right).count();
        let (left_rows, right_rows) = (count(&left), count(&right));
        left_rows > 1
            && right_rows > 1
            && 2 * runs(&right) < right_rows.max(3)
            && 5 * both < 4 * (left_rows + right_rows - both)
    })
}

/// In order, and each once.
pub(super) fn columns(used: impl Iterator<Item = u16>) -> Vec<u16> {
    let mut is_used = Vec::new();
    for column in used.map(usize::from) {
        is_used.resize(is_used.len().max(column + 1), false);
        is_used[column] = true;
    }
    (0..).zip(is_used).filter(|(_, is_used)| *is_used).map(|(column, _)| column).collect()
}

/// A cell that reaches across `column` stays on the left.
fn split(row: Row<'_>, column: u16) -> (Row<'_>, Row<'_>) {
    let left = row.spans().take_while(|span| span[0].column < column).map(<[_]>::len).sum();
    let (left, right) = row.slots.split_at(left);
    (Row { slots: left, ..row }, Row { slots: right, ..row })
}

fn filled<'a>(rows: &[Row<'a>]) -> impl Iterator<Item = Row<'a>> {
    rows.iter().copied().filter(|row| !row.is_empty())
}
