//! Values that belong to the store as a whole.

use crate::locks::Locks;
use crate::rows::{IfTaken, put};
use crate::{Db, Result, Store, sql};

pub async fn get(db: &Db, name: &str) -> Result<Option<String>> {
    sql("SELECT value FROM store_facts WHERE name = $1").bind(name).value(db).await
}

/// Records `value` unless there is one already, and returns the one that stands.
pub async fn settle(store: &Store, name: &str, value: &str) -> Result<String> {
    write(store, IfTaken::Skip, name, value).await?;
    Ok(get(store.db(), name).await?.unwrap_or_else(|| value.into()))
}

pub async fn set(store: &Store, name: &str, value: &str) -> Result<()> {
    if get(store.db(), name).await?.as_deref() == Some(value) {
        return Ok(());
    }
    write(store, IfTaken::Replace(&["name"]), name, value).await
}

async fn write(store: &Store, taken: IfTaken<'_>, name: &str, value: &str) -> Result<()> {
    let (transaction, _) = store.begin_with(Locks::Minor).await?;
    put!(&transaction, "store_facts", taken, { name: name, value: value })?;
    transaction.commit().await
}
