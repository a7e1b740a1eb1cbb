//! Opening a ZIP that someone else made.

use std::io::Cursor;

use viewshed_core::Refusal;
use zip::ZipArchive;
use zip::result::ZipError;

/// Folders and litter included. The reader keeps some hundreds of bytes for each.
const MAX_ENTRIES: usize = 100_000;
const ENTRY_SIGNATURE: &[u8] = b"PK\x01\x02";

pub type Archive<'a> = ZipArchive<Cursor<&'a [u8]>>;

pub fn is_one(file: &[u8]) -> bool {
    file.starts_with(b"PK\x03\x04") || file.starts_with(b"PK\x05\x06")
}

/// `noun` is what the person takes the file for.
pub fn open<'a>(noun: &str, file: &'a [u8]) -> Result<Archive<'a>, Refusal> {
    // The reader lists every entry before it says how many there are.
    if file.windows(4).filter(|bytes| *bytes == ENTRY_SIGNATURE).nth(MAX_ENTRIES).is_some() {
        return Err(Refusal::too_large(format!("the {noun} has over {MAX_ENTRIES} entries")));
    }
    ZipArchive::new(Cursor::new(file)).map_err(|cause| {
        if is_one(file) {
            unreadable(noun, cause)
        } else {
            Refusal::invalid(format!("this file is not a {noun}"))
        }
    })
}

pub fn unreadable(noun: &str, cause: impl Into<ZipError>) -> Refusal {
    Refusal::invalid(match cause.into() {
        ZipError::InvalidPassword | ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => {
            format!("the {noun} needs a password; save a copy without one")
        }
        ZipError::CompressionMethodNotSupported(_) | ZipError::UnsupportedArchive(_) => {
            format!("the {noun} is compressed in an unusual way; save it as one file, with Deflate")
        }
        _ => damaged(noun),
    })
}

pub fn damaged(noun: &str) -> String {
    format!("the {noun} is damaged or incomplete; save or download it again")
}
