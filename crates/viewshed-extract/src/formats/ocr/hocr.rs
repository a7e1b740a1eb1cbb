//! Turns tesseract's report of words and their boxes into pages for [`crate::layout`].

use std::io;

use hayro::kurbo::{Affine, Point, Rect};

use crate::formats::xml::{self, Element};
use crate::layout::{Drawing, Glyph, Page, median, upright};

/// Out of 100. A line that scores less is a picture's texture or a stain.
const MIN_CONFIDENCE: f64 = 45.0;
/// In points. Pixels are scaled so that ordinary text has this size, whatever the resolution.
const BODY_SIZE: f64 = 10.0;

pub(super) fn pages(hocr: &[u8]) -> io::Result<Vec<Page>> {
    let root = xml::parse(hocr).map_err(io::Error::other)?;
    Ok(root.descendants().filter(|it| is(it, "ocr_page")).map(page).collect())
}

fn page(page: &Element) -> Page {
    let is_legible = |line: &&Element| {
        let words = || line.children().filter(|it| is(it, "ocrx_word"));
        let total: f64 = words().filter_map(|it| property(it, "x_wconf").next()).sum();
        total > MIN_CONFIDENCE * words().count() as f64
    };
    let lines: Vec<_> = page.descendants().filter(is_legible).collect();
    let size = |line: &Element| property(line, "x_size").next();
    let by_words = || lines.iter().flat_map(|line| line.children().map(move |_| *line));
    let body = median(by_words().filter_map(size)).unwrap_or(BODY_SIZE).max(1.0);
    let lean =
        median(by_words().filter_map(|it| property(it, "baseline").next())).unwrap_or_default();
    let scale = Affine::scale(BODY_SIZE / body);

    let mut drawing = Drawing { area: scale.transform_rect_bbox(area(page)), ..Drawing::default() };
    for line in &lines {
        let degrees =
            (360 - property(line, "textangle").next().unwrap_or_default() as u16 % 360) % 360;
        let place = Affine::rotate(-lean.atan()) * upright(degrees) * scale;
        // Sizes are estimates, and only a clear difference means a heading.
        let least = if line.children().count() > 1 { 1.35 } else { 1.7 };
        let size =
            size(line).map(|it| it / body).filter(|&it| it > least).unwrap_or(1.0) * BODY_SIZE;
        let words = || line.children().map(|word| (word, place.transform_rect_bbox(area(word))));
        let baseline = match property(line, "baseline").nth(1) {
            Some(offset) if degrees == 0 => {
                (place * Point::new(area(line).x0, area(line).y1 + offset)).y
            }
            _ => median(words().map(|it| it.1.y1)).unwrap_or_default(),
        };
        // A table's upright rules are often taken for bars.
        let glyphs = words().filter(|it| it.0.text().trim() != "|").map(|(word, area)| Glyph {
            text: word.text().trim().into(),
            left: area.x0,
            right: area.x1,
            baseline,
            size,
            follows_space: true,
            ..Glyph::default()
        });
        drawing.glyphs.entry(degrees).or_default().extend(glyphs.filter(|it| !it.text.is_empty()));
    }
    Page::new(drawing)
}

fn is(element: &Element, class: &str) -> bool {
    element.attribute("class") == Some(class)
}

/// The numbers after `name` in a title such as `bbox 1 2 3 4; x_size 24`.
fn property<'a>(element: &'a Element, name: &'a str) -> impl Iterator<Item = f64> {
    let mut properties = element.attribute("title").unwrap_or_default().split(';');
    let numbers = properties.find_map(|it| it.trim().strip_prefix(name)).unwrap_or_default();
    numbers.split(' ').filter_map(|it| it.parse().ok()).filter(|it: &f64| it.is_finite())
}

fn area(element: &Element) -> Rect {
    match property(element, "bbox").collect::<Vec<_>>()[..] {
        [left, top, right, bottom] => Rect::new(left, top, right, bottom),
        _ => Rect::ZERO,
    }
}
