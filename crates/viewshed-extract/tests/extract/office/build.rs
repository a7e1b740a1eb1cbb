//! Small Office and OpenDocument files, made from their XML.

use std::io::{Cursor, Write};

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// A package of `(path, relationship, xml)`, whose first part relates to the rest as `r1`, `r2`…
/// In the XML, `NS` stands for the namespace declarations.
pub fn package(parts: &[(&str, &str, &str)]) -> Vec<u8> {
    let types = format!("{SCHEMAS}/officeDocument/2006/relationships");
    let namespaces = format!(
        "xmlns='{SCHEMAS}/spreadsheetml/2006/main' xmlns:w='{SCHEMAS}/wordprocessingml/2006/main' \
         xmlns:p='{SCHEMAS}/presentationml/2006/main' xmlns:a='{SCHEMAS}/drawingml/2006/main' \
         xmlns:m='{SCHEMAS}/officeDocument/2006/math' xmlns:r='{types}'"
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

    zipped(&files)
}

pub fn zipped(files: &[(impl AsRef<str>, impl AsRef<[u8]>)]) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let options = zip::write::SimpleFileOptions::default().compression_level(Some(1));
    for (path, content) in files {
        zip.start_file(path.as_ref(), options).unwrap();
        zip.write_all(content.as_ref()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

/// `more` are parts by their relationship, which is also their name and their root element's.
pub fn docx(body: &str, more: &[(&str, &str)]) -> Vec<u8> {
    let body = format!("<w:document NS><w:body>{body}</w:body></w:document>");
    let more: Vec<_> = (more.iter())
        .map(|&(kind, xml)| {
            (format!("word/{kind}.xml"), kind, format!("<w:{kind} NS>{xml}</w:{kind}>"))
        })
        .collect();
    let mut parts = vec![("word/document.xml", "officeDocument", body.as_str())];
    parts.extend(more.iter().map(|(path, kind, xml)| (path.as_str(), *kind, xml.as_str())));
    package(&parts)
}

pub fn paragraph(properties: &str, text: &str) -> String {
    format!("<w:p><w:pPr>{properties}</w:pPr><w:r><w:t>{text}</w:t></w:r></w:p>")
}

/// A workbook with one sheet, Prices.
pub fn xlsx(sheet: &str, styles: &str) -> Vec<u8> {
    let book =
        "<workbook NS><sheets><sheet name='Prices' sheetId='1' r:id='r1'/></sheets></workbook>";
    package(&[
        ("xl/workbook.xml", "officeDocument", book),
        ("xl/worksheets/sheet1.xml", "worksheet", &format!("<worksheet NS>{sheet}</worksheet>")),
        ("xl/styles.xml", "styles", &format!("<styleSheet NS>{styles}</styleSheet>")),
    ])
}

/// A deck with these shapes on its slides.
pub fn pptx(slides: &[&str]) -> Vec<u8> {
    let ids: String =
        (1..=slides.len()).map(|n| format!("<p:sldId id='{}' r:id='r{n}'/>", 255 + n)).collect();
    let deck = format!("<p:presentation NS><p:sldIdLst>{ids}</p:sldIdLst></p:presentation>");
    let slide = |(n, shapes)| {
        let xml = format!("<p:sld NS><p:cSld><p:spTree>{shapes}</p:spTree></p:cSld></p:sld>");
        (format!("ppt/slides/slide{n}.xml"), xml)
    };
    let slides: Vec<_> = (1..).zip(slides).map(slide).collect();
    let mut parts = vec![("ppt/presentation.xml", "officeDocument", deck.as_str())];
    parts.extend(slides.iter().map(|(path, xml)| (path.as_str(), "slide", xml.as_str())));
    package(&parts)
}

pub fn open_document(body: &str) -> Vec<u8> {
    zipped(&[("content.xml", format!("<document-content><body>{body}</body></document-content>"))])
}

/// A file of `tests/suites`.
pub fn saved(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/suites/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}
