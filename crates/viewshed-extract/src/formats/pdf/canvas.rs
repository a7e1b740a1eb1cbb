//! Takes down what a page draws: the glyphs that can be seen, and the straight lines.

use hayro::hayro_interpret::font::{self, GlyphRun};
use hayro::hayro_interpret::hayro_cmap::WritingMode;
use hayro::hayro_interpret::{
    BlendMode, ClipPath, Device, DrawMode, DrawProps, Image, ImageDrawProps, Paint, SoftMask,
};
use hayro::hayro_syntax::object::{self, Dict};
use hayro::kurbo::{Affine, BezPath, PathEl, PathSeg, Point, Rect, Shape, Vec2};

use super::backdrop::{Backdrop, Ink, Surface};
use super::letters::{self, Form, Letters, UNITS_PER_EM, UNKNOWN};
use crate::Refusal;
use crate::layout::{Drawing, Glyph, upright};

const MAX_GLYPHS: usize = 500_000;
/// Shapes past this many belong to a map or a plan, and are not looked at.
const MAX_SHAPES: usize = 50_000;
/// In points. A thicker rectangle is a cell's shading and not its border.
const MAX_RULE_WIDTH: f64 = 3.5;
/// In points. Nobody can read smaller type.
const MIN_SIZE: f64 = 1.2;
/// So many curves on a page with no text may be letters that were turned into outlines.
const MANY_CURVES: usize = 30;
/// A stamp, a watermark or a signature has no more glyphs than this.
const MAX_STAMP_GLYPHS: usize = 80;

struct Mark {
    glyph: Glyph,
    degrees: u16,
    /// On the page, whatever the text's direction.
    middle: Point,
    ink: Ink,
    is_in_view: bool,
    /// Its code, if it is from a Type 3 font that does not say what it means.
    bare_code: Option<u8>,
}

/// What a page shows besides the text that could be taken from it.
pub(super) struct Remainder {
    /// Its fonts do not say what their glyphs mean.
    pub is_garbled: bool,
    /// Pictures fill much of it.
    pub is_picture: bool,
    pub has_marks: bool,
    /// It is an upright picture with a few words on it: a scan that was stamped, or else a cover.
    pub may_be_stamped: bool,
}

#[derive(Clone, Copy)]
struct Clip {
    area: Rect,
    is_rectangle: bool,
}

pub(super) struct Canvas<'l> {
    page: Rect,
    letters: &'l mut Letters,
    marks: Vec<Mark>,
    follows_space: bool,
    lines: Vec<Rect>,
    backdrop: Backdrop,
    clips: Vec<Clip>,
    /// For each open group, its opacity if it is simply laid over what is under it.
    groups: Vec<Option<f32>>,
    /// For each open stretch of marked content, the text that replaces it and its first mark.
    replacements: Vec<Option<(String, usize)>>,
    shapes: usize,
    curves: usize,
    image_area: f64,
}

impl<'l> Canvas<'l> {
    pub fn new(page: Rect, letters: &'l mut Letters) -> Self {
        Self {
            page,
            letters,
            marks: Vec::new(),
            follows_space: false,
            lines: Vec::new(),
            backdrop: Backdrop::new(page),
            clips: Vec::new(),
            groups: Vec::new(),
            replacements: Vec::new(),
            shapes: 0,
            curves: 0,
            image_area: 0.0,
        }
    }

    pub fn finish(mut self) -> Result<(Drawing, Remainder), Refusal> {
        if self.marks.len() > MAX_GLYPHS {
            return Err(Refusal::unreadable(format!("a page has over {MAX_GLYPHS} characters")));
        }
        if letters::are_latin(self.marks.iter().filter_map(|it| it.bare_code)) {
            for mark in &mut self.marks {
                if let Some(code) = mark.bare_code {
                    mark.glyph.text = letters::latin(code);
                }
            }
        }
        let mut drawing = Drawing { area: self.page, lines: self.lines, ..Drawing::default() };
        let (mut shown, mut unknown) = (0, 0);
        let was_recognised = self.marks.iter().any(|it| it.ink == Ink::None);
        for (number, mark) in self.marks.into_iter().enumerate() {
            if mark.is_in_view
                && !mark.glyph.text.is_empty()
                && self.backdrop.shows(number, mark.middle, mark.glyph.size, mark.ink)
            {
                shown += 1;
                unknown += usize::from(mark.glyph.first() == UNKNOWN);
                drawing.glyphs.entry(mark.degrees).or_default().push(mark.glyph);
            }
        }
        let is_garbled = unknown * 5 > shown && (unknown > 20 || unknown * 2 > shown);
        if is_garbled {
            drawing
                .glyphs
                .values_mut()
                .for_each(|glyphs| glyphs.retain(|it| it.first() != UNKNOWN));
        }
        let is_picture = self.image_area > 0.3 * self.page.area() || self.curves > 50 * MANY_CURVES;
        let has_marks = self.image_area > 0.0 || self.curves > MANY_CURVES;
        let may_be_stamped = self.image_area > 0.7 * self.page.area()
            && self.page.height() > self.page.width()
            && shown <= MAX_STAMP_GLYPHS
            && !was_recognised;
        Ok((drawing, Remainder { is_garbled, is_picture, has_marks, may_be_stamped }))
    }

