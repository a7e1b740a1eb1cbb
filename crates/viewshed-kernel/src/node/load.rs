//! Building an index from a snapshot, with one core reading rows and another indexing them.

use std::sync::mpsc;

use viewshed_core::{Change, Id, Index};
use viewshed_store::log::Head;
use viewshed_store::{Snapshot, records};

use crate::Result;

/// Waking a thread costs more than indexing a record.
const RECORDS_AT_A_TIME: usize = 1_024;
const WAITING_BATCHES: usize = 4;

pub(super) async fn load(snapshot: &Snapshot, org: &Id) -> Result<(Index, Head)> {
    let (sender, batches) = mpsc::sync_channel::<Vec<Change>>(WAITING_BATCHES);
    let indexing = tokio::task::spawn_blocking(|| {
        let mut index = Index::default();
        index.apply(batches.into_iter().flatten());
        index
    });
    // A send fails only if the indexing has, which awaiting it reports.
    let send = move |batch| {
        if let Err(mpsc::TrySendError::Full(batch)) = sender.try_send(batch) {
            tokio::task::block_in_place(|| drop(sender.send(batch)));
        }
    };
    let mut batch = Vec::new();
    let mut take = |change| {
        batch.push(change);
        if batch.len() == RECORDS_AT_A_TIME {
            send(std::mem::take(&mut batch));
        }
    };
    let head = records::load(snapshot, org, &mut take).await?;
    send(batch);
    drop(send);
    metrics::counter!("viewshed_index_loads_total").increment(1);
    Ok((indexing.await?, head))
}
