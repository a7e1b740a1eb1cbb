//! Work is a row: written by the transaction that causes it, and leased by whichever node gets to
//! it first. A commit wakes its own node at once; polling only picks up what another node left.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use tokio::task::{self, JoinSet};
use tokio::time::{Instant, sleep};
use viewshed_core::Timestamp;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result, Service};
use viewshed_store::agents::work::{self, Due};

use crate::Agents;
pub(crate) use crate::runs::queue::{Cause, cancel, enqueue, finish, wake_after};
use crate::runs::{act, deliver};

/// A node that dies holds its work for this long.
pub(crate) const LEASE: Duration = Duration::from_secs(12);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const POLL_EVERY: Duration = Duration::from_secs(2);
const PRUNE_EVERY: Duration = Duration::from_mins(10);
/// How long work in flight may go on once the node is asked to stop.
const STOP_GRACE: Duration = Duration::from_secs(3);
/// The only limit is per agent, so that a slow one cannot take the places of others.
const IN_FLIGHT_PER_AGENT: usize = 64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Delivery,
    Action,
}

#[derive(Default)]
struct Jobs {
    tasks: JoinSet<()>,
    rows: HashMap<task::Id, (Kind, Due)>,
}

pub(crate) async fn run(service: Service) {
    let (mut jobs, mut next_prune) = (Jobs::default(), Instant::now());
    while !service.stopping().is_cancelled() {
        let pause = jobs.start_due(&service).await.unwrap_or_else(|error| {
            tracing::warn!(%error, "agents' work could not be read");
            POLL_EVERY
        });
        if next_prune <= Instant::now() {
            next_prune = Instant::now() + PRUNE_EVERY;
            jobs.tasks.spawn(prune(service.clone()));
        }
        tokio::select! {
            () = service.stopping().cancelled() => {}
            () = service.subject::<Agents>().wake.notified() => {}
            () = sleep(pause) => {}
            Some(ended) = jobs.tasks.join_next_with_id() => jobs.forget(ended),
        }
        while let Some(ended) = jobs.tasks.try_join_next_with_id() {
            jobs.forget(ended);
        }
    }
    while jobs.tasks.join_next().await.is_some() {}
}

impl Jobs {
    /// Starts what is due, and returns how long nothing else will be.
    async fn start_due(&mut self, service: &Service) -> Result<Duration> {
        let (db, now) = (service.db(), Timestamp::now());
        let deliveries = work::due_deliveries(db, now, IN_FLIGHT_PER_AGENT).await?;
        self.start(service, Kind::Delivery, deliveries);
        let actions = work::due_approvals(db, now, IN_FLIGHT_PER_AGENT).await?;
        self.start(service, Kind::Action, actions);
        let next = work::next_due(db, now).await?;
        Ok(next.map_or(POLL_EVERY, |next| next.since(Timestamp::now()).min(POLL_EVERY)))
    }

    fn start(&mut self, service: &Service, kind: Kind, due: Vec<Due>) {
        let of_kind = self.rows.values().filter(|(of, _)| *of == kind);
        let running: HashSet<Due> = of_kind.map(|(_, row)| row.clone()).collect();
        let mut in_flight = running.iter().counts_by(|row| (row.org.clone(), row.agent.clone()));
        for row in due.into_iter().filter(|row| !running.contains(row)) {
            let count = in_flight.entry((row.org.clone(), row.agent.clone())).or_default();
            if *count < IN_FLIGHT_PER_AGENT {
                *count += 1;
                let task = self.tasks.spawn(perform(service.clone(), kind, row.clone()));
                self.rows.insert(task.id(), (kind, row));
            }
        }
    }

    fn forget(&mut self, ended: Result<(task::Id, ()), task::JoinError>) {
        self.rows.remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
    }
}

async fn perform(service: Service, kind: Kind, row: Due) {
    let done = async {
        let operator = Operator::of(&service, &row.org).await?;
        match kind {
            Kind::Delivery => deliver::attempt(&operator, &row.id).await,
            Kind::Action => act::advance(&operator, &row.id).await,
        }
    };
    if let Err(error) = done.await {
        tracing::warn!(id = %row.id, %error, "an agent's work will be tried again");
        // The row may still be due, and must not spin.
        service.stopping().run_until_cancelled(sleep(POLL_EVERY)).await;
    }
}

async fn prune(service: Service) {
    if let Err(error) = work::prune(service.store(), Timestamp::now()).await {
        tracing::warn!(%error, "old drafts could not be deleted");
    }
}

/// Does `job` while renewing its lease. None if the node stopped first.
pub(crate) async fn leased<T, Renewal: Future<Output = viewshed_store::Result<()>>>(
    service: &Service,
    renew: impl Fn(Timestamp) -> Renewal,
    job: impl Future<Output = T>,
) -> Option<T> {
    let renewing = async {
        loop {
            sleep(RENEW_EVERY).await;
            if let Err(error) = renew(Timestamp::now() + LEASE).await {
                tracing::warn!(%error, "a lease could not be renewed");
            }
        }
    };
    let stopped = async {
        service.stopping().cancelled().await;
        sleep(STOP_GRACE).await;
    };
    tokio::select! {
        done = job => Some(done),
        () = renewing => None,
        () = stopped => None,
    }
}
