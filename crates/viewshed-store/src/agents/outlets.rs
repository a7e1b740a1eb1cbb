//! Where each knowledge base's text may go.

use std::collections::{BTreeMap, BTreeSet};

use viewshed_core::Id;

use crate::rows::{IfTaken, put, put_all};

use crate::{Db, Result, Sql, Transaction, sql};

const MODELS: &str = "outlet_models";
const RESOURCES: &str = "outlet_resources";

/// What a base can name. An imported resource may have the id of a model.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    Model(Id),
    /// A webhook agent or a connected app.
    Resource(Id),
}

impl Target {
    pub fn id(&self) -> &Id {
        let (Self::Model(id) | Self::Resource(id)) = self;
        id
    }

    fn table(&self) -> &'static str {
        if matches!(self, Self::Model(_)) { MODELS } else { RESOURCES }
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Outlets {
    pub only: bool,
    pub to: BTreeSet<Target>,
}

/// One statement, so that it gives one state.
fn select(condition: &str) -> Sql {
    sql(format!(
        "SELECT base, target AS model, CAST(NULL AS TEXT) FROM {MODELS} WHERE {condition}
         UNION ALL SELECT base, NULL, target FROM {RESOURCES} WHERE {condition}
         UNION ALL SELECT base, NULL, NULL FROM confined_bases WHERE {condition}"
    ))
}

async fn gather(db: &Db, query: Sql) -> Result<BTreeMap<Id, Outlets>> {
    let mut bases = BTreeMap::<Id, Outlets>::new();
    for (base, model, resource) in query.all::<(Id, Option<Id>, Option<Id>)>(db).await? {
        let outlets = bases.entry(base).or_default();
        let target = model.map(Target::Model).or(resource.map(Target::Resource));
        outlets.only |= target.is_none();
        outlets.to.extend(target);
    }
    Ok(bases)
}

/// By base, for those that have set any.
pub async fn all(db: &Db, org: &Id) -> Result<BTreeMap<Id, Outlets>> {
    gather(db, select("org = $1").bind(org)).await
}

pub async fn get(db: &Db, org: &Id, base: &Id) -> Result<Outlets> {
    let query = select("org = $1 AND base = $2").bind(org).bind(base);
    Ok(gather(db, query).await?.remove(base).unwrap_or_default())
}

pub async fn replace(transaction: &Transaction, org: &Id, base: &Id, new: &Outlets) -> Result<()> {
    for table in [MODELS, RESOURCES, "confined_bases"] {
        let delete = sql(format!("DELETE FROM {table} WHERE org = $1 AND base = $2"));
        delete.bind(org).bind(base).execute(transaction).await?;
    }
    for table in [MODELS, RESOURCES] {
        let targets = new.to.iter().filter(|target| target.table() == table);
        let rows: Vec<_> =
            targets.map(|to| vec![org.into(), base.into(), to.id().into()]).collect();
        let columns = &["org", "base", "target"];
        put_all(transaction, table, IfTaken::Fail, columns, rows.into_iter()).await?;
    }
    if new.only {
        put!(transaction, "confined_bases", IfTaken::Fail, { org: org, base: base })?;
    }
    Ok(())
}

/// Returns the bases that had named it.
pub async fn remove(transaction: &Transaction, org: &Id, target: &Target) -> Result<Vec<Id>> {
    let table = target.table();
    let delete = sql(format!("DELETE FROM {table} WHERE org = $1 AND target = $2 RETURNING base"));
    delete.bind(org).bind(target.id()).column(transaction).await
}

/// The agents that run on a server of their own.
pub async fn webhooks(db: &Db, org: &Id) -> Result<Vec<Id>> {
    let query = sql("SELECT id FROM agents WHERE org = $1 AND relay_url IS NOT NULL");
    query.bind(org).column(db).await
}
