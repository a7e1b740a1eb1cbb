//! Tables that are made by alignment alone.

use std::ops::Range;

use super::lines::{Line, is_amount};
use super::rules::Rules;
use super::spans::Span;
use super::{Cell, Table, Type, header, median, paragraphs};

const MAX_COLUMNS: usize = 64;

/// The table that starts with the first of `lines`, and how many lines it takes.
pub(super) fn table_at(lines: &[Line], rules: &Rules, body: Type) -> Option<(Table, usize)> {
    let lines = &lines[..extent(lines, body)];
    let columns = columns(lines)?;
    let mut table = Table::new(columns);
    let (mut split, mut crossing) = (0, 0);
    let pitch = median(
        lines
            .array_windows()
            .filter(|[_, b]| starts_row(b, &table.columns))
            .map(|[a, b]| b.pitch_from(a)),
    );
    let mut rows: Vec<_> = lines.iter().map(|line| cells(line, &table.columns)).collect();
    for (line, cells) in lines.iter().zip(&rows) {
        split += usize::from(cells.len() > 1);
        crossing +=
            usize::from(cells.len() < line.spans.len() || cells.iter().any(|it| it.columns > 1));
    }
    let height = header::height(lines, &rows, &table.columns, rules);
    if height > 1 {
        table.rows.push(header::join(lines, rows.drain(..height).collect(), &table.columns, rules));
    }
    let mut above: Option<&Line> = None;
    for (line, cells) in lines[lines.len() - rows.len()..].iter().zip(rows) {
        let wraps = above.zip(table.rows.last()).is_some_and(|(above, row)| {
            let is_ruled = rules.divides(above.area.y1, line.area.y0, line.area.center().x);
            !is_ruled && continues(row, &cells, above, line, pitch, &table.columns)
        });
        match table.rows.last_mut() {
            Some(row) if wraps => extend(row, cells),
            _ => table.rows.push(cells),
        }
        above = Some(line);
    }
    // Wide spaces in justified text can line up by chance, but not often.
    let is_clear = lines.iter().filter(|it| it.has_wide_gap()).count() >= 2;
    let is_table = if is_clear {
        split >= 2 && crossing * 2 <= lines.len()
    } else {
        split >= 3 && crossing * 4 <= lines.len()
    };

    is_table.then_some((table, lines.len()))
}

/// How many lines go on sharing gutters with the first.
fn extent(lines: &[Line], body: Type) -> usize {
    let Some(mut widest) = lines.first().filter(|it| it.spans.len() > 1) else { return 0 };
    let (mut end, mut last_split) = (1, 0);
    for (at, [above, line]) in (1..).zip(lines.array_windows()) {
        let pitch = line.pitch_from(above);
        if line.is_table() || pitch > 3.6 || at - last_split > 8 || line.size > 1.3 * widest.size {
            break;
        }
        if line.spans.len() > 1 {
            let shared =
                gaps(line).filter(|gap| gaps(widest).any(|it| overlap(gap, &it) > 0.0)).count();
            let fewest = line.spans.len().min(widest.spans.len()) - 1;
            // After a blank line, other columns are another table.
            let is_another =
                pitch > 2.2 && (shared < fewest || line.spans.len() > widest.spans.len() + 1);
            let is_header = |it: &Span| body.is_bold(it.stroke) && !is_amount(&it.text);
            let starts_anew = at > 1
                && pitch > 1.6
                && line.spans.iter().all(is_header)
                && !above.spans.iter().all(is_header);
            if shared * 2 <= fewest || is_another || starts_anew {
                break;
            }
            if line.spans.len() >= widest.spans.len() {
                widest = line;
            }
            (end, last_split) = (at + 1, at);
        } else if widest
            .spans
            .iter()
            .filter(|it| overlap(&reach(it), &reach(&line.spans[0])) > 0.0)
            .count()
            > 1
        {
            break;
        } else if end == at && pitch < 1.5 {
            let is_first_column = line.area.x0 < widest.spans[0].area.x1;
            end +=
                usize::from(!is_first_column || line.spans[0].text.starts_with(char::is_lowercase));
        }
    }
    end
}

