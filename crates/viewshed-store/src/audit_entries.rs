//! Reading the audit trail.

use viewshed_core::limits::rows_within;
use viewshed_core::{Id, Timestamp};

use crate::{Db, Result, Sql, Value, sql};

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

impl Selection {
    pub fn after(position: i64) -> Self {
        Self { after: Some(position), ..Self::default() }
    }

    pub async fn count(&self, db: &Db, org: &Id) -> Result<usize> {
        let (mut tests, mut values) = self.conditions(org);
        let is_counted = tests.len() == 1;
        if !is_counted && self.goes_by_action() {
            values.push(Value::List(self.stored_actions(db, org).await?));
            tests.push(format!("action = ANY(${})", values.len()));
        } else {
            tests.extend(self.action_test(&mut values));
        }
        let query = if is_counted {
            "SELECT CAST(COALESCE(SUM(entries), 0) AS BIGINT) FROM audit_counts"
        } else {
            "SELECT COUNT(*) FROM audit_entries"
        };
        sql(format!("{query} WHERE {}", tests.join(" AND "))).bind_all(values).count(db).await
    }

    pub async fn newest(&self, db: &Db, org: &Id, skip: usize, most: usize) -> Result<Vec<Stored>> {
        self.query(db, org, ENTRIES, ("DESC", skip, most)).await?.all(db).await
    }

    /// How many bytes the states of each of those entries have.
    pub async fn newest_sizes(
        &self,
        db: &Db,
        org: &Id,
        skip: usize,
        most: usize,
    ) -> Result<Vec<usize>> {
        self.query(db, org, SIZES, ("DESC", skip, most)).await?.sizes(db).await
    }

    /// Hands over the entries as they arrive, oldest first: fewer than `most` if they are large.
    pub async fn oldest(
        &self,
        db: &Db,
        org: &Id,
        most: usize,
        take: impl FnMut(Stored) + Send,
    ) -> Result<()> {
        let sizes = self.query(db, org, SIZES, ("ASC", 0, most)).await?.sizes(db).await?;
        let most = rows_within(BATCH_BYTES, sizes);
        self.query(db, org, ENTRIES, ("ASC", 0, most)).await?.each(db, take).await
    }

    async fn query(
        &self,
        db: &Db,
        org: &Id,
        columns: &str,
        (direction, skip, most): (&str, usize, usize),
    ) -> Result<Sql> {
        let window = format!("ORDER BY position {direction} LIMIT {most} OFFSET {skip}");
        if !self.goes_by_action() {
            let (mut tests, mut values) = self.conditions(org);
            tests.extend(self.action_test(&mut values));
            let tests = tests.join(" AND ");
            let query = format!("{columns} FROM audit_entries e WHERE {tests} {window}");
            return Ok(sql(query).bind_all(values));
        }
        // The first few of each action, merged. A bound on the pair leaves a planner only the index
        // by action; given `action = …`, it may walk the whole trail for one that was once common.
        let (tests, mut values) =
            Self { after: None, before: None, ..self.clone() }.conditions(org);
        let (tests, reach) = (tests.join(" AND "), skip.saturating_add(most));
        let (after, before) = (self.after.unwrap_or(0), self.before.unwrap_or(i64::MAX));
        let (stay, onward, start) =
            if direction == "DESC" { (">=", "<", before) } else { ("<=", ">", after) };
        let mut runs = vec!["SELECT position FROM audit_entries WHERE FALSE".to_owned()];
        for action in self.stored_actions(db, org).await? {
            values.push(action.into());
            let action = values.len();
            runs.push(format!(
                "SELECT position FROM (SELECT position FROM audit_entries WHERE {tests}
                 AND action {stay} ${action} AND (action, position) {onward} (${action}, {start})
                 ORDER BY action {direction}, position {direction} LIMIT {reach}) AS run
                 WHERE position > {after} AND position < {before}"
            ));
        }
        let query = format!(
            "{columns} FROM audit_entries e WHERE org = $1 AND position IN ({} {window})
             ORDER BY position {direction}",
            runs.join(" UNION ALL ")
        );
        Ok(sql(query).bind_all(values))
    }

    /// Whether the actions are the only condition that has an index.
    fn goes_by_action(&self) -> bool {
        let has_id = [&self.resource, &self.actor, &self.subject].iter().any(|id| id.is_some());
        let is_narrow = has_id || self.involving.is_some() || self.flagged == Some(true);
        !self.actions.is_empty() && !is_narrow
    }

    /// Those of the trail's actions that are wanted. They come from the entries, one step of the
    /// index each, and not from the counts, which no seal covers.
    async fn stored_actions(&self, db: &Db, org: &Id) -> Result<Vec<String>> {
        let mut values = vec![org.into()];
        let test = self.action_test(&mut values).unwrap_or_default();
        let query = format!(
            "WITH RECURSIVE stored (action) AS (SELECT MIN(action) FROM audit_entries WHERE org = $1
             UNION ALL SELECT
                (SELECT MIN(e.action) FROM audit_entries e WHERE org = $1 AND e.action > stored.action)
             FROM stored WHERE action IS NOT NULL)
             SELECT action FROM stored WHERE {test}"
        );
        sql(query).bind_all(values).column(db).await
    }

    fn action_test(&self, values: &mut Vec<Value>) -> Option<String> {
        let test = |action: &String| {
            values.push(format!("{action}.%").into());
            format!("action || '.' LIKE ${}", values.len())
        };
        let tests: Vec<String> = self.actions.iter().map(test).collect();
        (!tests.is_empty()).then(|| format!("({})", tests.join(" OR ")))
    }

    /// All but the actions, with the organisation as `$1`. It names only the conditions that are
    /// set, so that the database can choose an index.
    fn conditions(&self, org: &Id) -> (Vec<String>, Vec<Value>) {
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
            let ways = ["resource", "actor", "subject"].into_iter().zip(values.len() + 1..);
            let ways = Vec::from_iter(ways.map(|(column, ids)| format!("{column} = ANY(${ids})")));
            // Given `OR`, SQLite walks the trail instead of the three indexes. That suits only an
            // export, whose batches each go on after the last.
            tests.push(if self.after.is_some() {
                format!("({})", ways.join(" OR "))
            } else {
                let run = "SELECT position FROM audit_entries WHERE org = $1 AND ";
                format!("position IN ({run}{})", ways.join(&format!(" UNION ALL {run}")))
            });
            let subjects = people.iter().chain(other_subjects);
            values.extend([Value::list(resources), Value::list(people), Value::list(subjects)]);
        }
        let flag_test = |flagged| if flagged { "flag IS NOT NULL" } else { "flag IS NULL" };
        tests.extend(self.flagged.map(flag_test).map(String::from));
        (tests, values)
    }
}

/// Hands over each resource that was edited or deleted, with the start of its state before that,
/// which is long enough to hold any name.
pub async fn outdated_resource_states(
    db: &Db,
    org: &Id,
    take: impl FnMut((String, String)) + Send,
) -> Result<()> {
    // Joining a text to the resource keeps the planner to the index by action.
    let query = sql("SELECT resource, substr(state_before, 1, 600) FROM audit_entries
         WHERE org = $1 AND action IN ('resource.updated', 'resource.deleted')
         AND resource || '' IS NOT NULL AND state_before IS NOT NULL");
    query.bind(org).each(db, take).await
}
