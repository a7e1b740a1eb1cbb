//! A prompt's `{{argument}}` blanks. Code and other templates' syntax between braces is plain text.

use itertools::Itertools;
use serde::Serialize;
use unicode_normalization::UnicodeNormalization;
use utoipa::ToSchema;
use viewshed_core::ResourceType;
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Error, Result};
use viewshed_store::contents;

const MAX_ARGUMENTS: usize = 100;
const LONGEST_NAME: usize = 200;
const SIGNS_OF_CODE: &str = "{}\"`=|<>\\";

#[derive(Serialize, ToSchema)]
pub struct PromptPieces {
    /// Plain text and an argument's name by turns. The first and the last are text.
    pub pieces: Vec<String>,
}

/// A prompt split at its blanks, so that a client can fill it in without parsing it.
pub async fn open_pieces(proof: &Authorized<Read>) -> Result<PromptPieces> {
    if proof.kind() != ResourceType::Prompt {
        return Err(Error::NotFound);
    }
    let text = contents::text(proof.caller().db(), proof.org(), proof.id()).await?;
    Ok(PromptPieces { pieces: pieces(&text.unwrap_or_default()) })
}

/// Plain text and an argument's name by turns. The first and the last are text.
pub fn pieces(text: &str) -> Vec<String> {
    let (mut pieces, mut plain) = (Vec::new(), String::new());
    for stretch in text.split_inclusive("}}") {
        match blank_at_end(stretch) {
            Some((before, _)) if before.ends_with('\\') => {
                plain.extend([&before[..before.len() - 1], &stretch[before.len()..]]);
            }
            Some((before, name)) => {
                pieces.extend([std::mem::take(&mut plain) + before, name_of(name)])
            }
            None => plain.push_str(stretch),
        }
    }
    pieces.push(plain);
    pieces
}

/// The arguments' names, in the order in which they first appear.
pub fn arguments(text: &str) -> Vec<String> {
    pieces(text).into_iter().skip(1).step_by(2).unique().collect()
}

/// Fills the blanks in one pass, so a value that looks like one stays as it is. One without a
/// value stays a blank.
pub fn fill<'v>(text: &str, value_of: impl Fn(&str) -> Option<&'v str>) -> String {
    let mut filled = String::new();
    for (place, piece) in pieces(text).iter().enumerate() {
        match (place % 2 == 1).then(|| value_of(piece)) {
            None => filled.push_str(piece),
            Some(Some(value)) => filled.push_str(value),
            Some(None) => filled.extend(["{{", piece, "}}"]),
        }
    }
    filled
}

/// One name, however its accents and spaces were typed.
pub(crate) fn name_of(typed: &str) -> String {
    typed.split_whitespace().join(" ").nfc().collect()
}

pub(super) fn check(text: &str) -> Result<()> {
    if arguments(text).len() > MAX_ARGUMENTS {
        return Err(Error::invalid(format!("a prompt can have at most {MAX_ARGUMENTS} arguments")));
    }
    Ok(())
}

/// The text before the blank that `stretch` ends with, and the blank's name.
fn blank_at_end(stretch: &str) -> Option<(&str, &str)> {
    let (before, inner) = stretch.strip_suffix("}}")?.rsplit_once("{{")?;
    let name = inner.trim();
    // `${{ github.ref }}` and `style={{color: red}}`, but not a price such as `${{amount}}`.
    let is_code = (before.ends_with('$') && (name != inner || name.contains(['.', '('])))
        || (before.ends_with('=') && name.contains(':'))
        || name.starts_with(['#', '/', '!', '^', '&', '$', '@', '\''])
        || name.contains(|letter: char| letter.is_control() || SIGNS_OF_CODE.contains(letter));
    let is_name = !is_code && (1..=LONGEST_NAME).contains(&name.chars().count());
    is_name.then_some((before, name))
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
