//! Prompts, under names that a person can type and a client can keep.

use itertools::Itertools;
use serde_json::{Map, Value};
use sha2::{Digest, Sha256};
use viewshed_core::{Id, Refusal, ResourceType};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Result};

use crate::resources::{Content, OpenResource, prompt};

const LONGEST_WORDS: usize = 40;
/// A prompt may repeat a placeholder many times, which would multiply a large value.
const MAX_FILLED_BYTES: usize = 8 << 20;

pub struct ListedPrompt {
    pub name: String,
    pub title: String,
    pub description: String,
    pub arguments: Vec<String>,
}

pub struct FilledPrompt {
    pub description: String,
    pub text: String,
}

/// Words from the title, then a tag of the id. It depends on no other prompt, so it stays as
/// others come and go, and reveals none.
pub fn name(id: &Id, title: &str) -> String {
    format!("{}-{}", super::slug(title, LONGEST_WORDS).as_deref().unwrap_or("prompt"), tag(id))
}

fn tag(id: &Id) -> String {
    hex::encode(&Sha256::digest(id.as_str())[..5])
}

pub async fn list(caller: &Caller, cursor: Option<String>) -> Result<Page<ListedPrompt>> {
    let view = |OpenResource { item, content, .. }| ListedPrompt {
        name: name(&item.id, &item.name),
        title: item.name.into(),
        description: item.description,
        arguments: match content {
            Some(Content::Prompt { arguments, .. }) => arguments,
            _ => Vec::new(),
        },
    };
    super::shelf(caller, &[ResourceType::Prompt], cursor, view).await
}

pub async fn get(caller: &Caller, name: &str, given: Map<String, Value>) -> Result<FilledPrompt> {
    let opened = super::open(caller, &find(caller, name).ok_or(Error::NotFound)?).await?;
    let Some(Content::Prompt { text, arguments }) = opened.content else {
        return Err(super::no_content());
    };
    let as_text = |value: Value| match value {
        Value::String(text) => Some(text),
        Value::Null => None,
        other => Some(other.to_string()),
    };
    let values: foldhash::HashMap<String, String> = given
        .into_iter()
        .filter_map(|(name, value)| Some((prompt::name_of(&name), as_text(value)?)))
        .collect();
    let missing = arguments.iter().filter(|argument| !values.contains_key(*argument)).join(", ");
    if !missing.is_empty() {
        return Err(Error::invalid(format!("this prompt needs a value for: {missing}")));
    }
    let added = std::cell::Cell::new(0);
    let text = prompt::fill(&text, |argument| {
        let value = values.get(argument)?;
        added.set(added.get() + value.len());
        (added.get() <= MAX_FILLED_BYTES).then_some(value.as_str())
    });
    if added.get() > MAX_FILLED_BYTES {
        let detail = format!("filled in, the prompt is over {} MiB", MAX_FILLED_BYTES >> 20);
        return Err(Refusal::too_large(detail).into());
    }
    Ok(FilledPrompt { description: opened.item.description, text })
}

/// The tag decides, so a name from before a rename still works.
fn find(caller: &Caller, wanted: &str) -> Option<Id> {
    let (index, wanted_tag) = (caller.index(), wanted.rsplit_once('-')?.1);
    let visible = index.visible(caller.person(), Some(ResourceType::Prompt));
    let tagged = visible.unordered().filter(|prompt| tag(prompt.id()) == wanted_tag);
    let best = tagged.max_by_key(|prompt| name(prompt.id(), prompt.name()) == wanted);
    best.map(|prompt| prompt.id().clone())
}
