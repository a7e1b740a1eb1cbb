//! Housekeeping that no answer depends on.

use std::time::Duration;

use itertools::Itertools;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result, Service};
use viewshed_store::knowledge::passages;

use super::statements;
use crate::Knowledge;

const EXPIRY_INTERVAL: Duration = Duration::from_secs(2);
const FOLLOWING_INTERVAL: Duration = Duration::from_secs(5);
const ERASING_INTERVAL: Duration = Duration::from_secs(300);

pub(super) fn start(service: &Service) {
    repeat(service, EXPIRY_INTERVAL, delete_expired);
    repeat(service, FOLLOWING_INTERVAL, |service| for_each_org(service, follow));
    repeat(service, ERASING_INTERVAL, |service| for_each_org(service, erase_removed));
}

fn repeat<F>(service: &Service, pause: Duration, chore: impl Fn(Service) -> F + Send + 'static)
where
    F: Future<Output = Result<()>> + Send,
{
    let node = service.clone();
    service.spawn_until_stopped(async move {
        loop {
            if let Err(error) = chore(node.clone()).await {
                tracing::warn!(%error, "knowledge upkeep failed, and will be tried again");
            }
            tokio::time::sleep(pause).await;
        }
    });
}

/// One organisation's failure does not keep the others waiting.
async fn for_each_org<F>(service: Service, chore: fn(Service, Id) -> F) -> Result<()>
where
    F: Future<Output = Result<()>>,
{
    let mut outcome = Ok(());
    for org in service.loaded() {
        outcome = chore(service.clone(), org.id.clone()).await.and(outcome);
    }
    outcome
}

async fn delete_expired(service: Service) -> Result<()> {
    let expired = passages::expired(service.db(), Timestamp::now()).await?;
    for (org, ids) in expired.into_iter().into_group_map() {
        let writer = Operator::of(&service, &org).await?.write().await?;
        statements::remove(&writer, ids).await?;
        writer.commit().await?;
    }
    Ok(())
}

/// Spares the next search a long catch-up.
async fn follow(service: Service, org: Id) -> Result<()> {
    service.subject::<Knowledge>().followers.of(&org).reach(&service).await.map(drop)
}

async fn erase_removed(service: Service, org: Id) -> Result<()> {
    let follower = service.subject::<Knowledge>().followers.of(&org);
    if let Some(index) = follower.reach(&service).await?
        && let Err(cause) = tokio::task::spawn_blocking(move || index.erase_removed()).await?
    {
        follower.distrust(&cause).await;
    }
    Ok(tokio::task::spawn_blocking(move || follower.discard_abandoned()).await?)
}
