//! Registered chat servers.

use viewshed_core::{Id, ModelAudience, Timestamp};

use super::BY_ID;
use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Transaction, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Model {
    pub id: Id,
    pub name: String,
    pub url: String,
    pub model: String,
    pub sealed_key: Option<Vec<u8>>,
    pub daily_messages: Option<i64>,
    /// Millionths of the currency for a million tokens.
    pub input_price: Option<i64>,
    pub output_price: Option<i64>,
    pub created_at: Timestamp,
    pub context_tokens: i64,
    /// Whether it may be offered tools.
    pub tools: bool,
    /// Whether it may be sent images.
    pub vision: bool,
    /// Merged into each request.
    pub body: Json<serde_json::Map<String, serde_json::Value>>,
    pub header_names: Json<Vec<String>>,
    pub sealed_headers: Option<Vec<u8>>,
    #[sqlx(flatten)]
    pub habits: Habits,
}

/// What a model's server has been seen to do. They decide nobody's access, so any writer may set them.
#[derive(Clone, Copy, Default, PartialEq, Eq, sqlx::FromRow)]
pub struct Habits {
    pub refuses_user: bool,
    pub refuses_stream_options: bool,
    /// Its text starts within reasoning, and only the closing tag comes.
    pub opens_in_reasoning: bool,
}

pub async fn get(db: &Db, org: &Id, id: &str) -> Result<Option<Model>> {
    sql("SELECT * FROM models WHERE org = $1 AND id = $2").bind(org).bind(id).optional(db).await
}

/// A model, with the instructions of an agent that is played on it.
#[derive(sqlx::FromRow)]
pub struct Playing {
    #[sqlx(flatten)]
    pub model: Model,
    pub instructions: String,
}

pub async fn of_agent(db: &Db, org: &Id, agent: &Id) -> Result<Option<Playing>> {
    let query = sql("SELECT m.*, a.instructions FROM agents a
         JOIN models m ON m.org = a.org AND m.id = a.relay_model WHERE a.org = $1 AND a.id = $2");
    query.bind(org).bind(agent).optional(db).await
}

pub async fn of_conversation(db: &Db, org: &Id, conversation: &Id) -> Result<Option<Model>> {
    let query =
        sql("SELECT m.* FROM conversations c JOIN agents a ON a.org = c.org AND a.id = c.agent
         JOIN models m ON m.org = a.org AND m.id = a.relay_model WHERE c.org = $1 AND c.id = $2");
    query.bind(org).bind(conversation).optional(db).await
}

pub async fn all(db: &Db, org: &Id) -> Result<Vec<Model>> {
    sql("SELECT * FROM models WHERE org = $1").bind(org).all(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, model: &Model) -> Result<()> {
    put!(transaction, "models", BY_ID, {
        org: org,
        id: &model.id,
        name: &model.name,
        url: &model.url,
        model: &model.model,
        sealed_key: model.sealed_key.as_deref(),
        daily_messages: model.daily_messages,
        input_price: model.input_price,
        output_price: model.output_price,
        created_at: model.created_at,
        context_tokens: model.context_tokens,
        tools: model.tools,
        vision: model.vision,
        body: Json(&model.body.0),
        header_names: Json(&model.header_names.0),
        sealed_headers: model.sealed_headers.as_deref(),
        refuses_user: model.habits.refuses_user,
        refuses_stream_options: model.habits.refuses_stream_options,
        opens_in_reasoning: model.habits.opens_in_reasoning,
    })
}

/// Does nothing if the model has been moved since they were seen.
pub async fn set_habits(
    transaction: &Transaction,
    org: &Id,
    model: &Model,
    habits: Habits,
) -> Result<()> {
    let update = sql("UPDATE models SET refuses_user = $5, opens_in_reasoning = $6,
         refuses_stream_options = $7 WHERE org = $1 AND id = $2 AND url = $3 AND model = $4");
    let update = update.bind(org).bind(&model.id).bind(&model.url).bind(&model.model);
    let update = update.bind(habits.refuses_user).bind(habits.opens_in_reasoning);
    update.bind(habits.refuses_stream_options).execute(transaction).await.map(drop)
}

/// Its name stays, for the ledger.
pub async fn delete(transaction: &Transaction, org: &Id, model: &Model) -> Result<()> {
    put!(transaction, "deleted_models", BY_ID, { org: org, id: &model.id, name: &model.name })?;
    let delete = sql("DELETE FROM models WHERE org = $1 AND id = $2");
    delete.bind(org).bind(&model.id).execute(transaction).await.map(drop)
}

/// The id and name of every model that there has been.
pub async fn names(db: &Db, org: &Id) -> Result<Vec<(Id, String)>> {
    let query = sql("SELECT id, name FROM models WHERE org = $1
         UNION ALL SELECT id, name FROM deleted_models WHERE org = $1");
    query.bind(org).all(db).await
}

/// The agents that are played on `model`.
pub async fn agents(db: &Db, org: &Id, model: &Id) -> Result<Vec<Id>> {
    let query = sql("SELECT id FROM agents WHERE org = $1 AND relay_model = $2");
    query.bind(org).bind(model).column(db).await
}

pub(crate) async fn audiences(db: &Db, org: &Id) -> Result<Vec<(Id, ModelAudience)>> {
    let query =
        sql("SELECT model, everyone, allow_rules, deny_rules FROM model_audiences WHERE org = $1");
    let audience = |(model, everyone, Json(allow), Json(deny))| {
        (model, ModelAudience { everyone, allow, deny })
    };
    Ok(query.bind(org).all(db).await?.into_iter().map(audience).collect())
}

pub(crate) async fn set_audience(
    transaction: &Transaction,
    org: &Id,
    model: &Id,
    audience: Option<&ModelAudience>,
) -> Result<()> {
    let Some(audience) = audience else {
        let delete = sql("DELETE FROM model_audiences WHERE org = $1 AND model = $2");
        return delete.bind(org).bind(model).execute(transaction).await.map(drop);
    };
    put!(transaction, "model_audiences", IfTaken::Replace(&["org", "model"]), {
        org: org,
        model: model,
        everyone: audience.everyone,
        allow_rules: Json(&audience.allow),
        deny_rules: Json(&audience.deny),
    })
}
