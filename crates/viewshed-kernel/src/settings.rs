//! An organisation's small settings. Only a [`Writer`] changes one, so a node keeps them while
//! the head stands still.

use std::collections::BTreeMap;

use anyhow::Context;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::json;
use viewshed_store::{Db, settings};

use crate::access::{self, Writer};
use crate::audit::{Event, Flag};
use crate::inside::*;
use crate::{Caller, Operator, Result};

/// It goes into the audit trail whole, so it holds no secret.
pub trait Setting: Serialize + DeserializeOwned + Default + PartialEq {
    const NAME: &str;
    const FLAG: Option<Flag> = None;
}

/// Each setting's JSON, by its name.
pub type Kept = access::Kept<BTreeMap<String, String>>;

pub async fn of<S: Setting>(caller: &Caller) -> Result<S> {
    within(&caller.through, caller.db()).await
}

/// For a job, or a transaction that has set nothing yet.
pub async fn within<S: Setting>(operator: &Operator, db: &Db) -> Result<S> {
    let org = operator.org();
    let read = async { settings::all(db, org).await.map(BTreeMap::from_iter) };
    parse(operator.org.settings.at(operator.access_version(), (db, org), read).await?.get(S::NAME))
}

/// Saves and audits `new`, unless it stands already. The caller checks the right to.
pub async fn set<S: Setting>(writer: &Writer, new: &S) -> Result<()> {
    let stored = BTreeMap::from_iter(settings::all(writer.db(), writer.org()).await?);
    let old: S = parse(stored.get(S::NAME))?;
    if old != *new {
        settings::set(writer.db(), writer.org(), S::NAME, &json!(new).to_string()).await?;
        let event = Event::new("setting.changed").flag(S::FLAG);
        writer.audit(event.before(json!({S::NAME: old})).after(json!({S::NAME: new})));
    }
    Ok(())
}

fn parse<S: Setting>(json: Option<&String>) -> Result<S> {
    let value = json.map(|json| serde_json::from_str(json)).transpose();
    Ok(value.context("a stored setting cannot be read")?.unwrap_or_default())
}