    fn clip(&self) -> Clip {
        self.clips.last().copied().unwrap_or(Clip { area: self.page, is_rectangle: true })
    }

    fn ink(&self, props: &DrawProps) -> Ink {
        let Paint::Color(colour) = &props.paint else { return Ink::Other };
        let is_plain = props.soft_mask.is_none()
            && props.blend_mode == BlendMode::Normal
            && self.groups.iter().all(|it| *it == Some(1.0));
        match colour.to_rgba().to_rgba8() {
            [.., 0] => Ink::None,
            _ if self.groups.contains(&Some(0.0)) => Ink::None,
            [red, green, blue, 255] if is_plain => Ink::Plain([red, green, blue]),
            _ => Ink::Other,
        }
    }

    fn line(&mut self, line: Rect) {
        let clip = self.clip().area.inflate(1.0, 1.0);
        if line.width().min(line.height()) <= MAX_RULE_WIDTH && line.overlaps(clip) {
            self.lines.push(line.intersect(clip));
        }
    }

    fn fill(&mut self, path: &BezPath, ink: Ink) {
        let figures: Vec<_> =
            path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_))).collect();
        for figure in &figures {
            let (bounds, is_rectangle) = (figure.bounding_box(), is_rectangle(figure));
            if bounds.width().min(bounds.height()) <= MAX_RULE_WIDTH && is_rectangle {
                self.line(bounds);
                continue;
            }
            let clip = self.clip();
            let surface = match ink {
                // Of several figures, one may be a hole in another.
                Ink::Plain(colour) if is_rectangle && clip.is_rectangle && figures.len() == 1 => {
                    Surface::Solid(colour)
                }
                _ => Surface::Other,
            };
            self.backdrop.paint(bounds.intersect(clip.area), surface, self.marks.len());
        }
    }

    /// Gives the marks from `first` on the text that the file says they stand for.
    fn replace(&mut self, first: usize, text: &str) {
        let Some((kept, others)) = self.marks[first..].split_first_mut() else {
            self.follows_space |= text.starts_with(' ');
            return;
        };
        for other in others {
            if (other.glyph.baseline - kept.glyph.baseline).abs() < kept.glyph.size {
                kept.glyph.left = kept.glyph.left.min(other.glyph.left);
                kept.glyph.right = kept.glyph.right.max(other.glyph.right);
            }
            other.bare_code = None;
            other.glyph.text.clear();
        }
        kept.bare_code = None;
        kept.glyph.text = letters::plain(text.trim());
    }
}

