//! Resources of one type to tick, with a search where there are many.

use askama::Template;
use viewshed_catalogue::resources;
use viewshed_catalogue::resources::ResourceFilter;
use viewshed_core::{Capability, ResourceType, Sort};
use viewshed_door::{Named, Paging};

use crate::{Page, Result};

/// How many are offered without a search.
const OFFERED: u32 = 8;

#[derive(Template)]
#[template(path = "resource/checklist.html")]
pub struct Checklist {
    page: Page,
    kind: ResourceType,
    /// The list that the ticked ids are sent in.
    field: &'static str,
    /// The key of the sentence under the list.
    hint: String,
    /// Each with whether it is ticked; the ticked ones first.
    choices: Vec<(Named, bool)>,
    has_more: bool,
}

impl Checklist {
    pub fn load(
        page: &Page,
        kind: ResourceType,
        field: &'static str,
        hint: impl Into<String>,
        ticked: &[Named],
    ) -> Result<Self> {
        let filter = ResourceFilter { kind: Some(kind), q: None, sort: Some(Sort::Newest) };
        let visible = resources::list(&page.caller, &filter, &Paging::first(OFFERED))?;
        let others = visible.items.iter().map(|item| Named::new(&item.id, &item.name));
        let others = others.filter(|named| !ticked.contains(named)).map(|named| (named, false));
        let choices: Vec<_> =
            ticked.iter().map(|named| (named.clone(), true)).chain(others).collect();
        let has_more = visible.total > choices.len();
        Ok(Self { page: page.clone(), kind, field, hint: hint.into(), choices, has_more })
    }

    fn may_create(&self) -> bool {
        self.page.holds(Capability::Create(self.kind))
    }
}
