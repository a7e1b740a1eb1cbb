//! Values that belong to the store as a whole.

use crate::{Db, Result, Store, sql};

pub async fn get(db: &Db, name: &str) -> Result<Option<String>> {
    let row = sql("SELECT value FROM store_facts WHERE name = $1").bind(name).optional(db).await?;
    Ok(row.map(|(value,)| value))
}

/// Records `value` unless there is one already, and returns the one that stands.
pub async fn settle(store: &Store, name: &str, value: &str) -> Result<String> {
    sql("INSERT INTO store_facts (name, value) VALUES ($1, $2) ON CONFLICT (name) DO NOTHING")
        .bind(name)
        .bind(value)
        .commit(store)
        .await?;
    Ok(get(store.db(), name).await?.unwrap_or_else(|| value.into()))
}

pub async fn set(store: &Store, name: &str, value: &str) -> Result<()> {
    if get(store.db(), name).await?.as_deref() == Some(value) {
        return Ok(());
    }
    let upsert = sql("INSERT INTO store_facts (name, value) VALUES ($1, $2)
         ON CONFLICT (name) DO UPDATE SET value = excluded.value");
    upsert.bind(name).bind(value).commit(store).await.map(drop)
}
