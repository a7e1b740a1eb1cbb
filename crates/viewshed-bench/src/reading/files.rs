//! Seeded documents of any size: reports with headings and tables, and sheets of orders.

use std::io::{Cursor, Write};

use anyhow::Result;
use itertools::{Itertools, chain};
use rand::prelude::*;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::workload::{TOPICS, sentence};

/// Ends every file, and is nowhere else in it.
pub const LAST_WORD: &str = "Finis";
const HEADER: [&str; 6] = ["Order", "Topic", "Office", "Units", "Price", "Note"];
const OPEN_XML: &str = "http://schemas.openxmlformats.org";

pub struct Format {
    pub extension: &'static str,
    pub unit: &'static str,
    pub units_a_page: usize,
    pub write: fn(usize, &mut StdRng) -> Result<Vec<u8>>,
}

pub const FORMATS: [Format; 5] = [
    Format { extension: "pdf", unit: "pages", units_a_page: 1, write: pdf },
    Format { extension: "docx", unit: "pages", units_a_page: 1, write: docx },
    Format { extension: "html", unit: "pages", units_a_page: 1, write: html },
    Format { extension: "xlsx", unit: "rows", units_a_page: 100, write: xlsx },
    Format { extension: "csv", unit: "rows", units_a_page: 100, write: csv },
];

type Row = [String; HEADER.len()];

struct Page {
    heading: String,
    /// Each is made of sentences that fit a line.
    paragraphs: Vec<Vec<String>>,
    /// Empty on most pages.
    table: Vec<Row>,
}

fn report(pages: usize, rng: &mut StdRng) -> Vec<Page> {
    let page = |number| {
        let mut paragraphs: Vec<Vec<_>> =
            (0..5).map(|_| (0..6).map(|_| sentence(13, rng)).collect()).collect();
        paragraphs.extend((number == pages).then(|| vec![LAST_WORD.into()]));
        let table = if number % 4 == 0 { orders(8, rng) } else { Vec::new() };
        Page { heading: format!("{number}. {}", sentence(4, rng)), paragraphs, table }
    };
    (1..=pages).map(page).collect()
}

/// With a header.
fn orders(rows: usize, rng: &mut StdRng) -> Vec<Row> {
    let order = |number| {
        [
            format!("PO-{number:06}"),
            TOPICS[rng.random_range(..TOPICS.len())].into(),
            format!("Office {}", rng.random_range(1..200)),
            rng.random_range(1..500).to_string(),
            (f64::from(rng.random_range(100..100_000)) / 100.0).to_string(),
            sentence(3, rng),
        ]
    };
    chain!([HEADER.map(String::from)], (1..=rows).map(order)).collect()
}

fn sheet(rows: usize, rng: &mut StdRng) -> Vec<Row> {
    let mut sheet = orders(rows, rng);
    sheet[rows][HEADER.len() - 1] = LAST_WORD.into();
    sheet
}

fn csv(rows: usize, rng: &mut StdRng) -> Result<Vec<u8>> {
    Ok(sheet(rows, rng).iter().map(|row| row.join(",") + "\r\n").join("").into())
}

fn html(pages: usize, rng: &mut StdRng) -> Result<Vec<u8>> {
    let mut out = Vec::from("<!doctype html><html><meta charset=utf-8><title>Report</title><body>");
    for Page { heading, paragraphs, table } in report(pages, rng) {
        writeln!(out, "<h2>{heading}</h2>")?;
        for paragraph in paragraphs {
            writeln!(out, "<p>{}</p>", paragraph.join(" "))?;
        }
        if let [header, rows @ ..] = table.as_slice() {
            let rows =
                rows.iter().map(|row| format!("<tr><td>{}</td></tr>", row.join("</td><td>")));
            let (header, rows) = (header.join("</th><th>"), rows.format("\n"));
            writeln!(out, "<table><tr><th>{header}</th></tr>{rows}</table>")?;
        }
    }
    writeln!(out, "</body></html>")?;
    Ok(out)
}

