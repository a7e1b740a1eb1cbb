//! Reading the audit trail, and the seals that chain it.

use viewshed_core::limits::rows_within;
use viewshed_core::{Id, Timestamp};

use crate::locks::Locks;
use crate::rows::{IfTaken, put_all};
use crate::{Db, Result, Sql, Store, Value, sql};

/// An entry as it is stored. Ids are plain text, so that a row that was tampered with still reads.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Stored {
    pub position: i64,
    pub at: Timestamp,
    pub actor: Option<String>,
    pub credential: Option<String>,
    pub action: String,
    pub resource: Option<String>,
    pub subject: Option<String>,
    pub flag: Option<String>,
    pub state_before: Option<String>,
    pub state_after: Option<String>,
    /// None until it is sealed.
    pub hash: Option<Vec<u8>>,
}

#[derive(Clone, Debug, Default, PartialEq, sqlx::FromRow)]
pub struct Seal {
    pub position: i64,
    pub hash: Vec<u8>,
}

/// How far an organisation's trail has been written, and how far sealed.
#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Extent {
    pub org: Id,
    pub written: i64,
    pub sealed: i64,
}

/// Which entries to read. Every condition that is set must hold.
#[derive(Clone, Debug, Default)]
pub struct Selection {
    pub resource: Option<Id>,
    pub actor: Option<Id>,
    pub subject: Option<Id>,
    /// Any of these, if there are some. A noun, such as `person`, stands for all its actions.
    pub actions: Vec<String>,
    pub involving: Option<Involving>,
    pub flagged: Option<bool>,
    pub since: Option<Timestamp>,
    pub until: Option<Timestamp>,
    /// Positions, both exclusive.
    pub after: Option<i64>,
    pub before: Option<i64>,
}

/// Ids, of which an entry must have one.
#[derive(Clone, Debug, Default)]
pub struct Involving {
    pub resources: Vec<String>,
    /// As the actor or the subject.
    pub people: Vec<String>,
    pub other_subjects: Vec<String>,
}

/// An entry can hold megabytes, so a batch ends once it has this much.
const BATCH_BYTES: usize = 8 << 20;

const SIZES: &str = "SELECT CAST(COALESCE(octet_length(state_before), 0)
    + COALESCE(octet_length(state_after), 0) AS BIGINT)";

const ENTRIES: &str = "SELECT position, at, actor, credential, action, resource, subject, flag,
    state_before, state_after,
    (SELECT hash FROM audit_seals s WHERE s.org = e.org AND s.position = e.position) AS hash";

const EXTENTS: &str = "SELECT id AS org, audit_count AS written,
    COALESCE((SELECT MAX(position) FROM audit_seals WHERE org = o.id), 0) AS sealed
    FROM organisations o";

impl Selection {
    pub fn after(position: i64) -> Self {
        Self { after: Some(position), ..Self::default() }
    }

    pub async fn count(&self, db: &Db, org: &Id) -> Result<usize> {
        self.query(org, "SELECT COUNT(*)", "").count(db).await
    }

    pub async fn newest(&self, db: &Db, org: &Id, skip: usize, most: usize) -> Result<Vec<Stored>> {
        self.query(org, ENTRIES, &newest_first(skip, most)).all(db).await
    }

    /// How many bytes the states of each of those entries have.
    pub async fn newest_sizes(
        &self,
        db: &Db,
        org: &Id,
        skip: usize,
        most: usize,
    ) -> Result<Vec<usize>> {
        self.query(org, SIZES, &newest_first(skip, most)).sizes(db).await
    }

    /// Hands over the entries as they arrive, oldest first: fewer than `most` if they are large.
    pub async fn oldest(
        &self,
        db: &Db,
        org: &Id,
        most: usize,
        take: impl FnMut(Stored) + Send,
    ) -> Result<()> {
        let first = |most| format!("ORDER BY position LIMIT {most}");
        let sizes = self.query(org, SIZES, &first(most)).sizes(db).await?;
        let most = rows_within(BATCH_BYTES, sizes);
        self.query(org, ENTRIES, &first(most)).each(db, take).await
    }

