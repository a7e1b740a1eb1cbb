//! Joins lines into paragraphs and headings.

use super::hyphens::BREAK;
use super::lines::{Line, ends_sentence, is_list_label};
use super::{Block, Type, is_unspaced, median};

const MAX_HEADING_CHARS: usize = 160;
/// In points. Where tables and diagrams outweigh the prose, the prose is still not headings.
const SMALL_PRINT: f64 = 9.0;

/// `body` is the type that most of the document is set in.
pub(super) fn read(lines: &[Line], body: Type, blocks: &mut Vec<Block>) {
    let pitches = lines.array_windows().filter(|[a, b]| is_same_size(a, b));
    let pitches: Vec<_> = pitches.map(|[a, b]| (b.baseline - a.baseline) / b.size).collect();
    let usual = median(pitches.iter().copied()).unwrap_or_default();
    let leading =
        median(pitches.into_iter().filter(|&it| it <= usual)).unwrap_or_default().clamp(1.1, 2.4);
    let is_bold = |line: &Line| body.is_bold(line.stroke);
    let right = lines.iter().map(|it| it.area.x1).fold(f64::MIN, f64::max);
    let stays = |a: &Line, b: &Line| {
        let starts_small = b.spans[0].text.starts_with(char::is_lowercase);
        is_same_size(a, b)
            && (b.baseline - a.baseline) / b.size
                < (1.22 * leading).max(if b.size > 1.3 * body.size { 1.6 } else { 0.0 })
            && (is_bold(a) == is_bold(b) || (starts_small && wraps(a, b, right)))
    };
    for group in lines.chunk_by(stays) {
        let first = &group[0];
        let is_large = first.size > 1.14 * body.size.max(SMALL_PRINT);
        if group.len() <= 3
            && (is_large || (group.iter().all(is_bold) && first.size > 0.94 * body.size))
        {
            let text = unwrap(group);
            if is_title(&text, is_large) && !group.iter().any(|it| it.text().contains(" | ")) {
                blocks.push(Block::Heading { text, size: first.size });
                continue;
            }
        }
        if !body.is_fixed_pitch
            && group.len() > 1
            && group
                .iter()
                .flat_map(|it| &it.spans)
                .all(|it| it.is_fixed_pitch || it.text.len() < 3)
        {
            blocks.push(Block::Paragraph(
                group.iter().map(Line::text).collect::<Vec<_>>().join("\n"),
            ));
        } else {
            read_group(group, blocks);
        }
    }
}

fn is_same_size(a: &Line, b: &Line) -> bool {
    (a.size - b.size).abs() < 0.1 * a.size
}

fn is_title(text: &str, is_large: bool) -> bool {
    let letters = text.chars().filter(|it| it.is_alphabetic()).count();
    let length = text.chars().count();
    (letters >= 2 && letters * 3 >= length && length <= MAX_HEADING_CHARS)
        && !text.ends_with([',', ';'])
        && (is_large || !(text.starts_with(char::is_lowercase) || text.starts_with('•')))
        && !(text.ends_with(['.', '。']) && length > 40)
}

/// Whether `line` ends only because the first word of `next` would not fit before `right`.
fn wraps(line: &Line, next: &Line, right: f64) -> bool {
    let span = &next.spans[0];
    let word = span.text.chars().take_while(|&it| it != ' ' && !is_unspaced(it)).count();
    let width = span.area.width() * (word + 2) as f64 / span.text.chars().count().max(1) as f64;
    line.area.x1 + width + line.size > right
}

/// Lines with no extra space between them: paragraphs told apart by indents, a list, an address.
fn read_group(lines: &[Line], blocks: &mut Vec<Block>) {
    let right = lines.iter().map(|it| it.area.x1).fold(f64::MIN, f64::max);
    // The longest line of a list or a poem only looks as if it wraps.
    let is_prose =
        lines.array_windows().filter(|[a, b]| wraps(a, b, right)).count() * 2 + 1 >= lines.len();
    let mut text = lines[0].text();
    for [above, line] in lines.array_windows() {
        let next = line.text();
        let starts_small = next.starts_with(char::is_lowercase);
        let first_word = next.split(' ').next().unwrap_or_default();
        let is_clause = first_word.contains('.')
            && first_word.chars().all(|it| it.is_ascii_digit() || it == '.');
        let is_item = is_list_label(first_word)
            || next.starts_with(['•', '·'])
            || (is_clause && ends_sentence(&text));
        let is_wide = above.area.width() > 16.0 * above.size;
        let is_indented = line.area.x0 - above.area.x0 > 0.7 * line.size;
        let is_wrapped = wraps(above, line, right);
        if is_item || above.has_wide_gap() || line.has_wide_gap() {
            text.extend(["\n", &next]);
        } else if is_indented
            && ends_sentence(&text)
            && !starts_small
            && line.area.width() > 16.0 * line.size
        {
            blocks.push(Block::Paragraph(std::mem::replace(&mut text, next)));
        } else if (is_wrapped
            && ((is_wide && is_prose) || starts_small || next.starts_with(is_unspaced)))
            || (starts_small
                && is_wide
                && text.ends_with(|it: char| it.is_alphabetic() || it == ','))
        {
            run_on(&mut text, &next);
        } else {
            text.extend(["\n", &next]);
        }
    }
    blocks.push(Block::Paragraph(text));
}

/// The text of a cell or a heading.
pub(super) fn unwrap(lines: &[Line]) -> String {
    let mut text = String::new();
    for span in lines.iter().flat_map(|line| &line.spans) {
        run_on(&mut text, &span.text);
    }
    text
}

/// Adds the next line of a sentence.
pub(super) fn run_on(text: &mut String, line: &str) {
    let stem = text
        .strip_suffix(['-', '\u{2010}', BREAK])
        .filter(|it| it.ends_with(char::is_alphanumeric));
    match stem {
        Some(stem)
            if stem.ends_with(char::is_alphabetic) && line.starts_with(char::is_lowercase) =>
        {
            text.pop();
            text.push(BREAK);
        }
        Some(_) => {}
        None if text.is_empty()
            || (text.ends_with(is_unspaced) && line.starts_with(is_unspaced)) => {}
        None => text.push(' '),
    }
    text.push_str(line);
}
