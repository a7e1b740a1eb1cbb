//! Running headers, footers and page numbers.

use std::collections::{HashMap, HashSet};

use super::Page;
use super::spans::Span;

/// The share of a page's height, at its top and bottom, in which they are looked for.
const MARGIN: f64 = 0.2;
const MAX_LINES: usize = 3;
/// Front matter sets page numbers back. A number far ahead may count invoices, one to a page.
const OFFSETS: std::ops::Range<i64> = -60..3;

/// What a line has in common with its repeats: its height on the page, its words, and how far its
/// page number, if it has one, is from the page's place in the file.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pattern {
    height: i64,
    words: String,
    offset: Option<i64>,
}

/// Keeps the first of each, since it may hold the only mention of a title or a reference.
pub(super) fn remove(pages: &mut [Page], body_size: f64) {
    let candidates: Vec<_> =
        (1..).zip(&mut *pages).map(|(number, page)| candidates(page, number, body_size)).collect();
    let mut counts: HashMap<&Pattern, usize> = HashMap::new();
    for pattern in candidates.iter().flatten().flat_map(|it| &it.1) {
        *counts.entry(pattern).or_default() += 1;
    }
    let mut seen = HashSet::new();
    let least = pages.len().clamp(2, 3);
    for (page, lines) in pages.iter_mut().zip(&candidates) {
        let mut unwanted = Vec::new();
        for (spans, patterns) in lines {
            let is_folio =
                |it: &Pattern| it.offset.is_some() && !it.words.contains(char::is_alphanumeric);
            let repeats =
                |it: &&Pattern| counts[it] >= least || (is_folio(it) && it.offset == Some(0));
            if patterns.iter().find(repeats).is_some_and(|it| !seen.insert(it) || is_folio(it)) {
                unwanted.extend(spans.iter().copied());
            }
        }
        page.spans.retain(|it| !unwanted.contains(&it.order));
    }
}

/// The outermost lines that stand apart from the body, each as its spans' `order` and patterns.
fn candidates(page: &mut Page, number: i64, body_size: f64) -> Vec<(Vec<usize>, Vec<Pattern>)> {
    page.spans.sort_by(|a, b| a.baseline.total_cmp(&b.baseline));
    let lines: Vec<_> =
        page.spans.chunk_by(|a, b| b.baseline - a.baseline < 0.4 * a.size).collect();
    let is_marginal = |line: &[Span]| {
        let place = (line[0].baseline - page.area.y0) / page.area.height();
        !(MARGIN..1.0 - MARGIN).contains(&place)
            && line.iter().all(|it| {
                it.table.is_none() && !it.is_field && it.size < 1.25 * body_size.max(10.0)
            })
    };
    let mut found = Vec::new();
    for side in [
        lines.iter().take(MAX_LINES + 1).collect::<Vec<_>>(),
        lines.iter().rev().take(MAX_LINES + 1).collect(),
    ] {
        let marginal = side.iter().take(MAX_LINES).take_while(|line| is_marginal(line)).count();
        let is_apart = |&count: &usize| {
            side.get(count).is_some_and(|inner| {
                let (a, b) = (side[count - 1][0].area, inner[0].area);
                (b.y0 - a.y1).max(a.y0 - b.y1) > 0.9 * body_size
            })
        };
        for line in &side[..(1..=marginal).rev().find(is_apart).unwrap_or(0)] {
            let orders: Vec<_> = line.iter().map(|it| it.order).collect();
            if found.iter().all(|it: &(Vec<usize>, _)| it.0 != orders) {
                found.push((orders, patterns(line, number)));
            }
        }
    }
    found
}

fn patterns(line: &[Span], page: i64) -> Vec<Pattern> {
    let text = line.iter().map(|it| it.text.as_str()).collect::<Vec<_>>().join(" ");
    let height = (line[0].baseline / 6.0).round() as i64;
    let words: Vec<_> = text.split([' ', '/']).collect();
    let mut patterns = vec![Pattern { height, words: text.clone(), offset: None }];
    for (at, word) in words.iter().enumerate().take(40) {
        let Ok(number) = word.trim_matches(['-', '–', '[', ']', '(', ')']).parse::<u16>() else {
            continue;
        };
        let words = [&words[..at], &words[at + 1..]].concat().join(" ");
        let offset = i64::from(number) - page;
        if OFFSETS.contains(&offset) || !words.contains(char::is_alphanumeric) {
            patterns.push(Pattern { height, words, offset: Some(offset) });
        }
    }
    patterns
}
