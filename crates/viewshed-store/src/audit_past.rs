//! Reading records from the audit trail as they were at one of its positions.

use viewshed_core::{Id, Timestamp};

use crate::locks::Locks;
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Result, Store, Value, sql};

/// Word for word the condition of the index `audit_entries_by_edit`.
const IS_EDIT: &str =
    "action IN ('resource.updated', 'sharing.changed', 'owner.changed', 'resource.deleted')";

/// The last entry about one record.
#[derive(sqlx::FromRow)]
pub struct Last {
    pub id: Id,
    pub is_deleted: bool,
    /// For a deletion, the state before it, if the record had one.
    pub state: Option<String>,
}

const LAST: &str =
    "state_after IS NULL AS is_deleted, COALESCE(state_after, state_before) AS state";

#[derive(PartialEq, Eq, Hash, sqlx::FromRow)]
pub struct Lead {
    pub topic: String,
    pub position: i64,
    pub person: Id,
}

/// How far the leads have been worked out, and how far the trail has been written.
#[derive(sqlx::FromRow)]
pub struct Marks {
    pub led: i64,
    pub written: i64,
}

/// The position of the last entry that was written by `at`, found by halving. A commit's entries
/// share one time, so it never falls inside one.
pub async fn position_at(db: &Db, org: &Id, at: Timestamp) -> Result<i64> {
    let middle = "(low + high + 1) / 2";
    let is_by =
        format!("(SELECT at FROM audit_entries WHERE org = $1 AND position = {middle}) <= $2");
    let query = sql(format!(
        "WITH RECURSIVE span (low, high) AS (
             SELECT CAST(0 AS BIGINT), audit_count FROM organisations WHERE id = $1
             UNION ALL SELECT CASE WHEN {is_by} THEN {middle} ELSE low END,
                 CASE WHEN {is_by} THEN high ELSE {middle} - 1 END
             FROM span WHERE low < high)
         SELECT MAX(low) FROM span"
    ));
    let (position,) = query.bind(org).bind(at).one(db).await?;
    Ok(position)
}

/// The list in `$2`, as the table `ids` with the column `value`.
fn listed(db: &Db) -> &'static str {
    if db.is_sqlite() { "json_each($2) AS ids" } else { "unnest($2) AS ids (value)" }
}

/// Those of `ids` that had been made by `position`, deleted or not.
pub async fn resources(db: &Db, org: &Id, ids: &[Id], position: i64) -> Result<Vec<Last>> {
    let own = "FROM audit_entries WHERE org = $1 AND resource = ids.value";
    let edit = format!(
        "(SELECT position {own} AND {IS_EDIT} AND position <= $3 ORDER BY position DESC LIMIT 1)"
    );
    // With no edit, or after a deletion, the next creation is at most a few entries on.
    let query = sql(format!(
        "SELECT resource AS id, {LAST} FROM audit_entries WHERE org = $1 AND position IN (
             SELECT CASE WHEN edit.state_after IS NOT NULL THEN edit.position ELSE COALESCE(
                 (SELECT position {own} AND action || '' = 'resource.created'
                  AND position > COALESCE(edit.position, 0) AND position <= $3
                  ORDER BY position LIMIT 1), edit.position) END
             FROM {} LEFT JOIN audit_entries edit ON edit.org = $1 AND edit.position = {edit})",
        listed(db)
    ));
    query.bind(org).bind(Value::list(ids)).bind(position).all(db).await
}

/// For each of `ids`, which all existed at `position`: when it entered the trail, and whether it
/// has been deleted since. An import can use an id again.
pub async fn origins(
    db: &Db,
    org: &Id,
    ids: &[Id],
    position: i64,
) -> Result<Vec<(Id, Timestamp, bool)>> {
    let own = "FROM audit_entries WHERE org = $1 AND resource = ids.value";
    let deletions = format!("{own} AND {IS_EDIT} AND state_after IS NULL");
    let query = sql(format!(
        "SELECT ids.value, (SELECT at {own} AND action || '' = 'resource.created'
             AND position > COALESCE((SELECT MAX(position) {deletions} AND position <= $3), 0)
             ORDER BY position LIMIT 1), EXISTS (SELECT 1 {deletions} AND position > $3)
         FROM {}",
        listed(db)
    ));
    query.bind(org).bind(Value::list(ids)).bind(position).all(db).await
}

