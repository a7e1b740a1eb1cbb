//! Word, PowerPoint and Excel, old and new, and the formats that people save under their names.

mod bytes;
mod chart;
mod doc;
mod docx;
mod legacy;
pub(super) mod math;
mod mend;
mod numbering;
mod numbers;
mod ppt;
mod pptx;
mod xls;
mod xlsx;
mod xml_workbook;

use std::collections::HashSet;
use std::io::Cursor;

use office_oxide::cfb::CfbReader;
use office_oxide::doc::DocError;
use office_oxide::options::ParseOptions;
use office_oxide::ppt::PptError;
use office_oxide::xls::XlsError;
use office_oxide::{DocumentFormat, OfficeError};

use super::package::{self, Package};
use super::{odf, rtf, text};
use crate::Refusal;
use crate::model::Document;

const COMPOUND_FILE: &[u8] = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1";
const WORD_97: usize = 0xC0;

/// The content decides, since Word and Excel open a file whatever its name ends in.
pub(super) fn read(extension: &str, file: Vec<u8>, out: &mut Document) -> Result<(), Refusal> {
    let start = String::from_utf8_lossy(&file[..file.len().min(2048)]).to_lowercase();
    let start = start.trim_start_matches(['\u{FEFF}', ' ', '\t', '\r', '\n']);
    let is_web_page = ["<html", "<!doctype html", "<table"].iter().any(|tag| start.contains(tag));
    match extension {
        _ if file.starts_with(b"PK") => read_package(Package::open(file)?, out),
        _ if file.starts_with(COMPOUND_FILE) => read_compound_file(file, out),
        _ if start.starts_with("{\\rtf") => rtf::read(&file, out),
        // What web applications export as "Word" and "Excel".
        "doc" if start.contains("mime-version:") => super::read(".eml", file, out),
        "xls" if start.contains(xml_workbook::NAMESPACE) && !start.contains("<html") => {
            xml_workbook::read(&text::decode(&file)?, out)
        }
        "doc" | "xls" if is_web_page => super::read(".html", file, out),
        "xls" if start.replace('\0', "").contains('\t') && !start.starts_with('<') => {
            super::read(".tsv", file, out)
        }
        _ => Err(Refusal::unreadable(format!("it is not a .{extension} file, whatever its name"))),
    }
}

fn read_package(mut package: Package, out: &mut Document) -> Result<(), Refusal> {
    let paths = package.paths();
    let has = |folder: &str| paths.iter().any(|path| path.starts_with(folder));
    if has("word/") {
        let numbering = numbering::Numbering::new(package.xml("word/numbering.xml")?.as_ref());
        let file = whole(open(mend::mended(package, &HashSet::new())?, DocumentFormat::Docx)?)?;
        file.as_docx().into_iter().for_each(|docx| docx::read(docx, &numbering, out));
    } else if has("ppt/") {
        let file = whole(open(mend::mended(package, &HashSet::new())?, DocumentFormat::Pptx)?)?;
        file.as_pptx().into_iter().for_each(|pptx| pptx::read(pptx, out));
    } else if has("xl/") {
        xlsx::read(package, out)?;
    } else {
        odf::read(package, out)?;
    }
    Ok(())
}

fn read_compound_file(file: Vec<u8>, out: &mut Document) -> Result<(), Refusal> {
    let mut streams = CfbReader::new(Cursor::new(&file)).map_err(Refusal::damaged)?;
    if streams.has_root_entry("EncryptedPackage") {
        Err(Refusal::PasswordProtected)
    } else if streams.has_root_entry("WordDocument") {
        let main = streams.open_stream("WordDocument").map_err(Refusal::damaged)?;
        let (version, flags) = (bytes::word(&main, 2), bytes::word(&main, 10));
        if flags & 0x100 != 0 {
            return Err(Refusal::PasswordProtected);
        } else if version < WORD_97 {
            legacy::read_word(&whole(open(file, DocumentFormat::Doc)?)?.to_ir(), out);
            return Ok(());
        }
        let table = streams.open_stream(if flags & 0x200 == 0 { "0Table" } else { "1Table" });
        let (table, data) = (table.map_err(Refusal::damaged)?, streams.open_stream("Data"));
        if !streams.truncated_streams().is_empty() {
            return Err(Refusal::damaged("it breaks off"));
        }
        doc::read(&doc::Streams { main, table, data: data.unwrap_or_default() }, out)
    } else if streams.has_root_entry("PowerPoint Document") {
        // The stricter library may refuse a file that the reader itself can open.
        let file = ppt::without_lines(file.clone()).unwrap_or(file);
        legacy::read_slides(&whole(open(file, DocumentFormat::Ppt)?)?.to_ir(), out);
        Ok(())
    } else {
        let book = streams.open_stream("Workbook").or_else(|_| streams.open_stream("Book"));
        let book = book.map_err(|_| Refusal::damaged("it holds no document"))?;
        let file = open(file, DocumentFormat::Xls)?;
        file.as_xls().map_or(Ok(()), |xls| xls::read(xls, &book, out))
    }
}

fn open(file: Vec<u8>, format: DocumentFormat) -> Result<office_oxide::Document, Refusal> {
    let mut options = ParseOptions::default();
    options.include_deleted_text = false;
    options.include_hidden_text = false;
    options.limits.package_bytes = package::MAX_UNPACKED_BYTES;
    options.limits.part_bytes = package::MAX_PART_BYTES;
    office_oxide::Document::from_reader_with(Cursor::new(file), format, &options).map_err(|error| {
        match error {
            OfficeError::Doc(DocError::Encrypted)
            | OfficeError::Xls(XlsError::Encrypted)
            | OfficeError::Ppt(PptError::Encrypted) => Refusal::PasswordProtected,
            other => Refusal::damaged(other),
        }
    })
}

/// Half a document would pass for the whole.
fn whole(file: office_oxide::Document) -> Result<office_oxide::Document, Refusal> {
    file.damage().iter().find(|it| it.is_loss()).map_or(Ok(file), |it| Err(Refusal::damaged(it)))
}
