//! The labels of Word's lists and numbered headings, which the file does not hold as text.

use std::collections::{HashMap, HashSet};

use super::mend::is_on;
use crate::formats::xml::Element;
use crate::model::{Counter, Level, MAX_LIST_DEPTH, Numeral};

pub(super) const CYRILLIC: Numeral = Numeral::Letters("абвгдежзиклмнопрстуфхцчшщыэюя");
pub(super) const CYRILLIC_CAPITALS: Numeral = Numeral::Letters("АБВГДЕЖЗИКЛМНОПРСТУФХЦЧШЩЫЭЮЯ");
pub(super) const CIRCLED: Numeral = Numeral::Letters("①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳");

/// What paragraphs name as their list.
#[derive(Default)]
pub(super) struct List {
    /// Lists of one definition count on from each other.
    pub definition: usize,
    pub levels: Vec<Level>,
    /// The number of this list's first item at a depth, whatever came before.
    pub restarts: HashMap<usize, usize>,
    /// The depth of each paragraph style that is tied to one.
    pub styles: HashMap<String, usize>,
}

#[derive(Default)]
pub(super) struct Numbering(pub HashMap<usize, List>);

/// How far each list has counted.
#[derive(Default)]
pub(super) struct Counts {
    counters: HashMap<usize, Counter>,
    started: HashSet<(usize, usize)>,
}

impl Numbering {
    pub fn new(root: Option<&Element>) -> Self {
        let Some(root) = root else { return Self::default() };
        let definitions: HashMap<_, _> = (root.all("abstractNum"))
            .filter_map(|it| Some((it.number("abstractNumId")?, it)))
            .collect();
        let of_style: HashMap<_, _> =
            definitions.values().filter_map(|&it| Some((value(it, "styleLink")?, it))).collect();
        let entry = |list: &Element| {
            let definition = definitions.get(&number(list, "abstractNumId")?)?;
            let linked = value(definition, "numStyleLink").and_then(|style| of_style.get(style));
            Some((list.number("numId")?, List::new(list, linked.unwrap_or(definition))))
        };
        Self(root.all("num").filter_map(entry).collect())
    }

    pub fn depth_of_style(&self, list: usize, style: &str) -> Option<usize> {
        self.0.get(&list)?.styles.get(style).copied()
    }

    /// Counts a paragraph.
    pub fn label(&self, counts: &mut Counts, id: usize, depth: usize) -> Option<String> {
        let list = self.0.get(&id)?;
        let restart = list.restarts.get(&depth).filter(|_| counts.started.insert((id, depth)));
        let counter = counts.counters.entry(list.definition).or_default();
        Some(counter.next(&list.levels, depth, restart.copied()))
    }
}

impl List {
    fn new(list: &Element, definition: &Element) -> Self {
        let mut made = Self {
            definition: definition.number("abstractNumId").unwrap_or_default(),
            levels: vec![Level::default(); MAX_LIST_DEPTH],
            ..Self::default()
        };
        let overrides = list.all("lvlOverride").filter_map(|it| it.child("lvl"));
        for element in definition.all("lvl").chain(overrides) {
            let Some(depth @ ..MAX_LIST_DEPTH) = element.number("ilvl") else { continue };
            made.levels[depth] = level(element);
            made.styles.extend(value(element, "pStyle").map(|style| (style.to_owned(), depth)));
        }
        for element in list.all("lvlOverride") {
            let restart = element.number("ilvl").zip(number(element, "startOverride"));
            if let Some((depth @ ..MAX_LIST_DEPTH, start)) = restart {
                made.restarts.insert(depth, start);
                made.levels[depth].start = start;
            }
        }
        made
    }
}

fn level(element: &Element) -> Level {
    let format = element.descendants().find(|it| it.name() == "numFmt");
    Level {
        numeral: numeral(format.and_then(|it| it.attribute("val")).unwrap_or_default()),
        start: number(element, "start").unwrap_or(0),
        pattern: value(element, "lvlText").unwrap_or_default().to_owned(),
        is_legal: element.child("isLgl").is_some_and(|it| is_on(it, "val")),
        restart_depths: number(element, "lvlRestart"),
    }
}

/// Numbers that Word spells out are written in digits.
pub(super) fn numeral(format: &str) -> Numeral {
    match format {
        "bullet" => Numeral::Bullet,
        "none" => Numeral::None,
        "decimalZero" => Numeral::Padded,
        "ordinal" | "ordinalText" => Numeral::Ordinal,
        "lowerLetter" => Numeral::LOWER,
        "upperLetter" => Numeral::UPPER,
        "lowerRoman" => Numeral::LowerRoman,
        "upperRoman" => Numeral::UpperRoman,
        "russianLower" => CYRILLIC,
        "russianUpper" => CYRILLIC_CAPITALS,
        "decimalEnclosedCircle" | "decimalEnclosedCircleChinese" => CIRCLED,
        "chineseCounting"
        | "chineseCountingThousand"
        | "japaneseCounting"
        | "taiwaneseCounting"
        | "taiwaneseCountingThousand" => Numeral::Han,
        _ => Numeral::Decimal,
    }
}

fn value<'a>(element: &'a Element, child: &str) -> Option<&'a str> {
    element.child(child)?.attribute("val")
}

fn number(element: &Element, child: &str) -> Option<usize> {
    element.child(child)?.number("val")
}
