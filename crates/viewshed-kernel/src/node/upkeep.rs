//! Housekeeping that no answer depends on.

use std::time::Duration;

use futures_util::future::join_all;
use viewshed_core::{Id, Timestamp};

use super::Service;
use crate::inside::*;
use crate::{Operator, Result};

const TICK: Duration = Duration::from_secs(2);
const TICKS_BETWEEN_SWEEPS: u64 = 300;

pub(super) async fn run(service: Service) {
    for tick in 1.. {
        if service.stopping().run_until_cancelled(tokio::time::sleep(TICK)).await.is_none() {
            return;
        }
        // Following the log while idle spares the next request a long catch-up.
        let orgs = service.loaded();
        join_all(orgs.iter().map(|org| service.current(&org.id))).await;
        service.uses.flush(&service).await;
        metrics::gauge!("viewshed_organisations").set(orgs.len() as f64);

        if tick % TICKS_BETWEEN_SWEEPS == 0 {
            service.rates.forget_idle();
            for org in orgs {
                if let Err(error) = drop_expired_credentials(&service, &org.id).await {
                    tracing::warn!(%error, "expired sessions were not cleared");
                }
            }
        }
    }
}

/// Expired personal tokens stay, so that their owners can see why they stopped working.
async fn drop_expired_credentials(service: &Service, org: &Id) -> Result<()> {
    let operator = Operator::of(service, org).await?;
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
