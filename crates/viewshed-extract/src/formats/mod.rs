//! One reader for each format, chosen by the file's extension.

mod delimited;
mod markup;
mod odf;
mod office;
mod package;
mod pdf;
mod rtf;
mod text;
mod xml;

use crate::Refusal;
use crate::model::{Document, clean, shorten};

pub const EXTENSIONS: [&str; 20] = [
    "pdf", "docx", "pptx", "xlsx", "xlsm", "doc", "ppt", "xls", "odt", "ods", "odp", "rtf", "html",
    "htm", "md", "markdown", "csv", "tsv", "txt", "text",
];

/// Refuses a name whose format is not read, before anyone fetches the file. Returns the extension.
pub fn check_name(name: &str) -> Result<&'static str, Refusal> {
    let Some((_, extension)) = name.trim_end().rsplit_once('.') else {
        return Err(Refusal::UnsupportedFormat("The file's name has no extension.".to_owned()));
    };
    EXTENSIONS.into_iter().find(|known| known.eq_ignore_ascii_case(extension)).ok_or_else(|| {
        let extension = shorten(&clean(extension), 20);
        Refusal::UnsupportedFormat(format!("Files ending in .{extension} are not read."))
    })
}

pub(crate) fn read(name: &str, file: Vec<u8>, out: &mut Document) -> Result<(), Refusal> {
    match check_name(name)? {
        _ if file.is_empty() => return Err(Refusal::NoText),
        "pdf" => pdf::read(file, out)?,
        extension @ ("docx" | "pptx" | "xlsx" | "xlsm" | "doc" | "ppt" | "xls" | "odt" | "ods"
        | "odp" | "rtf") => office::read(extension, file, out)?,
        "html" | "htm" => markup::read_html(&text::decode(&file)?, out)?,
        "md" | "markdown" => markup::read_markdown(&text::decode(&file)?, out)?,
        "csv" | "tsv" => delimited::read(&text::decode(&file)?, out),
        _ => text::read_paragraphs(&text::decode(&file)?, out),
    }
    Ok(())
}
