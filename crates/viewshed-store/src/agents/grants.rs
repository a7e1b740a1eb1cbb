//! What each person has allowed each agent.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use viewshed_core::Id;

use super::unwrapped;
use crate::rows::{IfTaken, put};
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

pub async fn get(db: &Db, org: &Id, agent: &Id, person: &Id) -> Result<Option<Scopes>> {
    let query =
        sql("SELECT scopes FROM agent_grants WHERE org = $1 AND agent = $2 AND person = $3");
    let row = query.bind(org).bind(agent).bind(person).optional(db).await?;
    Ok(row.map(|(Json(scopes),)| scopes))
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
    scopes: Option<&Scopes>,
) -> Result<()> {
    if let Some(scopes) = scopes {
        return put!(transaction, "agent_grants", IfTaken::Replace(&["org", "agent", "person"]), {
            org: org,
            agent: agent,
            person: person,
            scopes: Json(scopes),
        });
    }
    let delete = sql("DELETE FROM agent_grants WHERE org = $1 AND agent = $2 AND person = $3");
    delete.bind(org).bind(agent).bind(person).execute(transaction).await.map(drop)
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
