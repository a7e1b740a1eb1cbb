//! What an entry changed, in a few short lines.

use std::collections::{HashMap, HashSet};
use std::fmt::Display;

use itertools::Itertools;
use serde_json::Value;
use viewshed_core::{Id, Level, Target, Timestamp};
use viewshed_door::audit::{AuditEntry, PastRule, PastSharing};
use viewshed_identity::directory;
use viewshed_identity::directory::roles;

use crate::format::shorten;
use crate::{Page, standing};

/// The whole states are one click away.
const LONGEST_VALUE: usize = 80;
const NAMES_A_LINE: usize = 50;

pub(super) struct Line {
    pub icon: &'static str,
    pub text: String,
}

fn line(icon: &'static str, text: impl ToString) -> Line {
    Line { icon, text: text.to_string() }
}

pub(super) fn of_entry(page: &Page, entry: &AuditEntry) -> Vec<Line> {
    let (before, after) = (&entry.before, &entry.after);
    let sharing = |state| PastSharing::of(&page.caller, state);
    if let Some(new) = sharing(after) {
        let mut lines = of_sharing(page, entry.at, sharing(before).as_ref(), &new);
        if !before.is_null() {
            lines.extend(of_field(page, "name", &before["name"], &after["name"]));
        }
        return lines;
    }
    if entry.action == "store.restored" {
        return of_restore(page, after);
    }
    if entry.action == "deny.inherited" {
        let earlier =
            after["from"].as_str().map(|id| name_of(page, "person", id).unwrap_or(id.into()));
        return vec![line(
            "hidden",
            page.t("audit-inherited").with("name", earlier.unwrap_or_default()),
        )];
    }
    if matches!(entry.action.as_str(), "standing_deny.created" | "standing_deny.deleted") {
        let state = if after.is_null() { before } else { after };
        return Vec::from_iter(standing::recorded(page, state).map(|text| line("hidden", text)));
    }
    if entry.action == "agent.address_cleared" {
        return vec![line("minus", page.t("audit-address-cleared"))];
    }
    let fields: Vec<&str> = match (before.as_object(), after.as_object()) {
        (Some(old), Some(new)) => old.keys().chain(new.keys()).map(String::as_str).collect(),
        // Of a new record, only what gives it power.
        (None, Some(_)) => vec!["capabilities", "roles"],
        (_, None) => Vec::new(),
    };
    let changed = |field| of_field(page, field, &before[field], &after[field]);
    // `past` holds hashes, which say nothing to a reader.
    fields.into_iter().filter(|field| *field != "past").unique().flat_map(changed).collect()
}

pub(super) fn of_sharing(
    page: &Page,
    at: Timestamp,
    before: Option<&PastSharing>,
    after: &PastSharing,
) -> Vec<Line> {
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
    let is_pushed = |rule: &PastRule| rule.pushed && after.kind.is_shelvable();
    let was_pushed: HashMap<_, _> =
        allowed.iter().map(|rule| (&rule.target, is_pushed(rule))).collect();
    let went = |from: Option<bool>, to: bool| {
        let did = |rule: &&PastRule| {
            was_pushed.get(&rule.target).copied() == from && is_pushed(rule) == to
        };
        after.allow.iter().filter(did).collect()
    };
    let (ended, removed) = (only_in(allowed, &after.allow).into_iter())
        .partition(|rule| rule.until.is_some_and(|end| end <= at));
    for (icon, key, rules) in [
        ("library", "history-allowed-pushed", went(None, true)),
        ("plus", "history-allowed", went(None, false)),
        ("minus", "history-unallowed", removed),
        ("clock", "history-ended", ended),
        ("library", "history-pushed", went(Some(false), true)),
        ("inbox", "history-offered", went(Some(true), false)),
        ("hidden", "hidden-from-names", only_in(&after.deny, denied)),
        ("eye", "history-undenied", only_in(denied, &after.deny)),
    ] {
        if !rules.is_empty() {
            let names = listed(page, rules.iter().map(|rule| rule_name(page, rule)));
            lines.push(line(icon, page.t(key).with("names", names)));
        }
    }
    lines.extend(of_ends(page, allowed, &after.allow));
    lines
}

/// One line for each end that allow rules were given.
fn of_ends(page: &Page, before: &[PastRule], after: &[PastRule]) -> Vec<Line> {
    let old: HashMap<_, _> = before.iter().map(|rule| (&rule.target, rule.until)).collect();
    let moved = after.iter().filter(|rule| old.get(&rule.target).copied().flatten() != rule.until);
    let moved = moved.sorted_by_key(|rule| rule.until).collect_vec();
    let describe = |rules: &[&PastRule]| {
        let message = match rules[0].until {
            Some(end) => page.t("history-ends").with("time", page.date_time(&end)),
            None => page.t("history-endless"),
        };
        let names = listed(page, rules.iter().map(|rule| rule_name(page, rule)));
        line("clock", message.with("names", names))
    };
    moved.chunk_by(|one, other| one.until == other.until).map(describe).collect()
}

