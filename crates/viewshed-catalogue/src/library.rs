//! A person's own shelf. No use case writes to somebody else's.

use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{Choice, Id, LibraryState, ResourceType, Sort};
use viewshed_kernel::access::Read;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Page, Paging, Result};

use crate::resources::{ResourceFilter, ResourceItem};

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct LibraryFilter {
    /// `shelf` by default.
    pub state: Option<LibraryState>,
    #[serde(rename = "type")]
    pub kind: Option<ResourceType>,
    /// A part of the name, ignoring case and accents.
    pub q: Option<String>,
    pub sort: Option<Sort>,
}

/// The states that a person can ask for.
#[derive(Clone, Copy, Debug, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Placement {
    Shelf,
    Removed,
}

pub fn list(caller: &Caller, filter: LibraryFilter, paging: &Paging) -> Result<Page<ResourceItem>> {
    let LibraryFilter { state, kind, q, sort } = filter;
    let index = caller.index();
    let set = index.library(caller.person(), state.unwrap_or_default(), kind);
    ResourceFilter { kind, q, sort }.page(set, paging, ResourceItem::viewer(&index, caller))
}

/// Where a resource stands for the caller; none if it is hidden, missing or a knowledge base.
pub fn state_of(caller: &Caller, id: &Id) -> Option<LibraryState> {
    let index = caller.index();
    index.library_state(caller.person(), index.resource(id)?)
}

pub async fn place(caller: &Caller, id: &str, placement: Placement) -> Result<()> {
    let choice = match placement {
        Placement::Shelf => Choice::Added,
        Placement::Removed => Choice::Removed,
    };
    let writer = caller.write().await?;
    let proof = writer.authorize::<Read>(id)?;
    writer.edit(|draft| draft.shelve(caller.person(), proof.id(), choice))?;
    writer.commit().await
}
