//! What is newly shared with a person: what they can see now, less what they own and what they have
//! marked as seen. It depends on no rule and no time of a change, so it tells of nothing that their
//! own lists do not show, and sharing writes nothing for it.

use itertools::Itertools;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Change, Id, Lacking, Marking, RosterTexts};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Page, Paging, Result};
use viewshed_store::{Db, news};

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
    let (db, org, person) = (caller.db(), caller.org(), caller.person());
    // If the person marks everything meanwhile, the rosters of the row that was read may go.
    for _ in 0..3 {
        let seen = news::seen(db, org, person).await?;
        let page = with_rosters(db, org, |texts| {
            let index = caller.index();
            let set = index.news(person, filter.kind, &seen, texts)?;
            Ok(filter.page(set, paging, ResourceItem::viewer(&index, caller)))
        });
        if let Some(page) = page.await? {
            return page;
        }
    }
    Err(roster_gone())
}

/// An id that is hidden or missing is passed over. What the caller can no longer see is forgotten.
pub async fn mark_seen(caller: &Caller, NewsSeen { ids }: NewsSeen) -> Result<NewsMarked> {
    let ids = ids.as_ref().map(|ids| ids.iter().map(Id::as_str).collect_vec());
    check_batch(ids.as_deref().unwrap_or_default())?;
    let (org, person) = (caller.org(), caller.person());
    let writer = caller.write_shared(&[news::hold(org)]).await?;
    let db = writer.db();
    let before = news::seen(db, org, person).await?;
    let marking = if let Some(ids) = &ids {
        with_rosters(db, org, |texts| writer.index().mark_seen(person, ids, &before, texts)).await?
    } else {
        let audiences = writer.index().roster_audiences(person);
        let latest = news::latest_rosters(db, org, &audiences).await?;
        let mark =
            |texts: &RosterTexts| writer.index().mark_all_seen(person, &latest, &before, texts);
        with_rosters(db, org, mark).await?
    };
    let Marking { seen, marked, new_rosters } = marking.ok_or_else(roster_gone)?;
    news::add_rosters(db, org, new_rosters).await?;
    news::set_seen(db, org, person, &before, seen).await?;
    writer.commit().await?;
    Ok(NewsMarked { marked })
}

/// Fetches the rosters that `attempt` lacks until it has them all. None if one is gone.
async fn with_rosters<T>(
    db: &Db,
    org: &Id,
    attempt: impl Fn(&RosterTexts) -> std::result::Result<T, Lacking>,
) -> Result<Option<T>> {
    let mut texts = RosterTexts::new();
    loop {
        let lacking = match attempt(&texts) {
            Ok(answer) => return Ok(Some(answer)),
            Err(Lacking(lacking)) => lacking,
        };
        texts.extend(news::rosters(db, org, &lacking).await?);
        if !lacking.iter().all(|id| texts.contains_key(id)) {
            return Ok(None);
        }
    }
}

fn roster_gone() -> Error {
    anyhow::anyhow!("a person's news names a roster that is not stored").into()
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
