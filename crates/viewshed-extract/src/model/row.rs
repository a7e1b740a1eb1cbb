//! What a row looks like, as far as that tells a header from the rows under it.

use super::grid::{Grid, Slot};

/// How many rows are looked at to learn what a column holds.
pub(super) const SAMPLE_ROWS: usize = 8;

/// The filled places of a row, from left to right.
#[derive(Clone, Copy)]
pub(super) struct Row<'a> {
    pub grid: &'a Grid,
    pub slots: &'a [Slot],
}

impl<'a> Row<'a> {
    pub fn at(self, column: u16) -> Option<&'a Slot> {
        let index = self.slots.binary_search_by_key(&column, |slot| slot.column).ok()?;
        Some(&self.slots[index])
    }

    pub fn text_at(self, column: u16) -> Option<&'a str> {
        self.at(column).map(|slot| self.grid.text(slot))
    }

    /// The places of each cell.
    pub fn spans(self) -> impl Iterator<Item = &'a [Slot]> {
        self.slots.chunk_by(Slot::is_same_cell)
    }

    /// Each cell's first column and its text.
    pub fn cells(self) -> impl Iterator<Item = (u16, &'a str)> {
        self.spans().map(|span| (span[0].column, self.grid.text(&span[0])))
    }

    pub fn columns(self) -> impl Iterator<Item = u16> + use<'a> {
        self.slots.iter().map(|slot| slot.column)
    }

    pub fn first_column(self) -> u16 {
        self.columns().next().unwrap_or_default()
    }

    pub fn is_empty(self) -> bool {
        self.slots.is_empty()
    }

    pub fn is_single(self) -> bool {
        self.slots.first().zip(self.slots.last()).is_some_and(|(a, z)| a.is_same_cell(z))
    }

    pub fn is_marked(self) -> bool {
        self.slots.iter().all(|slot| slot.is_header)
    }

    pub fn stands_out(self) -> bool {
        self.slots.iter().all(Slot::stands_out)
    }

    /// Whether a cell of `above` reaches down into this row.
    pub fn hangs_from(self, above: Self) -> bool {
        self.slots.iter().any(|slot| above.at(slot.column).is_some_and(|it| it.is_same_cell(slot)))
    }

    /// Whether each of this row's cells stands in `other` too.
    pub fn is_within(self, other: Self) -> bool {
        self.slots.iter().all(|slot| other.at(slot.column).is_some_and(|it| it.is_same_cell(slot)))
    }

    /// Years do not count, since they name columns too.
    pub fn has_amounts(self) -> bool {
        self.cells().any(|(_, text)| is_number(text) && !is_year(text))
    }

    /// Whether this row has names where `body` has figures, and no figures of its own.
    pub fn names_figures_of(self, body: &[Self]) -> bool {
        let is_named = |(column, name): (u16, &str)| {
            let mut values = body.iter().filter_map(|row| row.text_at(column)).peekable();
            let is_figure = |value: &str| match name {
                _ if is_year(name) => is_number(value) && !is_year(value),
                _ if has_digit(name) => is_number(value),
                _ => has_digit(value),
            };
            let is_name = is_year(name) || !(is_number(name) || is_filler(name));
            is_name
                && values.peek().is_some()
                && values.all(|it| is_figure(it) || is_filler(it))
                && body.iter().filter_map(|row| row.text_at(column)).any(is_figure)
        };
        !self.has_amounts() && self.cells().any(is_named)
    }
}

pub(super) fn is_number(text: &str) -> bool {
    has_digit(text) && !text.contains(char::is_alphabetic)
}

fn has_digit(text: &str) -> bool {
    text.contains(char::is_numeric)
}

fn is_year(text: &str) -> bool {
    text.len() == 4 && text.parse().is_ok_and(|year: u16| (1900..=2100).contains(&year))
}

/// What people write where a figure is missing.
fn is_filler(text: &str) -> bool {
    text.chars().all(|c| "-–—.…?*:".contains(c))
        || ["n/a", "#n/a", "na", "nan", "null", "none", "tbd", "tbc"]
            .iter()
            .any(|filler| filler.eq_ignore_ascii_case(text))
}
