//! What was filled in on a page. Other annotations are comments, which are left out.

use hayro::hayro_interpret::RectExt;
use hayro::hayro_syntax::object::{self, Array, Dict, Name, Object};
use hayro::hayro_syntax::page::Page;
use hayro::kurbo::{Affine, Point, Rect};

use super::text_string;
use crate::layout::{Drawing, Glyph};
use crate::model::one_line;

const HIDDEN_OR_NOT_SHOWN: u32 = 1 << 1 | 1 << 5;
const PASSWORD: u32 = 1 << 13;
const PUSH_BUTTON: u32 = 1 << 16;
const MAX_ANCESTORS: usize = 32;
const SIZE: f64 = 10.0;

/// Puts each value where its field is, so that it is read beside its label.
pub(super) fn draw(page: &Page, transform: Affine, drawing: &mut Drawing) {
    let annotations = page.raw().get::<Array>("Annots");
    for annotation in annotations.iter().flat_map(Array::filter_iter::<Dict>) {
        let is_shown = annotation.get::<u32>("F").unwrap_or(0) & HIDDEN_OR_NOT_SHOWN == 0;
        let Some(area) = annotation.get::<object::Rect>("Rect").filter(|_| is_shown) else {
            continue;
        };
        let area = transform.transform_rect_bbox(area.to_kurbo());
        let name = |key: &str| annotation.get::<Name>(key).map(|it| it.as_str().to_owned());
        let text = match name("Subtype").as_deref() {
            Some("Widget") => value(&annotation),
            // Typed onto a form that has no fields.
            Some("FreeText")
                if name("IT").is_some_and(|it| it.eq_ignore_ascii_case("FreeTextTypeWriter")) =>
            {
                annotation.get::<Object>("Contents").and_then(text)
            }
            Some("StrikeOut") => {
                drawing.lines.extend(strikes(&annotation, transform));
                None
            }
            _ => None,
        };
        let text = one_line(&text.unwrap_or_default());
        if !text.is_empty() && area.area() > 0.0 {
            let left = area.x0 + 1.0;
            drawing.glyphs.entry(0).or_default().push(Glyph {
                left,
                right: (left + 0.5 * SIZE * text.chars().count() as f64)
                    .min(area.x1 - 1.0)
                    .max(left),
                baseline: area.y0 + area.height().min(2.4 * SIZE) / 2.0 + 0.3 * SIZE,
                size: SIZE,
                text: text.into(),
                follows_space: true,
                is_field: true,
                ..Glyph::default()
            });
        }
    }
}

/// As the field shows it.
fn value(widget: &Dict) -> Option<String> {
    let lineage = || {
        std::iter::successors(Some(widget.clone()), |it| it.get::<Dict>("Parent"))
            .take(MAX_ANCESTORS)
    };
    let flags = lineage().find_map(|it| it.get::<u32>("Ff")).unwrap_or(0);
    let value = lineage().find_map(|it| it.get::<Object>("V"));
    match lineage().find_map(|it| it.get::<Name>("FT"))?.as_str() {
        "Tx" if flags & PASSWORD == 0 => text(value?),
        "Btn" if flags & PUSH_BUTTON == 0 => {
            let state = widget.get::<Name>("AS").or_else(|| value?.into_name());
            Some(
                if state.is_some_and(|it| it.as_str() != "Off") { "[x]" } else { "[ ]" }.to_owned(),
            )
        }
        "Ch" => {
            let options = lineage().find_map(|it| it.get::<Array>("Opt"));
            // An option may be a pair: what is stored, and what is shown.
            let pairs: Vec<_> =
                options.iter().flat_map(Array::filter_iter::<Object>).map(texts).collect();
            let shown = |stored: String| {
                let pair = pairs.iter().find(|pair| pair.first() == Some(&stored));
                pair.and_then(|pair| pair.last().cloned()).unwrap_or(stored)
            };
            Some(texts(value?).into_iter().map(shown).collect::<Vec<_>>().join(", "))
        }
        _ => None,
    }
}

fn text(value: Object) -> Option<String> {
    match value {
        Object::String(it) => Some(text_string(it.as_bytes())),
        Object::Stream(it) => Some(text_string(&it.decoded().ok()?)),
        _ => None,
    }
}

fn texts(value: Object) -> Vec<String> {
    match value {
        Object::Array(array) => array.filter_iter::<Object>().filter_map(text).collect(),
        other => text(other).into_iter().collect(),
    }
}

fn strikes(annotation: &Dict, transform: Affine) -> Vec<Rect> {
    let numbers: Vec<f32> = annotation.get("QuadPoints").unwrap_or_default();
    let corner = |&[x, y]: &[f32; 2]| transform * Point::new(x.into(), y.into());
    let corners: Vec<_> = numbers.as_chunks().0.iter().map(corner).collect();
    let strike = |&[a, b, c, d]: &[Point; 4]| {
        let area = Rect::from_points(a, b).union_pt(c).union_pt(d);
        Rect::new(area.x0, area.center().y, area.x1, area.center().y)
    };
    corners.as_chunks().0.iter().map(strike).collect()
}
