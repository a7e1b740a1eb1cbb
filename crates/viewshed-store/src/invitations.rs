//! Each person's latest invitation, and the queue of those that wait to be mailed.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put_all};
use crate::{Db, Result, Store, Transaction, Value, Word, sql};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum State {
    Queued,
    Sent,
    /// Its link was shown to an admin, and not mailed.
    Handed,
    Failed,
    Cancelled,
}

#[derive(sqlx::FromRow)]
pub struct Invitation {
    pub person: Id,
    pub invited_at: Timestamp,
    pub state: Word<State>,
    pub link: Option<Id>,
    pub error: Option<String>,
    pub due_at: Option<Timestamp>,
}

impl Invitation {
    pub fn new(person: Id, state: State, now: Timestamp) -> Self {
        let due_at = (state == State::Queued).then_some(now);
        Self { person, invited_at: now, state: Word(state), link: None, error: None, due_at }
    }
}

/// Replaces these people's invitations. Nobody may come twice.
pub async fn put(transaction: &Transaction, org: &Id, all: Vec<Invitation>) -> Result<()> {
    let columns = ["org", "person", "invited_at", "state", "link", "error", "due_at"];
    let rows = all.into_iter().map(|it| {
        vec![
            org.into(),
            (&it.person).into(),
            it.invited_at.into(),
            it.state.into(),
            it.link.as_ref().into(),
            it.error.into(),
            it.due_at.into(),
        ]
    });
    put_all(transaction, "invitations", IfTaken::Replace(&["org", "person"]), &columns, rows).await
}

/// Records how a try at mailing it went, unless the person has been invited anew meanwhile.
pub async fn update(store: &Store, org: &Id, it: Invitation) -> Result<()> {
    let update = sql("UPDATE invitations SET state = $4, link = $5, error = $6, due_at = $7
         WHERE org = $1 AND person = $2 AND invited_at = $3");
    let update = update.bind(org).bind(&it.person).bind(it.invited_at).bind(it.state);
    update.bind(it.link.as_ref()).bind(it.error).bind(it.due_at).commit(store).await.map(drop)
}

/// Notes on each that waits why none can be mailed.
pub async fn note_outage(store: &Store, org: &Id, error: &str) -> Result<()> {
    let update = sql("UPDATE invitations SET error = $2
         WHERE org = $1 AND due_at IS NOT NULL AND COALESCE(error, '') <> $2");
    update.bind(org).bind(error).commit(store).await.map(drop)
}

pub async fn cancel_queued(transaction: &Transaction, org: &Id) -> Result<()> {
    let update = sql("UPDATE invitations SET state = $2, error = NULL, due_at = NULL
         WHERE org = $1 AND due_at IS NOT NULL");
    update.bind(org).bind(Word(State::Cancelled)).execute(transaction).await.map(drop)
}

pub async fn get(db: &Db, org: &Id, person: &Id) -> Result<Option<Invitation>> {
    let query = sql("SELECT * FROM invitations WHERE org = $1 AND person = $2");
    query.bind(org).bind(person).optional(db).await
}

pub async fn of_people(db: &Db, org: &Id, people: &[&Id]) -> Result<Vec<Invitation>> {
    let query = sql("SELECT * FROM invitations WHERE org = $1 AND person = ANY($2)");
    query.bind(org).bind(Value::list(people)).all(db).await
}

/// Those of people who have never signed in.
pub async fn unanswered(db: &Db, org: &Id) -> Result<Vec<Invitation>> {
    let query = sql("SELECT * FROM invitations i WHERE org = $1 AND NOT EXISTS
         (SELECT 1 FROM first_sign_ins s WHERE s.org = i.org AND s.person = i.person)");
    query.bind(org).all(db).await
}

/// The one whose turn to be mailed comes first.
pub async fn next(db: &Db, org: &Id) -> Result<Option<Invitation>> {
    let query = sql("SELECT * FROM invitations WHERE org = $1 AND due_at IS NOT NULL
         ORDER BY due_at LIMIT 1");
    query.bind(org).optional(db).await
}

/// Everyone who can no longer be invited.
pub async fn signed_in(db: &Db, org: &Id) -> Result<Vec<Id>> {
    let query = sql("SELECT person FROM first_sign_ins WHERE org = $1").bind(org);
    query.column(db).await
}

/// Whether some organisation has single sign-on off, or the setting `switch` on.
pub async fn is_mailed_anywhere(db: &Db, switch: &str) -> Result<bool> {
    let query = sql("SELECT id FROM organisations o
         WHERE NOT EXISTS (SELECT 1 FROM sso_providers p WHERE p.org = o.id AND p.enabled)
         OR EXISTS (SELECT 1 FROM settings s WHERE s.org = o.id AND s.name = $1 AND s.value = 'true')
         LIMIT 1");
    Ok(query.bind(switch).optional::<(Id,)>(db).await?.is_some())
}
