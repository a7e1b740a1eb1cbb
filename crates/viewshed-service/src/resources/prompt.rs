//! A prompt's `{{argument}}` placeholders. Anything else between braces is plain text.

use std::ops::Range;

use itertools::Itertools;

use crate::{Error, Result};

const MAX_ARGUMENTS: usize = 100;
const LONGEST_PLACEHOLDER: usize = 128;

/// The arguments' names, in the order in which they first appear.
pub fn arguments(text: &str) -> Vec<String> {
    placeholders(text).map(|(_, name)| name).unique().map(String::from).collect()
}

/// Fills the placeholders in one pass, so a value that looks like one stays as it is. One without
/// a value stays too.
pub fn fill<'v>(text: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    let (mut filled, mut copied) = (String::new(), 0);
    for (span, value) in placeholders(text).filter_map(|(span, name)| Some((span, value_of(name)?)))
    {
        filled.extend([&text[copied..span.start], value]);
        copied = span.end;
    }
    filled + &text[copied..]
}

pub(super) fn check(text: &str) -> Result<()> {
    if arguments(text).len() > MAX_ARGUMENTS {
        return Err(Error::invalid(format!("a prompt can have at most {MAX_ARGUMENTS} arguments")));
    }
    Ok(())
}

fn placeholders(text: &str) -> impl Iterator<Item = (Range<usize>, &str)> {
    let is_name_letter = |letter: char| letter.is_alphanumeric() || "_-. ".contains(letter);
    text.match_indices("}}").filter_map(move |(close, _)| {
        let from = text.ceil_char_boundary(close.saturating_sub(LONGEST_PLACEHOLDER));
        let open = from + text[from..close].rfind("{{")?;
        let name = text[open + 2..close].trim();
        (!name.is_empty() && name.chars().all(is_name_letter)).then_some((open..close + 2, name))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_each_argument_once_and_leaves_other_braces() {
        let text = r#"{{ tên }} wrote {{topic}} to {{tên}} as {{"json": {"a": 1}}} {{}}"#;
        assert_eq!(arguments(text), ["tên", "topic"]);
    }

    #[test]
    fn a_value_is_never_filled_in_turn() {
        let value_of = |name: &str| {
            [("a", "{{b}}"), ("b", "2")].into_iter().find(|v| v.0 == name).map(|v| v.1)
        };
        assert_eq!(fill("{{a}} {{b}} {{c}}", value_of), "{{b}} 2 {{c}}");
    }
}
