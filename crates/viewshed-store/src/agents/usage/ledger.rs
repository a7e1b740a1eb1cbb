//! Each step's charge, from before its request until it is in the ledger.

use viewshed_core::{Id, Timestamp};

use super::sums::{self, Sums};
use super::{Money, Month};
use crate::rows::{IfTaken, put_all};
use crate::{Db, Hold, Result, Transaction, Value, sql};

const COLUMNS: &str = "org, delivery, step, at, month, person, department, model, agent, input_tokens, \
     output_tokens, estimates, cost_micros, cost_picos, messages";

#[derive(Clone, sqlx::FromRow)]
pub struct Entry {
    pub delivery: Id,
    pub step: i64,
    pub at: Timestamp,
    pub person: Id,
    /// Empty if they had none.
    pub department: String,
    pub model: Id,
    /// See [`agent_key`].
    pub agent: String,
    #[sqlx(flatten)]
    pub sums: Sums,
}

impl Entry {
    /// In the order of [`COLUMNS`].
    fn row(&self, org: &Id) -> Vec<Value> {
        let Self { delivery, step, at, person, department, model, agent, sums } = self;
        let mut row = vec![org.into(), delivery.into(), (*step).into(), (*at).into()];
        row.extend([Month::of(*at).to_string().into(), person.into(), department.into()]);
        row.extend([model.into(), agent.into()]);
        row.extend(sums.values());
        row
    }
}

/// An import can use a deleted agent's id again, and the new agent must not show the old one's use.
pub fn agent_key(id: &Id, created_at: Timestamp) -> String {
    format!("{id} {}", created_at.micros())
}

/// Records a step as it would be charged if no more were heard of it. Only the first of a
/// delivery's steps counts its message.
pub async fn open(tx: &Transaction, org: &Id, entry: &Entry, reserved: Money) -> Result<()> {
    // No transaction that opens a step writes to the ledger, so this may read it.
    let insert = sql(format!(
        "INSERT INTO charges ({COLUMNS}, reserved_micros, is_open)
         VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14,
             CASE WHEN EXISTS (SELECT 1 FROM charges WHERE org = $1 AND delivery = $2)
                 OR EXISTS (SELECT 1 FROM ledger WHERE org = $1 AND delivery = $2)
             THEN 0 ELSE $15 END, $16, TRUE)"
    ));
    tx.write_soon("charges", insert.bind_all(entry.row(org)).bind(reserved.micros())).await
}

/// Replaces an open step's figures or, with none, says that it cost nothing.
pub async fn settle(
    transaction: &Transaction,
    org: &Id,
    (delivery, step): (&Id, i64),
    used: Option<Sums>,
) -> Result<()> {
    let change = match used {
        Some(_) => {
            "UPDATE charges SET is_open = FALSE, reserved_micros = 0, input_tokens = $4,
             output_tokens = $5, estimates = $6, cost_micros = $7, cost_picos = $8"
        }
        None => "DELETE FROM charges",
    };
    let change =
        sql(format!("{change} WHERE org = $1 AND delivery = $2 AND step = $3 AND is_open"));
    let figures = used.into_iter().flat_map(|used| used.values().into_iter().take(5));
    let change = change.bind(org).bind(delivery).bind(step).bind_all(figures);
    transaction.write_soon("charges", change).await
}

/// Lets the estimates of a delivery's open steps stand.
pub async fn close(transaction: &Transaction, org: &Id, delivery: &Id) -> Result<()> {
    let update = sql("UPDATE charges SET is_open = FALSE, reserved_micros = 0
         WHERE org = $1 AND delivery = $2 AND is_open");
    transaction.write_soon("charges", update.bind(org).bind(delivery)).await
}

/// The input and output tokens of all of a delivery's steps.
pub async fn tokens_of(db: &Db, org: &Id, delivery: &Id) -> Result<(i64, i64)> {
    let query = sql(
        "SELECT input_tokens, output_tokens FROM charges WHERE org = $1 AND delivery = $2
         UNION ALL SELECT input_tokens, output_tokens FROM ledger WHERE org = $1 AND delivery = $2",
    );
    let steps: Vec<(i64, i64)> = query.bind(org).bind(delivery).all(db).await?;
    Ok(steps.iter().fold((0, 0), |sum, step| (sum.0 + step.0, sum.1 + step.1)))
}

/// Needed to add to the ledger.
pub fn hold(org: &Id) -> Hold {
    Hold::named(org, &["ledger"])
}

/// Those that are settled, and those that have been open since before `$2`.
const DUE: &str = "FROM charges WHERE org = $1 AND (NOT is_open OR at < $2)";

pub async fn has_due(db: &Db, org: &Id, given_up: Timestamp) -> Result<bool> {
    let query = sql(format!("SELECT step {DUE} LIMIT 1")).bind(org).bind(given_up);
    Ok(query.optional::<(i64,)>(db).await?.is_some())
}

pub async fn take_due(
    transaction: &Transaction,
    org: &Id,
    given_up: Timestamp,
    most: usize,
) -> Result<Vec<Entry>> {
    let delete = sql(format!(
        "DELETE FROM charges WHERE org = $1
         AND (delivery, step) IN (SELECT delivery, step {DUE} LIMIT $3) RETURNING *"
    ));
    delete.bind(org).bind(given_up).bind(most).all(transaction).await
}

/// Adds to the ledger and to the sums alike.
pub async fn append(transaction: &Transaction, org: &Id, entries: &[Entry]) -> Result<()> {
    let columns: Vec<&str> = COLUMNS.split(", ").collect();
    let rows: Vec<_> = entries.iter().map(|entry| entry.row(org)).collect();
    put_all(transaction, "ledger", IfTaken::Fail, &columns, rows.into_iter()).await?;
    sums::add(transaction, org, entries).await
}
