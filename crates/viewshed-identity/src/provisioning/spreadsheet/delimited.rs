//! The rows of a CSV or TSV file.

use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use viewshed_core::Refusal;

use super::faults::at;
use super::sheet::{self, MAX_COLUMNS, MAX_ROW_BYTES, Record, Sheet};

/// On a tie the last one wins.
const SEPARATORS: [u8; 4] = [b'|', b'\t', b';', b','];
/// A last line that no file holds. Only a quote that is never closed can swallow it.
const END: &str = "\0";

pub(super) fn read(file: &[u8]) -> Result<Sheet, Refusal> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(file, true);
    let (text, _, is_damaged) = detector.guess(None, Utf8Detection::Allow).decode(file);
    if is_damaged || text.contains('\0') {
        return Err(Refusal::invalid(
            "this is neither text nor an .xlsx workbook; save it as .xlsx without a password, or as CSV UTF-8",
        ));
    }
    let (mut headers, mut fault) = (Vec::new(), None);
    for separator in SEPARATORS {
        match sheet::find_header(records(&text, separator)) {
            Ok(header) => headers.extend(header.map(|header| (separator, header))),
            Err(why) => fault = Some(why),
        }
    }
    let best = headers.into_iter().max_by_key(|(_, header)| header.rank());
    let (separator, header) = best.ok_or_else(|| fault.unwrap_or_else(sheet::no_header))?;
    sheet::read(header, records(&text, separator), Some(char::from(separator)))
}

/// Stop at the first error.
fn records(text: &str, separator: u8) -> impl Iterator<Item = Result<Record, Refusal>> {
    let input = text.as_bytes().chain(&b"\n"[..]).chain(END.as_bytes()).take(0);
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(input);
    let (mut fields, mut number) = (csv::StringRecord::new(), 0);
    std::iter::from_fn(move || {
        // The reader passes over empty lines, which a spreadsheet counts as rows.
        let (bytes, start) = (text.as_bytes(), reader.position().byte() as usize);
        let breaks = bytes.iter().skip(start).take_while(|byte| b"\r\n".contains(byte)).count();
        let is_line_end = |&place: &usize| !bytes[..=place].ends_with(b"\r\n");
        number += 1 + (start..start + breaks).filter(is_line_end).count() as u64;

        // It keeps eight bytes for each cell, so it is never shown much more than one row.
        reader.get_mut().set_limit((breaks + 2 * MAX_ROW_BYTES) as u64);
        let outcome = reader.read_record(&mut fields);
        let length = (reader.position().byte() as usize - start).saturating_sub(breaks);
        let fault = if length > MAX_ROW_BYTES || outcome.is_err() {
            Refusal::too_large(format!(
                "it is over {} MiB, or a quotation mark opens here and never closes",
                MAX_ROW_BYTES >> 20
            ))
        } else if fields.is_empty() || fields.as_slice() == END {
            return None;
        } else if fields.as_slice().ends_with(END) {
            Refusal::invalid("a quotation mark opens here and never closes")
        } else if fields.len() > MAX_COLUMNS {
            sheet::too_wide()
        } else {
            let filled = fields.iter().enumerate().filter(|(_, cell)| !cell.is_empty());
            let cells = filled.map(|(place, cell)| (place, cell.into())).collect();
            return Some(Ok(Record { number, length: fields.len(), cells }));
        };
        Some(Err(at(number, fault)))
    })
}
