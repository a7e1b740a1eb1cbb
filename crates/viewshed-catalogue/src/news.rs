//! What is newly shared with a person: what they can see now, less what they own and what they have
//! marked as seen. It reads no rule and no time of a change, so it tells of nothing that their own
//! lists do not show, and sharing writes nothing for it.

use foldhash::HashSet;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Change, Id, ResourceRef};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Page, Paging, Result};
use viewshed_store::news;

use crate::resources::{ResourceFilter, ResourceItem};
use crate::sharing::check_batch;

#[derive(Debug, Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewsSeen {
    /// Left out, it is everything that the caller can see.
    #[schema(max_items = 200)]
    pub ids: Option<Vec<Id>>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct NewsMarked {
    /// How many resources are now marked that were not.
    pub marked: usize,
}

pub async fn list(
    caller: &Caller,
    filter: &ResourceFilter,
    paging: &Paging,
) -> Result<Page<ResourceItem>> {
    let seen = news::seen(caller.db(), caller.org(), caller.person()).await?;
    let seen: HashSet<&str> = seen.split(' ').collect();
    let index = caller.index();
    let is_own = |it: ResourceRef| it.owner().is_some_and(|owner| owner.id == *caller.person());
    let mut set = index.visible(caller.person(), filter.kind);
    set.retain(|resource| !seen.contains(resource.id().as_str()) && !is_own(resource));
    filter.page(set, paging, ResourceItem::viewer(&index, caller))
}

/// An id that is hidden or missing is passed over. What the caller can no longer see is forgotten.
pub async fn mark_seen(caller: &Caller, NewsSeen { ids }: NewsSeen) -> Result<NewsMarked> {
    let ids = ids.as_ref().map(|ids| ids.iter().map(Id::as_str).collect_vec());
    check_batch(ids.as_deref().unwrap_or_default())?;
    let (org, person) = (caller.org(), caller.person());
    let writer = caller.write_shared(&[news::hold(org, person)]).await?;
    let before = news::seen(writer.db(), org, person).await?;
    let (after, marked) = {
        let (index, before) = (writer.index(), before.split(' ').collect::<HashSet<_>>());
        let visible = index.visible(person, None);
        let is_named = |id: &&str| ids.as_ref().is_none_or(|ids| ids.contains(id));
        let visible = visible.unordered().map(|resource| resource.id().as_str());
        let after = visible.filter(|id| before.contains(id) || is_named(id)).collect_vec();
        (after.join(" "), after.iter().filter(|id| !before.contains(*id)).count())
    };
    news::set_seen(writer.db(), org, person, after).await?;
    writer.commit().await?;
    Ok(NewsMarked { marked })
}

/// An import can use a removed person's id again.
pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    let removed = changes.iter().filter_map(|change| match change {
        Change::Person(person) if person.removed => Some(&person.id),
        _ => None,
    });
    let removed = removed.collect_vec();
    if !removed.is_empty() {
        news::clear_people(writer.db(), writer.org(), &removed).await?;
    }
    Ok(())
}
