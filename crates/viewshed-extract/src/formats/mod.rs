//! One reader for each format, chosen by the file's extension.

mod delimited;
mod epub;
mod html;
pub(crate) mod image;
mod json;
mod mail;
mod markdown;
pub(crate) mod ocr;
mod odf;
mod office;
mod package;
mod pdf;
mod rtf;
mod text;
mod xml;

use crate::Refusal;
use crate::model::{Document, clean, shorten};

pub const EXTENSIONS: [&str; 34] = [
    "pdf", "docx", "pptx", "xlsx", "xlsm", "doc", "ppt", "xls", "odt", "ods", "odp", "rtf", "html",
    "htm", "md", "markdown", "csv", "tsv", "txt", "text", "xhtml", "json", "jsonl", "epub", "eml",
    "msg", "png", "jpg", "jpeg", "tif", "tiff", "bmp", "gif", "webp",
];
const IMAGES: [&str; 8] = ["png", "jpg", "jpeg", "tif", "tiff", "bmp", "gif", "webp"];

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

/// For one format that turns out to hold another.
fn read(name: &str, file: Vec<u8>, out: &mut Document) -> Result<(), Refusal> {
    read_with(name, file, None, out)
}

pub(crate) fn read_with(
    name: &str,
    file: Vec<u8>,
    ocr: Option<&ocr::Session>,
    out: &mut Document,
) -> Result<(), Refusal> {
    match check_name(name)? {
        _ if file.is_empty() => return Err(Refusal::NoText),
        "pdf" => pdf::read(file, ocr, out)?,
        extension @ ("docx" | "pptx" | "xlsx" | "xlsm" | "doc" | "ppt" | "xls" | "odt" | "ods"
        | "odp" | "rtf") => office::read(extension, file, out)?,
        "html" | "htm" => html::read(&text::decode(&file)?, out)?,
        "xhtml" => html::read(&epub::close_empty_elements(&text::decode(&file)?), out)?,
        "epub" => epub::read(file, out)?,
        "json" | "jsonl" => json::read(&text::decode(&file)?, out)?,
        "eml" => mail::Mail::new(ocr).read_eml(&file, out)?,
        "msg" => mail::Mail::new(ocr).read_msg(&file, out)?,
        extension if IMAGES.contains(&extension) => image::read(&file, ocr, out)?,
        "md" | "markdown" => markdown::read(&text::decode(&file)?, out)?,
        "csv" | "tsv" => delimited::read(&text::decode(&file)?, out)?,
        _ => text::read(&text::decode(&file)?, out),
    }
    Ok(())
}
