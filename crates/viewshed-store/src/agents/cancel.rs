//! Cancelling the work of agents, people or apps.

use viewshed_core::Id;

use super::approvals::Approval;
use super::deliveries::{QUEUED, UNFINISHED};
use super::manifests::{Relay, RelayColumns};
use crate::{Db, Result, Transaction, Value, sql};

/// Whose work to cancel.
#[derive(Clone, Copy)]
pub enum Of<'a> {
    Agents(&'a [Id]),
    People(&'a [Id]),
    Apps(&'a [Id]),
    Deliveries(&'a [Id]),
}

impl Of<'_> {
    /// Joining a text to each column keeps the planner to the index of the rows that are open.
    /// `delivery` is the column that holds a delivery's id.
    fn filter(self, delivery: &str) -> (String, Value) {
        let (column, ids) = match self {
            Self::Agents(agents) => ("agent", agents),
            Self::People(people) => ("person", people),
            Self::Apps(apps) => ("app", apps),
            Self::Deliveries(deliveries) => (delivery, deliveries),
        };
        (format!("{column} || '' = ANY($2)"), Value::list(ids))
    }
}

#[derive(sqlx::FromRow)]
pub struct Cancelled {
    pub agent: Id,
    pub conversation: Id,
    pub position: i64,
    pub message: Id,
    pub approval: Option<Id>,
}

/// Cancels unfinished deliveries, and returns them. An app has none.
pub async fn deliveries(transaction: &Transaction, org: &Id, of: Of<'_>) -> Result<Vec<Cancelled>> {
    if matches!(of, Of::Apps(_)) {
        return Ok(Vec::new());
    }
    let (filter, value) = of.filter("id");
    let update = sql(format!(
        "UPDATE deliveries SET status = 'cancelled' WHERE org = $1 AND {UNFINISHED} AND {filter}
         RETURNING agent, conversation, position, message, approval"
    ));
    update.bind(org).bind(value).all(transaction).await
}

#[derive(sqlx::FromRow)]
pub struct FirstQueued {
    pub id: Id,
    pub position: i64,
    #[sqlx(flatten, try_from = "RelayColumns")]
    pub relay: Relay,
}

pub async fn first_queued(db: &Db, org: &Id, conversation: &Id) -> Result<Option<FirstQueued>> {
    let query = sql(format!(
        "SELECT d.id, d.position, a.relay_url, a.relay_model
         FROM deliveries d JOIN agents a ON a.org = d.org AND a.id = d.agent
         WHERE d.org = $1 AND d.conversation = $2 AND {QUEUED} ORDER BY d.position LIMIT 1"
    ));
    query.bind(org).bind(conversation).optional(db).await
}

/// Cancels the actions whose call has not begun, and returns them.
pub async fn approvals(transaction: &Transaction, org: &Id, of: Of<'_>) -> Result<Vec<Approval>> {
    let (filter, value) = of.filter("delivery");
    let update = sql(format!(
        "UPDATE approvals SET state = 'cancelled'
         WHERE org = $1 AND state IN ('pending', 'approved') AND {filter} AND NOT started RETURNING *"
    ));
    update.bind(org).bind(value).all(transaction).await
}
