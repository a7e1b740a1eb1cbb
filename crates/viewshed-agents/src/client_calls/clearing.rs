//! Deleting the conversations of calls that are over.

use std::time::Duration;

use foldhash::HashMap;
use parking_lot::Mutex;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result, Service};
use viewshed_store::agents::client_calls;

use crate::Agents;

/// Calls that end together go in one commit, which costs far less than one for each.
const GATHERING: Duration = Duration::from_secs(2);
const PRUNED_AT_ONCE: usize = 500;

/// By organisation, the conversations that are about to be deleted.
#[derive(Default)]
pub(crate) struct Answered(Mutex<HashMap<Id, Vec<Id>>>);

pub(super) fn delete_soon(service: Service, org: Id, conversation: Id) {
    let mut all = service.subject::<Agents>().answered.0.lock();
    let waiting = all.entry(org.clone()).or_default();
    waiting.push(conversation);
    if waiting.len() > 1 {
        return;
    }
    drop(all);
    service.clone().tasks().spawn(async move {
        service.stopping().run_until_cancelled(tokio::time::sleep(GATHERING)).await;
        let ids = service.subject::<Agents>().answered.0.lock().remove(&org).unwrap_or_default();
        if let Err(error) = client_calls::delete(service.store(), &org, &ids).await {
            tracing::warn!(%error, "clients' calls were left for the sweep");
        }
    });
}

/// Deletes what no call did: those whose node died, and those that were left for a while.
pub(crate) async fn prune(operator: Operator) -> Result<()> {
    let (store, org, now) = (operator.service().store(), operator.org(), Timestamp::now());
    while client_calls::prune(store, org, now, PRUNED_AT_ONCE).await? == PRUNED_AT_ONCE {}
    Ok(())
}