/// Like [`resources`], for the records that are entries' subjects, such as people, by `noun`.
pub async fn subjects(
    db: &Db,
    org: &Id,
    (noun, ids): (&str, &[Id]),
    position: i64,
) -> Result<Vec<Last>> {
    let query = sql(format!(
        "SELECT subject AS id, {LAST}
         FROM audit_entries WHERE org = $1 AND position IN (
             SELECT (SELECT position FROM audit_entries
                 WHERE org = $1 AND subject = ids.value AND position <= $3
                 AND action || '' IN ($4, $5, $6) ORDER BY position DESC LIMIT 1)
             FROM {})",
        listed(db)
    ));
    let actions = ["created", "updated", "deleted"].map(|verb| format!("{noun}.{verb}").into());
    query.bind(org).bind(Value::list(ids)).bind(position).bind_all(actions).all(db).await
}

/// The resources that were edited or deleted after `position`.
pub async fn resources_edited(db: &Db, org: &Id, position: i64) -> Result<Vec<Id>> {
    let query = sql(format!(
        "SELECT DISTINCT resource || '' FROM audit_entries
         WHERE org = $1 AND {IS_EDIT} AND position > $2"
    ));
    query.bind(org).bind(position).column(db).await
}

/// The subjects of the entries with `action` after `position`, with repeats.
pub async fn subjects_of(db: &Db, org: &Id, action: &str, position: i64) -> Result<Vec<Id>> {
    let query =
        sql("SELECT subject FROM audit_entries WHERE org = $1 AND action = $2 AND position > $3");
    query.bind(org).bind(action).bind(position).column(db).await
}

/// The people with a lead on any of `topics` after `position`, with repeats.
pub async fn led_to(db: &Db, org: &Id, topics: &[String], position: i64) -> Result<Vec<Id>> {
    let query =
        sql("SELECT person FROM audit_leads WHERE org = $1 AND topic = ANY($2) AND position > $3");
    query.bind(org).bind(Value::list(topics)).bind(position).column(db).await
}

/// The stored leads on any of `topics` from `first` to `last`.
pub async fn leads(
    db: &Db,
    org: &Id,
    topics: &[&str],
    (first, last): (i64, i64),
) -> Result<Vec<Lead>> {
    let query = sql("SELECT topic, position, person FROM audit_leads
         WHERE org = $1 AND topic = ANY($2) AND position >= $3 AND position <= $4");
    query.bind(org).bind(Value::list(topics)).bind(first).bind(last).all(db).await
}

pub async fn marks(db: &Db, org: &Id) -> Result<Marks> {
    let query = sql("SELECT audit_count AS written,
         COALESCE((SELECT position FROM audit_lead_marks WHERE org = $1), 0) AS led
         FROM organisations WHERE id = $1");
    query.bind(org).one(db).await
}

/// Adds all the leads up to `mark` that were lacking. Nodes that race add the same ones.
pub async fn add_leads(store: &Store, org: &Id, leads: Vec<Lead>, mark: i64) -> Result<()> {
    let rows = leads.into_iter().map(|Lead { topic, position, person }| {
        vec![org.into(), topic.into(), position.into(), (&person).into()]
    });
    let (transaction, _) = store.begin_with(Locks::Minor).await?;
    let columns = ["org", "topic", "position", "person"];
    put_all(&transaction, "audit_leads", IfTaken::Skip, &columns, rows).await?;
    put!(&transaction, "audit_lead_marks", IfTaken::Replace(&["org"]), { org: org, position: mark })?;
    transaction.commit().await
}
