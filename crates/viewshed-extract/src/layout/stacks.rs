//! Finds the rows of a table without rules whose cells take several lines.
//!
//! Such a row is drawn a cell at a time, so its lines are not drawn one after the other.

use super::lines::{Line, is_amount};
use super::paragraphs::run_on;
use super::spans::Span;

const MAX_LINES: usize = 16;

/// Makes one line of each such row, with a span for each cell.
pub(super) fn join(lines: Vec<Line>) -> Vec<Line> {
    let mut joined = Vec::with_capacity(lines.len());
    let mut lines = lines.into_iter().peekable();
    while let Some(first) = lines.next() {
        let mut last_drawn = orders(&first).max();
        let mut group = vec![first];
        while let Some(line) = lines.next_if(|line| {
            let above = &group[group.len() - 1];
            // A cell that is centred beside a taller one stands between its lines.
            let is_within = orders(line).min() < last_drawn || line.pitch_from(above) < 0.8;
            is_within && line.pitch_from(above) < 1.6 && !line.is_table() && !above.is_table()
        }) {
            last_drawn = last_drawn.max(orders(&line).max());
            group.push(line);
        }
        match row(&group) {
            Some(row) => joined.push(row),
            None => joined.append(&mut group),
        }
    }
    joined
}

fn orders(line: &Line) -> impl Iterator<Item = usize> {
    line.spans.iter().map(|it| it.order)
}

fn row(lines: &[Line]) -> Option<Line> {
    if !(2..=MAX_LINES).contains(&lines.len()) {
        return None;
    }
    let mut spans: Vec<_> = lines.iter().flat_map(|line| &line.spans).collect();
    spans.sort_by_key(|it| it.order);
    let is_under = |a: &&Span, b: &&Span| {
        b.baseline - a.baseline > 0.5 * b.size && b.area.x0 < a.area.x1 && a.area.x0 < b.area.x1
    };
    let stacks: Vec<_> = spans.chunk_by(is_under).collect();
    // Otherwise this is a table that was drawn a column at a time.
    let wraps = |stack: &&[&Span]| {
        stack
            .array_windows()
            .any(|[a, b]| a.area.width() > 12.0 * a.size || b.text.starts_with(char::is_lowercase))
    };
    let has_amounts = |stack: &&[&Span]| stack.iter().filter(|it| is_amount(&it.text)).count() > 1;
    let are_level = stacks.iter().all(|it| it.len() == lines.len());
    let is_row = stacks.iter().any(|it| it.len() == 1)
        || (stacks.iter().any(wraps) && (!are_level || stacks.iter().all(wraps)));
    if stacks.len() < 2
        || !is_row
        || stacks.iter().any(has_amounts)
        || (lines.len() > 3 && !stacks.iter().any(wraps))
    {
        return None;
    }
    let cell = |stack: &[&Span]| {
        let mut cell = Span { spaces: Vec::new(), ..stack[0].clone() };
        for span in &stack[1..] {
            run_on(&mut cell.text, &span.text);
            cell.area = cell.area.union(span.area);
        }
        cell
    };
    let row = Line::new(stacks.into_iter().map(cell).collect())?;
    row.spans.array_windows().all(|[a, b]| a.area.x1 < b.area.x0).then_some(row)
}
