//! RTF spells Office's formulas with a group for each element of their XML.

use super::tokens::Token;
use crate::formats::office::math;
use crate::formats::xml::{Element, Node};

/// Reads the rest of a formula's group. Its text is ASCII, or else escaped as Unicode.
pub(super) fn read<'a>(
    tokens: &mut impl Iterator<Item = Token<'a>>,
    room: usize,
) -> Option<String> {
    let (mut open, mut is_stand_in) = (vec![Element::default()], false);
    loop {
        let character = match tokens.next()? {
            Token::Open if open.len() >= room => return None,
            Token::Open => {
                open.push(Element::default());
                continue;
            }
            Token::Close => {
                let element = open.pop()?;
                let Some(parent) = open.last_mut() else { return Some(math::linear(&element)) };
                parent.nodes.extend(as_in_xml(element));
                is_stand_in = false;
                continue;
            }
            Token::Control("u", Some(unit)) => {
                is_stand_in = true;
                unit as u16
            }
            Token::Control(name, _) => {
                let element = open.last_mut()?;
                if element.tag.is_empty() && element.nodes.is_empty() {
                    name.strip_prefix('m').unwrap_or_default().clone_into(&mut element.tag);
                }
                continue;
            }
            Token::Byte(_) if std::mem::take(&mut is_stand_in) => continue,
            Token::Byte(byte) => byte.into(),
        };
        open.last_mut()?.push_text(&String::from_utf16_lossy(&[character]));
    }
}

fn as_in_xml(mut element: Element) -> Vec<Node> {
    match element.tag.as_str() {
        // A group that only formats what it holds.
        "" => return element.nodes,
        "r" => element.tag = "t".to_owned(),
        "chr" | "begChr" | "endChr" | "sepChr" | "type" => {
            element.attributes.push(("val".to_owned(), element.text()));
        }
        _ => {}
    }
    vec![Node::Element(element)]
}
