use std::io::{Cursor, Read, Write};

use viewshed_extract::extract;

use super::build::{docx, open_document, package, pptx, saved, xlsx, zipped};
use crate::refusal;

const SAVED: [&str; 10] = [
    "hire.docx",
    "hire.doc",
    "hire.odt",
    "hire.rtf",
    "stock.xlsx",
    "stock.xls",
    "stock.ods",
    "plan.pptx",
    "plan.ppt",
    "plan.odp",
];

fn cause(name: &str, file: impl Into<Vec<u8>>) -> String {
    extract(name, file.into()).unwrap_err().to_string()
}

fn edited(name: &str, stream: &str, edit: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut file = cfb::CompoundFile::open(Cursor::new(saved(name))).unwrap();
    let mut bytes = Vec::new();
    file.open_stream(stream).unwrap().read_to_end(&mut bytes).unwrap();
    edit(&mut bytes);
    file.create_stream(stream).unwrap().write_all(&bytes).unwrap();
    file.into_inner().into_inner()
}

#[test]
fn an_encrypted_file_asks_for_a_copy_without_its_password() {
    let mut container = cfb::CompoundFile::create(Cursor::new(Vec::new())).unwrap();
    container.create_stream("EncryptedPackage").unwrap().write_all(b"secret").unwrap();
    let container = container.into_inner().into_inner();
    let manifest = "<manifest><file-entry><encryption-data/></file-entry></manifest>";
    let open_document = zipped(&[("META-INF/manifest.xml", manifest), ("content.xml", "secret")]);
    for name in ["a.docx", "a.xlsx", "a.xlsm", "a.pptx"] {
        assert_eq!(refusal(name, container.clone()), "password_protected");
    }
    for name in ["a.odt", "a.ods", "a.odp"] {
        assert_eq!(refusal(name, open_document.clone()), "password_protected");
    }
    let password_record = [0x2F, 0, 6, 0, 0, 0, 1, 2, 3, 4];
    for file in [
        edited("hire.doc", "WordDocument", |head| head[11] |= 1),
        edited("stock.xls", "Workbook", |book| drop(book.splice(20..20, password_record))),
        edited("plan.ppt", "Current User", |user| {
            user[12..16].copy_from_slice(&0xF3D1_C4DF_u32.to_le_bytes())
        }),
    ] {
        assert_eq!(refusal("a.doc", file), "password_protected");
    }
}

#[test]
fn a_document_that_breaks_off_is_not_taken_for_whole() {
    for name in SAVED {
        let file = saved(name);
        let cause = cause(name, &file[..file.len() * 3 / 4]);
        assert!(cause.contains("it is damaged"), "{name}: {cause}");
    }
    let body = "<w:document NS><w:body><w:p><w:r><w:t>First half</w:t></w:r></w:p><w:p><w:r><w:t";
    for file in [
        package(&[("word/document.xml", "officeDocument", body)]),
        xlsx("<sheetData><row r='1'><c r='A1'><v>1</v></c></row><row", ""),
        zipped(&[("content.xml", "<document-content><body><text><p>First half</p>")]),
        edited("stock.xls", "Workbook", |book| book.truncate(book.len() * 3 / 4)),
    ] {
        assert_eq!(refusal("a.docx", file), "unreadable");
    }
    assert!(cause("a.odt", "words").contains("it is not a .odt file"));
}

#[test]
fn a_file_without_text_is_no_empty_success() {
    let hidden = "<sheetData><row r='1' hidden='1'><c r='A1'><v>1</v></c></row></sheetData>";
    for file in [
        docx("<w:p/>", &[]),
        xlsx(hidden, ""),
        pptx(&[""]),
        open_document("<text/>"),
        br"{\rtf1\par}".into(),
    ] {
        assert_eq!(refusal("a.docx", file), "no_text");
    }
    assert_eq!(refusal("a.csv", ",,\n,,\n"), "no_text");
}

#[test]
fn a_small_file_that_unpacks_to_a_huge_one_is_refused_at_once() {
    for name in ["hire.docx", "stock.xlsx", "plan.pptx", "hire.odt"] {
        let mut file = saved(name);
        let entry = file.windows(4).rposition(|bytes| bytes == b"PK\x01\x02").unwrap();
        file[entry + 24..entry + 28].copy_from_slice(&(2_u32 << 30).to_le_bytes());
        assert!(cause(name, file).contains("unpacked, it is over 1024 MiB"), "{name}");
    }
    let sheet = "<spreadsheet><table><table-row number-rows-repeated='1000000'>\
        <table-cell number-columns-repeated='1000'><p>7</p></table-cell></table-row></table></spreadsheet>";
    assert!(cause("a.ods", open_document(sheet)).contains("unpacked, it is over 1024 MiB"));
    assert!(cause("a.csv", "a,".repeat(20_000)).contains("more than 16384 columns"));
}

#[test]
fn deep_nesting_is_refused() {
    let sections = "<section>".repeat(300) + &"</section>".repeat(300);
    assert!(cause("a.odt", open_document(&sections)).contains("nests over 200 levels"));
    assert!(cause("a.rtf", r"{\rtf1".repeat(300)).contains("nests over 200 levels"));
}

#[test]
fn no_wrong_byte_crashes_a_reader_of_our_own() {
    let mut state = 13_u64;
    let mut below = |bound: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % bound
    };
    for name in ["hire.doc", "hire.rtf", "stock.xls"] {
        let (whole, mut read) = (saved(name), 0);
        for _ in 0..200 {
            let mut file = whole.clone();
            (0..8).for_each(|_| file[below(whole.len())] = below(256) as u8);
            read += usize::from(extract(name, file).is_ok());
        }
        assert!(read > 20, "{name}: the changes reach no further than its head");
    }
}
