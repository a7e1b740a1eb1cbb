//! An organisation's small settings, each as JSON.

use viewshed_core::Id;

use crate::rows::{IfTaken, put};
use crate::{Db, Result, Transaction, sql};

pub async fn all(db: &Db, org: &Id) -> Result<Vec<(String, String)>> {
    sql("SELECT name, value FROM settings WHERE org = $1").bind(org).all(db).await
}

pub async fn set(transaction: &Transaction, org: &Id, name: &str, value: &str) -> Result<()> {
    let replace = IfTaken::Replace(&["org", "name"]);
    put!(transaction, "settings", replace, { org: org, name: name, value: value })?;
    Ok(())
}
