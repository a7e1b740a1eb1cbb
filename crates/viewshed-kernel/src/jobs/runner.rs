//! Claims, runs and renews one kind's jobs on this node.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use foldhash::{HashMap, HashSet};
use futures_util::FutureExt;
use itertools::Itertools;
use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio_util::sync::CancellationToken;
use viewshed_core::{Id, Timestamp};
use viewshed_store::jobs::{self, Job as Row};

use super::{Job, Kind, Next};
use crate::inside::*;
use crate::{Operator, Result, Service, clock};

/// A node that dies holds its work for this long.
const LEASE: Duration = Duration::from_secs(12);
const RENEW_EVERY: Duration = Duration::from_secs(3);
const POLL_EVERY: Duration = Duration::from_secs(2);
/// How long work in flight may go on once the node is asked to stop.
const STOP_GRACE: Duration = Duration::from_secs(3);
const LONGEST_BACKOFF: Duration = Duration::from_mins(10);
const CLAIMED_AT_ONCE: usize = 256;

/// An organisation, and a job or a lane in it.
type Key = (Id, Id);

pub(crate) struct Runner {
    pub kind: &'static Kind,
    /// What its jobs are stored under. None while this node can do none of them.
    pub queue: Mutex<Option<Arc<str>>>,
    pub wake: Notify,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    running: HashMap<Key, (Row, CancellationToken)>,
    /// Whether a job may be waiting for one of those to end.
    is_crowded: bool,
}

fn key(job: &Row) -> Key {
    (job.org.clone(), job.id.clone())
}

fn lane(job: &Row) -> Key {
    (job.org.clone(), job.lane.clone())
}

/// Whether a lane that has `taken` places may have one more of the `free` ones.
fn has_room(kind: &Kind, taken: usize, free: usize) -> bool {
    taken < kind.places_per_lane.min(free)
}

impl Runner {
    pub fn new(kind: &'static Kind) -> Arc<Self> {
        let queue = Mutex::new(Some(kind.name.into()));
        Arc::new(Self { kind, queue, wake: Notify::new(), state: Mutex::default() })
    }

    pub fn start(self: &Arc<Self>, service: &Service) {
        service.spawn_until_stopped(self.clone().keep_claiming(service.clone()));
        service.spawn_until_stopped(self.clone().keep_renewing(service.clone()));
    }

    async fn keep_claiming(self: Arc<Self>, service: Service) {
        loop {
            let pause = self.start_due(&service).await.unwrap_or_else(|error| {
                tracing::warn!(kind = self.kind.name, %error, "jobs could not be claimed");
                POLL_EVERY
            });
            tokio::select! {
                () = self.wake.notified() => {}
                () = clock::sleep(pause) => {}
            }
        }
    }

    /// Starts what is due, and returns how long nothing else will be.
    async fn start_due(self: &Arc<Self>, service: &Service) -> Result<Duration> {
        let Some(queue) = self.queue.lock().clone() else { return Ok(POLL_EVERY) };
        let (mut lanes, running) = {
            let mut state = self.state.lock();
            // Until the choice below is made, whatever ends may have made room.
            state.is_crowded = true;
            let running: HashSet<Key> = state.running.keys().cloned().collect();
            (state.running.values().counts_by(|(job, _)| lane(job)), running)
        };
        let mut free = self.kind.places.saturating_sub(running.len());
        let full = lanes.iter().filter(|(_, taken)| !has_room(self.kind, **taken, free));
        let full: Vec<_> = full.map(|((org, lane), _)| (org, lane)).collect();
        let (now, limit) = (Timestamp::now(), CLAIMED_AT_ONCE + running.len());
        let mut due = jobs::upcoming(service.db(), &queue, now + POLL_EVERY, &full, limit).await?;
        let (has_full_lanes, may_be_more) = (!full.is_empty(), due.len() == limit);
        let later = due.split_off(due.partition_point(|job| job.due_at <= now));

        let found = due.len();
        due.retain(|job| {
            let taken = lanes.entry(lane(job)).or_default();
            let starts = has_room(self.kind, *taken, free) && !running.contains(&key(job));
            (*taken, free) = (*taken + usize::from(starts), free - usize::from(starts));
            starts
        });
        self.state.lock().is_crowded = has_full_lanes || due.len() < found;
        if !due.is_empty() {
            let (lease, now) = (Id::random("lease"), Timestamp::now());
            let claim = jobs::claim(service.store(), &queue, &due, &lease, (now, now + LEASE));
            let claimed = claim.await?;
            let goes_on = may_be_more && !claimed.is_empty();
            for row in claimed {
                let lost = CancellationToken::new();
                self.state.lock().running.insert(key(&row), (row.clone(), lost.clone()));
                service.tasks().spawn(self.clone().perform(service.clone(), Job { row, lost }));
            }
            if goes_on {
                return Ok(Duration::ZERO);
            }
        }
        Ok(later.first().map_or(POLL_EVERY, |next| next.due_at.since(Timestamp::now())))
    }

