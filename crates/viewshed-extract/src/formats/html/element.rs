//! What an element means, by its tag, attributes and style.

use htmd::node::Node;

use super::style::Style;
use super::tree::{children, descendants, is_for_layout, text_of};
use crate::model::{Numeral, Script, one_line};

const NOT_CONTENT: [&str; 18] = [
    "head",
    "title",
    "script",
    "style",
    "template",
    "nav",
    "svg",
    "iframe",
    "noframes",
    "noembed",
    "audio",
    "video",
    "canvas",
    "datalist",
    "rt",
    "rp",
    "annotation",
    "annotation-xml",
];
pub(super) const BLOCKS: [&str; 31] = [
    "address",
    "article",
    "aside",
    "blockquote",
    "body",
    "caption",
    "center",
    "dd",
    "details",
    "dialog",
    "div",
    "dl",
    "dt",
    "fieldset",
    "figcaption",
    "figure",
    "footer",
    "form",
    "header",
    "hgroup",
    "hr",
    "legend",
    "main",
    "p",
    "pre",
    "section",
    "summary",
    "table",
    "td",
    "th",
    "tr",
];

/// What an element passes on to those within it.
#[derive(Clone, Copy, Default)]
pub(super) struct Manner {
    pub script: Script,
    /// Struck out or transparent. It takes up its place, in a table or a numbered list.
    pub is_void: bool,
    pub is_invisible: bool,
    pub is_tiny: bool,
    pub is_bold: bool,
    pub keeps_spaces: bool,
    pub in_link: bool,
    /// The nearest table holds data.
    pub in_grid: bool,
    pub heading: Option<u8>,
}

pub(super) fn is_left_out(node: &Node, tag: &str, style: &Style) -> bool {
    let has =
        |name: &str, value: &str| node.attr(name).is_some_and(|it| it.eq_ignore_ascii_case(value));
    let is_permalink = || {
        tag == "a"
            && node.attr("href").is_some_and(|it| it.contains('#'))
            && matches!(text_of(node).trim(), "¶" | "#" | "§" | "🔗" | "↩" | "↩︎")
    };
    // A class such as `md:block` shows it on a wide screen, by a selector that simplecss skips.
    let is_responsive = || {
        node.attr("class").is_some_and(|it| {
            [":block", ":flex", ":grid", ":inline", ":table"].iter().any(|kind| it.contains(kind))
        })
    };
    // A page that hides the whole of itself shows it again by script.
    let is_hidden = !matches!(tag, "html" | "body")
        && ((style.get("display") == "none" && !is_responsive())
            || (node.attr("hidden").is_some() && !has("hidden", "until-found")));
    NOT_CONTENT.contains(&tag)
        || is_hidden
        || has("role", "navigation")
        || (tag == "dialog" && node.attr("open").is_none())
        || is_permalink()
}

pub(super) fn manner(node: &Node, tag: &str, style: &Style, outer: Manner) -> Manner {
    if matches!(tag, "html" | "body") {
        return outer;
    }
    let is_struck = matches!(tag, "s" | "strike" | "del")
        || ["text-decoration", "text-decoration-line"]
            .iter()
            .any(|it| style.get(it).contains("line-through"));
    let is_second_in = |parent: &str| {
        node.parent().is_some_and(|it| {
            it.tag_name() == Some(parent)
                && children(&it).find(|it| it.tag_name().is_some()).as_ref() != Some(node)
        })
    };
    let script = match (tag, style.get("vertical-align").as_str()) {
        _ if is_note_mark(node, tag) => Script::Normal,
        ("sup", _) | ("span", "super") => Script::Super,
        ("sub", _) | ("span", "sub") => Script::Sub,
        _ if tag.starts_with('m') && is_second_in("msup") => Script::Super,
        _ if tag.starts_with('m') && is_second_in("msub") => Script::Sub,
        _ => outer.script,
    };
    let has_own_size = style
        .get("font")
        .split([' ', '/'])
        .any(|it| it.ends_with("px") && it != "0px" || it.ends_with("pt") && it != "0pt");
    let (visibility, weight) = (style.get("visibility"), style.get("font-weight"));
    Manner {
        script,
        // Set by a class, no opacity is usually where a script fades something in from.
        is_void: outer.is_void
            || is_struck
            || (style.is_zero("opacity") == Some(true) && node.attr("class").is_none()),
        is_invisible: if visibility.is_empty() {
            outer.is_invisible
        } else {
            visibility != "visible" && visibility != "inherit"
        },
        is_tiny: style.is_zero("font-size").unwrap_or(outer.is_tiny && !has_own_size),
        is_bold: outer.is_bold
            || matches!(tag, "b" | "strong")
            || matches!(weight.as_str(), "bold" | "600" | "700"),
        keeps_spaces: outer.keeps_spaces
            || tag == "pre"
            || (tag == "div" && style.get("white-space").starts_with("pre")),
        in_link: outer.in_link || tag == "a",
        in_grid: if tag == "table" { !is_for_layout(node) } else { outer.in_grid },
        heading: outer.heading.or(heading_level(node, tag)),
    }
}

