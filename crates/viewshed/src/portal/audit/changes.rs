//! What an entry changed, in a few short lines.

use itertools::Itertools;
use serde_json::Value;
use viewshed_core::{Id, Level, Target};
use viewshed_service::audit::{AuditEntry, PastRule, PastSharing, SharingChange};
use viewshed_service::directory;

use crate::portal::Page;
use crate::portal::format::shorten;

/// The whole states are one click away.
const LONGEST_VALUE: usize = 80;

pub(super) struct Line {
    pub icon: &'static str,
    pub text: String,
}

fn line(icon: &'static str, text: impl ToString) -> Line {
    Line { icon, text: text.to_string() }
}

pub(super) fn of_history(page: &Page, change: &SharingChange) -> Vec<Line> {
    of_sharing(page, change.before.as_ref(), &change.after)
}

pub(super) fn of_entry(page: &Page, entry: &AuditEntry) -> Vec<Line> {
    let sharing = |state| PastSharing::of(&page.caller, state);
    match sharing(&entry.after) {
        Some(after) => {
            let mut lines = of_sharing(page, sharing(&entry.before).as_ref(), &after);
            lines.extend(of_field(page, "name", &entry.before["name"], &entry.after["name"]));
            lines
        }
        None => {
            let fields = entry.before.as_object().zip(entry.after.as_object());
            let names = fields.into_iter().flat_map(|(old, new)| old.keys().chain(new.keys()));
            let changed = |name: &String| {
                let field =
                    |state: &Value| state.get(name).cloned().unwrap_or(Value::Array(vec![]));
                of_field(page, name, &field(&entry.before), &field(&entry.after))
            };
            names.unique().filter_map(changed).collect()
        }
    }
}

fn of_sharing(page: &Page, before: Option<&PastSharing>, after: &PastSharing) -> Vec<Line> {
    let mut lines = Vec::new();
    if before.is_none_or(|before| before.owner != after.owner) {
        lines.push(match &after.owner {
            Some(owner) => line("person", page.t("history-owner").with("name", &owner.name)),
            None => line("person", page.t("no-owner")),
        });
    }
    if before.is_none_or(|before| before.level != after.level) {
        lines.push(match after.level {
            Level::Everyone => line("globe", page.t("level-everyone")),
            Level::Restricted => line("group", page.t("level-restricted")),
            Level::Private if after.owner.is_none() => line("lock", page.t("level-nobody")),
            Level::Private => line("lock", page.t("level-private-other")),
        });
    }
    let (allowed, denied) = before.map_or((&[][..], &[][..]), |old| (&old.allow, &old.deny));
    let turned = |pushed: bool| {
        let was_other = |rule: &PastRule| {
            allowed.iter().any(|old| old.target == rule.target && old.pushed != pushed)
        };
        after.allow.iter().filter(|rule| rule.pushed == pushed && was_other(rule)).collect()
    };
    for (icon, key, rules) in [
        ("plus", "history-allowed", only_in(&after.allow, allowed)),
        ("minus", "history-unallowed", only_in(allowed, &after.allow)),
        ("library", "history-pushed", turned(true)),
        ("inbox", "history-offered", turned(false)),
        ("hidden", "hidden-from-names", only_in(&after.deny, denied)),
        ("eye", "history-undenied", only_in(denied, &after.deny)),
    ] {
        if !rules.is_empty() {
            let names = rules.iter().map(|rule| &rule.name).join(", ");
            lines.push(line(icon, page.t(key).with("names", names)));
        }
    }
    lines
}

fn only_in<'a>(rules: &'a [PastRule], others: &[PastRule]) -> Vec<&'a PastRule> {
    rules.iter().filter(|rule| others.iter().all(|other| other.target != rule.target)).collect()
}

fn of_field(page: &Page, name: &str, old: &Value, new: &Value) -> Option<Line> {
    if old == new || (old.is_null() && name == "name") {
        return None;
    }
    let key = format!("audit-field-{name}");
    let label = if page.language.has(&key) { page.t(key).to_string() } else { name.into() };
    let shown = |value| shorten(in_words(page, name, value), LONGEST_VALUE);
    Some(line("edit", format!("{label}: {} → {}", shown(old), shown(new))))
}

fn in_words(page: &Page, field: &str, value: &Value) -> String {
    let name_of = |id: &str| {
        let target = match field {
            "department" => Target::Department,
            "groups" => Target::Group,
            _ => return None,
        };
        Some(directory::named(&page.caller, &target(Id::new(id).ok()?))?.name.to_string())
    };
    match value {
        Value::Bool(yes) => page.t(if *yes { "audit-yes" } else { "audit-no" }).to_string(),
        Value::String(text) => name_of(text).unwrap_or_else(|| text.clone()),
        Value::Array(items) if !items.is_empty() => {
            items.iter().map(|item| in_words(page, field, item)).join(", ")
        }
        Value::Null | Value::Array(_) => page.t("none").to_string(),
        Value::Number(_) | Value::Object(_) => value.to_string(),
    }
}
