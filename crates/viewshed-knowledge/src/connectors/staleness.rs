//! A source that has long had no successful sync leaves searches until its next one. Its documents
//! and their citations stay, so nothing is fetched again.

use std::time::Duration;

use futures_util::FutureExt;
use viewshed_core::Timestamp;
use viewshed_kernel::access::{Read, SharedWriter};
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Caller, Operator, Result};
use viewshed_store::knowledge::documents::{self, Document};
use viewshed_store::knowledge::log::{self, Entry};
use viewshed_store::knowledge::sources::{self, Source};

use crate::base::{Base, write_for};
use crate::documents::filing;

const FRESH_FOR: Duration = Duration::from_hours(7 * 24);

/// A search drops a stale source's passages by itself. This keeps them from taking up its places.
/// It is apart from the syncs, which may be busy for hours.
pub(crate) static STALENESS: Kind = Kind {
    name: "staleness",
    places: 2,
    places_per_lane: 1,
    run: |operator, job| run(operator, job).boxed(),
};

/// Until when a source is fresh that was attached or synced at `moment`.
pub(super) fn fresh_from(moment: Timestamp) -> Timestamp {
    moment + FRESH_FOR
}

pub(crate) fn is_stale(fresh_until: Timestamp, now: Timestamp) -> bool {
    fresh_until <= now
}

/// Whether any of a base's files are out of searches for that reason. Any reader may know.
pub async fn has_stale_source(caller: &Caller, address: &str) -> Result<bool> {
    let base = Base::<Read>::check(caller, address)?;
    let all = sources::of_base(caller.db(), caller.org(), base.key()).await?;
    Ok(all.iter().any(|source| is_stale(source.fresh_until, Timestamp::now())))
}

async fn run(operator: Operator, job: Job) -> Result<Next> {
    let writer = write_for(&operator).await?;
    if let Some(source) = sources::of_job(writer.db(), writer.org(), job.id()).await? {
        save(&writer, source).await?;
    }
    writer.commit().await.map(|()| Next::Done)
}

/// Saves a source, and takes its passages out of the search indexes or puts them back if that is due.
pub(super) async fn save(writer: &SharedWriter, source: Source) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let withheld = is_stale(source.fresh_until, writer.now());
    if withheld != source.withheld {
        let entry = |document: &Document| {
            if withheld {
                Entry::Removed(document.edition.clone())
            } else {
                filing::added(document)
            }
        };
        let entries = documents::of_source(db, org, &source.id).await?.iter().map(entry).collect();
        log::append(db, org, entries).await?;
    }
    if !withheld {
        writer.schedule(&STALENESS, &source.id, org, source.fresh_until).await?;
    }
    Ok(sources::put(db, &Source { withheld, ..source }).await?)
}
