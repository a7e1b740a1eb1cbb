//! An approval's card: what exactly would be sent, and what came of it.

use askama::Template;
use itertools::Itertools;
use serde_json::Value;
use serde_json::value::RawValue;
use viewshed_agents::ApprovalState as State;
use viewshed_agents::apps::accounts::AppAccount;
use viewshed_agents::runs::approvals::{Approval, ApprovalKind, Read, ReadKind};

use super::clock::Clock;
use super::thread::room::Room;
use crate::Page;
use crate::format::{shorten, word};

/// Characters of an app's answer that the card shows.
const RESULT_SHOWN: usize = 10_000;
/// Deeply nested JSON, which indenting would make longer than this many times, is not indented.
const MAX_GROWTH: usize = 6;

#[derive(Template)]
#[template(path = "chat/approval.html")]
pub struct Card<'a> {
    page: &'a Page,
    clock: &'a Clock<'a>,
    pub approval: &'a Approval,
    /// Where the person must first connect.
    account: Option<&'a AppAccount>,
    /// The page had no room for its arguments and result. Nothing unseen can be approved.
    is_cut: bool,
    /// Its step says what it is, so only the call and its outcome are drawn.
    is_in_step: bool,
}

impl<'a> Card<'a> {
    pub fn new(
        page: &'a Page,
        clock: &'a Clock<'a>,
        approval: &'a Approval,
        accounts: &'a [AppAccount],
        room: &Room,
    ) -> Self {
        let app = approval.app.as_ref().filter(|_| approval.connect);
        let account =
            accounts.iter().find(|account| app.is_some_and(|app| app.id == account.app.id));
        Self {
            page,
            clock,
            approval,
            account,
            is_cut: room.is_cut(&approval.id),
            is_in_step: false,
        }
    }

    pub fn within_step(self) -> Self {
        Self { is_in_step: true, ..self }
    }

    /// Drops the arguments and the result if there is no room for them.
    pub fn fit(approval: &mut Approval, room: &mut Room) {
        let length =
            |json: &Option<Box<RawValue>>| json.as_ref().map_or(0, |json| json.get().len());
        if !room.take(&approval.id, 2 * length(&approval.arguments) + length(&approval.result)) {
            (approval.arguments, approval.result) = (None, None);
        }
    }

    fn is_pending(&self) -> bool {
        self.approval.state == State::Pending
    }

    fn is_waiting(&self) -> bool {
        self.is_pending() || self.approval.connect
    }

    fn is_memory(&self) -> bool {
        matches!(self.approval.kind, ApprovalKind::Memory)
    }

    /// Whether a call that was made unasked is drawn unfolded.
    pub fn is_open(&self) -> bool {
        matches!(self.approval.state, State::Failed | State::Unknown)
            || self.page.param("whole") == self.approval.id.as_str()
    }

    /// The start of the keys that differ by kind.
    fn family(&self) -> &'static str {
        if self.is_memory() { "remember" } else { "approval" }
    }

    fn heading(&self) -> String {
        match self.approval.state {
            _ if self.approval.connect => self.page.t("approval-connect"),
            State::Succeeded if self.is_memory() => self.page.t("remember-done"),
            state => self.page.of("approval-state", word(&state)),
        }
        .to_string()
    }

    /// Connecting comes first, where it is needed.
    fn approve_tone(&self) -> &'static str {
        if self.approval.connect { "" } else { "primary" }
    }

    fn name_of(&self, read: &Read) -> String {
        match (&read.kind, &read.name) {
            (ReadKind::Memory, _) => self.page.t("approval-read-memory").to_string(),
            (ReadKind::Attachment, _) => self.page.t("approval-read-attachment").to_string(),
            (_, Some(name)) => name.clone(),
            (_, None) => self.page.t("approval-read-other").to_string(),
        }
    }

    /// The words that would be remembered.
    fn statement(&self) -> Option<String> {
        let arguments = parsed(self.approval.arguments.as_deref().filter(|_| self.is_memory()));
        arguments["text"].as_str().map(reveal)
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
            other => reveal(&laid_out(other)),
        };
        let arguments = parsed(self.approval.arguments.as_deref());
        let arguments = arguments.as_object().into_iter().flatten();
        arguments.map(|(name, value)| (reveal(name), text(value))).collect()
    }

    fn json(&self) -> String {
        reveal(&laid_out(&parsed(self.approval.arguments.as_deref())))
    }

    /// The text of an MCP result, or the whole of one that has none.
    fn result(&self) -> Option<String> {
        let result = parsed(Some(self.approval.result.as_deref()?));
        let parts = result["content"].as_array().into_iter().flatten();
        let text = parts.filter_map(|part| part["text"].as_str()).join("\n\n");
        let text = if text.is_empty() { laid_out(&result) } else { text };
        Some(shorten(text, RESULT_SHOWN))
    }
}

fn symbol(read: &Read) -> &'static str {
    match read.kind {
        ReadKind::KnowledgeBase => "knowledge_base",
        ReadKind::Skill => "skill",
        ReadKind::App => "connected_app",
        ReadKind::Memory => "memory",
        ReadKind::Attachment => "attach",
    }
}

fn parsed(json: Option<&RawValue>) -> Value {
    let json = json.map_or("null", RawValue::get);
    // It was read as a value before it was stored. Were it not one, it would be shown as it is.
    serde_json::from_str(json).unwrap_or_else(|_| serde_json::json!({"": json}))
}

fn laid_out(value: &Value) -> String {
    let (compact, indented) = (value.to_string(), format!("{value:#}"));
    if indented.len() > MAX_GROWTH * compact.len() { compact } else { indented }
}

/// Spells out characters that draw nothing or reorder their neighbours, since a person must see
/// all that they approve.
pub(super) fn reveal(text: &str) -> String {
    let shown = |letter: char| {
        if letter == ' ' || letter.is_ascii_graphic() {
            return letter.into();
        }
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
