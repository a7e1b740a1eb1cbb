//! The read barrier: before answering, learn the organisation's head from a read that began
//! after the request arrived. Requests that wait at the same time share one read.

use std::sync::Arc;
use std::time::Duration;

use foldhash::HashMap;
use itertools::Itertools;
use tokio::sync::{mpsc, oneshot};
use viewshed_core::Id;
use viewshed_store::log::Head;
use viewshed_store::{Db, Store, organisations};

use crate::{Error, Result};

/// A database that takes longer than this to give a head counts as unavailable.
const PATIENCE: Duration = Duration::from_secs(3);

type Waiter = (Id, oneshot::Sender<Option<Head>>);

pub(super) struct Barrier(mpsc::UnboundedSender<Waiter>);

impl Barrier {
    pub fn start(store: Arc<Store>) -> Self {
        let (sender, waiters) = mpsc::unbounded_channel();
        tokio::spawn(serve(store, waiters));
        Self(sender)
    }

    /// None if there is no such organisation.
    pub async fn head(&self, org: Id) -> Result<Option<Head>> {
        let (sender, answer) = oneshot::channel();
        // A failed send drops the sender, which the wait below reports.
        let _ = self.0.send((org, sender));
        answer.await.map_err(|_| Error::Unavailable("the database is not answering".into()))
    }
}

async fn serve(store: Arc<Store>, mut queue: mpsc::UnboundedReceiver<Waiter>) {
    let (mut connection, mut waiters, mut failing) = (None, Vec::new(), false);
    while queue.recv_many(&mut waiters, usize::MAX).await > 0 {
        crate::clock::follow();
        let orgs: Vec<&Id> = waiters.iter().map(|(org, _)| org).dedup().collect();
        let read = tokio::time::timeout(PATIENCE, read_heads(&store, &mut connection, &orgs)).await;
        match read.unwrap_or_else(|_| Err(Error::Unavailable("the database timed out".into()))) {
            Ok(heads) => {
                failing = false;
                for (org, waiter) in waiters.drain(..) {
                    let _ = waiter.send(heads.get(&org).copied());
                }
            }
            Err(error) => {
                if !std::mem::replace(&mut failing, true) {
                    tracing::error!(%error, "answering 503 until the database is back");
                }
                connection = None;
                waiters.clear();
            }
        }
    }
}

async fn read_heads(
    store: &Store,
    connection: &mut Option<Db>,
    orgs: &[&Id],
) -> Result<HashMap<Id, Head>> {
    // The kept connection may have died with a database that has since come back.
    if let Some(kept) = connection
        && let Ok(heads) = organisations::heads(kept, orgs).await
    {
        return Ok(heads.into_iter().collect());
    }
    let fresh = connection.insert(store.connect().await?);
    Ok(organisations::heads(fresh, orgs).await?.into_iter().collect())
}
