//! How much of a conversation one page draws in full.

use crate::Page;
use crate::format::shorten;

/// Of text as it was written. Escaped and rendered, it can grow to seventeen times as much.
const PAGE_BYTES: usize = 1 << 20;
/// An entry this small is drawn in full even on a page that has no room left.
const SMALL_BYTES: usize = 4 << 10;
const START_CHARS: usize = 1_000;

/// What asks first is served first, and the entry that `?whole=` names always is.
pub struct Room {
    left: usize,
    wanted: String,
    refused: Vec<String>,
}

impl Room {
    pub fn new(page: &Page) -> Self {
        Self { left: PAGE_BYTES, wanted: page.param("whole").into(), refused: Vec::new() }
    }

    /// Whether the entry may be drawn in full.
    pub fn take(&mut self, id: &str, bytes: usize) -> bool {
        if id == self.wanted {
            return true;
        }
        let fits = bytes <= self.left.max(SMALL_BYTES);
        if fits {
            self.left = self.left.saturating_sub(bytes);
        } else {
            self.refused.push(id.into());
        }
        fits
    }

    /// Keeps only the start of a text for which there is no room, and says whether it stays whole.
    pub fn fit(&mut self, id: &str, text: &mut Option<String>, other_bytes: usize) -> bool {
        let fits = text.as_ref().is_none_or(|text| self.take(id, text.len() + other_bytes));
        if !fits {
            *text = text.take().map(|text| shorten(text, START_CHARS));
        }
        fits
    }

    pub fn is_cut(&self, id: &str) -> bool {
        self.refused.iter().any(|refused| refused == id)
    }
}
