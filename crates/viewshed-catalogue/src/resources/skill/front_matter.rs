//! The head of a `SKILL.md`, read as leniently as the clients that load skills read it.

use itertools::Itertools;
use serde::Deserialize;
use unicode_normalization::UnicodeNormalization;
use viewshed_core::{Refusal, check_line, limits};
use viewshed_kernel::Result;

use crate::shelf::slug;

/// Keeps the YAML parser's work small, whatever the nesting.
pub(super) const MAX_BYTES: usize = 16 << 10;
const LONGEST_FOLDER: usize = 64;

/// Other fields are passed over, so no alias in them is ever expanded.
#[derive(Debug, Deserialize)]
pub struct FrontMatter {
    name: Option<String>,
    description: Option<String>,
}

impl FrontMatter {
    /// The format's own limit.
    pub(super) const LONGEST_DESCRIPTION: usize = 1_024;

    pub fn parse(skill_md: &str) -> Result<Self> {
        Ok(Self::read(skill_md).map_err(|refusal| refusal.at("SKILL.md"))?)
    }

    pub(super) fn name_or(&self, title: &str) -> String {
        self.name.as_deref().map_or_else(|| self.folder(title), |name| name.trim().into())
    }

    /// Its name or else `title`, in the format's own alphabet.
    pub(super) fn strict_name(&self, title: &str) -> String {
        let mut names = self.name.as_deref().into_iter().chain([title]);
        names.find_map(|name| slug(name, LONGEST_FOLDER)).unwrap_or_else(|| "skill".into())
    }

    pub(super) fn description(&self) -> String {
        let letters = self.description.as_deref().unwrap_or_default().trim().chars();
        letters.filter(|letter| *letter != '\0').take(Self::LONGEST_DESCRIPTION).collect()
    }

    /// The skill's name or else `title`, as a folder that any system can make.
    pub(super) fn folder(&self, title: &str) -> String {
        let name: String = self.name.as_deref().unwrap_or(&title.to_lowercase()).nfc().collect();
        let is_gap = |c: char| c.is_whitespace() || c.is_control() || r#"/\:*?"<>|."#.contains(c);
        let words = name.split(is_gap).filter(|word| !word.is_empty()).join("-");
        if words.is_empty() { "skill".into() } else { words.chars().take(LONGEST_FOLDER).collect() }
    }

    fn read(skill_md: &str) -> Result<Self, Refusal> {
        let is_fence = |line: &str| line.trim_end() == "---";
        let text = skill_md.trim_start_matches('\u{feff}');
        let mut lines = text.lines().skip_while(|line| line.trim().is_empty());
        let opens = lines.next().is_some_and(|line| is_fence(line.trim_start()));
        if !opens || !lines.clone().any(is_fence) {
            return Err(Refusal::invalid(
                "it must start with its name and description between two --- lines",
            ));
        }
        let lines: Vec<_> = lines.take_while(|line| !is_fence(line)).collect();
        if lines.iter().map(|line| line.len() + 1).sum::<usize>() > MAX_BYTES {
            let detail = format!("the front matter is over {} KiB", MAX_BYTES >> 10);
            return Err(Refusal::invalid(detail));
        }
        let above = 1 + text.lines().take_while(|line| line.trim().is_empty()).count();
        let head = Self::of_yaml(&lines.join("\n")).or_else(|_| Self::of_fields(&lines, above))?;
        if head.description.as_deref().is_none_or(|text| text.trim().is_empty()) {
            return Err(Refusal::invalid(
                "it needs a line such as `description: What it does, and when to use it`",
            ));
        }
        head.name.iter().try_for_each(|name| check_line("name", name.trim(), limits::NAME))?;
        Ok(head)
    }

    fn of_yaml(yaml: &str) -> Result<Self, serde_norway::Error> {
        serde_norway::from_str(yaml)
    }

    /// Reads field by field, and takes a value that is not YAML as the text that it is, such as
    /// `Use when: …` or `[file] [tone]`. `above` counts the file's lines before these.
    fn of_fields(lines: &[&str], mut above: usize) -> Result<Self, Refusal> {
        let mut head = Self { name: None, description: None };
        for field in fields(lines) {
            let at_line =
                |line: usize, why: &str| Refusal::invalid(why).at(format!("line {}", above + line));
            let found = Self::of_yaml(&field.join("\n")).or_else(|error| {
                let text = key_and_value(field[0]).filter(|(_, value)| !value.is_empty());
                let (key, value) = text.ok_or_else(|| {
                    at_line(
                        error.location().map_or(1, |place| place.line()).clamp(1, field.len()),
                        "write it as `name: value`, indented with spaces, and put double quotes around a value that holds `: ` or starts with a symbol",
                    )
                })?;
                let value = [value].iter().chain(&field[1..]).map(|line| line.trim()).join(" ");
                let given = |wanted| (key == wanted).then(|| value.clone());
                Ok::<_, Refusal>(Self { name: given("name"), description: given("description") })
            })?;
            for (key, kept, value) in [
                ("name", &mut head.name, found.name),
                ("description", &mut head.description, found.description),
            ] {
                if value.is_some_and(|value| kept.replace(value).is_some()) {
                    return Err(at_line(1, &format!("{key} is given twice; keep one")));
                }
            }
            above += field.len();
        }
        Ok(head)
    }
}

/// The lines of each top-level field.
pub(super) fn fields<'a, 'b>(lines: &'a [&'b str]) -> impl Iterator<Item = &'a [&'b str]> {
    lines.chunk_by(|_, next| key_and_value(next).is_none())
}

/// The two halves of a line that starts a field.
pub(super) fn key_and_value(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once(':')?;
    let is_key = key.starts_with(char::is_alphanumeric)
        && key.trim_end().chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    is_key.then(|| (key.trim_end(), value.trim()))
}
