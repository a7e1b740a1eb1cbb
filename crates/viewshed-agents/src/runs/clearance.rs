//! The last check before anything leaves for an agent.
//!
//! What is sent is gathered under the lock, but connecting can take seconds. So access is asked
//! about once more when the connection is open, and the body leaves only if none has been lost.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use viewshed_core::Id;
use viewshed_egress::Request;
use viewshed_kernel::access::{AccessVersion, SharedWriter};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::agents::grants::Scopes;
use viewshed_store::agents::models;
use viewshed_store::agents::sources::Sources;

use super::authority::Authority;
use crate::models::admits;

/// All that one attempt has relied on.
#[derive(Clone)]
pub(crate) struct Clearance {
    operator: Operator,
    delivery: Id,
    since: AccessVersion,
    scopes: Scopes,
    bound: Vec<Id>,
    sources: Sources,
    is_withdrawn: Arc<AtomicBool>,
}

impl Clearance {
    pub fn new(writer: &SharedWriter, authority: &Authority) -> Self {
        let (index, delivery) = (writer.index(), authority.delivery());
        // One that an earlier attempt read, and that has been denied since, is not in this one.
        let sent = delivery.sources.iter().filter(|source| authority.may_send(&index, source));
        Self {
            operator: writer.operator().clone(),
            delivery: delivery.id.clone(),
            since: writer.access_version(),
            scopes: authority.scopes.clone(),
            bound: authority.bound.iter().map(|(id, _)| id.clone()).collect(),
            sources: sent.cloned().collect(),
            is_withdrawn: Arc::default(),
        }
    }

    /// Gives `request` a body that leaves only if the clearance still holds.
    pub fn guard(&self, request: Request, json: Vec<u8>) -> Request {
        let clearance = self.clone();
        request.json_if(json, async move {
            let holds = clearance.holds().await;
            clearance.is_withdrawn.store(matches!(holds, Ok(false)), Ordering::Release);
            holds.unwrap_or(false)
        })
    }

    /// Whether a request failed because access had been lost.
    pub fn is_withdrawn(&self) -> bool {
        self.is_withdrawn.load(Ordering::Acquire)
    }

    async fn holds(&self) -> Result<bool> {
        let operator = &self.operator;
        operator.refresh().await?;
        if operator.access_version() == self.since {
            return Ok(true);
        }
        let Some(now) = Authority::load(operator, operator.db(), &self.delivery).await? else {
            return Ok(false);
        };
        let delivery = now.delivery();
        let played = models::of_agent(operator.db(), operator.org(), &delivery.agent).await?;
        let index = operator.index();
        Ok(self.scopes.is_subset(&now.scopes)
            && self
                .bound
                .iter()
                .all(|id| now.bound.binary_search_by(|(bound, _)| bound.cmp(id)).is_ok())
            && self.sources.is_subset(&delivery.sources)
            && now.may_send_all(&index, &self.sources)
            && played.is_none_or(|played| admits(&index, &played.model, &delivery.person)))
    }
}
