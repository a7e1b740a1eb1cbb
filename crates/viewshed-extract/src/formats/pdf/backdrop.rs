//! What is painted under and over a page's text, which decides whether it can be seen.

use hayro::kurbo::{Point, Rect};

/// Patches are filed by the tiles that they touch, this many to a side.
const TILES: usize = 16;
/// Colours this close in every channel look the same.
const SAME_COLOUR: u8 = 6;

pub(super) type Colour = [u8; 3];

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Surface {
    /// An opaque rectangle.
    Solid(Colour),
    Image,
    /// Another shape, a gradient or something translucent.
    Other,
}

struct Patch {
    area: Rect,
    surface: Surface,
    /// How many glyphs were drawn before it.
    after: usize,
}

pub(super) struct Backdrop {
    page: Rect,
    patches: Vec<Patch>,
    tiles: Vec<Vec<u32>>,
}

impl Backdrop {
    pub fn new(page: Rect) -> Self {
        Self { page, patches: Vec::new(), tiles: vec![Vec::new(); TILES * TILES] }
    }

    pub fn paint(&mut self, area: Rect, surface: Surface, after: usize) {
        let (first, last) = (self.tile(area.origin()), self.tile(Point::new(area.x1, area.y1)));
        for row in first.1..=last.1 {
            for column in first.0..=last.0 {
                self.tiles[row * TILES + column].push(self.patches.len() as u32);
            }
        }
        self.patches.push(Patch { area, surface, after });
    }

    /// Whether a reader sees the glyph with this `number` and middle.
    pub fn shows(&self, number: usize, middle: Point, size: f64, paint: Ink) -> bool {
        let (column, row) = self.tile(middle);
        let patches =
            self.tiles[row * TILES + column].iter().rev().map(|&at| &self.patches[at as usize]);
        for patch in patches.filter(|it| it.area.contains(middle)) {
            let is_over = patch.after > number;
            match (patch.surface, paint) {
                // A scan's recognised text lies unseen over or under its picture.
                (Surface::Image, _) => return true,
                (Surface::Solid(_), _) if is_over && patch.area.height() > 0.6 * size => {
                    return false;
                }
                _ if is_over => {}
                (_, Ink::None) => {}
                (Surface::Solid(under), Ink::Plain(colour)) => return differ(under, colour),
                _ => return true,
            }
        }
        match paint {
            Ink::None => false,
            Ink::Plain(colour) => differ([255; 3], colour),
            Ink::Other => true,
        }
    }

    fn tile(&self, point: Point) -> (usize, usize) {
        let index = |at: f64, length: f64| ((at / length * TILES as f64) as usize).min(TILES - 1);
        (index(point.x, self.page.width()), index(point.y, self.page.height()))
    }
}

/// What a glyph is painted with.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Ink {
    None,
    Plain(Colour),
    Other,
}

fn differ(a: Colour, b: Colour) -> bool {
    a.iter().zip(b).any(|(a, b)| a.abs_diff(b) > SAME_COLOUR)
}
