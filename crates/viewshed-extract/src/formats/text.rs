//! Plain text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::Refusal;
use crate::model::{Cell, Document, Grid};

pub(super) fn decode(file: &[u8]) -> Result<String, Refusal> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(file, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(file);
    if text.contains('\0') {
        return Err(Refusal::UnsupportedFormat("The file is not text.".to_owned()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub(super) fn read(text: &str, out: &mut Document) {
    let text = without_colours(text);
    let lines: Vec<_> = text.lines().collect();
    // As in reStructuredText, the first kind of underline to appear is the highest.
    let mut underlines = Vec::new();
    for mut block in lines.split(|line| line.trim().is_empty()) {
        if let [over, _, under, ..] = block
            && underline(over).is_some()
            && over == under
        {
            block = &block[1..];
        }
        if let [title, under, rest @ ..] = block
            && let Some(kind) = underline(under)
            && title.trim().chars().count().abs_diff(under.trim().len()) <= 4
            && !has_columns(title)
        {
            if !underlines.contains(&kind) {
                underlines.push(kind);
            }
            out.heading(underlines.iter().take_while(|&&it| it != kind).count() as u8 + 1, title);
            block = rest;
        }
        if is_tab_separated(block) {
            let mut grid = Grid::default();
            block.iter().for_each(|line| grid.push_row(line.split('\t').map(Cell::new)));
            out.table(&grid);
        } else if block.iter().any(|line| has_columns(line)) {
            out.preformatted(&block.join("\n"));
        } else {
            out.paragraph(&block.join("\n"));
        }
    }
}

/// A saved terminal session has `ESC [ 32 m` and the like around its words.
fn without_colours(text: &str) -> String {
    let mut pieces = text.split("\u{1B}[");
    let first = pieces.next();
    let words = pieces.map(|piece| {
        piece.split_once(|it: char| it.is_ascii_alphabetic()).map_or(piece, |it| it.1)
    });
    first.into_iter().chain(words).collect()
}

fn underline(line: &str) -> Option<char> {
    let line = line.trim();
    let kind = line.chars().next().filter(|it| "=-~^*#".contains(*it))?;
    (line.len() >= 3 && line.chars().all(|it| it == kind)).then_some(kind)
}

/// Spaces that line things up say which column a value is in.
fn has_columns(line: &str) -> bool {
    line.trim().contains("   ") || line.trim().contains('\t')
}

/// As a spreadsheet saves text: the same number of tabs in each line, and not only as indents.
fn is_tab_separated(lines: &[&str]) -> bool {
    let tabs = |line: &&str| line.matches('\t').count();
    lines.len() > 1
        && lines.iter().all(|line| tabs(line) == tabs(&lines[0]))
        && lines[0].trim().contains('\t')
        && !lines[0].contains("\t\t")
}
