//! Rewrites what office_oxide would misread into plainer XML that shows the same.

use std::collections::HashSet;

use quick_xml::escape::escape;

use super::{chart, math};
use crate::Refusal;
use crate::formats::package::Package;
use crate::formats::xml::{self, Element, Node};

/// A part is rewritten only if it lies in such a folder, and holds one of these.
const SIGNS: [(&str, &[&str]); 3] = [
    (
        "word/",
        &[":oMath", ":chart ", ":gridBefore ", ":hMerge", ":del ", ":moveFrom ", ":altChunk "],
    ),
    ("ppt/slides/", &[":oMath", ":chart ", " hidden="]),
    ("xl/", &["<strike", ":strike"]),
];

/// `sound` are parts that [`needs_mending`] has passed already, and need not be unpacked again.
pub(super) fn mended(mut package: Package, sound: &HashSet<String>) -> Result<Vec<u8>, Refusal> {
    let mut changes = Vec::new();
    for path in
        package.paths().into_iter().filter(|path| path.ends_with(".xml") && !sound.contains(path))
    {
        if !SIGNS.iter().any(|(folder, _)| path.starts_with(folder)) {
            continue;
        }
        let part = package.read(&path)?.unwrap_or_default();
        if needs_mending(&path, &part) {
            let links = package.links(&path)?;
            let root = xml::parse_with(&part, |ancestors, element| {
                let target = |holder: Option<&Element>, kind: &str| {
                    let id = holder?.attribute("id")?;
                    links.iter().find(|it| it.id == id && it.kind == kind).map(|it| &it.path)
                };
                if let Some(file) =
                    target(Some(&element).filter(|it| it.name() == "altChunk"), "aFChunk")
                {
                    return included(
                        file,
                        package.read(file)?.unwrap_or_default(),
                        prefix(&element),
                    );
                }
                let chart = target(element.child("chart"), "chart");
                match chart.map(|chart| package.xml(chart)).transpose()?.flatten() {
                    Some(chart) => table(&chart::rows(&chart), path.starts_with("word/")).map(Some),
                    None => mend(ancestors, element),
                }
            })?;
            changes.push((path, root.to_string()));
        }
    }
    package.into_file(&changes)
}

pub(super) fn needs_mending(path: &str, part: &[u8]) -> bool {
    let text = String::from_utf8_lossy(part);
    let signs = SIGNS.iter().filter(|(folder, _)| path.starts_with(folder));
    signs.flat_map(|(_, signs)| *signs).any(|sign| text.contains(sign))
}

fn mend(ancestors: &[Element], element: Element) -> Result<Option<Element>, Refusal> {
    let Some(parent) = ancestors.last() else { return Ok(Some(element)) };
    let has = |properties, name| element.child(properties).and_then(|it| it.child(name));
    let is_gone = match element.name() {
        "oMath" | "oMathPara" if !matches!(parent.name(), "oMathPara" | "m") => {
            return run(parent, &math::linear(&element)).map(Some);
        }
        "m" if element.children().any(|child| child.name().starts_with("oMath")) => {
            let formulas: Vec<_> = element.children().map(math::linear).collect();
            return run(parent, &formulas.join(" ")).map(Some);
        }
        "tr" if has("trPr", "del").is_none() => return align_row(element).map(Some),
        "tr" => true,
        // A deleted clause no longer takes a number.
        "p" => {
            let mark = has("pPr", "rPr").and_then(|it| it.child("del").or(it.child("moveFrom")));
            let is_removal = |it: &&Element| matches!(it.name(), "del" | "moveFrom");
            let mut kept = element.children().filter(|it| !is_removal(it));
            mark.is_some() && kept.all(|it| it.text().trim().is_empty())
        }
        "r" => {
            matches!(parent.name(), "si" | "is")
                && has("rPr", "strike").is_some_and(|it| is_on(it, "val"))
        }
        _ => is_hidden_shape(&element),
    };
    Ok((!is_gone).then_some(element))
}

pub(super) fn is_hidden_shape(element: &Element) -> bool {
    let properties = element.children().next().and_then(|it| it.child("cNvPr"));
    properties.is_some_and(|it| it.attribute("hidden").is_some() && is_on(it, "hidden"))
}

