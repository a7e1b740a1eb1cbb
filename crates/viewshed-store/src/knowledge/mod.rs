//! Documents, passages, their log, and the sources that they are synced from.

pub mod documents;
pub mod log;
pub mod passages;
pub mod source_items;
pub mod sources;

use viewshed_core::Id;

use crate::{Result, Transaction, Value, sql};

/// Deletes all that is filed under these bases. Returns whether any passage went.
pub async fn empty_bases(transaction: &Transaction, org: &Id, bases: &[String]) -> Result<bool> {
    let delete = |from: &str| {
        let statement = sql(format!("DELETE FROM {from} org = $1 AND base = ANY($2)"));
        statement.bind(org).bind(Value::list(bases)).execute(transaction)
    };
    delete("sources WHERE").await?;
    Ok(delete("documents WHERE").await? + delete("passages WHERE document IS NULL AND").await? > 0)
}
