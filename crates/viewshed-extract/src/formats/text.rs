//! Plain text.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::Refusal;
use crate::model::Document;

pub(super) fn decode(file: &[u8]) -> Result<String, Refusal> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(file, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(file);
    if text.contains('\0') {
        return Err(Refusal::UnsupportedFormat("The file is not text.".to_owned()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub(super) fn read_paragraphs(text: &str, out: &mut Document) {
    let lines: Vec<_> = text.lines().collect();
    for paragraph in lines.split(|line| line.trim().is_empty()) {
        out.paragraph(&paragraph.join("\n"));
    }
}
