//! Access that ends. No node answers or writes past an end until an ordinary commit has taken out
//! the rule or suspended the person. So an end moves the head, like any other change of access.

use std::sync::Arc;

use viewshed_core::Timestamp;

use super::{Operator, Writer};
use crate::node::Org;
use crate::{Error, Result, Service};

/// Returns once the index holds nothing that had ended when this was called. The caller must hold
/// no lock on the organisation.
pub(crate) async fn settle(service: &Service, org: &Arc<Org>) -> Result<()> {
    let Some(end) = org.index().next_end() else { return Ok(()) };
    let now = Timestamp::now();
    if now < end {
        return Ok(());
    }
    // In a task of its own, so that a client who hangs up does not abandon it.
    let operator = Operator { service: service.clone(), org: org.clone(), credential: None };
    let ending = service.tasks.spawn(end_all_by(operator, now));
    let cause = |error| format!("access that has ended could not be taken away: {error:#}");
    let waited = tokio::time::timeout(viewshed_store::LOCK_WAIT, ending).await;
    let ended = waited.map_err(|_| viewshed_store::Error::busy())??;
    ended.map_err(|error| Error::Unavailable(cause(error)))
}

async fn end_all_by(operator: Operator, now: Timestamp) -> Result<()> {
    let _one_at_a_time = operator.org.ending.lock().await;
    while operator.org.index().has_ends_by(now) {
        let writer = Writer::lock(&operator).await?;
        // Another node may have done it meanwhile, or this one's clock may have been set back.
        if !writer.is_past_an_end() {
            break;
        }
        writer.edit(|draft| draft.end_some(writer.now()));
        writer.commit().await?;
    }
    Ok(())
}
