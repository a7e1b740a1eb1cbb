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

/// A row that may be the header of another table.
struct Candidate<'a> {
    row: Row<'a>,
    /// How many empty rows stand above it.
    gap: usize,
    has_title: bool,
    below: Vec<Row<'a>>,
}

impl Candidate<'_> {
    fn stands_out(&self) -> bool {
        self.row.stands_out() && !self.below.iter().all(|row| row.stands_out())
    }

    fn heads_below(&self) -> bool {
        (self.stands_out() && !self.row.has_amounts()) || self.row.names_figures_of(&self.below)
    }

    fn repeats(&self, rows: &[Row]) -> bool {
        self.row
            .cells()
            .any(|(column, text)| rows.iter().any(|it| it.text_at(column) == Some(text)))
    }
}

impl Open<'_> {
    /// Whether `row` is the header of another table.
    fn ends_at(&self, between: &[Row], row: Row, after: &[Row]) -> bool {
        let gap = between.iter().filter(|row| row.is_empty()).count();
        if gap == 0 && !row.stands_out() && self.full.len() > MAX_PREAMBLE_ROWS {
            return false;
        }
        let below =
            after.iter().take(2 * SAMPLE_ROWS).filter(|it| !it.is_empty() && !it.is_single());
        let below = below.take(SAMPLE_ROWS).copied().collect();
        let next = Candidate { row, gap, has_title: between.len() > gap, below };
        if next.below.is_empty() {
            return false;
        }
        let new_columns = row.columns().filter(|column| !self.columns.contains(column)).count();
        if (new_columns > 0 && self.is_note_above(&next))
            || (gap > 0 && 2 * new_columns >= row.slots.len())
        {
            return true;
        }
        let head = self.full.iter().take(2 * SAMPLE_ROWS).chain([&row]).chain(&next.below);
        let height = header::height(&head.copied().collect::<Vec<_>>());
        let body = &self.full[height.min(self.full.len())..];
        let body = &body[body.len().saturating_sub(SAMPLE_ROWS)..];
        let Some(&last) = body.last() else {
            return gap > 0 && next.stands_out() && !row.has_amounts();
        };
        if gap == 0 {
            let is_marked = row.is_marked() && !last.is_marked() && !row.has_amounts();
            let is_header = is_marked || row.names_figures_of(body);
            return is_header
                && next.stands_out()
                && self.is_covered_by(row)
                && !row.hangs_from(last);
        }
        let top = self.full[0];
        let starts_alike = height > 0 && row.cells().next() == top.cells().next();
        if (starts_alike && body.iter().all(|it| it.cells().next() != top.cells().next()))
            || (next.stands_out() && next.heads_below() && !last.stands_out())
        {
            return true;
        }
        // An author writes all headers alike.
        let has_lowercase =
            |row: Row| row.cells().any(|(_, it)| it.starts_with(char::is_lowercase));
        if new_columns == 0 && (top.stands_out() || (has_lowercase(row) && !has_lowercase(top))) {
            return false;
        }
        (row.names_figures_of(body) && (next.heads_below() || self.is_covered_by(row)))
            || self.is_arranged_apart(&next, body)
    }

    /// Whether the rows so far are only a note, such as `Printed on | 3 March`.
    fn is_note_above(&self, next: &Candidate) -> bool {
        let (row, top, last) = (next.row, self.full[0], self.full[self.full.len() - 1]);
        let has_groups = last.spans().skip(1).any(|span| span.len() > 1);
        if self.full.len() > MAX_PREAMBLE_ROWS || has_groups || row.hangs_from(last) {
            return false;
        }
        if self.columns.iter().copied().eq(row.columns().take(self.columns.len())) {
            let is_pairs = self.columns.len() == 2 && !top.stands_out();
            return next.heads_below() || (is_pairs && next.gap > 0 && !row.has_amounts());
        }
        // A title on the left and a date on the right name no groups of columns.
        let ends = |row: Row| (row.first_column(), row.columns().last());
        let is_at_both_ends = last.spans().count() == 2 && ends(last) == ends(row);
        let is_plainer = next.stands_out() && !last.stands_out();
        self.is_covered_by(row) && next.heads_below() && (is_at_both_ends || is_plainer)
    }

    /// For tables of nothing but words, which only their arrangement tells apart.
    fn is_arranged_apart(&self, next: &Candidate, body: &[Row]) -> bool {
        if next.row.has_amounts() || next.repeats(body) || next.repeats(&next.below) {
            return false;
        }
        let is_narrower = self.columns.iter().any(|&column| {
            body.iter().all(|row| row.at(column).is_some())
                && next.below.iter().chain([&next.row]).all(|row| row.at(column).is_none())
        });
        // A lone cell heads a table if the last one did, and some rows if the last one did that.
        let rows = &self.region.rows;
        let is_titled = !self.region.titles.is_empty() || rows[0].is_single();
        let mut after_title = rows.iter().take(2 * SAMPLE_ROWS).skip_while(|row| row.is_single());
        let has_sections = after_title.any(|row| row.is_single());
        next.repeats(&self.full[..1])
            || (next.below.len() > 1 && is_narrower)
            || (next.has_title && !has_sections && (next.gap > 1 || is_titled))
    }

    fn is_covered_by(&self, row: Row) -> bool {
        self.columns.iter().all(|&column| row.at(column).is_some())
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
