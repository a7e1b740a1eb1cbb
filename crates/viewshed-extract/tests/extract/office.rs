use std::io::{Cursor, Write};

use crate::{read, refusal};

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// A package of `(path, relationship, xml)`, whose first part relates to the rest as `r1`, `r2`…
/// In the XML, `NS` stands for the namespace declarations.
fn package(parts: &[(&str, &str, &str)]) -> Vec<u8> {
    let types = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let namespaces = format!(
        "xmlns='{SCHEMAS}/spreadsheetml/2006/main' xmlns:w='{SCHEMAS}/wordprocessingml/2006/main' \
         xmlns:p='{SCHEMAS}/presentationml/2006/main' xmlns:a='{SCHEMAS}/drawingml/2006/main' \
         xmlns:r='{types}'"
    );
    let links: Vec<_> = (parts.iter().enumerate())
        .map(|(id, (path, kind, _))| {
            format!("<Relationship Id='r{id}' Type='{types}/{kind}' Target='/{path}'/>")
        })
        .collect();
    let relationships = |links: &[String]| {
        let links = links.concat();
        format!(
            "<Relationships xmlns='{SCHEMAS}/package/2006/relationships'>{links}</Relationships>"
        )
    };
    let content_types = format!(
        "<Types xmlns='{SCHEMAS}/package/2006/content-types'>\
         <Default Extension='xml' ContentType='application/xml'/></Types>"
    );
    let mut files = vec![
        ("[Content_Types].xml".to_owned(), content_types),
        ("_rels/.rels".to_owned(), relationships(&links[..1])),
        (parts[0].0.replace('/', "/_rels/") + ".rels", relationships(&links[1..])),
    ];
    files.extend(parts.iter().map(|&(path, _, xml)| (path.into(), xml.replace("NS", &namespaces))));

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (path, xml) in files {
        zip.start_file(path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(xml.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

fn word_file() -> Vec<u8> {
    let body = "<w:document NS><w:body>\
        <w:p><w:pPr><w:pStyle w:val='Heading1'/><w:outlineLvl w:val='0'/></w:pPr>\
        <w:r><w:t>Leave</w:t></w:r></w:p>\
        <w:p><w:del><w:r><w:delText>Ten</w:delText></w:r></w:del>\
        <w:ins><w:r><w:t>Twenty</w:t></w:r></w:ins><w:r><w:t xml:space='preserve'> days</w:t></w:r>\
        <w:r><w:commentReference w:id='1'/></w:r><w:r><w:endnoteReference w:id='2'/></w:r></w:p>\
        </w:body></w:document>";
    let comments = "<w:comments NS><w:comment w:id='1'>\
        <w:p><w:r><w:t>Too generous</w:t></w:r></w:p></w:comment></w:comments>";
    let endnotes = "<w:endnotes NS><w:endnote w:id='2'>\
        <w:p><w:r><w:t>Working days</w:t></w:r></w:p></w:endnote></w:endnotes>";
    package(&[
        ("word/document.xml", "officeDocument", body),
        ("word/comments.xml", "comments", comments),
        ("word/endnotes.xml", "endnotes", endnotes),
    ])
}

#[test]
fn word_leaves_out_comments_and_deleted_text() {
    let expected = "section Leave: Leave\n\nTwenty days[i]\n\n[i] Working days";
    assert_eq!(read("a.docx", word_file()), [expected]);
}

#[test]
fn passages_keep_their_slide() {
    let deck = "<p:presentation NS><p:sldIdLst><p:sldId id='256' r:id='r1'/>\
        <p:sldId id='257' r:id='r2'/></p:sldIdLst></p:presentation>";
    let slide = |text: &str| {
        format!(
            "<p:sld NS><p:cSld><p:spTree><p:sp><p:txBody><a:p><a:r><a:t>{text}</a:t></a:r></a:p>\
             </p:txBody></p:sp></p:spTree></p:cSld></p:sld>"
        )
    };
    let file = package(&[
        ("ppt/presentation.xml", "officeDocument", deck),
        ("ppt/slides/slide1.xml", "slide", &slide("")),
        ("ppt/slides/slide2.xml", "slide", &slide("Targets")),
    ]);
    assert_eq!(read("a.pptx", file), ["slide 2: Targets"]);
}

#[test]
fn passages_keep_their_sheet() {
    let book =
        "<workbook NS><sheets><sheet name='Prices' sheetId='1' r:id='r1'/></sheets></workbook>";
    let sheet = "<worksheet NS><sheetData><row r='1'><c r='A1' t='inlineStr'><is><t>Tea</t></is></c>\
        <c r='B1'><v>12</v></c></row></sheetData></worksheet>";
    let file = package(&[
        ("xl/workbook.xml", "officeDocument", book),
        ("xl/worksheets/sheet1.xml", "worksheet", sheet),
    ]);
    assert_eq!(read("a.xlsx", file), ["sheet Prices: Tea | 12"]);
}

#[test]
fn locked_and_broken_files_are_told_apart() {
    let mut container = b"\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1".to_vec();
    container.resize(1024, 0);
    assert_eq!(refusal("a.docx", container), "unreadable");
    assert_eq!(refusal("a.docx", &word_file()[..200]), "unreadable");
}

#[test]
fn a_document_that_breaks_off_is_not_taken_for_whole() {
    let body = "<w:document NS><w:body><w:p><w:r><w:t>First half</w:t></w:r></w:p><w:p><w:r><w:t";
    assert_eq!(
        refusal("a.docx", package(&[("word/document.xml", "officeDocument", body)])),
        "unreadable"
    );
}

#[test]
fn the_field_cases_hold() {
    crate::field::check(&["docx", "xlsx", "xlsm"], &["textbox.xlsx"]);
}
