//! A skill that has no description of its own takes its `SKILL.md`'s.

use viewshed_core::{Resource, ResourceType};
use viewshed_kernel::access::{Locked, Write};
use viewshed_kernel::{Caller, Result};
use viewshed_store::contents;

use super::{FrontMatter, outlines};
use crate::resources::ResourceItem;

/// What `SKILL.md` says of itself before and after a save. Both are empty for any other type.
#[derive(Default)]
pub(crate) struct Blurb {
    before: String,
    after: String,
}

fn of(skill_md: Option<&str>) -> String {
    let head = skill_md.and_then(|text| FrontMatter::parse(text).ok());
    head.map(|head| head.description()).unwrap_or_default()
}

impl Blurb {
    pub fn of_new(kind: ResourceType, text: Option<&str>) -> Self {
        Self { before: String::new(), after: of(text.filter(|_| kind == ResourceType::Skill)) }
    }

    /// `text` is the new `SKILL.md`, if the save has one.
    pub async fn load(proof: &Locked<'_, Write>, text: Option<&str>) -> Result<Self> {
        if proof.kind() != ResourceType::Skill {
            return Ok(Self::default());
        }
        let stored = contents::text(proof.writer.db(), proof.org(), proof.id()).await?;
        Ok(Self { before: of(stored.as_deref()), after: of(text.or(stored.as_deref())) })
    }

    /// A description that was taken from the file follows the file.
    pub fn describe(self, resource: &mut Resource) {
        if resource.description.is_empty() || resource.description == self.before {
            resource.description = self.after;
        }
    }
}

/// For skills that have been stored without a description.
pub async fn describe_cards(caller: &Caller, cards: &mut [ResourceItem]) -> Result<()> {
    let is_bare =
        |card: &ResourceItem| card.kind == ResourceType::Skill && card.description.is_empty();
    let bare = cards.iter().filter(|card| is_bare(card)).map(|card| &card.id).collect();
    for outline in outlines(caller, bare).await? {
        if let Some(card) = cards.iter_mut().find(|card| card.id == outline.id) {
            card.description = outline.description;
        }
    }
    Ok(())
}
