//! Noticing a frozen node, or a frozen server process, that holds a lock.
//!
//! Each of a node's writing sessions holds an advisory lock as a badge: the hash of the schema's
//! name, and the node's random number.

use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep, timeout};

use super::write::{SILENCE, STATEMENT_WAIT};
use crate::{Db, Result, sql};

const SCHEMA_KEY: &str = "hashtext('viewshed ' || current_schema())";
const LOOK_EVERY: Duration = Duration::from_millis(500);
/// Shorter than the server's own limit, which ends one session and so removes the evidence.
const NODE_SILENCE: Duration = SILENCE.saturating_sub(Duration::from_millis(1_500));
/// Anyone may ask whether a node is ready, so an answer is kept this long.
const VERDICT_LIFE: Duration = Duration::from_secs(2);

pub(super) struct Watch {
    readers: Db,
    node: i32,
    /// Held by the one waiter that looks for frozen nodes.
    turn: Mutex<()>,
    verdict: Mutex<Option<(Instant, Option<i32>)>>,
}

impl Watch {
    pub fn new(readers: Db) -> Self {
        let node = rand::random_range(0..i32::MAX);
        Self { readers, node, turn: Mutex::default(), verdict: Mutex::default() }
    }

    /// The statement by which a session shows that it is this node's.
    pub fn badge(&self) -> String {
        format!("SELECT pg_advisory_lock_shared({SCHEMA_KEY}, {})", self.node)
    }

    /// Waits for locks, and meanwhile ends all the sessions of any node that has gone silent. Left
    /// to the server, each of them that is queued would take the lock and time out in turn.
    pub async fn during<T>(&self, waiting: impl Future<Output = T>) -> T {
        let watching = async {
            sleep(LOOK_EVERY).await;
            let _turn = self.turn.lock().await;
            loop {
                // The server's time-out still stands behind a look that fails.
                let _ = self.end_silent_nodes().await;
                sleep(LOOK_EVERY).await;
            }
        };
        tokio::select! {
            outcome = waiting => outcome,
            never = watching => never,
        }
    }

    async fn end_silent_nodes(&self) -> Result<u64> {
        let end = sql(format!(
            "WITH sessions AS MATERIALIZED ({}), silent AS (
                SELECT node FROM sessions WHERE node <> {} GROUP BY node
                HAVING bool_or(state = 'idle in transaction') AND MIN(quiet) > {}
                    AND NOT bool_or(state = 'active' AND wait_event_type IS DISTINCT FROM 'Lock'))
             SELECT pg_terminate_backend(pid) FROM sessions WHERE node IN (SELECT node FROM silent)",
            sessions(),
            self.node,
            NODE_SILENCE.as_secs_f32()
        ));
        end.command(&self.readers).await
    }

    /// A server process that holds an organisation's lock, and whose writer has given up on it.
    pub async fn stuck_process(&self) -> Option<i32> {
        let mut verdict = self.verdict.lock().await;
        let mut process = verdict.and_then(|(_, process)| process);
        if verdict.is_none_or(|(at, _)| at.elapsed() > VERDICT_LIFE) {
            // Busy readers are no reason to change the answer.
            if let Ok(Ok(found)) = timeout(LOOK_EVERY, self.find_stuck()).await {
                process = found;
            }
            *verdict = Some((Instant::now(), process));
        }
        process
    }

    async fn find_stuck(&self) -> Result<Option<i32>> {
        let query = sql(format!(
            "SELECT pid FROM ({}) AS sessions WHERE state <> 'idle' AND quiet > {} AND pid IN
             (SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND objsubid = 1 AND granted)",
            sessions(),
            STATEMENT_WAIT.as_secs()
        ));
        query.value(&self.readers).await
    }
}

/// The writing sessions of this store's nodes, and for how many seconds each has been quiet.
fn sessions() -> String {
    format!(
        "SELECT pid, objid::bigint AS node, state, wait_event_type,
            extract(epoch FROM clock_timestamp() - state_change) AS quiet
         FROM pg_locks JOIN pg_stat_activity USING (pid)
         WHERE locktype = 'advisory' AND objsubid = 2 AND classid = {SCHEMA_KEY}::oid
            AND datname = current_database() AND usename = current_user"
    )
}
