//! Registered chat servers, and how much each person has used them.

use viewshed_core::{Id, Timestamp};

use super::BY_ID;
use crate::rows::put;
use crate::{Db, Json, Result, Transaction, sql};

#[derive(Clone, sqlx::FromRow)]
pub struct Model {
    pub id: Id,
    pub name: String,
    pub url: String,
    pub model: String,
    pub sealed_key: Option<Vec<u8>>,
    pub everyone: bool,
    pub group_ids: Json<Vec<Id>>,
    pub daily_messages: Option<i64>,
    pub created_at: Timestamp,
}

pub async fn get(db: &Db, org: &Id, id: &str) -> Result<Option<Model>> {
    sql("SELECT * FROM models WHERE org = $1 AND id = $2").bind(org).bind(id).optional(db).await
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
        everyone: model.everyone,
        group_ids: Json(&model.group_ids.0),
        daily_messages: model.daily_messages,
        created_at: model.created_at,
    })
}

pub async fn delete(transaction: &Transaction, org: &Id, id: &Id) -> Result<()> {
    let delete = sql("DELETE FROM models WHERE org = $1 AND id = $2");
    delete.bind(org).bind(id).execute(transaction).await.map(drop)
}

/// The agents that are played on `model`.
pub async fn agents(db: &Db, org: &Id, model: &Id) -> Result<Vec<Id>> {
    let query = sql("SELECT id FROM agents WHERE org = $1 AND relay_model = $2");
    Ok(query.bind(org).bind(model).all(db).await?.into_iter().map(|(id,)| id).collect())
}

/// Counts one message, and returns the person's count for `day`.
pub async fn count_message(
    transaction: &Transaction,
    org: &Id,
    model: &Id,
    person: &Id,
    day: i64,
) -> Result<i64> {
    let upsert = sql("INSERT INTO model_usage (org, model, person, day, messages)
         VALUES ($1, $2, $3, $4, 1)
         ON CONFLICT (org, model, person) DO UPDATE SET day = excluded.day,
             messages = CASE WHEN model_usage.day = excluded.day THEN model_usage.messages + 1 ELSE 1 END
         RETURNING messages");
    let (messages,) = upsert.bind(org).bind(model).bind(person).bind(day).one(transaction).await?;
    Ok(messages)
}
