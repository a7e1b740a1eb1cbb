//! Rewrites what office_oxide would misread into plainer XML that shows the same.

use super::math;
use crate::Refusal;
use crate::formats::package::Package;
use crate::formats::xml::{self, Element, Node};

/// A part is rewritten only if it lies in such a folder, and holds one of these.
const SIGNS: [(&str, &[&str]); 3] = [
    ("word/", &[":oMath", ":gridBefore ", ":hMerge", ":del ", ":moveFrom "]),
    ("ppt/slides/", &[":oMath", " hidden="]),
    ("xl/", &["<strike", ":strike"]),
];

pub(super) fn mended(mut package: Package) -> Result<Vec<u8>, Refusal> {
    let mut changes = Vec::new();
    for path in package.paths().into_iter().filter(|path| path.ends_with(".xml")) {
        let Some((_, signs)) = SIGNS.iter().find(|(folder, _)| path.starts_with(folder)) else {
            continue;
        };
        // A sheet is long, and keeps its text among the shared strings.
        if path.starts_with("xl/") && !path.to_lowercase().contains("sharedstrings") {
            continue;
        }
        let part = package.read(&path)?.unwrap_or_default();
        let text = String::from_utf8_lossy(&part);
        if signs.iter().any(|sign| text.contains(sign)) {
            changes.push((path, xml::parse_with(&part, mend)?.to_string()));
        }
    }
    package.into_file(&changes)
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
        "r" => parent.name() == "si" && has("rPr", "strike").is_some_and(|it| is_on(it, "val")),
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

fn run(parent: &Element, text: &str) -> Result<Element, Refusal> {
    let (w, text) = (prefix(parent), quick_xml::escape::escape(text));
    xml::parse(format!("<{w}r><{w}t xml:space='preserve'>{text}</{w}t></{w}r>").as_bytes())
}

fn prefix(element: &Element) -> &str {
    element.tag.strip_suffix(element.name()).unwrap_or_default()
}

/// A switch is on unless it says otherwise.
pub(super) fn is_on(element: &Element, attribute: &str) -> bool {
    !matches!(element.attribute(attribute), Some("0" | "false" | "off"))
}