    async fn perform(self: Arc<Self>, service: Service, job: Job) {
        let (row, kind) = (job.row.clone(), self.kind.name);
        let run = async { (self.kind.run)(Operator::of(&service, &row.org).await?, job).await };
        let stopped = async {
            service.stopping().cancelled().await;
            tokio::time::sleep(STOP_GRACE).await;
        };
        let outcome = tokio::select! {
            outcome = AssertUnwindSafe(run).catch_unwind() => {
                Some(outcome.unwrap_or_else(|_| Err(anyhow!("a job panicked").into())))
            }
            () = stopped => None,
        };
        let release = match outcome {
            Some(Ok(Next::Unscheduled)) => None,
            Some(Ok(Next::Done)) => Some((None, 0)),
            Some(Ok(Next::At(at))) => Some((Some(at), 0)),
            Some(Err(error)) => {
                tracing::warn!(kind, id = %row.id, %error, "a job will be tried again");
                let backoff = Duration::from_secs(1 << (row.tries - 1).clamp(0, 10));
                Some((Some(Timestamp::now() + backoff.min(LONGEST_BACKOFF)), row.tries))
            }
            None => Some((Some(Timestamp::now()), row.tries)),
        };
        if let Some((next, tries)) = release
            && let Err(error) = jobs::release(service.store(), &row, next, tries).await
        {
            tracing::warn!(kind, id = %row.id, %error, "a job will run again when its lease ends");
        }
        let mut state = self.state.lock();
        state.running.remove(&key(&row));
        if state.is_crowded || release.is_some() {
            self.wake.notify_one();
        }
    }

    async fn keep_renewing(self: Arc<Self>, service: Service) {
        loop {
            clock::sleep(RENEW_EVERY).await;
            if let Err(error) = self.renew(&service).await {
                tracing::warn!(kind = self.kind.name, %error, "leases could not be renewed");
            }
        }
    }

    async fn renew(&self, service: &Service) -> Result<()> {
        let (rows, losses): (Vec<_>, Vec<_>) = self.state.lock().running.values().cloned().unzip();
        if rows.is_empty() {
            return Ok(());
        }
        jobs::renew(service.store(), &rows, Timestamp::now() + LEASE).await?;
        let held: HashSet<Key> =
            jobs::still_held(service.db(), &rows).await?.iter().map(key).collect();
        let lost = rows.iter().zip(losses).filter(|(row, _)| !held.contains(&key(row)));
        lost.for_each(|(_, lost)| lost.cancel());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stuck_lanes_leave_room_for_others_and_never_pass_the_nodes_cap() {
        let run = |_, _| std::future::pending().boxed();
        let (kind, mut free) = (Kind { name: "test", places: 64, places_per_lane: 24, run }, 64);
        let mut fill_a_lane = || {
            let taken = (0..).take_while(|&taken| has_room(&kind, taken, free - taken)).count();
            free -= taken;
            taken
        };
        assert_eq!([(); 8].map(|()| fill_a_lane()), [24, 20, 10, 5, 3, 1, 1, 0]);
    }
}
