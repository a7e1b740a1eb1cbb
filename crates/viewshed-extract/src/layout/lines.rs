//! Spans that stand side by side.

use hayro::kurbo::Rect;

use super::spans::Span;

#[derive(Debug)]
pub(super) struct Line {
    /// In reading order. There is at least one.
    pub spans: Vec<Span>,
    pub area: Rect,
    pub baseline: f64,
    pub size: f64,
    pub stroke: f64,
}

impl Line {
    pub fn new(mut spans: Vec<Span>) -> Option<Self> {
        spans.sort_by(|a, b| a.area.x0.total_cmp(&b.area.x0));
        let mut joined: Vec<Span> = Vec::with_capacity(spans.len());
        let count = spans.len();
        for span in spans {
            let is_first = joined.len() == 1;
            match joined.last_mut() {
                Some(last) if introduces(last, &span, is_first, count) => last.append(&span),
                _ => joined.push(span),
            }
        }
        let &Span { baseline, size, stroke, .. } = joined.iter().max_by_key(|it| it.text.len())?;
        let area = joined.iter().map(|it| it.area).reduce(|a, b| a.union(b))?;
        Some(Self { spans: joined, area, baseline, size, stroke })
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        let mut right = None;
        for span in &self.spans {
            if let Some(right) = right {
                // Figures that stand apart must not read as one.
                text.push_str(if span.area.x0 - right > 2.5 * self.size { " | " } else { " " });
            }
            text.push_str(&span.text);
            right = Some(span.area.x1);
        }
        text
    }

    /// In ems, as from baseline to baseline, though either may hold cells of several lines.
    pub fn pitch_from(&self, above: &Self) -> f64 {
        (self.area.y0 - above.area.y1) / self.size.max(above.size) + 0.85
    }

    pub fn is_table(&self) -> bool {
        self.spans[0].table.is_some()
    }

    pub fn has_wide_gap(&self) -> bool {
        self.spans.array_windows().any(|[a, b]| b.area.x0 - a.area.x1 > 1.5 * self.size)
    }
}

/// Whether `first` is a bullet, clause number, label or currency sign that belongs with `next`.
fn introduces(first: &Span, next: &Span, starts_line: bool, count: usize) -> bool {
    let gap = (next.area.x0 - first.area.x1) / first.size;
    let text = first.text.as_str();
    let is_number = text.len() <= 8 && text.chars().all(|it| it.is_ascii_digit() || it == '.');
    (starts_line
        && count == 2
        && gap < 5.0
        && (is_list_label(text) || is_number)
        && !is_amount(&next.text))
        || (starts_line && gap < 3.0 && is_bullet(text))
        || (text.ends_with(':') && (count == 2 || next.is_field))
        || (first.is_field && matches!(text, "[x]" | "[ ]") && !next.is_field && gap < 2.0)
        || (matches!(text, "$" | "€" | "£" | "¥") && is_amount(&next.text))
}

/// From top to bottom. A ruled table is a line of its own.
pub(super) fn lines(mut spans: Vec<Span>) -> Vec<Line> {
    spans.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let mut rows: Vec<Vec<Span>> = Vec::new();
    for span in spans {
        let fits = |row: &&mut Vec<Span>| {
            let is_beside =
                |it: &Span| it.area.x1.min(span.area.x1) - it.area.x0.max(span.area.x0) < span.size;
            (row[0].table.is_none() && span.table.is_none())
                && span.baseline - row[0].baseline < 0.5 * span.size.min(row[0].size * 1.6)
                && row.iter().rev().take(50).all(is_beside)
        };
        match rows.last_mut().filter(fits) {
            Some(row) => row.push(span),
            None => rows.push(vec![span]),
        }
    }
    rows.into_iter().filter_map(Line::new).collect()
}

/// A number, price, date or the like: what a table's cell holds, and prose seldom has alone.
pub(super) fn is_amount(text: &str) -> bool {
    let digits = text.chars().filter(|it| it.is_numeric()).count();
    digits > 0 && text.chars().filter(|it| it.is_alphabetic()).count() < digits.min(4)
}

fn is_bullet(text: &str) -> bool {
    matches!(
        text,
        "•" | "◦"
            | "▪"
            | "▫"
            | "■"
            | "□"
            | "●"
            | "○"
            | "‣"
            | "⁃"
            | "·"
            | "∙"
            | "➢"
            | "➤"
            | "►"
    )
}

/// `•`, `3.`, `7.2.`, `(a)` or `iv)`.
pub(super) fn is_list_label(word: &str) -> bool {
    let counter = word.trim_start_matches(['(', '[']).strip_suffix(['.', ')', ']']);
    is_bullet(word)
        || matches!(word, "-" | "–" | "—" | "*" | "o")
        || counter.is_some_and(|it| {
            it.split('.').all(|it| it.len() <= 3 && it.parse::<u16>().is_ok())
                || (it.len() == 1 && it.chars().all(char::is_alphabetic))
                || ((1..=4).contains(&it.len()) && it.chars().all(|it| "ivxIVX".contains(it)))
        })
}

pub(super) fn ends_sentence(text: &str) -> bool {
    text.trim_end_matches(['"', '”', '’', ')'])
        .ends_with(['.', '!', '?', ':', '。', '！', '？', '：', '؟'])
}