fn only_in<'a>(rules: &'a [PastRule], others: &[PastRule]) -> Vec<&'a PastRule> {
    let others: HashSet<_> = others.iter().map(|rule| &rule.target).collect();
    rules.iter().filter(|rule| !others.contains(&rule.target)).collect()
}

fn rule_name(page: &Page, rule: &PastRule) -> String {
    page.target_name(&rule.target, &rule.name, rule.deleted)
}

fn listed(page: &Page, names: impl ExactSizeIterator<Item: Display>) -> String {
    let more = names.len().saturating_sub(NAMES_A_LINE);
    let shown = names.take(NAMES_A_LINE).join(", ");
    page.t("names-and-more").with("names", shown).count(more).to_string()
}

fn of_restore(page: &Page, state: &Value) -> Vec<Line> {
    let taken_at = state["backup_taken_at"].as_str().and_then(|at| at.parse::<Timestamp>().ok());
    let went_back =
        taken_at.map(|at| page.t("audit-restored-to").with("time", page.date_time(&at)));
    let moved = (state["moved"] == true).then(|| page.t("audit-restored-moved"));
    let ended = state.as_object().into_iter().flatten().filter_map(|(what, count)| {
        let (count, key) =
            (count.as_u64().filter(|&count| count > 0)?, format!("audit-restored-{what}"));
        let text = page.language.has(&key).then(|| page.t(key).count(count).to_string());
        Some(line("minus", text.unwrap_or_else(|| format!("{what}: {count}"))))
    });
    let went_back = went_back.map(|text| line("clock", text));
    went_back.into_iter().chain(moved.map(|text| line("check", text))).chain(ended).collect()
}

fn of_field(page: &Page, field: &str, old: &Value, new: &Value) -> Vec<Line> {
    if old == new {
        return Vec::new();
    }
    let key = format!("audit-field-{field}");
    let label = if page.language.has(&key) { page.t(key).to_string() } else { field.into() };
    let shown = |value: &Value| shorten(in_words(page, field, value), LONGEST_VALUE);
    let (Some(old_items), Some(new_items)) = (items(old, new), items(new, old)) else {
        return vec![line("edit", format!("{label}: {} → {}", shown(old), shown(new)))];
    };
    let only_in = |icon, key, items: &[Value], others: &[Value]| {
        let others: HashSet<&Value> = others.iter().collect();
        let items = items.iter().filter(|item| !others.contains(item)).collect_vec();
        let names = (!items.is_empty()).then(|| listed(page, items.into_iter().map(shown)))?;
        Some(line(icon, page.t(key).with("field", &label).with("names", names)))
    };
    let added = only_in("plus", "audit-added", new_items, old_items);
    added.into_iter().chain(only_in("minus", "audit-removed", old_items, new_items)).collect()
}

/// A list's items. A field that one state lacks is an empty list if it is a list in the `other`.
fn items<'a>(value: &'a Value, other: &Value) -> Option<&'a [Value]> {
    match value {
        Value::Array(items) => Some(items),
        Value::Null if other.is_array() => Some(&[]),
        _ => None,
    }
}

fn in_words(page: &Page, field: &str, value: &Value) -> String {
    match value {
        Value::Bool(yes) => page.t(if *yes { "audit-yes" } else { "audit-no" }).to_string(),
        Value::String(text) if !text.is_empty() => {
            name_of(page, field, text).unwrap_or_else(|| text.clone())
        }
        Value::Null | Value::String(_) => page.t("none").to_string(),
        Value::Object(_) => (serde_json::from_value::<Target>(value.clone()).ok())
            .and_then(|target| directory::named(&page.caller, &target))
            .map_or_else(|| value.to_string(), |named| named.name.to_string()),
        Value::Number(_) | Value::Array(_) => value.to_string(),
    }
}

fn name_of(page: &Page, field: &str, id: &str) -> Option<String> {
    let target = match field {
        "department" => Target::Department,
        "person" => Target::Person,
        "groups" => Target::Group,
        "roles" => return Some(roles::get(&page.caller, id).ok()?.name),
        "ends_at" => return Some(page.date_time(&id.parse().ok()?)),
        "capabilities" => return capability_name(page, id),
        _ => return None,
    };
    Some(directory::named(&page.caller, &target(Id::new(id).ok()?))?.name.to_string())
}

/// As the role's page words it, and as the API spells it.
fn capability_name(page: &Page, capability: &str) -> Option<String> {
    let (noun, verb) = capability.split_once('.')?;
    let known = |key: String| page.language.has(&key).then(|| page.t(key));
    let words = known(format!("capability-{noun}-{verb}")).or_else(|| {
        let (kind, verb) = (known(format!("type-{noun}"))?, known(format!("capability-{verb}"))?);
        Some(page.t("capability-of").with("type", kind).with("verb", verb))
    })?;
    Some(format!("{words} ({capability})"))
}
