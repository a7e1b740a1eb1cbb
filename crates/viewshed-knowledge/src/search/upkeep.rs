//! What each node does for its own indexes, apart from any search.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result, Service};
use viewshed_search::PassageIndex;
use viewshed_store::knowledge::former;

use super::backlog::Wanted;
use crate::Knowledge;
use crate::meaning::Meaning;

/// Indexes that catch up within this are whole before the node listens.
const START_WAIT: Duration = Duration::from_secs(1);
const FOLLOWING_INTERVAL: Duration = Duration::from_secs(5);
const ERASING_INTERVAL: Duration = Duration::from_secs(300);

pub(crate) async fn start(service: &Service) {
    service.subject::<Knowledge>().is_starting.store(true, Ordering::Relaxed);
    let first_round = service.spawn_until_stopped(begin(service.clone()));
    let _ = tokio::time::timeout(START_WAIT, first_round).await;
}

async fn begin(service: Service) {
    for org in service.loaded() {
        // Its searches will fail, or try again. The other organisations must still be served.
        if let Err(error) = catch_up(&service, &org.id).await {
            tracing::error!(org = org.slug, %error, "the search index cannot be opened");
        }
    }
    service.subject::<Knowledge>().is_starting.store(false, Ordering::Relaxed);
    service.repeat(FOLLOWING_INTERVAL, "updating the search index", follow);
    service.repeat(ERASING_INTERVAL, "erasing deleted words", erase_removed);
}

async fn catch_up(service: &Service, org: &Id) -> Result<()> {
    let everything: Wanted = Arc::new(|_: &str| true);
    let follower = service.subject::<Knowledge>().followers.of(org);
    let engine = Meaning::of(service).engine();
    follower.reach(service, &everything, engine.as_ref().map(|engine| &engine.space)).await?;
    follower.tidy(PassageIndex::rest).await
}

/// Spares the next search a long catch-up. A recall on any node has its words erased at once.
async fn follow(operator: Operator) -> Result<()> {
    let follower = operator.service().subject::<Knowledge>().followers.of(operator.org());
    let recalls = former::recalls(operator.db(), operator.org()).await?;
    if follower.recalls_erased.load(Ordering::Relaxed) == recalls {
        return catch_up(operator.service(), operator.org()).await;
    }
    erase_now(operator).await?;
    follower.recalls_erased.store(recalls, Ordering::Relaxed);
    Ok(())
}

pub(crate) async fn erase_now(operator: Operator) -> Result<()> {
    catch_up(operator.service(), operator.org()).await?;
    erase_removed(operator).await
}

async fn erase_removed(operator: Operator) -> Result<()> {
    let follower = operator.service().subject::<Knowledge>().followers.of(operator.org());
    follower.tidy(|index| index.erase_removed().map(|()| true)).await?;
    if let Some(vectors) = follower.vectors() {
        vectors.forget_deleted(operator.db()).await?;
    }
    Ok(tokio::task::spawn_blocking(move || follower.discard_abandoned()).await?)
}
