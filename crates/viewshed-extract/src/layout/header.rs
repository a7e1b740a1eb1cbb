//! The header of a table that has no cell borders, where it takes several lines.

use std::ops::Range;

use super::lines::{Line, is_amount};
use super::rules::Rules;
use super::{Cell, paragraphs};

const MAX_LINES: usize = 6;

/// How many lines stand above the first that holds figures, or above a rule across the table.
pub(super) fn height(
    lines: &[Line],
    rows: &[Vec<Cell>],
    columns: &[Range<f64>],
    rules: &Rules,
) -> usize {
    let is_year = |text: &str| text.parse().is_ok_and(|it: u16| (1900..2100).contains(&it));
    let is_figure = |cell: &Cell| cell.column > 0 && is_amount(&cell.text) && !is_year(&cell.text);
    let is_ruled_off = |at: usize| {
        let rules = rules.level_between(lines[at - 1].area.y1, lines[at].area.y0);
        rules.iter().any(|it| it.from < columns[0].end && it.to > columns[columns.len() - 1].start)
    };
    let is_section = |row: &[Cell]| row.len() == 1 && row[0].column == 0;
    let ends = |&at: &usize| is_ruled_off(at) || rows[at].iter().any(is_figure);
    let Some(mut end) = (1..lines.len().min(MAX_LINES + 1)).find(ends) else { return 1 };
    if !is_ruled_off(end) {
        end = (1..end).find(|&at| is_section(&rows[at])).unwrap_or(end);
    }
    // Rows of words would each have a name in the first column.
    let named =
        rows[..end].iter().filter(|row| row.first().is_some_and(|it| it.column == 0)).count();
    let is_header = !rows[0].iter().any(is_figure)
        && (named <= 1 || (is_ruled_off(end) && named < end && named == 2));
    if is_header { end } else { 1 }
}

/// One row, in which each column has its own name after those of its groups.
pub(super) fn join(
    lines: &[Line],
    rows: Vec<Vec<Cell>>,
    columns: &[Range<f64>],
    rules: &Rules,
) -> Vec<Cell> {
    let name =
        |column| Cell { column, columns: 1, rows: 1, stroke: lines[0].stroke, text: String::new() };
    let mut names: Vec<_> = (0..columns.len()).map(name).collect();
    let last = rows.len() - 1;
    for (at, row) in rows.iter().enumerate() {
        let heads: Vec<_> = row.iter().filter(|it| it.column > 0).collect();
        // Names centred over equal groups of columns, after the first column.
        let width = (columns.len() - 1) / heads.len().max(1);
        let are_even = (at == 0 && heads.len() > 1 && width * heads.len() == columns.len() - 1)
            && heads.iter().enumerate().all(|(at, it)| (it.column - 1) / width == at)
            && (width > 2 || rows[last].len() >= columns.len() - 1);
        let under = rules.level_between(lines[at].baseline, lines[at + 1].area.y0);
        for cell in row {
            let middle = |at: &usize| columns[*at].start.midpoint(columns[*at].end);
            let rule = under.iter().find(|it| {
                it.from > columns[0].end && (it.from..it.to).contains(&middle(&cell.column))
            });
            let ruled = rule.filter(|_| at < last).map(|rule| {
                (0..columns.len())
                    .filter(|it| (rule.from..rule.to).contains(&middle(it)))
                    .collect::<Vec<_>>()
            });
            let is_alone = |group: &Vec<usize>| {
                row.iter().filter(|it| group.contains(&it.column)).count() == 1
            };
            let group =
                ruled.filter(is_alone).unwrap_or_else(|| match cell.column.checked_sub(1) {
                    Some(place) if are_even => {
                        (1..=width).map(|it| place / width * width + it).collect()
                    }
                    _ => (cell.column..cell.column + cell.columns).collect(),
                });
            group
                .into_iter()
                .for_each(|column| paragraphs::run_on(&mut names[column].text, &cell.text));
        }
    }
    names
}
