//! File in, passages out.
//!
//! [`extract`] reads a file in this process. A server uses [`Extractor`] instead, which does the
//! same in a child process, so that a file that hangs or crashes a parser costs only that child.

mod formats;
mod layout;
mod model;
mod process;
mod spool;

use serde::{Deserialize, Serialize};

pub use formats::image::image_type;
pub use formats::ocr::Ocr;
pub use formats::{EXTENSIONS, check_name};
pub use process::{Extractor, run_child};
pub use spool::Excerpts;

/// Rises whenever a file would yield other passages, so that stored documents can be read again.
pub const READER_VERSION: u32 = 3;

pub const MAX_FILE_BYTES: usize = 50 << 20;
pub const MAX_PASSAGE_CHARS: usize = 2_000;
pub const MAX_PASSAGES: usize = 100_000;

/// What a file says.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Reading {
    pub passages: Vec<Excerpt>,
    /// Pages, counted from 1, that show something which was not read, such as a scan.
    pub unread_pages: Vec<u32>,
}

impl Reading {
    fn with_text(self) -> Result<Self, Refusal> {
        if self.passages.is_empty() { Err(Refusal::NoText) } else { Ok(self) }
    }
}

/// A passage of a document.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// `page 3`, `slide 3`, `sheet Prices` or `section Annual leave`.
    pub location: Option<String>,
    /// The sheet and headings above it, as in `Leave > Norway`. It may be empty, and never holds
    /// the file's name, which can change.
    pub context: String,
    /// Blocks have an empty line between them. A table has one row a line, ` | ` between cells,
    /// and `\|` for a bar within a cell.
    pub text: String,
}

/// Why a file yields no passages.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("The file needs a password to open. Save a copy without one.")]
    PasswordProtected,
    #[error("The file holds no text. If it is a scan, run text recognition (OCR) on it first.")]
    NoText,
    #[error(
        "{0} Use PDF, an Office or OpenDocument file, a message, HTML, Markdown, CSV, JSON or plain text."
    )]
    UnsupportedFormat(String),
    #[error("The file could not be read: {0}.")]
    Unreadable(String),
}

impl Refusal {
    pub fn code(&self) -> &'static str {
        match self {
            Self::PasswordProtected => "password_protected",
            Self::NoText => "no_text",
            Self::UnsupportedFormat(_) => "unsupported_format",
            Self::Unreadable(_) => "unreadable",
        }
    }

    fn damaged(detail: impl std::fmt::Display) -> Self {
        Self::unreadable(format!("it is damaged ({detail})"))
    }

    fn too_deep(limit: usize) -> Self {
        Self::unreadable(format!("it nests over {limit} levels deep"))
    }

    fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(model::shorten(&model::clean(&cause.to_string()), 300))
    }
}

/// Splits a file into passages, of which there is at least one. `name` gives its format.
pub fn extract(name: &str, file: Vec<u8>) -> Result<Reading, Refusal> {
    read(name, file, None).and_then(Reading::with_text)
}

/// As [`extract`], and reads scanned pages and images too, which is slow.
pub fn recognise(name: &str, file: Vec<u8>, ocr: &Ocr) -> Result<Reading, Refusal> {
    read(name, file, Some(ocr)).and_then(Reading::with_text)
}

/// A file of nothing but unread pages has no passages.
fn read(name: &str, file: Vec<u8>, ocr: Option<&Ocr>) -> Result<Reading, Refusal> {
    let mut document = model::Document::default();
    formats::read_with(name, file, ocr.map(formats::ocr::Session::new).as_ref(), &mut document)?;
    document.finish()
}
