//! OpenDocument: ODT, ODS and ODP.

mod sheets;
mod styles;
mod text;

use std::collections::HashMap;

use super::package::Package;
use super::xml::{self, Element};
use crate::Refusal;
use crate::model::{Document, Flow, Margins};
use styles::Styles;
use text::Reader;

pub(super) fn read(mut package: Package, out: &mut Document) -> Result<(), Refusal> {
    let manifest = package.xml("META-INF/manifest.xml")?.unwrap_or_default();
    if manifest.descendants().any(|it| it.name() == "encryption-data") {
        return Err(Refusal::PasswordProtected);
    }
    let content = package.read("content.xml")?.ok_or(Refusal::damaged("it holds no document"))?;
    let shared = package.xml("styles.xml")?.unwrap_or_default();
    let mut styles = Styles::default();
    shared.all("styles").for_each(|list| styles.add(list));

    let mut sheets = sheets::Sheets::default();
    let content = xml::parse_with(&content, |ancestors, element| {
        if element.name() == "automatic-styles" {
            styles.add(&element);
        } else if ancestors.get(2).is_some_and(|it| it.name() == "spreadsheet") {
            return sheets.closed(&ancestors[3..], element, &styles, out);
        }
        Ok(Some(element))
    })?;
    let Some(body) = content.child("body") else { return Ok(()) };

    let mut objects = HashMap::new();
    for object in body.descendants().filter(|it| it.name() == "object") {
        let Some(link) = object.attribute("href") else { continue };
        let path = format!("{}/content.xml", link.trim_start_matches("./").trim_end_matches('/'));
        objects.extend(package.xml(&path)?.map(|content| (link.to_owned(), content)));
    }
    let mut reader = Reader::new(&styles, Some(&objects));
    let pages = body.all("presentation").flat_map(|it| it.all("page"));
    for (number, page) in (1..).zip(pages).filter(|(_, it)| !styles.is_hidden("drawing-page", it)) {
        read_slide(number, page, &mut reader, out);
    }
    if let Some(text) = body.child("text") {
        let body = reader.story(text.children());
        // The pages' own styles use the same names as the body's.
        shared.all("automatic-styles").for_each(|list| styles.add(list));
        let mut margins = Margins::default();
        let pages = shared.all("master-styles").flat_map(Element::children);
        for margin in pages.flat_map(Element::children).filter(|it| is_margin(it)) {
            margins.add(&Reader::new(&styles, None).story(margin.children()));
        }
        margins.write(body, out);
    }
    Ok(())
}

fn is_margin(element: &Element) -> bool {
    (element.name().starts_with("header") || element.name().starts_with("footer"))
        && element.attribute("display") != Some("false")
}

fn read_slide(number: usize, page: &Element, reader: &mut Reader, out: &mut Document) {
    let (mut title, mut body, mut notes) = (Flow::default(), Flow::default(), Flow::default());
    for shape in page.children() {
        match shape.attribute("class") {
            _ if shape.name() == "notes" => {
                let frames = shape.children().filter(|it| it.attribute("class") == Some("notes"));
                notes.append(reader.story(frames));
            }
            Some("title") => title.append(reader.story([shape])),
            Some("page-number" | "date-time") => {}
            _ => body.append(reader.story([shape])),
        }
    }
    out.slide(number, &title, body, &notes);
}
