//! An approval's card: what exactly would be sent, and what came of it.

use askama::Template;
use itertools::Itertools;
use serde_json::{Value, json};
use viewshed_service::agents::ApprovalState as State;
use viewshed_service::agents::approvals::Approval;

use super::clock::Clock;
use crate::portal::Page;
use crate::portal::format::shorten;

/// Characters of an app's answer that the card shows.
const RESULT_SHOWN: usize = 10_000;

#[derive(Template)]
#[template(path = "chat/approval.html")]
pub struct Card<'a> {
    pub page: &'a Page,
    pub clock: &'a Clock<'a>,
    pub approval: &'a Approval,
}

impl Card<'_> {
    fn is_pending(&self) -> bool {
        self.approval.state == State::Pending
    }

    fn tone(&self) -> &'static str {
        match self.approval.state {
            State::Pending | State::Approved | State::Succeeded => "accent",
            State::Failed => "danger",
            State::Unknown => "warning",
            State::Denied | State::Expired | State::Cancelled => "",
        }
    }

    fn arguments(&self) -> Vec<(String, String)> {
        let text = |value: &Value| match value {
            Value::String(text) if !text.trim().is_empty() => reveal(text),
            other => reveal(&format!("{other:#}")),
        };
        let arguments = self.approval.arguments.iter().flatten();
        arguments.map(|(name, value)| (reveal(name), text(value))).collect()
    }

    fn json(&self) -> String {
        reveal(&format!("{:#}", json!(self.approval.arguments)))
    }

    /// The text of an MCP result, or the whole of one that has none.
    fn result(&self) -> Option<String> {
        let result = self.approval.result.as_ref()?;
        let parts = result["content"].as_array().into_iter().flatten();
        let text = parts.filter_map(|part| part["text"].as_str()).join("\n\n");
        let text = if text.is_empty() { format!("{result:#}") } else { text };
        Some(shorten(text, RESULT_SHOWN))
    }
}

/// Spells out characters that draw nothing or reorder their neighbours, since a person must see
/// all that they approve.
fn reveal(text: &str) -> String {
    let shown = |letter: char| {
        // After a letter, `escape_debug` leaves accents alone and escapes what cannot be printed.
        let is_unprintable = format!("a{letter}").escape_debug().to_string().starts_with("a\\u");
        let is_selector = matches!(letter, '\u{fe00}'..='\u{fe0e}' | '\u{e0100}'..='\u{e01ef}');
        if is_unprintable || is_selector || letter == '\0' {
            letter.escape_unicode().to_string()
        } else {
            letter.into()
        }
    };
    text.chars().map(shown).collect()
}

#[cfg(test)]
mod tests {
    use super::reveal;

    #[test]
    fn unseen_characters_are_spelt_out_and_accents_stay() {
        assert_eq!(reveal("a\u{202e}b\u{200b}\u{e0041}"), r"a\u{202e}b\u{200b}\u{e0041}");
        let ordinary = "Vie\u{323}\u{302}t \"đồng\"\n日本 👍";
        assert_eq!(reveal(ordinary), ordinary);
    }
}