impl<'a> Device<'a> for Canvas<'_> {
    fn draw_glyph_run(&mut self, run: &GlyphRun<'_, 'a>, props: DrawProps<'a>, mode: &DrawMode) {
        let ink = if matches!(mode, DrawMode::Invisible) { Ink::None } else { self.ink(&props) };
        let clip = self.clip().area;
        let mut turn = (0, Affine::IDENTITY);
        // A stand-in font's glyphs are each squeezed to the width that the missing font gave them.
        let scales = || run.glyphs().iter().map(|it| it.transform().determinant());
        let is_squeezed = scales().zip(scales().skip(1)).any(|(a, b)| (a / b - 1.0).abs() > 0.001);
        for glyph in run.glyphs().iter().take((MAX_GLYPHS + 1).saturating_sub(self.marks.len())) {
            let text = letters::text(glyph);
            let is_bare = matches!(**glyph, font::Glyph::Type3(_)) && text.starts_with(UNKNOWN);
            let bare_code = u8::try_from(glyph.char_code()).ok().filter(|_| is_bare);
            if text.trim().is_empty() || bare_code == Some(b' ') {
                self.follows_space |= !text.is_empty();
                continue;
            }
            let advance = match &**glyph {
                font::Glyph::Outline(it) => it.advance_width(),
                font::Glyph::Type3(it) => it.advance_width(),
            };
            let place = props.transform * glyph.transform();
            let [a, b, c, d, ..] = place.as_coeffs();
            let (mut across, up) = (Vec2::new(a, b), Vec2::new(c, d));
            if is_squeezed {
                across = across.normalize() * up.length();
            }
            let advance = f64::from(advance.unwrap_or(500.0));
            let mut size = across.cross(up).abs() / across.length() * UNITS_PER_EM;
            let (mut start, mut along) = (place * Point::ORIGIN, across * advance);
            let mut direction = across;
            if run.writing_mode() == WritingMode::Vertical {
                (start, along, direction) =
                    (place * Point::new(150.0, 880.0), -up * UNITS_PER_EM, -up);
            } else if matches!(**glyph, font::Glyph::Type3(_))
                && !(0.1..2.5).contains(&(along.length() / size))
                && advance != 0.0
            {
                // A Type 3 font may be drawn to any scale, so only its widths tell its size.
                size = 2.0 * along.length();
            }
            let degrees = degrees(direction);
            if degrees != turn.0 {
                turn = (degrees, upright(degrees));
            }
            let (from, to) = (turn.1 * start, turn.1 * (start + along));
            let middle =
                start + along / 2.0 + Vec2::new(direction.y, -direction.x).normalize() * 0.3 * size;
            let form = if text.starts_with(char::is_alphanumeric) {
                self.letters.form(glyph)
            } else {
                Form::default()
            };
            let is_raised =
                form.is_raised && text.starts_with(|it: char| it.is_ascii_alphanumeric());
            let glyph = Glyph {
                stroke: form.stroke,
                text,
                left: from.x.min(to.x),
                right: from.x.max(to.x),
                baseline: if is_raised { from.y - 0.35 * size } else { from.y },
                size: if is_raised { 0.7 * size } else { size },
                follows_space: std::mem::take(&mut self.follows_space),
                is_field: false,
            };
            let is_in_view = size >= MIN_SIZE
                && size.is_finite()
                && clip.inflate(0.3 * size, 0.3 * size).contains(middle)
                && clip.area() > 0.0;
            self.marks.push(Mark { glyph, degrees, middle, ink, is_in_view, bare_code });
        }
    }

    fn draw_path(&mut self, path: &BezPath, props: DrawProps<'a>, mode: &DrawMode) {
        self.shapes += 1;
        self.curves +=
            path.elements().iter().filter(|it| matches!(it, PathEl::CurveTo(..))).count();
        let ink = if self.shapes > MAX_SHAPES { Ink::None } else { self.ink(&props) };
        if ink == Ink::None || path.is_empty() {
            return;
        }
        let path = props.transform * path;
        if let DrawMode::Fill(_) | DrawMode::FillAndStroke(..) = mode {
            self.fill(&path, ink);
        }
        if let DrawMode::Stroke(stroke) | DrawMode::FillAndStroke(_, stroke) = mode {
            let width = f64::from(stroke.line_width) * props.transform.determinant().abs().sqrt();
            if width > MAX_RULE_WIDTH {
                let area = path.bounding_box().inflate(width / 2.0, width / 2.0);
                return self.backdrop.paint(area, Surface::Other, self.marks.len());
            }
            for segment in path.segments().filter(|it| matches!(it, PathSeg::Line(_))) {
                let line = segment.bounding_box();
                if line.width().min(line.height()) < 1.0 {
                    self.line(line);
                }
            }
        }
    }

    fn draw_image(&mut self, image: Image<'a, '_>, props: ImageDrawProps<'a>) {
        let pixels = Rect::new(0.0, 0.0, image.width().into(), image.height().into());
        let area = props.transform.transform_rect_bbox(pixels).intersect(self.clip().area);
        self.image_area += area.area();
        self.shapes += 1;
        if self.shapes > MAX_SHAPES {
            return;
        }
        if area.width().min(area.height()) <= MAX_RULE_WIDTH && pixels.area() <= 4.0 {
            self.line(area);
        } else {
            self.backdrop.paint(area, Surface::Image, self.marks.len());
        }
    }

    fn push_clip_path(&mut self, clip: &ClipPath) {
        let outer = self.clip();
        let area = clip.path.bounding_box().intersect(outer.area);
        self.clips.push(Clip {
            area,
            is_rectangle: outer.is_rectangle && is_rectangle(clip.path.elements()),
        });
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
    }

    fn push_transparency_group(
        &mut self,
        opacity: f32,
        mask: Option<SoftMask<'a>>,
        blend: BlendMode,
        _: bool,
        _: bool,
    ) {
        self.groups.push((mask.is_none() && blend == BlendMode::Normal).then_some(opacity));
    }

    fn pop_transparency_group(&mut self) {
        self.groups.pop();
    }

    fn begin_marked_content(&mut self, _: &[u8], properties: Option<&Dict<'_>>) {
        let text = properties.and_then(|it| it.get::<object::String>("ActualText"));
        self.replacements
            .push(text.map(|it| (super::text_string(it.as_bytes()), self.marks.len())));
    }

    fn end_marked_content(&mut self) {
        if let Some((text, first)) = self.replacements.pop().flatten() {
            self.replace(first, &text);
        }
    }
}

/// A scan's text leans a little, so a direction near a quarter turn is taken for it.
fn degrees(direction: Vec2) -> u16 {
    if direction.x > 0.0 && direction.y == 0.0 {
        return 0;
    }
    let degrees = direction.atan2().to_degrees().rem_euclid(360.0);
    let quarter = (degrees / 90.0).round() * 90.0;
    (if (degrees - quarter).abs() < 5.0 { quarter } else { degrees.round() }) as u16 % 360
}

fn is_rectangle(figure: &[PathEl]) -> bool {
    let is_straight = |it: &PathEl| !matches!(it, PathEl::CurveTo(..) | PathEl::QuadTo(..));
    let corners: Vec<_> = figure.iter().take(7).filter_map(PathEl::end_point).collect();
    let is_square = |[a, b]: &[Point; 2]| (a.x - b.x).abs().min((a.y - b.y).abs()) < 1.5;
    figure.len() <= 6
        && corners.len() >= 4
        && figure.iter().all(is_straight)
        && corners.array_windows().all(is_square)
}
