//! File in, passages out.
//!
//! [`extract`] reads a file in this process. A server uses [`Extractor`] instead, which does the
//! same in a child process, so that a file that hangs or crashes a parser costs only that child.

mod formats;
mod passages;
mod process;
mod spool;

use serde::{Deserialize, Serialize};

pub use formats::{EXTENSIONS, check_name};
pub use process::{Extractor, run_child};
pub use spool::Excerpts;

pub const MAX_FILE_BYTES: usize = 50 << 20;
pub const MAX_PASSAGE_CHARS: usize = 2_000;
pub const MAX_PASSAGES: usize = 100_000;

/// A passage of a document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Excerpt {
    /// `page 3`, `slide 3`, `sheet Prices` or `section Annual leave`.
    pub location: Option<String>,
    pub text: String,
}

/// Why a file yields no passages.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Refusal {
    #[error("The file needs a password to open. Save a copy without one.")]
    PasswordProtected,
    #[error("The file holds no text. If it is a scan, run text recognition (OCR) on it first.")]
    NoText,
    #[error("{0} Use PDF, DOCX, PPTX, XLSX, HTML, Markdown, CSV or plain text.")]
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

    fn unreadable(cause: impl ToString) -> Self {
        Self::Unreadable(passages::shorten(&passages::clean(&cause.to_string()), 300))
    }
}

/// Splits a file into passages, of which there is at least one. `name` gives its format.
pub fn extract(name: &str, file: Vec<u8>) -> Result<Vec<Excerpt>, Refusal> {
    let mut passages = passages::Passages::default();
    formats::read(name, file, &mut passages)?;
    passages.finish()
}
