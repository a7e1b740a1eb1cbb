//! EPUB: the HTML chapters in the order of the book's spine.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;

use super::package::{self, Package};
use super::xml::{self, Element};
use super::{html, text};
use crate::Refusal;
use crate::model::Document;

const VOID_ELEMENTS: [&str; 5] = ["br", "hr", "img", "input", "col"];

pub(super) fn read(file: Vec<u8>, out: &mut Document) -> Result<(), Refusal> {
    let mut package = Package::open(file)?;
    let missing = |part: &str| Refusal::damaged(format!("{part} is missing"));
    let container =
        package.xml("META-INF/container.xml")?.ok_or_else(|| missing("its container"))?;
    let root = container.descendants().find_map(|it| it.attribute("full-path")).unwrap_or_default();
    let book = package.xml(root)?.ok_or_else(|| missing("its list of chapters"))?;
    // Fonts are often scrambled in a book that is not locked.
    let encryption = package.xml("META-INF/encryption.xml")?.unwrap_or_default();
    let locked: Vec<_> = encryption
        .descendants()
        .filter_map(|it| it.attribute("URI"))
        .map(|it| resolve("", it))
        .collect();

    let named = |name: &'static str| book.descendants().filter(move |it| it.name() == name);
    let items: HashMap<_, _> =
        named("item").filter_map(|it| Some((it.attribute("id")?, it))).collect();
    for item in named("itemref").filter_map(|it| items.get(it.attribute("idref")?)) {
        if item.attribute("media-type").is_some_and(|it| !it.contains("html")) {
            continue;
        }
        let path = resolve(root, item.attribute("href").unwrap_or_default());
        if locked.contains(&path) {
            return Err(Refusal::PasswordProtected);
        }
        let chapter = package.read(&path)?.ok_or_else(|| missing("a chapter"))?;
        let chapter = text::decode(&chapter)?;
        let head = chapter.find("</head>").and_then(|end| {
            xml::parse(format!("{}</head></html>", &chapter[..end]).as_bytes()).ok()
        });
        let mut css = String::new();
        for sheet in head
            .iter()
            .flat_map(Element::descendants)
            .filter(|it| it.attribute("rel") == Some("stylesheet"))
        {
            let sheet =
                package.read(&resolve(&path, sheet.attribute("href").unwrap_or_default()))?;
            css.push_str(&String::from_utf8_lossy(&sheet.unwrap_or_default()));
        }
        html::read_styled(&close_empty_elements(&chapter), &css, out)?;
    }
    Ok(())
}

/// To an HTML parser, XHTML's `<title/>` or `<del/>` would stay open over all that follows.
pub(super) fn close_empty_elements(xhtml: &str) -> String {
    let mut html = String::with_capacity(xhtml.len());
    for piece in xhtml.split_inclusive("/>") {
        html.push_str(piece);
        let tag = piece.strip_suffix("/>").and_then(|it| it.rsplit_once('<')).map_or("", |it| it.1);
        let name = tag.split(char::is_whitespace).next().unwrap_or_default();
        if !name.is_empty() && !tag.contains('>') && !VOID_ELEMENTS.contains(&name) {
            html.truncate(html.len() - "/>".len());
            html.extend(["></", name, ">"]);
        }
    }
    html
}

/// A book's links are URLs.
fn resolve(base: &str, link: &str) -> String {
    let link = percent_decode_str(link.split('#').next().unwrap_or_default()).decode_utf8_lossy();
    package::resolve(base, &link)
}