fn reach(span: &Span) -> Range<f64> {
    span.area.x0..span.area.x1
}

fn gaps(line: &Line) -> impl Iterator<Item = Range<f64>> {
    line.spans.array_windows().take(MAX_COLUMNS).map(|[a, b]| a.area.x1..b.area.x0)
}

pub(super) fn overlap(a: &Range<f64>, b: &Range<f64>) -> f64 {
    a.end.min(b.end) - a.start.max(b.start)
}

/// The columns that `span` touches. It is empty, at the right place, if there are none.
fn touched(span: &Span, columns: &[Range<f64>]) -> Range<usize> {
    let start = columns.partition_point(|it| it.end <= span.area.x0);
    start..columns.partition_point(|it| it.start < span.area.x1).max(start)
}

/// The fullest lines set the columns, so that a heading across two does not join them.
fn columns(lines: &[Line]) -> Option<Vec<Range<f64>>> {
    let mut fullest: Vec<_> = lines.iter().collect();
    let ink = |line: &Line| line.spans.iter().map(|it| it.area.width()).sum::<f64>() as u32;
    fullest.sort_by_key(|line| (std::cmp::Reverse(line.spans.len()), ink(line)));
    let mut columns: Vec<Range<f64>> = Vec::new();
    for span in fullest.into_iter().flat_map(|line| &line.spans) {
        let at = touched(span, &columns);
        match &mut columns[at.clone()] {
            [] => columns.insert(at.start, reach(span)),
            [column] => *column = column.start.min(span.area.x0)..column.end.max(span.area.x1),
            _ => {}
        }
        if columns.len() > MAX_COLUMNS {
            return None;
        }
    }
    loop {
        let gap = |&at: &usize| columns[at].start - columns[at - 1].end;
        let pairs = (1..columns.len()).filter(|&at| are_one(&columns, at, lines));
        let Some(at) = pairs.min_by(|a, b| gap(a).total_cmp(&gap(b))) else {
            return (columns.len() > 1).then_some(columns);
        };
        columns[at - 1].end = columns.remove(at).end;
    }
}

/// Whether the column `at` only seems apart from the one before: no line has a cell in each, and
/// they are levels of indent, or a header and the figures that are aligned otherwise under it.
fn are_one(columns: &[Range<f64>], at: usize, lines: &[Line]) -> bool {
    let (mut is_bridged, mut in_header, mut in_body) = (false, [false; 2], [false; 2]);
    for (number, line) in lines.iter().enumerate() {
        let find =
            |at: usize| line.spans.iter().position(|it| overlap(&reach(it), &columns[at]) > 0.0);
        let found = [find(at - 1), find(at)];
        if let [Some(left), Some(right)] = found {
            if left != right {
                return false;
            }
            is_bridged = true;
        }
        let used = if number == 0 { &mut in_header } else { &mut in_body };
        *used = [used[0] || found[0].is_some(), used[1] || found[1].is_some()];
    }
    let is_indent = at == 1
        && columns[1].start - columns[0].start < 5.0 * lines[0].size
        && columns[1].start - columns[0].end < lines[0].size;
    is_bridged
        || is_indent
        || (in_header[0] && !in_body[0])
        || (in_header[1] && !in_body[1] && at > 1)
}

