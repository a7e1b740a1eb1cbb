use compact_str::CompactString;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::{
    Access, Id, Index, ResourceRef, ResourceSet, ResourceType, Sort, SortKey, Timestamp,
    check_text, limits,
};
use viewshed_kernel::inside::*;
use viewshed_kernel::page::foreign_cursor;
use viewshed_kernel::{Caller, Named, Page, Paging, Result};

/// An ordinary rule, in a list that shows them.
const RULE_BYTES: usize = 160;

#[derive(Clone, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct ResourceFilter {
    #[serde(rename = "type")]
    pub kind: Option<ResourceType>,
    /// A part of the name, ignoring case and accents.
    pub q: Option<String>,
    pub sort: Option<Sort>,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
pub struct ResourceItem {
    pub id: Id,
    #[serde(rename = "type")]
    pub kind: ResourceType,
    #[schema(value_type = String)]
    pub name: CompactString,
    pub description: String,
    pub owner: Option<Named>,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
    pub can: Can,
}

/// What the caller may do with a resource, besides reading it.
#[derive(Clone, Copy, Debug, Serialize, ToSchema)]
pub struct Can {
    pub edit: bool,
    pub share: bool,
}

impl ResourceItem {
    pub(crate) fn new(resource: ResourceRef, access: Access) -> Self {
        Self {
            id: resource.id().clone(),
            kind: resource.kind(),
            name: resource.name().into(),
            description: resource.description().into(),
            owner: resource.owner().map(Named::from),
            created_at: resource.created_at(),
            updated_at: resource.updated_at(),
            can: Can { edit: access.write, share: access.share },
        }
    }

    /// Shows the members of a set that the caller can see.
    pub(crate) fn viewer<'a>(
        index: &'a Index,
        caller: &Caller,
    ) -> impl Fn(ResourceRef) -> Self + use<'a> {
        let access = index.access_for(caller.person());
        move |resource| Self::new(resource, access(resource))
    }
}

impl ResourceFilter {
    /// Narrows `set` by name, then sorts, counts and pages it.
    pub(crate) fn page<'a, T>(
        &self,
        mut set: ResourceSet<'a>,
        paging: &Paging,
        view: impl FnMut(ResourceRef<'a>) -> T,
    ) -> Result<Page<T>> {
        let (mut window, sort) = (paging.window::<SortKey>()?, self.sort.unwrap_or_default());
        if window.after.as_ref().is_some_and(|after| after.sort() != sort) {
            return Err(foreign_cursor());
        }
        if let Some(text) = self.q.as_deref().filter(|text| !text.is_empty()) {
            check_text("q", text, limits::NAME)?;
            set.retain_named(text);
        }
        if window.may_end_early {
            let page = set.sorted(sort, window.after.as_ref()).skip(window.skip).take(window.limit);
            window.fit(page.map(|resource| resource.rule_count() * RULE_BYTES).collect::<Vec<_>>());
        }
        let sorted = set.sorted(sort, window.after.as_ref());
        Ok(window.cut(set.total(), sorted, |resource| resource.sort_key(sort), view))
    }
}

/// Everything that the caller can see, whatever their library says.
pub fn list(
    caller: &Caller,
    filter: &ResourceFilter,
    paging: &Paging,
) -> Result<Page<ResourceItem>> {
    let index = caller.index();
    filter.page(
        index.visible(caller.person(), filter.kind),
        paging,
        ResourceItem::viewer(&index, caller),
    )
}
