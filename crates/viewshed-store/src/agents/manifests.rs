//! An agent's relay, keys and bindings.

use viewshed_core::{Id, Timestamp};

use super::BY_ID;
use super::grants::Scopes;
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Json, Result, Transaction, sql};

/// Where an agent runs.
#[derive(Clone, PartialEq)]
pub enum Relay {
    /// Nobody has said, or its model or its owner has gone.
    Unset,
    /// The address of its author's own server.
    Webhook(String),
    Model(Id),
}

#[derive(sqlx::FromRow)]
pub struct RelayColumns {
    relay_url: Option<String>,
    relay_model: Option<Id>,
}

impl From<RelayColumns> for Relay {
    fn from(columns: RelayColumns) -> Self {
        let webhook = columns.relay_url.map(Self::Webhook);
        webhook.or(columns.relay_model.map(Self::Model)).unwrap_or(Self::Unset)
    }
}

impl Relay {
    pub fn url(&self) -> Option<&str> {
        if let Self::Webhook(url) = self { Some(url) } else { None }
    }

    pub fn model(&self) -> Option<&Id> {
        if let Self::Model(model) = self { Some(model) } else { None }
    }
}

/// The part of an agent's record that says whether it takes work, and with what scopes.
#[derive(sqlx::FromRow)]
pub struct Terms {
    #[sqlx(flatten, try_from = "RelayColumns")]
    pub relay: Relay,
    #[sqlx(try_from = "Json<Scopes>")]
    pub requested_scopes: Scopes,
    pub agent_epoch: i64,
    #[sqlx(flatten)]
    pub manner: Manner,
    pub taken_down_at: Option<Timestamp>,
}

/// How an agent is played, where its editor has said.
#[derive(Clone, Copy, Default, sqlx::FromRow)]
pub struct Manner {
    pub max_steps: Option<i64>,
    pub search_first: Option<bool>,
    pub all_bases: Option<bool>,
}

/// The columns of [`Terms`], from the agent `a`, which may have no row.
pub(super) const TERMS: &str =
    "a.relay_url, a.relay_model, a.taken_down_at, a.max_steps, a.search_first, a.all_bases,
    COALESCE(a.requested_scopes, '[]') AS requested_scopes, COALESCE(a.epoch, 0) AS agent_epoch";

#[derive(Clone, sqlx::FromRow)]
pub struct Agent {
    pub id: Id,
    #[sqlx(flatten, try_from = "RelayColumns")]
    pub relay: Relay,
    pub instructions: String,
    #[sqlx(flatten)]
    pub manner: Manner,
    #[sqlx(try_from = "Json<Scopes>")]
    pub requested_scopes: Scopes,
    pub manifest_version: i64,
    /// Counts the relay's addresses.
    pub epoch: i64,
    pub pseudonym_key: Vec<u8>,
    pub endpoint_id: Id,
    pub sealed_keys: Option<Vec<u8>>,
    pub taken_down_at: Option<Timestamp>,
    pub last_relay_at: Option<Timestamp>,
    pub last_relay_worked: Option<bool>,
}

impl Agent {
    pub fn terms(&self) -> Terms {
        Terms {
            relay: self.relay.clone(),
            requested_scopes: self.requested_scopes.clone(),
            agent_epoch: self.epoch,
            manner: self.manner,
            taken_down_at: self.taken_down_at,
        }
    }
}

/// The stored record, or a blank one for an agent that nobody has set up.
pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Agent> {
    let query = sql("SELECT * FROM agents WHERE org = $1 AND id = $2");
    Ok(query.bind(org).bind(id).optional(db).await?.unwrap_or_else(|| Agent {
        id: id.clone(),
        relay: Relay::Unset,
        instructions: String::new(),
        manner: Manner::default(),
        requested_scopes: Scopes::new(),
        manifest_version: 0,
        epoch: 0,
        pseudonym_key: rand::random::<[u8; 32]>().into(),
        endpoint_id: Id::random("ep"),
        sealed_keys: None,
        taken_down_at: None,
        last_relay_at: None,
        last_relay_worked: None,
    }))
}

pub async fn put(transaction: &Transaction, org: &Id, agent: &Agent) -> Result<()> {
    put!(transaction, "agents", BY_ID, {
        org: org,
        id: &agent.id,
        relay_url: agent.relay.url(),
        relay_model: agent.relay.model(),
        instructions: &agent.instructions,
        max_steps: agent.manner.max_steps,
        search_first: agent.manner.search_first,
        all_bases: agent.manner.all_bases,
        requested_scopes: Json(&agent.requested_scopes),
        manifest_version: agent.manifest_version,
        epoch: agent.epoch,
        pseudonym_key: agent.pseudonym_key.as_slice(),
        endpoint_id: &agent.endpoint_id,
        sealed_keys: agent.sealed_keys.as_deref(),
        taken_down_at: agent.taken_down_at,
        last_relay_at: agent.last_relay_at,
        last_relay_worked: agent.last_relay_worked,
    })
}

/// Records how an attempt went, unless the relay has moved since `epoch`. The time is kept to the
/// second, so that a busy agent's answers do not queue for this row.
pub async fn note_relay(
    transaction: &Transaction,
    org: &Id,
    agent: &Id,
    epoch: i64,
    worked: bool,
) -> Result<()> {
    let update = sql("UPDATE agents SET last_relay_at = $4, last_relay_worked = $5
         WHERE org = $1 AND id = $2 AND epoch = $3
         AND (last_relay_worked IS DISTINCT FROM $5 OR last_relay_at < $4 - 1000000)");
    let update = update.bind(org).bind(agent).bind(epoch).bind(Timestamp::now()).bind(worked);
    transaction.write_soon("agents", update).await
}

/// The knowledge bases, skills and apps that are bound to `agent`, by id.
pub async fn bindings(db: &Db, org: &Id, agent: &Id) -> Result<Vec<Id>> {
    let query =
        sql("SELECT resource FROM agent_bindings WHERE org = $1 AND agent = $2 ORDER BY resource");
    query.bind(org).bind(agent).column(db).await
}

pub async fn replace_bindings(
    transaction: &Transaction,
    org: &Id,
    agent: &Id,
    resources: &[Id],
) -> Result<()> {
    let delete = sql("DELETE FROM agent_bindings WHERE org = $1 AND agent = $2");
    delete.bind(org).bind(agent).execute(transaction).await?;
    let rows: Vec<_> =
        resources.iter().map(|id| vec![org.into(), agent.into(), id.into()]).collect();
    let columns = &["org", "agent", "resource"];
    put_all(transaction, "agent_bindings", IfTaken::Fail, columns, rows.into_iter()).await
}
