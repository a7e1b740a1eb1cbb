//! The one queue of work. A job is due when its `due_at` has passed. A node leases it by moving
//! that ahead, so the work of a node that dies falls due again by itself.

use viewshed_core::{Id, Timestamp};

use crate::{Db, Result, Store, Transaction, Value, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Job {
    pub id: Id,
    pub org: Id,
    pub lane: Id,
    pub due_at: Timestamp,
    pub lease: Option<Id>,
    pub tries: i64,
}

/// Names one of `things` among those of every organisation.
fn qualified<'a>(things: impl IntoIterator<Item = (&'a Id, &'a Id)>) -> Value {
    Value::list(things.into_iter().map(|(org, thing)| format!("{org}/{thing}")))
}

/// Makes a job due at `at`, or moves it there. One that is running runs again afterwards.
pub async fn schedule(
    transaction: &Transaction,
    org: &Id,
    kind: &str,
    (id, lane): (&Id, &Id),
    at: Timestamp,
) -> Result<()> {
    let upsert = sql("INSERT INTO jobs (id, kind, org, lane, due_at, tries)
         VALUES ($1, $2, $3, $4, $5, 0) ON CONFLICT (id, kind, org) DO UPDATE SET tries = 0,
         due_at = CASE WHEN jobs.lease IS NULL THEN excluded.due_at ELSE jobs.due_at END,
         again_at = CASE WHEN jobs.lease IS NOT NULL THEN excluded.due_at END");
    transaction.write_soon("jobs", upsert.bind(id).bind(kind).bind(org).bind(lane).bind(at)).await
}

/// Ends jobs, whether they wait or run.
pub async fn remove(transaction: &Transaction, org: &Id, kind: &str, ids: &[Id]) -> Result<()> {
    let delete = sql("DELETE FROM jobs WHERE id = ANY($1) AND kind = $2 AND org = $3");
    transaction.write_soon("jobs", delete.bind(Value::list(ids)).bind(kind).bind(org)).await
}

pub async fn remove_kind(transaction: &Transaction, org: &Id, kind: &str) -> Result<()> {
    let delete = sql("DELETE FROM jobs WHERE kind = $1 AND org = $2");
    delete.bind(kind).bind(org).execute(transaction).await.map(drop)
}

/// Those of `ids` that wait or run.
pub async fn get(db: &Db, org: &Id, kind: &str, ids: &[Id]) -> Result<Vec<Job>> {
    let query = sql("SELECT * FROM jobs WHERE id = ANY($1) AND kind = $2 AND org = $3");
    query.bind(Value::list(ids)).bind(kind).bind(org).all(db).await
}

/// The first jobs that are due by `until`, outside the `full` lanes, each with its organisation.
pub async fn upcoming(
    db: &Db,
    kind: &str,
    until: Timestamp,
    full: &[(&Id, &Id)],
    limit: usize,
) -> Result<Vec<Job>> {
    let query = sql("SELECT * FROM jobs WHERE kind = $1 AND due_at <= $2
         AND NOT (org || '/' || lane = ANY($3)) ORDER BY due_at LIMIT $4");
    query.bind(kind).bind(until).bind(qualified(full.iter().copied())).bind(limit).all(db).await
}

/// Leases those of `jobs` that are still due, and returns them.
pub async fn claim(
    store: &Store,
    kind: &str,
    jobs: &[Job],
    lease: &Id,
    (now, until): (Timestamp, Timestamp),
) -> Result<Vec<Job>> {
    let update = sql("UPDATE jobs SET lease = $4, due_at = $6, tries = tries + 1, again_at = NULL
         WHERE (id, kind, org) IN (SELECT id, kind, org FROM jobs
             WHERE id = ANY($1) AND org || '/' || id = ANY($2) AND kind || '' = $3 AND due_at <= $5
             FOR UPDATE SKIP LOCKED) RETURNING *");
    let update = update.bind(Value::list(jobs.iter().map(|job| &job.id)));
    let update = update.bind(qualified(jobs.iter().map(|job| (&job.org, &job.id))));
    update.bind(kind).bind(lease).bind(now).bind(until).commit_returning(store).await
}

const STILL_HELD: &str = "FROM jobs WHERE id = ANY($1) AND lease = ANY($2)";

fn with_leases(statement: String, jobs: &[Job]) -> crate::Sql {
    let leases = Value::list(jobs.iter().filter_map(|job| job.lease.as_ref()));
    sql(statement).bind(Value::list(jobs.iter().map(|job| &job.id))).bind(leases)
}

/// Those of `jobs` that have been neither removed nor taken over.
pub async fn still_held(db: &Db, jobs: &[Job]) -> Result<Vec<Job>> {
    with_leases(format!("SELECT * {STILL_HELD}"), jobs).all(db).await
}

pub async fn renew(store: &Store, jobs: &[Job], until: Timestamp) -> Result<()> {
    let update = format!(
        "UPDATE jobs SET due_at = $3
         WHERE (id, kind, org) IN (SELECT id, kind, org {STILL_HELD} FOR UPDATE SKIP LOCKED)"
    );
    with_leases(update, jobs).bind(until).commit(store).await.map(drop)
}

/// Gives a lease up. The job is next due at `next`, or sooner if it was scheduled meanwhile; with
/// neither, it ends.
pub async fn release(store: &Store, job: &Job, next: Option<Timestamp>, tries: i64) -> Result<()> {
    let own = |statement| sql(statement).bind(&job.id).bind(&job.org).bind(job.lease.as_ref());
    let end = "DELETE FROM jobs WHERE id = $1 AND org = $2 AND lease = $3 AND again_at IS NULL";
    if next.is_none() && own(end).commit(store).await? > 0 {
        return Ok(());
    }
    let wait = own("UPDATE jobs SET lease = NULL, again_at = NULL, tries = $5,
         due_at = CASE WHEN again_at < $4 THEN again_at ELSE COALESCE($4, again_at) END
         WHERE id = $1 AND org = $2 AND lease = $3");
    wait.bind(next).bind(tries).commit(store).await.map(drop)
}
