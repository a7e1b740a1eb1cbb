use pdf_oxide::PdfDocument;

use super::text::read_paragraphs;
use crate::Refusal;
use crate::model::Document;

pub(super) fn read(file: Vec<u8>, out: &mut Document) -> Result<(), Refusal> {
    let document = PdfDocument::from_bytes(file).map_err(|error| match error {
        pdf_oxide::Error::EncryptedPdf => Refusal::PasswordProtected,
        other => Refusal::unreadable(other),
    })?;
    // A locked file opens, and then reads as empty.
    if !document.is_authenticated() {
        return Err(Refusal::PasswordProtected);
    }
    for index in 0..document.page_count().map_err(Refusal::unreadable)? {
        let page = format!("page {}", index + 1);
        let text = (document.extract_text(index))
            .map_err(|error| Refusal::unreadable(format!("{page}: {error}")))?;
        out.page(index + 1);
        read_paragraphs(&unwrap_lines(&text), out);
    }
    Ok(())
}

/// Undoes line breaks within a sentence, so that no passage ends at one. In Chinese and Japanese
/// they fall inside words, which a search would then miss.
fn unwrap_lines(text: &str) -> String {
    let is_unspaced = |c: char| matches!(c, '\u{2E80}'..='\u{9FFF}' | '\u{FF00}'..='\u{FF9F}');
    let mut joined = String::with_capacity(text.len());
    for line in text.lines().map(str::trim) {
        if line.starts_with(char::is_lowercase) && !joined.trim_end().ends_with(['.', ':']) {
            joined.truncate(joined.trim_end().len());
            joined.push(' ');
        } else if !(joined.ends_with(is_unspaced) && line.starts_with(is_unspaced)) {
            joined.push('\n');
        }
        joined.push_str(line);
    }
    joined
}