fn docx(pages: usize, rng: &mut StdRng) -> Result<Vec<u8>> {
    let run = |text: &String| format!(r#"<w:r><w:t xml:space="preserve">{text} </w:t></w:r>"#);
    let mut body = String::new();
    for Page { heading, paragraphs, table } in report(pages, rng) {
        body +=
            &format!(r#"<w:p><w:pPr><w:pStyle w:val="Heading1"/></w:pPr>{}</w:p>"#, run(&heading));
        for paragraph in paragraphs {
            body += &format!("<w:p>{}</w:p>", paragraph.iter().map(run).format(""));
        }
        if !table.is_empty() {
            let cell = |text| format!("<w:tc><w:p>{}</w:p></w:tc>", run(text));
            let rows =
                table.iter().map(|row| format!("<w:tr>{}</w:tr>", row.iter().map(cell).format("")));
            let grid = r#"<w:gridCol w:w="1500"/>"#.repeat(HEADER.len());
            body += &format!(
                "<w:tbl><w:tblPr/><w:tblGrid>{grid}</w:tblGrid>{}</w:tbl>",
                rows.format("")
            );
        }
    }
    let space = format!(r#"xmlns:w="{OPEN_XML}/wordprocessingml/2006/main""#);
    let document = format!("<w:document {space}><w:body>{body}</w:body></w:document>");
    let style =
        r#"<w:style w:type="paragraph" w:styleId="Heading1"><w:name w:val="heading 1"/></w:style>"#;
    let styles = format!("<w:styles {space}>{style}</w:styles>");
    package(
        "word",
        "wordprocessingml",
        ("document", "document.main", document),
        &[("styles", styles)],
    )
}

/// Text goes into the table of shared strings, as Excel saves it.
fn xlsx(rows: usize, rng: &mut StdRng) -> Result<Vec<u8>> {
    let (sheet, mut data) = (sheet(rows, rng), String::new());
    let texts = sheet.iter().flatten().filter(|value| value.parse::<f64>().is_err());
    let texts = texts.sorted().dedup().collect_vec();
    for (row, number) in sheet.iter().zip(1..) {
        let cells =
            row.iter().zip('A'..).map(|(value, column)| match texts.binary_search(&value) {
                Ok(text) => format!(r#"<c r="{column}{number}" t="s"><v>{text}</v></c>"#),
                Err(_) => format!(r#"<c r="{column}{number}"><v>{value}</v></c>"#),
            });
        data += &format!(r#"<row r="{number}">{}</row>"#, cells.format(""));
    }
    let space = format!(r#"xmlns="{OPEN_XML}/spreadsheetml/2006/main""#);
    let links = format!(r#"xmlns:r="{OPEN_XML}/officeDocument/2006/relationships""#);
    let sheets = r#"<sheets><sheet name="Orders" sheetId="1" r:id="worksheet"/></sheets>"#;
    let workbook = format!("<workbook {space} {links}>{sheets}</workbook>");
    let texts = texts.iter().map(|text| format!("<si><t>{text}</t></si>")).format("");
    let parts = [
        ("worksheet", format!("<worksheet {space}><sheetData>{data}</sheetData></worksheet>")),
        ("sharedStrings", format!("<sst {space}>{texts}</sst>")),
    ];
    package("xl", "spreadsheetml", ("workbook", "sheet.main", workbook), &parts)
}

/// An Office file. Each of the `parts` is named after its kind, and linked from the main one.
fn package(
    folder: &str,
    family: &str,
    (main, main_kind, main_xml): (&str, &str, String),
    parts: &[(&str, String)],
) -> Result<Vec<u8>> {
    let link = |kind: &str, target: &str| {
        let url = format!("{OPEN_XML}/officeDocument/2006/relationships/{kind}");
        format!(r#"<Relationship Id="{kind}" Type="{url}" Target="{target}.xml"/>"#)
    };
    let links = |links: String| {
        format!(
            r#"<Relationships xmlns="{OPEN_XML}/package/2006/relationships">{links}</Relationships>"#
        )
    };
    let kinds = || parts.iter().map(|(kind, _)| *kind);
    let types = chain!([(main, main_kind)], kinds().zip(kinds())).map(|(name, kind)| {
        let kind = format!("application/vnd.openxmlformats-officedocument.{family}.{kind}+xml");
        format!(r#"<Override PartName="/{folder}/{name}.xml" ContentType="{kind}"/>"#)
    });
    let of_links = r#"<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>"#;
    let types = format!(
        r#"<Types xmlns="{OPEN_XML}/package/2006/content-types">{of_links}{}</Types>"#,
        types.format("")
    );

    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let mut add = |name: &str, xml: &str| -> Result<()> {
        zip.start_file(name, SimpleFileOptions::default())?;
        Ok(write!(zip, r#"<?xml version="1.0" encoding="UTF-8"?>{xml}"#)?)
    };
    add("[Content_Types].xml", &types)?;
    add("_rels/.rels", &links(link("officeDocument", &format!("{folder}/{main}"))))?;
    add(&format!("{folder}/{main}.xml"), &main_xml)?;
    let from_main = links(kinds().map(|kind| link(kind, kind)).collect());
    add(&format!("{folder}/_rels/{main}.xml.rels"), &from_main)?;
    for (kind, xml) in parts {
        add(&format!("{folder}/{kind}.xml"), xml)?;
    }
    Ok(zip.finish()?.into_inner())
}

/// In a standard font, so that none is embedded.
fn pdf(pages: usize, rng: &mut StdRng) -> Result<Vec<u8>> {
    let kids = (0..pages).map(|page| format!("{} 0 R", 4 + page * 2)).join(" ");
    let mut objects = vec![
        "<</Type/Catalog/Pages 2 0 R>>".to_owned(),
        format!("<</Type/Pages/Count {pages}/Kids[{kids}]>>"),
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>".to_owned(),
    ];
    for page in report(pages, rng) {
        let (drawing, next) = (drawing(&page), objects.len() + 2);
        let setting = "/Parent 2 0 R/MediaBox[0 0 595 842]/Resources<</Font<</F 3 0 R>>>>";
        objects.push(format!("<</Type/Page{setting}/Contents {next} 0 R>>"));
        objects.push(format!("<</Length {}>>\nstream\n{drawing}\nendstream", drawing.len()));
    }
    let (mut out, mut places) = (Vec::from("%PDF-1.4\n"), String::new());
    for (object, number) in objects.iter().zip(1..) {
        places += &format!("{:010} 00000 n \n", out.len());
        writeln!(out, "{number} 0 obj\n{object}\nendobj")?;
    }
    let (size, start) = (objects.len() + 1, out.len());
    write!(out, "xref\n0 {size}\n0000000000 65535 f \n{places}")?;
    writeln!(out, "trailer\n<</Size {size}/Root 1 0 R>>\nstartxref\n{start}\n%%EOF")?;
    Ok(out)
}

fn drawing(page: &Page) -> String {
    let text = |size, x, y, text: &str| format!("BT /F {size} Tf {x} {y} Td ({text}) Tj ET\n");
    let (mut drawing, mut y) = (text(16, 50, 790, &page.heading), 780);
    for paragraph in &page.paragraphs {
        for line in paragraph {
            y -= 13;
            drawing += &text(10, 50, y, line);
        }
        y -= 10;
    }
    for row in &page.table {
        y -= 18;
        for (value, x) in row.iter().zip((50..).step_by(84)) {
            drawing += &format!("{x} {y} 84 18 re S\n{}", text(8, x + 3, y + 6, value));
        }
    }
    drawing
}