/// Gives a row a cell for the columns that it skips, and a span for cells merged the old way.
fn align_row(mut row: Element) -> Result<Element, Refusal> {
    let w = prefix(&row).to_owned();
    let span = |columns: usize| format!("<{w}gridSpan {w}val='{columns}'/>");
    let skipped = row.child("trPr").and_then(|it| it.child("gridBefore")?.number("val"));
    let width = |cell: &Element| {
        cell.child("tcPr").and_then(|it| it.child("gridSpan")?.number("val")).unwrap_or(1)
    };
    let mut cells: Vec<Element> = Vec::new();
    if let Some(skipped @ 1..) = skipped {
        let cell = format!("<{w}tc><{w}tcPr>{}</{w}tcPr><{w}p/></{w}tc>", span(skipped));
        cells.push(xml::parse(cell.as_bytes())?);
    }
    let mut nodes = Vec::new();
    for node in row.nodes {
        let Node::Element(cell) = node else { continue };
        if cell.name().ends_with("Pr") || cell.name() == "tblPrEx" {
            nodes.push(Node::Element(cell));
            continue;
        }
        let merge = cell.child("tcPr").and_then(|it| it.child("hMerge"));
        let continues = merge.is_some_and(|it| it.attribute("val") != Some("restart"));
        let Some(left) = cells.last_mut().filter(|_| continues) else {
            cells.push(cell);
            continue;
        };
        let span = xml::parse(span(width(left).saturating_add(width(&cell))).as_bytes())?;
        if let Some(properties) = left.child_mut("tcPr") {
            properties
                .nodes
                .retain(|it| !matches!(it, Node::Element(it) if it.name() == "gridSpan"));
            properties.nodes.push(Node::Element(span));
        }
    }
    nodes.extend(cells.into_iter().map(Node::Element));
    row.nodes = nodes;
    Ok(row)
}

/// The text of a whole file that a document includes, as web applications' exports do. One that its
/// name does not tell, such as a web archive, is told by its content.
fn included(path: &str, file: Vec<u8>, w: &str) -> Result<Option<Element>, Refusal> {
    let name = if crate::check_name(path).is_ok() { path } else { ".doc" };
    let passages = match crate::extract(name, file) {
        Err(Refusal::NoText) => return Ok(None),
        reading => reading?.passages,
    };
    let paragraph = |block: &str| {
        let lines = escape(block).replace('\n', &format!("</{w}t><{w}br/><{w}t>"));
        format!("<{w}p><{w}r><{w}t>{lines}</{w}t></{w}r></{w}p>")
    };
    let blocks: String =
        passages.iter().flat_map(|it| it.text.split("\n\n")).map(paragraph).collect();
    let group = format!("<{w}sdt><{w}sdtContent>{blocks}</{w}sdtContent></{w}sdt>");
    xml::parse(group.as_bytes()).map(Some)
}

/// What a drawing holds in place of a chart.
fn table(rows: &[Vec<String>], is_word: bool) -> Result<Element, Refusal> {
    let p = if is_word { "w" } else { "a" };
    let cell = |text: &String| {
        let text = format!("<{p}:p><{p}:r><{p}:t>{}</{p}:t></{p}:r></{p}:p>", escape(text));
        let text = if is_word { text } else { format!("<a:txBody>{text}</a:txBody>") };
        format!("<{p}:tc>{text}</{p}:tc>")
    };
    let row = |row: &Vec<String>| {
        format!("<{p}:tr>{}</{p}:tr>", row.iter().map(cell).collect::<String>())
    };
    let table = format!("<{p}:tbl>{}</{p}:tbl>", rows.iter().map(row).collect::<String>());
    let table = if is_word {
        format!("<w:wsp><w:txbxContent>{table}</w:txbxContent></w:wsp>")
    } else {
        table
    };
    let kind = "http://schemas.openxmlformats.org/drawingml/2006/table";
    xml::parse(format!("<a:graphicData uri='{kind}'>{table}</a:graphicData>").as_bytes())
}

fn run(parent: &Element, text: &str) -> Result<Element, Refusal> {
    let (w, text) = (prefix(parent), escape(text));
    xml::parse(format!("<{w}r><{w}t xml:space='preserve'>{text}</{w}t></{w}r>").as_bytes())
}

fn prefix(element: &Element) -> &str {
    element.tag.strip_suffix(element.name()).unwrap_or_default()
}

/// A switch is on unless it says otherwise.
pub(super) fn is_on(element: &Element, attribute: &str) -> bool {
    !matches!(element.attribute(attribute), Some("0" | "false" | "off"))
}
