//! Tells how many of a table's first rows are its header, and joins them into one name a column.

use super::grid::Slot;
use super::row::{Row, SAMPLE_ROWS, is_number};

const MAX_HEADER_ROWS: usize = 5;
/// A longer cell at the top of a lone column is its first entry.
const MAX_LONE_NAME_CHARS: usize = 60;

pub(super) fn height(rows: &[Row]) -> usize {
    let rows = &rows[..rows.len().min(MAX_HEADER_ROWS + SAMPLE_ROWS)];
    if rows.len() < 2 || !is_header(rows[0], &rows[1..]) {
        return 0;
    }
    let stacked = (1..MAX_HEADER_ROWS.min(rows.len() - 1)).take_while(|&at| {
        (at > 1 && rows[at].hangs_from(rows[0]))
            || is_stacked(rows[at - 1], rows[at], &rows[at + 1..])
    });
    // A cell that reaches down among the values names rows, and not a column.
    (2..=1 + stacked.count())
        .rfind(|&height| !rows[height].hangs_from(rows[height - 1]))
        .unwrap_or(1)
}

/// Each column's names from the top down, as in `2026 Returns`.
pub(super) fn names(stack: &[Row], columns: &[u16]) -> Vec<String> {
    let mut names: Vec<Vec<&str>> = vec![Vec::new(); columns.len()];
    // Where cells cannot span, as in CSV, a group's name stands above its first column alone.
    let has_spans = stack.iter().any(|row| row.spans().any(|span| span.len() > 1));
    let mut starts_group = vec![false; columns.len()];
    for (level, row) in stack.iter().enumerate() {
        let mut group = None;
        for (at, &column) in columns.iter().enumerate() {
            let own = row.text_at(column);
            let is_divided = stack[level + 1..].iter().any(|below| below.at(column).is_some());
            starts_group[at] |= own.is_some();
            if starts_group[at] || !is_divided {
                group = own.filter(|_| is_divided && !has_spans);
            }
            names[at].extend(own.or(group));
        }
    }
    let join = |mut names: Vec<&str>| {
        names.dedup();
        names.join(" ")
    };
    names.into_iter().map(join).collect()
}

/// A first row is a header unless something speaks against it.
fn is_header(first: Row, body: &[Row]) -> bool {
    if first.is_single() && body.iter().all(|row| row.is_single()) {
        return first
            .cells()
            .all(|(_, it)| it.chars().count() <= MAX_LONE_NAME_CHARS && !is_number(it));
    }
    if first.stands_out() || first.first_column() > body[0].first_column() {
        return true;
    }
    let is_labelled = |row: Row| {
        let ends_in_colon = row.cells().next().is_some_and(|(_, text)| text.ends_with([':', '：']));
        !row.is_single() && (row.slots[0].stands_out() || ends_in_colon)
    };
    if first.names_figures_of(body) && !first.slots[0].is_header {
        return true;
    }
    if is_labelled(first) && is_labelled(body[0]) {
        return false;
    }
    let is_like_next = first.cells().all(|(column, text)| {
        body[0].text_at(column).is_none_or(|below| kind(below) == kind(text))
    });
    !(first.has_amounts() && is_like_next && !is_scale(first))
}

/// Whether a text is a number, and whether it is then a date or a range.
fn kind(text: &str) -> Option<bool> {
    is_number(text).then(|| text.trim_matches('-').contains(['-', '–', '/']))
}

/// Sizes, days or dates that rise from left to right, after a name for the first column.
fn is_scale(row: Row) -> bool {
    let steps: Vec<_> = row.cells().skip(1).map(|(_, text)| (text.len(), text)).collect();
    steps.len() > 2
        && steps.iter().all(|(_, text)| is_number(text))
        && steps.is_sorted_by(|left, right| left < right)
}

fn is_stacked(above: Row, row: Row, body: &[Row]) -> bool {
    let covers_body = body[0].columns().all(|column| row.at(column).is_some());
    if row.is_single() && (covers_body || row.first_column() <= body[0].first_column()) {
        return false;
    }
    if row.is_marked() && above.is_marked() && !body.iter().all(|row| row.is_marked()) {
        return true;
    }
    let stands_out = row.stands_out() && !body.iter().all(|row| row.stands_out());
    // A name that has one column, and another text below it, is a whole name already.
    let is_whole = |span: &[Slot]| match span {
        [slot] => row.at(slot.column).is_some_and(|below| !below.is_same_cell(slot)),
        _ => false,
    };
    let is_divided = |span: &[Slot]| {
        let mut below = span.iter().filter_map(|slot| row.at(slot.column));
        below.next().is_some_and(|first| below.any(|other| !other.is_same_cell(first)))
    };
    let leaves_first_column = row.first_column() > above.first_column();
    let has_groups = above.spans().any(is_divided);
    if row.hangs_from(above) {
        return has_groups || !row.has_amounts();
    }
    if row.has_amounts() {
        return has_groups && (stands_out || (leaves_first_column && !above.spans().any(is_whole)));
    }
    if has_groups && !above.spans().any(is_whole) {
        return true;
    }
    let fills_gaps = row.columns().any(|column| above.at(column).is_none());
    let names_figures = row.names_figures_of(body);
    (stands_out && (above.stands_out() || has_groups || fills_gaps))
        || (names_figures && (has_groups || fills_gaps || leaves_first_column))
        || (fills_gaps && leaves_first_column)
}
