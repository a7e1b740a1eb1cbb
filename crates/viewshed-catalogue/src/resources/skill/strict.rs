//! A `SKILL.md` for clients that check its front matter against what they were told of it.
//!
//! A skill is stored as it was written, however loosely. Where a strict reader would refuse its
//! front matter, or might read another value in it, that is written out anew.

use itertools::Itertools;
use serde_json::{Map, Value};
use serde_norway::Value as Yaml;
use viewshed_kernel::Result;

use super::front_matter::{FrontMatter, fields, key_and_value};

const DEEPEST: usize = 16;

pub(crate) struct Strict {
    /// In the format's own alphabet.
    pub name: String,
    pub description: String,
    /// The other fields of the front matter.
    pub others: Map<String, Value>,
    pub text: String,
}

impl Strict {
    /// `title` is the resource's name.
    pub fn of(skill_md: String, title: &str) -> Result<Self> {
        let head = FrontMatter::parse(&skill_md)?;
        let (name, description) = (head.strict_name(title), head.description());
        let is_fence = |line: &&str| line.trim_end() == "---";
        let mut lines = skill_md.split_inclusive('\n');
        let opening: String =
            lines.by_ref().take_while_inclusive(|line| !line.contains("---")).collect();
        let yaml: String = lines.take_while_ref(|line| !is_fence(line)).collect();
        let fences = [opening.trim_start_matches('\u{feff}'), lines.next().unwrap_or_default()];

        let whole = read(&yaml);
        let is_plain =
            whole.as_ref().is_some_and(|all| all.values().all(|it| is_read_alike(it, &yaml)))
                && fences.iter().all(|fence| fence.trim_end_matches([' ', '\r', '\n']) == "---")
                && !(yaml.contains(is_disputed) || has_mark(&yaml, '!') || has_lone_return(&yaml));
        let mut others = whole.unwrap_or_else(|| read_each(&yaml));
        // A block of text ends with a line break, which is part of its value.
        let fits = |given: &str| {
            given.trim() == description && given.chars().count() <= FrontMatter::LONGEST_DESCRIPTION
        };
        match (others.remove("name"), others.remove("description")) {
            (Some(own), Some(Value::String(given))) if is_plain && own == name && fits(&given) => {
                return Ok(Self { name, description: given, others, text: skill_md });
            }
            _ => {}
        }

        let mut text = format!("---\nname: \"{name}\"\ndescription: {}\n", quoted(&description));
        text.extend(
            others.iter().map(|(key, value)| format!("{}: {}\n", quoted(key), quoted(value))),
        );
        text.extend(["---\n"].into_iter().chain(lines));
        Ok(Self { name, description, others, text })
    }
}

/// None if it has an anchor, whose aliases could multiply it.
fn read(yaml: &str) -> Option<Map<String, Value>> {
    let parsed = (!has_mark(yaml, '&')).then(|| serde_norway::from_str::<Yaml>(yaml).ok())??;
    match is_json(&parsed, DEEPEST).then(|| serde_json::to_value(parsed).ok())?? {
        Value::Object(fields) => Some(fields),
        _ => None,
    }
}

/// A field that is not YAML is the text that it is.
fn read_each(yaml: &str) -> Map<String, Value> {
    let as_text = |field: &[&str]| {
        let (key, value) = key_and_value(field[0])?;
        let value = [value].iter().chain(&field[1..]).map(|line| line.trim()).join(" ");
        Some(Map::from_iter([(key.to_owned(), value.trim().into())]))
    };
    let lines = yaml.lines().collect_vec();
    let each =
        fields(&lines).filter_map(|field| read(&field.join("\n")).or_else(|| as_text(field)));
    each.flatten().collect()
}

fn is_json(value: &Yaml, depth: usize) -> bool {
    let is_inner = |inner| depth > 0 && is_json(inner, depth - 1);
    match value {
        Yaml::Sequence(items) => items.iter().all(is_inner),
        Yaml::Mapping(fields) => {
            fields.iter().all(|(key, value)| key.is_string() && is_inner(value))
        }
        Yaml::Number(number) => number.is_finite(),
        Yaml::Tagged(_) => false,
        _ => true,
    }
}

/// Readers of YAML differ on what is a number, as in `010` and `0b1`.
fn is_read_alike(value: &Value, yaml: &str) -> bool {
    match value {
        Value::Array(items) => items.iter().all(|item| is_read_alike(item, yaml)),
        Value::Object(fields) => fields.values().all(|field| is_read_alike(field, yaml)),
        Value::Number(number) => !yaml.contains("0b") && yaml.contains(&number.to_string()),
        Value::String(text) if text.parse::<f64>().is_ok() => {
            ['"', '\''].iter().any(|quote| yaml.contains(&format!("{quote}{text}{quote}")))
        }
        _ => true,
    }
}

/// Whether `mark` may begin a node. It errs toward yes.
fn has_mark(yaml: &str, mark: char) -> bool {
    yaml.match_indices(mark).any(|(at, _)| {
        let before = yaml[..at].trim_end_matches([' ', '\t']);
        let follows_tag = before.rsplit([' ', '\t', '\n', '[', '{', ',']).next();
        let may_begin = before.is_empty()
            || before.ends_with(['\n', '\r', ':', '-', '[', '{', ',', '?'])
            || before.ends_with(is_disputed)
            || follows_tag.is_some_and(|word| word.contains('!'));
        may_begin && (mark == '!' || !yaml[at + 1..].starts_with(char::is_whitespace))
    })
}

fn has_lone_return(yaml: &str) -> bool {
    yaml.split("\r\n").any(|line| line.contains('\r'))
}

/// What some readers take for a line break, and others for text or a fault.
fn is_disputed(letter: char) -> bool {
    matches!(
        letter,
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}'
    )
}

/// JSON is YAML that every reader takes alike.
fn quoted(value: &(impl serde::Serialize + ?Sized)) -> String {
    let escaped = |letter: char| {
        if is_disputed(letter) { format!("\\u{:04x}", u32::from(letter)) } else { letter.into() }
    };
    serde_json::to_string(value).unwrap_or_default().chars().map(escaped).collect()
}
