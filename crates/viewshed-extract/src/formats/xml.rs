//! A tree of XML that can be edited, and that a long file can be read through piece by piece.
//! Elements and attributes are found by their names without a prefix.

use std::fmt;

use quick_xml::escape::{escape, resolve_predefined_entity};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::Refusal;

const MAX_DEPTH: usize = 200;

#[derive(Debug, Clone, Default)]
pub(super) struct Element {
    /// With its prefix.
    pub tag: String,
    pub attributes: Vec<(String, String)>,
    pub nodes: Vec<Node>,
}

#[derive(Debug, Clone)]
pub(super) enum Node {
    Element(Element),
    Text(String),
}

impl Element {
    pub fn name(&self) -> &str {
        local(&self.tag)
    }

    /// `name` may have a prefix, to tell two attributes apart.
    pub fn attribute(&self, name: &str) -> Option<&str> {
        let found = self.attributes.iter().find(|(key, _)| local(key) == name || key == name);
        found.map(|(_, value)| value.as_str())
    }

    pub fn number(&self, name: &str) -> Option<usize> {
        self.attribute(name)?.trim().parse().ok()
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.nodes.iter().filter_map(|node| match node {
            Node::Element(element) => Some(element),
            Node::Text(_) => None,
        })
    }

    pub fn all<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Self> {
        self.children().filter(move |child| child.name() == name)
    }

    pub fn child(&self, name: &str) -> Option<&Self> {
        self.children().find(|child| child.name() == name)
    }

    pub fn child_mut(&mut self, name: &str) -> Option<&mut Self> {
        self.nodes.iter_mut().find_map(|node| match node {
            Node::Element(element) if element.name() == name => Some(element),
            _ => None,
        })
    }

    /// Everything below this element, in the file's order.
    pub fn descendants(&self) -> impl Iterator<Item = &Self> {
        let mut open = vec![self.children()];
        std::iter::from_fn(move || {
            loop {
                if let Some(next) = open.last_mut()?.next() {
                    open.push(next.children());
                    return Some(next);
                }
                open.pop();
            }
        })
    }

    pub fn text(&self) -> String {
        let piece = |node: &Node| match node {
            Node::Element(element) => element.text(),
            Node::Text(text) => text.clone(),
        };
        self.nodes.iter().map(piece).collect()
    }

    fn open(start: &BytesStart) -> Result<Self, quick_xml::Error> {
        let mut attributes = Vec::new();
        for attribute in start.attributes().with_checks(false) {
            let attribute = attribute?;
            let value = attribute.normalized_value(XmlVersion::Implicit1_0)?;
            attributes.push((attribute.key.as_ref().to_owned(), value.into_owned()));
        }
        Ok(Self { tag: start.name().as_ref().to_owned(), attributes, nodes: Vec::new() })
    }

    pub fn push_text(&mut self, more: &str) {
        match self.nodes.last_mut() {
            Some(Node::Text(text)) => text.push_str(more),
            _ => self.nodes.push(Node::Text(more.to_owned())),
        }
    }
}

impl fmt::Display for Element {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "<{}", self.tag)?;
        for (key, value) in &self.attributes {
            write!(out, " {key}=\"{}\"", escape(value))?;
        }
        if self.nodes.is_empty() {
            return out.write_str("/>");
        }
        out.write_str(">")?;
        for node in &self.nodes {
            match node {
                Node::Element(element) => element.fmt(out)?,
                Node::Text(text) => out.write_str(&escape(text))?,
            }
        }
        write!(out, "</{}>", self.tag)
    }
}

pub(super) fn parse(part: &[u8]) -> Result<Element, Refusal> {
    parse_with(part, |_, element| Ok(Some(element)))
}

/// Hands each element but the root to `closed` as it ends, with those that it stands in. What
/// `closed` returns takes its place, so an element that has been dealt with needs no memory.
pub(super) fn parse_with(
    part: &[u8],
    mut closed: impl FnMut(&[Element], Element) -> Result<Option<Element>, Refusal>,
) -> Result<Element, Refusal> {
    let (text, ..) = encoding_rs::UTF_8.decode(part);
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut open: Vec<Element> = Vec::new();
    loop {
        let text = match reader.read_event().map_err(Refusal::damaged)? {
            Event::Start(_) if open.len() == MAX_DEPTH => {
                return Err(Refusal::too_deep(MAX_DEPTH));
            }
            Event::Start(start) => {
                open.push(Element::open(&start).map_err(Refusal::damaged)?);
                continue;
            }
            Event::End(_) => {
                let element = open.pop().unwrap_or_default();
                let Some(parent) = open.len().checked_sub(1) else { return Ok(element) };
                let kept = closed(&open, element)?;
                open[parent].nodes.extend(kept.map(Node::Element));
                continue;
            }
            Event::Text(text) => text.xml10_content(),
            Event::CData(text) => text.xml10_content(),
            Event::GeneralRef(name) => match name.resolve_char_ref().map_err(Refusal::damaged)? {
                Some(character) => character.to_string().into(),
                None => resolve_predefined_entity(&name).unwrap_or(" ").into(),
            },
            Event::Eof => return Err(Refusal::damaged("a part breaks off")),
            _ => continue,
        };
        if let Some(element) = open.last_mut() {
            element.push_text(&text);
        }
    }
}

/// Shows each element of one of these names to `visit`, without its content. It builds no tree.
pub(super) fn for_each_start(
    part: &[u8],
    names: &[&str],
    mut visit: impl FnMut(&Element),
) -> Result<(), Refusal> {
    let (text, ..) = encoding_rs::UTF_8.decode(part);
    let mut reader = Reader::from_str(&text);
    reader.config_mut().expand_empty_elements = true;
    let mut depth = 0_usize;
    loop {
        match reader.read_event().map_err(Refusal::damaged)? {
            Event::Start(start) => {
                depth += 1;
                if names.contains(&start.local_name().as_ref()) {
                    visit(&Element::open(&start).map_err(Refusal::damaged)?);
                }
            }
            Event::End(_) if depth <= 1 => return Ok(()),
            Event::End(_) => depth -= 1,
            Event::Eof => return Err(Refusal::damaged("a part breaks off")),
            _ => {}
        }
    }
}

fn local(name: &str) -> &str {
    name.bytes().position(|byte| byte == b':').map_or(name, |colon| &name[colon + 1..])
}
