//! How long an organisation keeps conversations.

use std::time::Duration;

use futures_util::FutureExt;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use viewshed_core::{Capability, Timestamp};
use viewshed_kernel::audit::Event;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Kind, Next};
use viewshed_kernel::{Caller, Error, Operator, Result};
use viewshed_store::Db;
use viewshed_store::agents::retention as stored;

const MIN_DAYS: u32 = 1;
pub const MAX_DAYS: u32 = 36_500;
const SWEEP_EVERY: Duration = Duration::from_mins(10);
const FOUND_AT_A_TIME: usize = 10_000;
const DELETED_AT_A_TIME: usize = 20;

/// Deletes what no read returns any more. One job for each organisation, under its id.
pub(crate) static SWEEP: Kind = Kind {
    name: "retention",
    places: 2,
    places_per_lane: 1,
    run: |operator, _| sweep(operator).boxed(),
};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Retention {
    /// A conversation is deleted once nobody has written in it for this long. Null keeps them all.
    #[serde(deserialize_with = "Option::deserialize")]
    #[schema(required, minimum = 1, maximum = 36500)]
    pub conversation_days: Option<u32>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RetentionChange {
    pub conversation_days: Option<u32>,
    /// How many conversations the change deletes at once.
    pub conversations: i64,
    /// How many messages those have.
    pub messages: i64,
}

/// Anyone may know it.
pub async fn get(caller: &Caller) -> Result<Retention> {
    Ok(Retention { conversation_days: stored::days(caller.db(), caller.org()).await? })
}

/// What [`put`] would answer now.
pub async fn preview(caller: &Caller, new: Retention) -> Result<RetentionChange> {
    change(caller, caller.db(), new).await
}

pub async fn put(caller: &Caller, new: Retention) -> Result<RetentionChange> {
    let writer = caller.write().await?;
    let (db, org) = (writer.db(), writer.org());
    let change = change(caller, db, new).await?;
    let old = Retention { conversation_days: stored::days(db, org).await? };
    if old != new {
        stored::set_days(db, org, new.conversation_days).await?;
        writer.audit(Event::new("retention.changed").before(old).after(&change));
        writer.schedule(&SWEEP, org, org, writer.now()).await?;
        writer.commit().await?;
    }
    Ok(change)
}

async fn change(caller: &Caller, db: &Db, new: Retention) -> Result<RetentionChange> {
    let Retention { conversation_days } = new;
    if conversation_days.is_some_and(|days| !(MIN_DAYS..=MAX_DAYS).contains(&days)) {
        let detail = format!("conversation_days must be from {MIN_DAYS} to {MAX_DAYS}");
        return Err(Error::invalid(detail));
    }
    caller.require(Capability::SettingsManage, "changing how long conversations are kept")?;
    let (mut conversations, mut messages) = (0, 0);
    if let Some(days) = conversation_days {
        let micros = Timestamp::now().micros() - i64::from(days) * 86_400_000_000;
        let until = Timestamp::from_micros(micros.max(0));
        (conversations, messages) = stored::count_until(db, caller.org(), until).await?;
    }
    Ok(RetentionChange { conversation_days, conversations, messages })
}

async fn sweep(operator: Operator) -> Result<Next> {
    let (db, org) = (operator.db(), operator.org());
    let gone = stored::gone(db, org, FOUND_AT_A_TIME).await?;
    for some in gone.chunks(DELETED_AT_A_TIME) {
        let writer = operator.write_shared(&[]).await?;
        for conversation in some {
            stored::delete_if_gone(writer.db(), org, conversation).await?;
        }
        writer.commit().await?;
    }
    Ok(match stored::days(db, org).await? {
        _ if gone.len() == FOUND_AT_A_TIME => Next::At(Timestamp::now()),
        Some(_) => Next::At(Timestamp::now() + SWEEP_EVERY),
        None => Next::Done,
    })
}
