//! Claims the sources that are due, on whichever node gets there first.

use std::time::Duration;

use tokio::time::{sleep, timeout};
use viewshed_core::Timestamp;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result, Service};
use viewshed_store::knowledge::sources::{self, Source};

use super::{staleness, sync};
use crate::Knowledge;

const WORKERS: usize = 2;
const POLL: Duration = Duration::from_secs(5);
const LEASE: Duration = Duration::from_secs(30);

pub(crate) fn start(service: &Service) {
    for _ in 0..WORKERS {
        // A sync that is cut off is taken up again when its lease runs out.
        service.spawn_until_stopped(work(service.clone()));
    }
    service.spawn_until_stopped(watch_staleness(service.clone()));
}

pub(super) fn lease_end() -> Timestamp {
    Timestamp::now() + LEASE
}

async fn work(service: Service) {
    loop {
        let found_work = sync_next(&service).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "SharePoint sources could not be synced");
            false
        });
        if !found_work {
            let _ = timeout(POLL, service.subject::<Knowledge>().sync_wanted.notified()).await;
        }
    }
}

/// Apart from the workers, which may be busy for hours.
async fn watch_staleness(service: Service) {
    loop {
        if let Err(error) = staleness::settle_all(&service).await {
            tracing::warn!(%error, "stale SharePoint sources could not be looked for");
        }
        sleep(POLL).await;
    }
}

async fn sync_next(service: &Service) -> Result<bool> {
    // Looking first keeps an idle server from taking SQLite's write lock.
    if !sources::any_due(service.db(), Timestamp::now()).await? {
        return Ok(false);
    }
    let transaction = service.store().begin().await?;
    let claimed = sources::claim(&transaction, Timestamp::now(), lease_end()).await?;
    transaction.commit().await?;
    let Some(source) = claimed else { return Ok(false) };

    let outcome = tokio::select! {
        outcome = sync::run(service, &source) => outcome,
        () = keep_lease(service, &source) => Err(Error::NotFound),
    };
    let outcome = match outcome {
        Ok(()) => Ok(Timestamp::now()),
        // The source was removed, or another node has taken over.
        Err(Error::NotFound) => return Ok(true),
        Err(Error::Refused(refusal)) => Err(refusal.detail),
        Err(error) => {
            tracing::error!(org = %source.org, source = %source.id, %error, "a sync failed");
            Err("The server could not finish the sync. Its log has the cause.".into())
        }
    };
    let writer = Operator::of(service, &source.org).await?.write().await?;
    sources::finish(writer.db(), &source, outcome).await?;
    staleness::settle(&writer, &source.id).await?;
    writer.commit().await?;
    Ok(true)
}

/// Ends when the lease is lost. A renewal that fails is made up for by the next.
async fn keep_lease(service: &Service, source: &Source) {
    while renew(service, source).await.unwrap_or(true) {}
}

async fn renew(service: &Service, source: &Source) -> Result<bool> {
    sleep(LEASE / 3).await;
    let transaction = service.store().begin().await?;
    let is_held = sources::renew(&transaction, source, lease_end()).await?;
    transaction.commit().await?;
    Ok(is_held)
}