fn cells(line: &Line, columns: &[Range<f64>]) -> Vec<Cell> {
    let mut cells: Vec<Cell> = Vec::new();
    for span in line.spans.iter().flat_map(|span| parted(span, columns)) {
        let span = &span;
        let mut at = touched(span, columns);
        // An amount belongs to one column, though it may stick out into the next.
        if is_amount(&span.text) && !span.text.contains(' ') && at.len() > 1 {
            let share = |&at: &usize| overlap(&columns[at], &reach(span));
            let best = at.clone().max_by(|a, b| share(a).total_cmp(&share(b))).unwrap_or(at.start);
            at = best..best + 1;
        }
        let taken = cells.last().map_or(0, |it| it.column + it.columns);
        match cells.last_mut() {
            Some(last) if at.end <= taken => last.text.extend([" ", &span.text]),
            _ => {
                let column = at.start.max(taken).min(columns.len() - 1);
                let columns = at.end.saturating_sub(column).max(1);
                cells.push(Cell {
                    column,
                    columns,
                    rows: 1,
                    stroke: span.stroke,
                    text: span.text.clone(),
                });
            }
        }
    }
    cells
}

/// Parts cells that stand as close as words, where a space falls on a column's edge.
fn parted(span: &Span, columns: &[Range<f64>]) -> Vec<Span> {
    let (mut parts, mut rest) = (Vec::new(), span.clone());
    for [left, right] in columns[touched(span, columns)].array_windows() {
        let is_gutter = |space: &Range<f32>| {
            let space = f64::from(space.start)..f64::from(space.end);
            let is_flush = (space.start - left.end).abs().min((space.end - right.start).abs())
                < 0.1 * span.size;
            let width = (space.end - space.start) / span.size;
            overlap(&space, &(left.end..right.start)) > 0.0
                && width > if is_flush { 0.36 } else { 0.65 }
        };
        if let Some([before, after]) =
            rest.spaces.iter().position(is_gutter).and_then(|at| rest.split_at(at))
        {
            parts.push(before);
            rest = after;
        }
    }
    parts.push(rest);
    parts
}

fn starts_row(line: &Line, columns: &[Range<f64>]) -> bool {
    line.spans.len() > 1 && touched(&line.spans[0], columns).start == 0
}

/// Whether `cells` are the wrapped rest of `row`. `pitch` is the usual distance to a new row.
fn continues(
    row: &[Cell],
    cells: &[Cell],
    above: &Line,
    line: &Line,
    pitch: Option<f64>,
    columns: &[Range<f64>],
) -> bool {
    let step = line.pitch_from(above);
    let over = |cell: &Cell| row.iter().find(|it| it.column == cell.column);
    let clashes = |cell: &Cell| {
        over(cell).is_some_and(|it| it.columns != cell.columns || is_amount(&it.text))
            || (over(cell).is_none()
                && row.iter().any(|it| (it.column..it.column + it.columns).contains(&cell.column)))
    };
    if step > 1.5 || cells.iter().any(clashes) {
        return false;
    }
    // Cells centred beside a taller one.
    if step < 0.8 {
        return true;
    }
    let is_tight = pitch.is_some_and(|pitch| step < 0.85 * pitch)
        && cells.iter().all(|it| !is_amount(&it.text));
    let runs_on = |cell: &Cell| {
        cell.text.starts_with(|it: char| it.is_lowercase() || it == '(')
            && over(cell).is_some_and(|it| it.text.contains(' ') || cell.text.starts_with('('))
    };
    let is_full = |cell: &Cell| {
        let column = &columns[cell.column];
        let width = column.end - column.start;
        !is_amount(&cell.text)
            && width > 12.0 * line.size
            && above.spans.iter().any(|it| overlap(&reach(it), column) > 0.75 * width)
    };
    let is_partial = cells.len() < row.len();
    let starts_late = cells.first().is_some_and(|it| it.column > 0);
    // A label that wraps has its amounts on its last line.
    let completes = row.len() == 1 && cells.first().is_some_and(runs_on);
    is_tight
        || completes
        || (is_partial && cells.iter().all(|it| runs_on(it) || (starts_late && is_full(it))))
}

fn extend(row: &mut Vec<Cell>, cells: Vec<Cell>) {
    for cell in cells {
        match row.binary_search_by_key(&cell.column, |it| it.column) {
            Ok(at) => paragraphs::run_on(&mut row[at].text, &cell.text),
            Err(at) => row.insert(at, cell),
        }
    }
}
