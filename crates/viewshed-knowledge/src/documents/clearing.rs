//! Deleting the editions that readers no longer see, or never saw.

use std::time::Duration;

use futures_util::FutureExt;
use viewshed_core::Timestamp;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Operator, Result};
use viewshed_store::knowledge::editions::{self, Discarded, PART_BYTES, PASSAGES_AT_A_TIME};

/// A staged edition that is not written to for this long was cut off, or refused at its end.
const ABANDONED_AFTER: Duration = Duration::from_mins(5);

/// One job for each organisation, under its id.
pub(crate) static CLEARING: Kind = Kind {
    name: "document_clearing",
    places: 2,
    places_per_lane: 1,
    run: |operator, job| run(operator, job).boxed(),
};

/// Whether this much can be written or deleted within one short transaction.
pub(super) fn is_little(passages: i64, bytes: i64) -> bool {
    passages <= PASSAGES_AT_A_TIME as i64 && bytes <= PART_BYTES as i64
}

/// Deletes a little at once, and leaves more to the job.
pub(crate) async fn clear(writer: &SharedWriter, gone: Vec<Discarded>) -> Result<()> {
    if gone.is_empty() {
        return Ok(());
    }
    if !is_little(gone.iter().map(|it| it.passages).sum(), gone.iter().map(|it| it.size).sum()) {
        return writer.schedule(&CLEARING, writer.org(), writer.org(), writer.now()).await;
    }
    let ids: Vec<_> = gone.into_iter().map(|it| it.id).collect();
    Ok(editions::delete(writer.db(), writer.org(), &ids).await?)
}

async fn run(operator: Operator, _job: Job) -> Result<Next> {
    let writer = operator.write_shared(&[]).await?;
    let moment = Timestamp::now() - ABANDONED_AFTER;
    editions::discard_abandoned(writer.db(), writer.org(), moment).await?;
    writer.commit().await?;
    delete_discarded(&operator).await?;
    let quietest = editions::quietest_staged(operator.db(), operator.org()).await?;
    Ok(quietest.map_or(Next::Done, |since| Next::At(since + ABANDONED_AFTER)))
}

pub(super) async fn delete_discarded(operator: &Operator) -> Result<()> {
    loop {
        let writer = operator.write_shared(&[]).await?;
        if !editions::delete_some_discarded(writer.db(), writer.org()).await? {
            return Ok(());
        }
        writer.commit().await?;
    }
}
