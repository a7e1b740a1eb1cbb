//! A source that has long had no successful sync leaves searches until its next one. Its documents
//! and their citations stay, so nothing is fetched again.

use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::{Read, Writer};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Operator, Result, Service};
use viewshed_store::knowledge::log::{self, Removal};
use viewshed_store::knowledge::{documents, passages, sources};

use crate::base::Base;

/// Whether any of a base's files are out of searches for that reason. Any reader may know.
pub async fn has_stale_source(caller: &Caller, address: &str) -> Result<bool> {
    let base = Base::check::<Read>(caller, address)?;
    let all = sources::of_base(caller.db(), caller.org(), base.key()).await?;
    Ok(all.iter().any(|source| source.is_stale(Timestamp::now())))
}

/// A search drops a stale source's passages by itself. This keeps them from taking up its places.
pub(super) async fn settle_all(service: &Service) -> Result<()> {
    for (org, source) in sources::to_settle(service.db(), Timestamp::now()).await? {
        let writer = Operator::of(service, &org).await?.write().await?;
        settle(&writer, &source).await?;
        writer.commit().await?;
    }
    Ok(())
}

/// Takes a source's passages out of the search indexes, or puts them back, if that is due.
pub(super) async fn settle(writer: &Writer, source: &Id) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let Some(is_withheld) = sources::settle(db, org, source, writer.now()).await? else {
        return Ok(());
    };
    let all = documents::of_source(db, org, source).await?;
    let removals: Vec<_> = all.iter().map(|document| Removal::Item(document.id.clone())).collect();
    let returning = if is_withheld { &[][..] } else { &all };
    let count: i64 = returning.iter().map(|document| document.passages).sum();
    let mut position = log::append(db, org, &removals, count as usize).await?;
    for document in returning {
        passages::renumber(db, org, &document.id, position).await?;
        position += document.passages;
    }
    Ok(())
}
