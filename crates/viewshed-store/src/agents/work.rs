//! Finding, leasing and cancelling the rows that are work: deliveries and approvals.
//!
//! A row is due when its `due_at` has passed. A worker leases it by moving `due_at` ahead, so the
//! work of a node that dies falls due again by itself.

use viewshed_core::{Id, Timestamp};

use super::approvals::Approval;
use super::deliveries::Delivery;
use crate::{Db, Result, Store, Transaction, Value, sql};

#[derive(Clone, PartialEq, Eq, Hash, sqlx::FromRow)]
pub struct Due {
    pub org: Id,
    pub agent: Id,
    pub id: Id,
}

/// The due deliveries that are first in their conversation, at most `per_agent` of each agent's.
pub async fn due_deliveries(db: &Db, now: Timestamp, per_agent: usize) -> Result<Vec<Due>> {
    let query = sql("SELECT org, agent, id FROM (
             SELECT org, agent, id, ROW_NUMBER() OVER (PARTITION BY org, agent ORDER BY due_at) AS place
             FROM deliveries d WHERE due_at <= $1 AND NOT EXISTS (
                 SELECT 1 FROM deliveries e WHERE e.org = d.org AND e.conversation = d.conversation
                 AND e.position < d.position AND e.due_at IS NOT NULL)
         ) AS heads WHERE place <= $2");
    query.bind(now).bind(per_agent).all(db).await
}

pub async fn due_approvals(db: &Db, now: Timestamp, per_agent: usize) -> Result<Vec<Due>> {
    let query = sql("SELECT org, agent, id FROM (
             SELECT org, agent, id, ROW_NUMBER() OVER (PARTITION BY org, agent ORDER BY due_at) AS place
             FROM approvals WHERE due_at <= $1
         ) AS due WHERE place <= $2");
    query.bind(now).bind(per_agent).all(db).await
}

/// When the next row falls due, after `now`.
pub async fn next_due(db: &Db, now: Timestamp) -> Result<Option<Timestamp>> {
    let query = sql("SELECT (SELECT MIN(due_at) FROM deliveries WHERE due_at > $1),
                (SELECT MIN(due_at) FROM approvals WHERE due_at > $1)");
    let times: (Option<Timestamp>, Option<Timestamp>) = query.bind(now).one(db).await?;
    Ok(times.0.into_iter().chain(times.1).min())
}

/// Moves the end of the lease on this attempt, if the attempt still holds it.
pub async fn lease_delivery(
    store: &Store,
    org: &Id,
    delivery: &Delivery,
    until: Timestamp,
) -> Result<()> {
    let update = sql("UPDATE deliveries SET due_at = $4
         WHERE org = $1 AND id = $2 AND attempts = $3 AND due_at IS NOT NULL");
    let update = update.bind(org).bind(&delivery.id).bind(delivery.attempts).bind(until);
    update.commit(store).await.map(drop)
}

pub async fn lease_approval(
    store: &Store,
    org: &Id,
    approval: &Id,
    until: Timestamp,
) -> Result<()> {
    let update =
        sql("UPDATE approvals SET due_at = $3 WHERE org = $1 AND id = $2 AND state = 'approved'");
    update.bind(org).bind(approval).bind(until).commit(store).await.map(drop)
}

/// Whose work to cancel.
#[derive(Clone, Copy)]
pub enum Of<'a> {
    Agents(&'a [Id]),
    People(&'a [Id]),
    Apps(&'a [Id]),
}

impl Of<'_> {
    fn filter(self) -> (&'static str, Value) {
        match self {
            Self::Agents(agents) => ("agent = ANY($2)", Value::list(agents)),
            Self::People(people) => ("person = ANY($2)", Value::list(people)),
            Self::Apps(apps) => ("app = ANY($2)", Value::list(apps)),
        }
    }
}

/// Cancels queued deliveries, and returns them. An app has none.
pub async fn cancel_deliveries(
    transaction: &Transaction,
    org: &Id,
    of: Of<'_>,
) -> Result<Vec<Delivery>> {
    if matches!(of, Of::Apps(_)) {
        return Ok(Vec::new());
    }
    let (filter, value) = of.filter();
    let update = sql(format!(
        "UPDATE deliveries SET status = 'cancelled', due_at = NULL
         WHERE org = $1 AND due_at IS NOT NULL AND {filter} RETURNING *"
    ));
    update.bind(org).bind(value).all(transaction).await
}

/// Cancels the actions whose call has not begun, and returns them. They fall due at once, for a
/// worker to announce.
pub async fn cancel_approvals(
    transaction: &Transaction,
    org: &Id,
    of: Of<'_>,
) -> Result<Vec<Approval>> {
    let (filter, value) = of.filter();
    let update = sql(format!(
        "UPDATE approvals SET state = 'cancelled', due_at = $3
         WHERE org = $1 AND due_at IS NOT NULL AND {filter}
         AND state IN ('pending', 'approved') AND NOT started RETURNING *"
    ));
    update.bind(org).bind(value).bind(Timestamp::now()).all(transaction).await
}

/// Deletes the drafts and refs of expired deliveries.
pub async fn prune(store: &Store, now: Timestamp) -> Result<()> {
    for table in ["drafts", "delivery_passages"] {
        sql(format!("DELETE FROM {table} WHERE expires_at <= $1")).bind(now).commit(store).await?;
    }
    Ok(())
}
