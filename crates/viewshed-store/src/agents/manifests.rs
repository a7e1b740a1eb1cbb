//! An agent's relay, keys and bindings.

use viewshed_core::{Id, Timestamp};

use super::BY_ID;
use super::grants::Scopes;
use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Json, Result, Transaction, sql};

/// At most one of `relay_url` and `relay_model` is set.
#[derive(Clone, sqlx::FromRow)]
pub struct Agent {
    pub id: Id,
    pub relay_url: Option<String>,
    pub relay_model: Option<Id>,
    pub instructions: String,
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

/// The stored record, or a blank one for an agent that nobody has set up.
pub async fn get(db: &Db, org: &Id, id: &Id) -> Result<Agent> {
    let query = sql("SELECT * FROM agents WHERE org = $1 AND id = $2");
    Ok(query.bind(org).bind(id).optional(db).await?.unwrap_or_else(|| Agent {
        id: id.clone(),
        relay_url: None,
        relay_model: None,
        instructions: String::new(),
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
        relay_url: agent.relay_url.as_ref(),
        relay_model: agent.relay_model.as_ref(),
        instructions: &agent.instructions,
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

/// Records how an attempt went, unless the relay has moved since `epoch`.
pub async fn note_relay(
    transaction: &Transaction,
    org: &Id,
    agent: &Id,
    epoch: i64,
    worked: bool,
) -> Result<()> {
    let update = sql("UPDATE agents SET last_relay_at = $4, last_relay_worked = $5
         WHERE org = $1 AND id = $2 AND epoch = $3");
    let update = update.bind(org).bind(agent).bind(epoch).bind(Timestamp::now()).bind(worked);
    update.execute(transaction).await.map(drop)
}

/// The knowledge bases and apps that are bound to `agent`, by id.
pub async fn bindings(db: &Db, org: &Id, agent: &Id) -> Result<Vec<Id>> {
    let query =
        sql("SELECT resource FROM agent_bindings WHERE org = $1 AND agent = $2 ORDER BY resource");
    Ok(query.bind(org).bind(agent).all(db).await?.into_iter().map(|(id,)| id).collect())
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
