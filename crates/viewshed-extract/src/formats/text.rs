//! Plain text and delimited tables.

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::Refusal;
use crate::passages::Passages;

/// On a tie the last one wins. A comma is the likeliest to be part of the text.
const DELIMITERS: [u8; 4] = [b'|', b',', b';', b'\t'];
const SAMPLE_ROWS: usize = 50;

pub(super) fn decode(file: &[u8]) -> Result<String, Refusal> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Allow);
    detector.feed(file, true);
    let (text, ..) = detector.guess(None, Utf8Detection::Allow).decode(file);
    if text.contains('\0') {
        return Err(Refusal::UnsupportedFormat("The file is not text.".to_owned()));
    }
    Ok(text.replace("\r\n", "\n").replace('\r', "\n"))
}

pub(super) fn read_paragraphs(text: &str, out: &mut Passages) {
    let lines: Vec<_> = text.lines().collect();
    for paragraph in lines.split(|line| line.trim().is_empty()) {
        out.paragraph(&paragraph.join("\n"));
    }
}

pub(super) fn read_table(text: &str, out: &mut Passages) {
    // Excel's way of naming the delimiter.
    let named = text.strip_prefix("sep=").and_then(|rest| rest.split_once('\n'));
    let (delimiter, text) = match named.map(|(name, rest)| (name.as_bytes(), rest)) {
        Some((&[delimiter], rest)) => (delimiter, rest),
        _ => (delimiter_of(text), text),
    };
    out.table(rows(text, delimiter));
}

/// The delimiter under which the most rows agree on a width of two cells or more.
fn delimiter_of(text: &str) -> u8 {
    let agreement = |&delimiter: &u8| {
        let widths: Vec<_> = rows(text, delimiter).take(SAMPLE_ROWS).map(|row| row.len()).collect();
        let sharing = |width: usize| widths.iter().filter(|&&other| other == width).count();
        widths.iter().filter(|&&width| width > 1).map(|&width| (sharing(width), width)).max()
    };
    DELIMITERS.into_iter().max_by_key(agreement).unwrap_or(b',')
}

fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Vec<String>> {
    let mut builder = csv::ReaderBuilder::new();
    let reader = builder.delimiter(delimiter).has_headers(false).flexible(true);
    // A flexible reader of text in memory has no way to fail.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    records.map(|record| record.iter().map(str::to_owned).collect())
}
