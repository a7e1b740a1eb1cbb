//! The little of CSS that decides whether text is seen, and where it breaks.

use std::collections::HashMap;

use htmd::node::Node;
use simplecss::{
    AttributeOperator, Declaration, DeclarationTokenizer, PseudoClass, Rule, SelectorToken,
    SelectorTokenizer, StyleSheet,
};

const PROPERTIES: [&str; 11] = [
    "display",
    "font",
    "visibility",
    "opacity",
    "font-size",
    "text-decoration",
    "text-decoration-line",
    "vertical-align",
    "white-space",
    "list-style-type",
    "font-weight",
];

pub(super) struct Styles<'a> {
    /// Weakest first.
    rules: Vec<Rule<'a>>,
    /// The rules for each class, id or tag, so that an element is not tried against them all.
    by_key: HashMap<String, Vec<usize>>,
}

/// The declarations that apply to an element, weakest first.
pub(super) struct Style<'a>(Vec<Declaration<'a>>);

impl<'a> Styles<'a> {
    pub fn new(css: &'a str) -> Self {
        let mut rules = StyleSheet::parse(css).rules;
        rules.retain_mut(|rule| {
            rule.declarations.retain(|it| PROPERTIES.contains(&it.name));
            !rule.declarations.is_empty()
        });
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for (at, rule) in rules.iter().enumerate() {
            by_key.entry(key(&rule.selector.to_string())).or_default().push(at);
        }
        Self { rules, by_key }
    }

    pub fn of<'b>(&'b self, node: &Node, inline: &'b str) -> Style<'b> {
        let element = Element(node.clone());
        let (classes, id) = (node.attr("class"), node.attr("id"));
        let classes = classes.as_deref().unwrap_or_default().split_whitespace();
        let keys = classes.chain(id.as_deref()).chain(node.tag_name()).chain([""]);
        let mut places: Vec<_> = keys.filter_map(|it| self.by_key.get(it)).flatten().collect();
        places.sort_unstable();
        let rules = places
            .into_iter()
            .map(|&at| &self.rules[at])
            .filter(|rule| rule.selector.matches(&element));
        let declared = rules.flat_map(|rule| rule.declarations.iter().copied());
        let mut declarations: Vec<_> = declared.chain(DeclarationTokenizer::from(inline)).collect();
        declarations.sort_by_key(|it| it.important);
        Style(declarations)
    }
}

/// A class, id or tag that every element which the selector matches must have, or nothing.
fn key(selector: &str) -> String {
    let narrow = |key: String, token| match token {
        SelectorToken::TypeSelector(tag) => tag.to_ascii_lowercase(),
        SelectorToken::AttributeSelector("class", AttributeOperator::Contains(name))
        | SelectorToken::AttributeSelector("id", AttributeOperator::Matches(name)) => {
            name.to_owned()
        }
        SelectorToken::DescendantCombinator
        | SelectorToken::ChildCombinator
        | SelectorToken::AdjacentCombinator => String::new(),
        _ => key,
    };
    SelectorTokenizer::from(selector).map_while(Result::ok).fold(String::new(), narrow)
}

/// Brings out the rules for a wide screen, which simplecss would skip with all other `@media`
/// rules. A page may hide on a phone what it shows there.
pub(super) fn for_wide_screen(css: &str) -> String {
    let mut pieces = css.split("@media");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (query, rules) = piece.split_once('{').unwrap_or_default();
        let mut depth = 1;
        let end = rules.find(|it| {
            depth += i32::from(it == '{') - i32::from(it == '}');
            depth == 0
        });
        let applies =
            (query.contains("min-width") && !query.contains("max-") && !query.contains("not "))
                || matches!(query.trim(), "screen" | "all");
        match end.filter(|_| applies) {
            Some(end) => plain.extend([&rules[..end], &rules[end + 1..]]),
            None => plain.extend(["@media", piece]),
        }
    }
    plain
}

impl Style<'_> {
    /// In lower case, or empty.
    pub fn get(&self, property: &str) -> String {
        let found = self.0.iter().rfind(|it| it.name.eq_ignore_ascii_case(property));
        found.map(|it| it.value.trim().to_ascii_lowercase()).unwrap_or_default()
    }

    /// Whether the property is set to nothing, in any unit, if it is set.
    pub fn is_zero(&self, property: &str) -> Option<bool> {
        let value = self.get(property);
        let number = value.trim_end_matches(|it: char| it.is_alphabetic() || it == '%');
        (!value.is_empty()).then(|| number.parse() == Ok(0.0))
    }
}

struct Element<'a>(Node<'a>);

impl simplecss::Element for Element<'_> {
    fn parent_element(&self) -> Option<Self> {
        self.0.parent().filter(|it| it.tag_name().is_some()).map(Self)
    }

    fn prev_sibling_element(&self) -> Option<Self> {
        let mut earlier = std::iter::successors(self.0.prev_sibling(), Node::prev_sibling);
        earlier.find(|it| it.tag_name().is_some()).map(Self)
    }

    fn has_local_name(&self, name: &str) -> bool {
        self.0.tag_name().is_some_and(|it| it.eq_ignore_ascii_case(name))
    }

    fn attribute_matches(&self, name: &str, operator: AttributeOperator<'_>) -> bool {
        self.0.attr(name).is_some_and(|value| operator.matches(&value))
    }

    fn pseudo_class_matches(&self, class: PseudoClass<'_>) -> bool {
        class == PseudoClass::FirstChild && self.prev_sibling_element().is_none()
    }
}
