//! Who was given any of a document, and by which way.

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put_all};
use crate::{Db, Hold, Result, Transaction, Value, Word, sql};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Way {
    Search,
    Opened,
    Downloaded,
    Agent,
}

/// `agent`, `model` and `server` are empty where they do not apply, or are not known.
#[derive(Clone, sqlx::FromRow)]
pub struct Receipt {
    pub base: Id,
    pub document: Id,
    pub person: Id,
    pub way: Word<Way>,
    pub agent: String,
    pub model: String,
    pub server: String,
    pub first_at: Timestamp,
    pub last_at: Timestamp,
}

/// Keeps two nodes from waiting for each other's rows.
pub fn hold(org: &Id) -> Hold {
    Hold::named(org, &["document receipts"])
}

/// No two may differ in their times alone.
pub async fn add(transaction: &Transaction, org: &Id, receipts: Vec<Receipt>) -> Result<()> {
    let row = |it: Receipt| -> Vec<Value> {
        let ids = [org, &it.base, &it.document, &it.person].map(Value::from);
        let receiver = [it.way.into(), it.agent.into(), it.model.into(), it.server.into()];
        ids.into_iter().chain(receiver).chain([it.first_at.into(), it.last_at.into()]).collect()
    };
    let columns = [
        "org", "base", "document", "person", "way", "agent", "model", "server", "first_at",
        "last_at",
    ];
    let (taken, rows) = (IfTaken::Widen(&columns[..8]), receipts.into_iter().map(row));
    put_all(transaction, "document_receipts", taken, &columns, rows).await
}

pub async fn of_document(db: &Db, org: &Id, base: &Id, document: &Id) -> Result<Vec<Receipt>> {
    let query =
        sql("SELECT * FROM document_receipts WHERE org = $1 AND base = $2 AND document = $3");
    query.bind(org).bind(base).bind(document).all(db).await
}
