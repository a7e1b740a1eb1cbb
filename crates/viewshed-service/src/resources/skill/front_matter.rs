use serde::Deserialize;
use viewshed_core::{Refusal, check_text};

use crate::Result;

/// Keeps the YAML parser's work small, whatever the nesting.
const MAX_BYTES: usize = 16 << 10;

/// The head of a `SKILL.md`. Fields that only some clients know are let through.
#[derive(Debug, Deserialize)]
pub struct FrontMatter {
    pub name: String,
    pub description: String,
    compatibility: Option<String>,
}

impl FrontMatter {
    pub fn parse(skill_md: &str) -> Result<Self> {
        Ok(Self::read(skill_md).map_err(|refusal| refusal.at("SKILL.md"))?)
    }

    fn read(skill_md: &str) -> Result<Self, Refusal> {
        let is_fence = |line: &&str| line.trim_end() == "---";
        let mut lines = skill_md.trim_start_matches('\u{feff}').trim_start().lines();
        let opens = lines.next().is_some_and(|line| is_fence(&line));
        if !opens || !lines.clone().any(|line| is_fence(&line)) {
            return Err(Refusal::invalid(
                "it must start with its name and description between two --- lines",
            ));
        }
        // The leading break keeps YAML's line numbers the same as the file's.
        let yaml = lines
            .take_while(|line| !is_fence(line))
            .fold(String::new(), |yaml, line| yaml + "\n" + line);
        if yaml.len() > MAX_BYTES {
            return Err(Refusal::invalid(format!(
                "the front matter is over {} KiB",
                MAX_BYTES >> 10
            )));
        }
        let head: Self =
            serde_norway::from_str(&yaml).map_err(|error| Refusal::invalid(error.to_string()))?;

        let is_word = |word: &str| {
            !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase() || b.is_ascii_digit())
        };
        if head.name.len() > 64 || !head.name.split('-').all(is_word) {
            return Err(Refusal::invalid(
                "name must be 1 to 64 lower-case letters, digits and single inner hyphens",
            ));
        }
        if head.description.trim().is_empty() {
            return Err(Refusal::invalid("description is empty"));
        }
        check_text("description", &head.description, 1024)?;
        check_text("compatibility", head.compatibility.as_deref().unwrap_or_default(), 500)?;
        Ok(head)
    }
}
