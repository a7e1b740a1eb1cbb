//! Pictures of pages.

use crate::formats::ocr::Session;
use crate::model::Document;
use crate::{Refusal, layout};

/// PNG, JPEG, TIFF in each byte order, BMP and GIF.
const SIGNATURES: [&[u8]; 7] =
    [b"\x89PNG\r\n\x1A\n", b"\xFF\xD8\xFF", b"II*\0", b"MM\0*", b"BM", b"GIF87a", b"GIF89a"];
/// tesseract tells a format by this many bytes.
const SIGNATURE_BYTES: usize = 12;

pub(super) fn read(file: &[u8], ocr: Option<&Session>, out: &mut Document) -> Result<(), Refusal> {
    let is_image = file.first_chunk::<SIGNATURE_BYTES>().is_some_and(|start| {
        SIGNATURES.iter().any(|it| start.starts_with(it))
            || (start.starts_with(b"RIFF") && start.ends_with(b"WEBP"))
    });
    if !is_image {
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
