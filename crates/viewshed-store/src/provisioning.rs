//! What identity providers sent through SCIM, and the groups that follow a `userType`.

use std::collections::BTreeSet;

use serde::Serialize;
use viewshed_core::{Id, Timestamp};

use crate::rows::{IfTaken, put, put_all};
use crate::{Db, Json, Result, Transaction, Value, Word, sql};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    User,
    Group,
}

#[derive(Clone, Debug, sqlx::FromRow)]
pub struct Sent {
    pub id: Id,
    pub document: Json<serde_json::Value>,
    pub deleted: bool,
    pub created_at: Timestamp,
    pub modified_at: Timestamp,
}

const SENT: &str = "SELECT id, document, deleted, created_at, modified_at FROM scim_records";

/// The records that exist among `ids`, in no order.
pub async fn sent(db: &Db, org: &Id, kind: Kind, ids: &[Id]) -> Result<Vec<Sent>> {
    let query = |test| {
        sql(format!("{SENT} WHERE org = $1 AND kind = $2 AND {test}")).bind(org).bind(Word(kind))
    };
    match ids {
        [] => Ok(Vec::new()),
        [id] => query("id = $3").bind(id).all(db).await,
        ids => query("id = ANY($3)").bind(Value::list(ids)).all(db).await,
    }
}

/// The records that have a term, deleted ones too.
pub async fn with_term(db: &Db, org: &Id, kind: Kind, term: &str) -> Result<Vec<Id>> {
    let query = sql("SELECT id FROM scim_terms WHERE org = $1 AND kind = $2 AND term = $3");
    query.bind(org).bind(Word(kind)).bind(term).column(db).await
}

pub async fn deleted_users(db: &Db, org: &Id) -> Result<BTreeSet<Id>> {
    let query = sql("SELECT id FROM scim_records WHERE org = $1 AND deleted").bind(org);
    Ok(query.column::<Id>(db).await?.into_iter().collect())
}

/// How many records of a kind are live, and when the last one changed.
pub async fn activity(db: &Db, org: &Id, kind: Kind) -> Result<(i64, Option<Timestamp>)> {
    let query = sql("SELECT COUNT(*) FILTER (WHERE NOT deleted), MAX(modified_at)
         FROM scim_records WHERE org = $1 AND kind = $2");
    query.bind(org).bind(Word(kind)).one(db).await
}

pub async fn put(transaction: &Transaction, org: &Id, kind: Kind, sent: Sent) -> Result<()> {
    put!(transaction, "scim_records", IfTaken::Replace(&["org", "kind", "id"]), {
        org: org, kind: Word(kind), id: &sent.id, document: sent.document, deleted: sent.deleted,
        created_at: sent.created_at, modified_at: sent.modified_at,
    })
}

pub async fn delete(transaction: &Transaction, org: &Id, kind: Kind, id: &Id) -> Result<()> {
    let delete = sql("DELETE FROM scim_records WHERE org = $1 AND kind = $2 AND id = $3");
    delete.bind(org).bind(Word(kind)).bind(id).execute(transaction).await.map(drop)
}

/// Takes a record's terms from `old` to `new`.
pub async fn change_terms(
    transaction: &Transaction,
    org: &Id,
    (kind, id): (Kind, &Id),
    old: &BTreeSet<String>,
    new: &BTreeSet<String>,
) -> Result<()> {
    let row = |term: &String| vec![org.into(), Word(kind).into(), term.into(), id.into()];
    for term in old.difference(new) {
        let delete =
            sql("DELETE FROM scim_terms WHERE org = $1 AND kind = $2 AND term = $3 AND id = $4");
        delete.bind_all(row(term)).execute(transaction).await?;
    }
    let added: Vec<_> = new.difference(old).map(row).collect();
    let columns = ["org", "kind", "term", "id"];
    put_all(transaction, "scim_terms", IfTaken::Fail, &columns, added.into_iter()).await
}

/// Each mapped `userType` and its group, by type.
pub async fn user_types(db: &Db, org: &Id) -> Result<Vec<(String, Id)>> {
    let query =
        sql("SELECT user_type, group_id FROM user_type_groups WHERE org = $1 ORDER BY user_type");
    query.bind(org).all(db).await
}

pub async fn set_user_type(
    transaction: &Transaction,
    org: &Id,
    user_type: &str,
    group: Option<&Id>,
) -> Result<()> {
    let Some(group) = group else {
        let delete = sql("DELETE FROM user_type_groups WHERE org = $1 AND user_type = $2");
        return delete.bind(org).bind(user_type).execute(transaction).await.map(drop);
    };
    put!(transaction, "user_type_groups", IfTaken::Replace(&["org", "user_type"]), {
        org: org,
        user_type: user_type,
        group_id: group,
    })
}
