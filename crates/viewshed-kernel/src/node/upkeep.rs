//! Housekeeping that no answer depends on.

use std::time::Duration;

use futures_util::future::join_all;
use viewshed_core::{Id, Timestamp};

use super::Service;
use crate::access::forget_old_receipts;
use crate::inside::*;
use crate::{Operator, Result, clock};

const TICK: Duration = Duration::from_secs(2);
const SWEEP_EVERY: Duration = Duration::from_mins(10);

pub(super) fn start(service: &Service) {
    service.spawn_until_stopped(keep_up(service.clone()));
    service.spawn_until_stopped(keep_plans_fresh(service.clone()));
    crate::audit::keep_leads(service);
    service.repeat(SWEEP_EVERY, "clearing expired sessions and receipts", sweep);
}

pub(super) async fn repeat<F: Future<Output = Result<()>>>(
    service: Service,
    pause: Duration,
    what: &'static str,
    chore: fn(Operator) -> F,
) {
    loop {
        for org in service.loaded() {
            // One organisation's failure does not keep the others waiting.
            let done = async { chore(Operator::of(&service, &org.id).await?).await };
            if let Err(error) = done.await {
                tracing::warn!(org = org.slug, %error, "{what} failed, and will be tried again");
            }
        }
        clock::sleep(pause).await;
    }
}

async fn keep_up(service: Service) {
    loop {
        // Waking at an end applies it for nodes whose clocks are behind, too.
        let now = Timestamp::now();
        let ends = service.loaded().into_iter().filter_map(|org| org.index().next_end());
        let waits = ends.filter(|end| now < *end).map(|end| end.since(now));
        clock::sleep(waits.fold(TICK, Duration::min)).await;
        // Following the log while idle spares the next request a long catch-up.
        let orgs = service.loaded();
        join_all(orgs.iter().map(|org| service.current(&org.id))).await;
        service.uses.flush(&service).await;
        metrics::gauge!("viewshed_organisations").set(orgs.len() as f64);
    }
}

async fn keep_plans_fresh(service: Service) {
    loop {
        clock::sleep(TICK).await;
        if let Err(error) = service.store.analyse_what_has_grown().await {
            tracing::debug!(%error, "tables were not analysed");
        }
    }
}

async fn sweep(operator: Operator) -> Result<()> {
    operator.service().rates.forget_idle();
    forget_old_receipts(&operator).await?;
    drop_expired_credentials(&operator).await
}

/// Expired personal tokens stay, so that their owners can see why they stopped working.
async fn drop_expired_credentials(operator: &Operator) -> Result<()> {
    let now = Timestamp::now();
    let expired: Vec<Id> = (operator.index().credentials())
        .filter(|credential| credential.is_expired(now))
        .filter(|credential| !matches!(credential.grant, viewshed_core::Grant::Token { .. }))
        .map(|credential| credential.id.clone())
        .collect();
    if expired.is_empty() {
        return Ok(());
    }
    let writer = operator.write().await?;
    writer.edit(|draft| expired.iter().for_each(|id| draft.delete_credential(id)));
    writer.commit().await
}
