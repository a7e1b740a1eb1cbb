//! What each person has allowed each agent.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use viewshed_core::Id;

use super::{ids_of, unwrapped};
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Json, Result, Transaction, Value, sql};

/// Something that an agent may do for a person who grants it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Scope {
    #[serde(rename = "knowledge:read")]
    KnowledgeRead,
    #[serde(rename = "memory:read")]
    MemoryRead,
    #[serde(rename = "memory:write")]
    MemoryWrite,
    #[serde(rename = "actions:request")]
    ActionsRequest,
    #[serde(rename = "profile:read")]
    ProfileRead,
}

impl Scope {
    pub const ALL: [Self; 5] = [
        Self::KnowledgeRead,
        Self::MemoryRead,
        Self::MemoryWrite,
        Self::ActionsRequest,
        Self::ProfileRead,
    ];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::KnowledgeRead => "knowledge:read",
            Self::MemoryRead => "memory:read",
            Self::MemoryWrite => "memory:write",
            Self::ActionsRequest => "actions:request",
            Self::ProfileRead => "profile:read",
        }
    }
}

pub type Scopes = BTreeSet<Scope>;

unwrapped!(Json<Scopes>);

/// One person's answer to one agent.
#[derive(Clone, Default, PartialEq, sqlx::FromRow)]
pub struct Grant {
    #[sqlx(try_from = "Json<Scopes>")]
    pub scopes: Scopes,
    #[sqlx(try_from = "Json<Vec<Id>>")]
    pub unasked_apps: Vec<Id>,
    /// The scopes that the agent requested at the time.
    #[sqlx(try_from = "Json<Scopes>")]
    pub offered: Scopes,
}

/// A subquery, in a statement whose `$1` is the organisation.
pub(super) fn unasked_of(agent: &str, person: &str) -> String {
    let rows =
        format!("unasked_apps u WHERE u.org = $1 AND u.agent = {agent} AND u.person = {person}");
    ids_of("u.app", &rows)
}

pub async fn get(db: &Db, org: &Id, agent: &Id, person: &Id) -> Result<Option<Grant>> {
    let query = sql(format!(
        "SELECT scopes, offered, {} AS unasked_apps FROM agent_grants
         WHERE org = $1 AND agent = $2 AND person = $3",
        unasked_of("$2", "$3")
    ));
    query.bind(org).bind(agent).bind(person).optional(db).await
}

/// Each agent that `person` has answered, by id.
pub async fn of_person(db: &Db, org: &Id, person: &Id) -> Result<Vec<(Id, Json<Scopes>)>> {
    let query =
        sql("SELECT agent, scopes FROM agent_grants WHERE org = $1 AND person = $2 ORDER BY agent");
    query.bind(org).bind(person).all(db).await
}

/// `None` forgets that the person was ever asked.
pub async fn set(
    transaction: &Transaction,
    org: &Id,
    agent: &Id,
    person: &Id,
    grant: Option<&Grant>,
) -> Result<()> {
    let delete = sql("DELETE FROM agent_grants WHERE org = $1 AND agent = $2 AND person = $3");
    delete.bind(org).bind(agent).bind(person).execute(transaction).await?;
    let Some(grant) = grant else { return Ok(()) };
    put!(transaction, "agent_grants", IfTaken::Fail, {
        org: org,
        agent: agent,
        person: person,
        scopes: Json(&grant.scopes),
        offered: Json(&grant.offered),
    })?;
    let row = |app: &Id| vec![org.into(), agent.into(), person.into(), app.into()];
    let rows: Vec<_> = grant.unasked_apps.iter().map(row).collect();
    let columns = &["org", "agent", "person", "app"];
    put_all(transaction, "unasked_apps", IfTaken::Skip, columns, rows.into_iter()).await
}

/// Has everyone asked about `app` again.
pub async fn clear_unasked(transaction: &Transaction, org: &Id, app: &Id) -> Result<()> {
    let delete = sql("DELETE FROM unasked_apps WHERE org = $1 AND app = $2");
    delete.bind(org).bind(app).execute(transaction).await.map(drop)
}

/// Returns whose grants were cleared, and what they were.
pub async fn clear_agent(
    transaction: &Transaction,
    org: &Id,
    agent: &Id,
) -> Result<Vec<(Id, Json<Scopes>)>> {
    let delete =
        sql("DELETE FROM agent_grants WHERE org = $1 AND agent = $2 RETURNING person, scopes");
    delete.bind(org).bind(agent).all(transaction).await
}

pub async fn clear_people(transaction: &Transaction, org: &Id, people: &[Id]) -> Result<()> {
    let delete = sql("DELETE FROM agent_grants WHERE org = $1 AND person = ANY($2)");
    delete.bind(org).bind(Value::list(people)).execute(transaction).await.map(drop)
}
