//! How a source and its files are doing, for those who may write to its base.

use std::collections::BTreeMap;

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::Write;
use viewshed_kernel::inside::*;
use viewshed_kernel::page::foreign_cursor;
use viewshed_kernel::{Caller, Page, Paging, Result};
use viewshed_store::knowledge::source_items::{self, Item};
use viewshed_store::knowledge::sources::{self as stored, Source as Row};
use viewshed_store::{Db, jobs};

use super::{Address, SYNC, find, is_stale};
use crate::base::Base;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum SyncState {
    Queued,
    Syncing,
    Synced,
    Failed,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Source {
    pub id: Id,
    /// The host and the folder's path.
    pub name: String,
    pub url: String,
    pub tenant: String,
    pub client_id: String,
    pub interval_minutes: i64,
    pub state: SyncState,
    /// Why the last sync failed.
    pub error: Option<String>,
    /// When a sync last ran to its end.
    pub synced_at: Option<Timestamp>,
    /// No sync has succeeded for seven days, so its files are out of searches until one does.
    pub stale: bool,
    /// How many files have each outcome.
    pub files: BTreeMap<String, i64>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FileOutcome {
    /// Its path within the source.
    pub name: String,
    /// `indexed`, `pending`, `restricted`, `download_failed`, or the code that an upload would be
    /// refused with.
    pub outcome: String,
    pub detail: Option<String>,
}

impl Source {
    pub(super) async fn new(db: &Db, row: Row) -> Result<Self> {
        let job = jobs::get(db, &row.org, SYNC.name, std::slice::from_ref(&row.id)).await?.pop();
        let state = match job {
            Some(job) if job.lease.is_some() => SyncState::Syncing,
            Some(job) if job.due_at <= Timestamp::now() => SyncState::Queued,
            _ if row.error.is_some() => SyncState::Failed,
            _ => SyncState::Synced,
        };
        let files = source_items::tally(db, &row.org, &row.id).await?.into_iter().collect();
        let stale = is_stale(row.fresh_until, Timestamp::now());
        let Row { id, url, tenant, client_id, interval_minutes, error, synced_at, .. } = row;
        let name = Address::parse(&url).map(|address| address.to_string()).unwrap_or_default();
        Ok(Self {
            id,
            name,
            url,
            tenant,
            client_id,
            interval_minutes,
            state,
            error,
            synced_at,
            stale,
            files,
        })
    }
}

/// Oldest first.
pub async fn list(caller: &Caller, address: &str, paging: &Paging) -> Result<Page<Source>> {
    let window = paging.window::<(Timestamp, Id)>()?;
    let base = Base::<Write>::check(caller, address)?;
    let db = &caller.service().store().snapshot().await?;
    let rows = stored::of_base(db, caller.org(), base.key()).await?;
    let page = window.of_all(rows, |row| (row.created_at, row.id.clone()), |row| row);
    let items = page.items.iter().map(|row| Source::new(db, row.clone()));
    Ok(page.with_items(futures_util::future::try_join_all(items).await?))
}

pub async fn open(caller: &Caller, address: &str, id: &str) -> Result<Source> {
    let base = Base::<Write>::check(caller, address)?;
    let db = &caller.service().store().snapshot().await?;
    Source::new(db, find(db, caller.org(), &base, id).await?).await
}

/// What became of each file, by path.
pub async fn files(
    caller: &Caller,
    address: &str,
    id: &str,
    paging: &Paging,
) -> Result<Page<FileOutcome>> {
    let window = paging.window::<(String, String)>()?;
    let after = window.after.clone().unwrap_or_default();
    if after.0.contains('\0') || after.1.contains('\0') {
        return Err(foreign_cursor());
    }
    let (base, org, limit) =
        (Base::<Write>::check(caller, address)?, caller.org(), window.limit + 1);
    let db = &caller.service().store().snapshot().await?;
    let source = Source::new(db, find(db, org, &base, id).await?).await?;
    let rows = source_items::files(db, org, &source.id, after, window.skip, limit).await?;
    let key = |item: &Item| (item.path.clone().unwrap_or_default(), item.id.clone());
    let view = |item: Item| FileOutcome {
        name: item.path.unwrap_or_default(),
        outcome: item.outcome.unwrap_or_default(),
        detail: item.detail,
    };
    Ok(window.page(source.files.values().sum::<i64>() as usize, rows, key, view))
}
