//! Deleting the conversations that a new retention period leaves behind.

use anyhow::{Result, ensure};
use serde_json::json;
use viewshed_store::sql;

use super::{Place, Times, has_none, until};
use crate::race::timed_async;
use crate::served::pages::webhook::{AGENT, Webhook};
use crate::served::room::{QUESTION, Room, fill, section};

const TWO_DAYS_IN_MICROS: i64 = 2 * 86_400_000_000;

pub(super) fn measure(place: &Place, conversations: usize) -> Result<Times> {
    let run = &place.bench.runtime;
    let webhook = run.block_on(Webhook::start())?;
    let mut room = Room::open(place.bench, place.store()?, 1, 1, Some(webhook.server.address))?;
    let direct = run.block_on(async {
        let token = webhook.register(&room).await?;
        fill(conversations, async |number| {
            let messages = room.converse(0, AGENT).await?;
            room.server.post(room.caller(0), &messages, &json!({"text": QUESTION})).await?;
            webhook.reply(&room, &token, section(number)).await
        })
        .await?;
        let direct = room.store.open_directly().await?;
        let age = sql("UPDATE conversations SET updated_at = updated_at - $1");
        age.bind(TWO_DAYS_IN_MICROS).commit(&direct).await?;
        anyhow::Ok(direct)
    })?;
    room.store.settle()?;
    run.block_on(async {
        let sweep = async {
            let period = json!({"conversation_days": 1});
            let gone = room.server.put(room.admin.caller(), "/v1/settings/retention", &period);
            ensure!(gone.await?["conversations"] == conversations, "the period spares some");
            until(async || has_none(direct.db(), "conversations").await).await
        };
        let ((), took) = timed_async(sweep).await?;
        direct.close().await;
        Ok(vec![("retention", took)])
    })
}
