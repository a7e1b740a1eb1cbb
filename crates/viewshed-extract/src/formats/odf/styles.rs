//! What an OpenDocument's styles say about hiding, raising and numbering text.

use std::collections::HashMap;

use crate::formats::xml::Element;
use crate::model::{Level, MAX_LIST_DEPTH, Numeral, Script, Typeface};

/// Ends a cycle of parents.
const MAX_ANCESTORS: usize = 16;
pub(super) const OUTLINE: &str = "";

#[derive(Clone, Copy, Default)]
pub(super) struct Look {
    pub is_bold: bool,
    pub is_struck: bool,
    pub is_hidden: bool,
    pub script: Script,
    pub typeface: Typeface,
}

#[derive(Default)]
pub(super) struct Styles {
    /// By family, and then by name.
    styles: HashMap<String, HashMap<String, Element>>,
    /// The headings' numbering has the name [`OUTLINE`].
    lists: HashMap<String, Vec<Level>>,
}

impl Styles {
    pub fn add(&mut self, list: &Element) {
        for style in list.children() {
            let name = style.attribute("name").unwrap_or_default().to_owned();
            match (style.name(), style.attribute("family")) {
                ("style", Some(family)) => {
                    self.styles.entry(family.to_owned()).or_default().insert(name, style.clone());
                }
                ("list-style", _) => drop(self.lists.insert(name, levels(style))),
                ("outline-style", _) => {
                    self.lists.insert(OUTLINE.to_owned(), levels(style));
                    self.lists.insert(name, levels(style));
                }
                _ => {}
            }
        }
    }

    pub fn levels(&self, list: &str) -> &[Level] {
        self.lists.get(list).map_or(&[], Vec::as_slice)
    }

    /// A style, and then those that it inherits from.
    pub fn lineage<'a>(
        &'a self,
        family: &str,
        name: Option<&str>,
    ) -> impl Iterator<Item = &'a Element> + use<'a> {
        let family = self.styles.get(family);
        let find = move |name: Option<&str>| family?.get(name?);
        std::iter::successors(find(name), move |style| find(style.attribute("parent-style-name")))
            .take(MAX_ANCESTORS)
    }

    /// The look of text in a style, within text that looks like `outer`.
    pub fn look(&self, family: &str, name: Option<&str>, outer: Look) -> Look {
        let get = |property| {
            (self.lineage(family, name))
                .find_map(|it| it.child("text-properties")?.attribute(property))
        };
        let script = |position: &str| match position.split([' ', '%']).next() {
            Some("super") => Script::Super,
            Some("sub") => Script::Sub,
            offset => {
                Script::of_offset(offset.and_then(|it| it.parse().ok()).unwrap_or(0.0) as i32)
            }
        };
        let is_bold =
            |weight: &str| weight == "bold" || weight.parse().is_ok_and(|it: u16| it >= 600);
        Look {
            is_bold: get("font-weight").map_or(outer.is_bold, is_bold),
            is_struck: get("text-line-through-style")
                .or(get("text-line-through-type"))
                .map_or(outer.is_struck, |it| it != "none"),
            is_hidden: get("display").map_or(outer.is_hidden, |it| it == "none"),
            script: get("text-position").map_or(outer.script, script),
            typeface: get("font-name").map_or(outer.typeface, |name| Typeface::named(Some(name))),
        }
    }

    /// Whether a sheet or a slide is hidden.
    pub fn is_hidden(&self, family: &str, element: &Element) -> bool {
        let styles = self.lineage(family, element.attribute("style-name"));
        let mut switches = (styles.flat_map(Element::children))
            .filter_map(|it| it.attribute("display").or(it.attribute("visibility")));
        matches!(switches.next(), Some("false" | "hidden"))
    }
}

fn levels(style: &Element) -> Vec<Level> {
    let mut levels = vec![Level::default(); MAX_LIST_DEPTH];
    for element in style.children() {
        let Some(level @ 1..=MAX_LIST_DEPTH) = element.number("level") else { continue };
        let text = |name| element.attribute(name).unwrap_or_default();
        let numeral = match text("num-format") {
            _ if element.name().ends_with("bullet") || element.name().ends_with("image") => {
                Numeral::Bullet
            }
            "" => Numeral::None,
            "a" => Numeral::LOWER,
            "A" => Numeral::UPPER,
            "i" => Numeral::LowerRoman,
            "I" => Numeral::UpperRoman,
            format if format.starts_with("01") => Numeral::Padded,
            format if format.starts_with("1st") => Numeral::Ordinal,
            format if format.starts_with('一') => Numeral::Han,
            _ => Numeral::Decimal,
        };
        let shown = element.number("display-levels").unwrap_or(1).clamp(1, level);
        let numbers: Vec<_> = (level + 1 - shown..=level)
            .filter(|&at| at == level || levels[at - 1].numeral != Numeral::None)
            .map(|at| format!("%{at}"))
            .collect();
        // LibreOffice adds the exact pattern, with a closing sign after each number.
        let exact = element.attribute("num-list-format").map(|pattern| {
            (1..=level).fold(pattern.to_owned(), |it, at| {
                it.replace(&format!("%{at}%"), &format!("%{at}"))
            })
        });
        levels[level - 1] = Level {
            numeral,
            start: element.number("start-value").unwrap_or(1),
            pattern: exact
                .unwrap_or([text("num-prefix"), &numbers.join("."), text("num-suffix")].concat()),
            is_legal: text("is-legal") == "true",
            restart_depths: None,
        };
    }
    levels
}
