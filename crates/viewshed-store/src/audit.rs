//! Writing the audit trail.

use std::collections::BTreeMap;

use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put_all};
use crate::{Result, Transaction, Value, sql};

/// One thing that happened. It holds no content, query or message text.
#[derive(Clone, Debug, PartialEq, sqlx::FromRow)]
pub struct Entry {
    pub at: Timestamp,
    /// The person who acted; none for a command, a key or the server itself.
    pub actor: Option<Id>,
    /// The token, session or key that was used.
    pub credential: Option<Id>,
    pub action: String,
    pub resource: Option<Id>,
    /// The person, group, role or other record that was changed.
    pub subject: Option<Id>,
    /// Why a reviewer should look at it.
    pub flag: Option<String>,
    /// JSON.
    pub state_before: Option<String>,
    pub state_after: Option<String>,
}

const COLUMNS: &[&str] = &[
    "org",
    "position",
    "at",
    "actor",
    "credential",
    "action",
    "resource",
    "subject",
    "flag",
    "state_before",
    "state_after",
];

/// Appends to the trail of an organisation. On PostgreSQL, others who append wait until the
/// commit, which keeps positions free of gaps: so do it last.
pub async fn append(transaction: &Transaction, org: &Id, entries: Vec<Entry>) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let reserve = sql(
        "UPDATE organisations SET audit_count = audit_count + $2 WHERE id = $1 RETURNING audit_count",
    );
    let last = reserve.bind(org).bind(entries.len()).overtaking().count(transaction).await?;
    let mut counts = BTreeMap::<&str, usize>::new();
    entries.iter().for_each(|entry| *counts.entry(&entry.action).or_default() += 1);
    let counts: Vec<Vec<Value>> = counts
        .into_iter()
        .map(|(action, more)| vec![org.into(), action.into(), more.into()])
        .collect();
    let (add, columns) = (IfTaken::Add(&["org", "action"]), ["org", "action", "entries"]);
    put_all(transaction, "audit_counts", add, &columns, counts.into_iter()).await?;
    let positions = last + 1 - entries.len()..;
    let rows = entries.into_iter().zip(positions).map(|(entry, position)| -> Vec<Value> {
        vec![
            org.into(),
            position.into(),
            entry.at.into(),
            entry.actor.as_ref().into(),
            entry.credential.as_ref().into(),
            entry.action.into(),
            entry.resource.as_ref().into(),
            entry.subject.as_ref().into(),
            entry.flag.into(),
            entry.state_before.into(),
            entry.state_after.into(),
        ]
    });
    put_all(transaction, "audit_entries", IfTaken::Fail, COLUMNS, rows).await
}