pub(super) fn heading_level(node: &Node, tag: &str) -> Option<u8> {
    if node.attr("role").is_some_and(|it| it == "heading") {
        return node.attr("aria-level").and_then(|it| it.parse().ok()).or(Some(2));
    }
    tag.strip_prefix('h')?.parse().ok()
}

/// A raised link to a footnote, without brackets of its own.
fn is_note_mark(node: &Node, tag: &str) -> bool {
    let is_link = |it: Node| it.tag_name() == Some("a") && it.attr("href").is_some();
    tag == "sup"
        && (children(node).any(is_link) || node.parent().is_some_and(is_link))
        && text_of(node).trim().parse::<u16>().is_ok()
}

/// What stands before and after an element that does not break the line.
pub(super) fn surroundings(node: &Node, tag: &str, is_box: bool) -> (&'static str, &'static str) {
    let in_fraction =
        tag.starts_with('m') && node.parent().is_some_and(|it| it.tag_name() == Some("mfrac"));
    match tag {
        _ if is_note_mark(node, tag) => ("[", "]"),
        _ if in_fraction
            && children(node).next().is_some()
            && std::iter::successors(node.next_sibling(), Node::next_sibling)
                .any(|it| it.tag_name().is_some()) =>
        {
            ("(", ")/")
        }
        _ if in_fraction => ("(", ")"),
        "msqrt" => ("√(", ")"),
        "q" => ("“", "”"),
        "button" | "label" | "mtd" => (" ", " "),
        _ if is_box => (" ", " "),
        _ => ("", ""),
    }
}

/// What a control or an image shows, in place of any children.
pub(super) fn shown_value(node: &Node, tag: &str, manner: Manner) -> Option<String> {
    let attribute = |name: &str| node.attr(name).map(|it| one_line(&it)).unwrap_or_default();
    Some(match tag {
        // Outside a table, a linked image is a logo or a badge.
        "img" if manner.in_link && !manner.in_grid => String::new(),
        "img" => attribute("alt"),
        "input" => match attribute("type").to_ascii_lowercase().as_str() {
            "checkbox" | "radio" if node.attr("checked").is_some() => "[x]".to_owned(),
            "checkbox" | "radio" => "[ ]".to_owned(),
            "hidden" | "password" | "submit" | "button" | "reset" | "image" => String::new(),
            _ => attribute("value"),
        },
        "select" => {
            let options = || descendants(node.clone()).filter(|it| it.tag_name() == Some("option"));
            let chosen: Vec<_> = options()
                .filter(|it| it.attr("selected").is_some())
                .map(|it| text_of(&it))
                .collect();
            if chosen.is_empty() {
                options().next().map(|it| text_of(&it)).unwrap_or_default()
            } else {
                chosen.join(", ")
            }
        }
        _ => return None,
    })
}

pub(super) fn numerals(list: &Node, tag: &str, style: &Style) -> Option<Numeral> {
    let kind = Some(style.get("list-style-type")).filter(|it| !it.is_empty());
    match kind.or_else(|| list.attr("type").map(|it| it.to_string())).as_deref().unwrap_or(tag) {
        "a" | "lower-alpha" | "lower-latin" => Some(Numeral::LOWER),
        "A" | "upper-alpha" | "upper-latin" => Some(Numeral::UPPER),
        "i" | "lower-roman" => Some(Numeral::LowerRoman),
        "I" | "upper-roman" => Some(Numeral::UpperRoman),
        "disc" | "circle" | "square" => None,
        kind => (tag == "ol" || kind == "decimal").then_some(Numeral::Decimal),
    }
}
