//! Pictures of pages.

use crate::formats::ocr::Session;
use crate::model::Document;
use crate::{Refusal, layout};

const SIGNATURES: [(&[u8], &str); 7] = [
    (b"\x89PNG\r\n\x1A\n", "image/png"),
    (b"\xFF\xD8\xFF", "image/jpeg"),
    (b"II*\0", "image/tiff"),
    (b"MM\0*", "image/tiff"),
    (b"BM", "image/bmp"),
    (b"GIF87a", "image/gif"),
    (b"GIF89a", "image/gif"),
];
/// tesseract tells a format by this many bytes.
const SIGNATURE_BYTES: usize = 12;

/// The media type that a file's first bytes give, if they are an image's.
pub fn image_type(file: &[u8]) -> Option<&'static str> {
    let start = file.first_chunk::<SIGNATURE_BYTES>()?;
    let known = SIGNATURES.into_iter().find(|(signature, _)| start.starts_with(signature));
    let is_webp = start.starts_with(b"RIFF") && start.ends_with(b"WEBP");
    known.map(|(_, media_type)| media_type).or(is_webp.then_some("image/webp"))
}

pub(super) fn read(file: &[u8], ocr: Option<&Session>, out: &mut Document) -> Result<(), Refusal> {
    if image_type(file).is_none() {
        return Err(Refusal::unreadable("it is damaged, or is not an image"));
    }
    let Some(ocr) = ocr else {
        out.unread_page(1);
        return Ok(());
    };
    let pages = ocr.recognise(file).ok().filter(|pages| !pages.is_empty());
    let pages = pages
        .ok_or_else(|| Refusal::unreadable("the image is damaged, or too large to recognise"))?;
    for (number, _) in (1..).zip(&pages).filter(|it| it.1.is_empty()) {
        out.unread_page(number);
    }
    layout::write(pages, out);
    Ok(())
}