    /// Names only the conditions that are set, so that the database can choose an index.
    fn query(&self, org: &Id, columns: &str, order: &str) -> Sql {
        let conditions = [
            ("org = ?", Some(org.into())),
            ("resource = ?", self.resource.as_ref().map(Value::from)),
            ("actor = ?", self.actor.as_ref().map(Value::from)),
            ("subject = ?", self.subject.as_ref().map(Value::from)),
            ("at >= ?", self.since.map(Value::from)),
            ("at < ?", self.until.map(Value::from)),
            ("position > ?", self.after.map(Value::from)),
            ("position < ?", self.before.map(Value::from)),
        ];
        let (mut tests, mut values) = (Vec::new(), Vec::new());
        for (test, value) in conditions {
            if let Some(value) = value {
                values.push(value);
                tests.push(test.replace('?', &format!("${}", values.len())));
            }
        }
        if let Some(Involving { resources, people, other_subjects }) = &self.involving {
            let [first, second, third] = [1, 2, 3].map(|next| values.len() + next);
            tests.push(format!(
                "(resource = ANY(${first}) OR actor = ANY(${second}) OR subject = ANY(${third}))"
            ));
            let subjects = people.iter().chain(other_subjects);
            values.extend([Value::list(resources), Value::list(people), Value::list(subjects)]);
        }
        let action_test = |action: &String| {
            values.push(format!("{action}.%").into());
            format!("action || '.' LIKE ${}", values.len())
        };
        let any_action: Vec<String> = self.actions.iter().map(action_test).collect();
        tests.extend((!any_action.is_empty()).then(|| format!("({})", any_action.join(" OR "))));
        let flag_test = |flagged| if flagged { "flag IS NOT NULL" } else { "flag IS NULL" };
        tests.extend(self.flagged.map(flag_test).map(String::from));
        let tests = tests.join(" AND ");
        sql(format!("{columns} FROM audit_entries e WHERE {tests} {order}")).bind_all(values)
    }
}

fn newest_first(skip: usize, most: usize) -> String {
    format!("ORDER BY position DESC LIMIT {most} OFFSET {skip}")
}

/// Hands over each resource that was edited or deleted, with the start of its state before that,
/// which is long enough to hold any name.
pub async fn outdated_resource_states(
    db: &Db,
    org: &Id,
    take: impl FnMut((String, String)) + Send,
) -> Result<()> {
    let query = sql("SELECT resource, substr(state_before, 1, 600) FROM audit_entries
         WHERE org = $1 AND action IN ('resource.updated', 'resource.deleted')
         AND resource IS NOT NULL AND state_before IS NOT NULL");
    query.bind(org).each(db, take).await
}

pub async fn extents(db: &Db) -> Result<Vec<Extent>> {
    sql(EXTENTS).all(db).await
}

pub async fn extent(db: &Db, org: &Id) -> Result<Extent> {
    sql(format!("{EXTENTS} WHERE id = $1")).bind(org).one(db).await
}

/// The empty seal at position 0 if there is none yet.
pub async fn last_seal(db: &Db, org: &Id) -> Result<Seal> {
    let last = sql("SELECT position, hash FROM audit_seals WHERE org = $1
         ORDER BY position DESC LIMIT 1");
    Ok(last.bind(org).optional(db).await?.unwrap_or_default())
}

pub async fn seal_at(db: &Db, org: &Id, position: i64) -> Result<Option<Seal>> {
    let query = sql("SELECT position, hash FROM audit_seals WHERE org = $1 AND position = $2");
    query.bind(org).bind(position).optional(db).await
}

/// Returns false, and adds none, if another node has sealed any of these positions.
pub async fn add_seals(store: &Store, org: &Id, seals: Vec<Seal>) -> Result<bool> {
    let rows =
        seals.into_iter().map(|seal| vec![org.into(), seal.position.into(), seal.hash.into()]);
    let add = async {
        let (transaction, _) = store.begin_with(Locks::Minor).await?;
        put_all(&transaction, "audit_seals", IfTaken::Fail, &["org", "position", "hash"], rows)
            .await?;
        transaction.commit().await
    };
    match add.await {
        Err(error) if error.is_unique_violation() => Ok(false),
        outcome => outcome.map(|()| true),
    }
}
