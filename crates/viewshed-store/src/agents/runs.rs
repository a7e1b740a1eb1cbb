//! Runs' transcripts, and the exchanges that make up a conversation's history.

use viewshed_core::Id;

use super::attachments::Attached;
use super::client_calls::Told;
use super::deliveries::{Delivery, Status};
use super::sources::{self, Sources};
use crate::rows::{IfTaken, put};
use crate::{Db, Json, Result, Transaction, Word, sql};

/// One delivery, with what was written in it.
#[derive(sqlx::FromRow)]
pub struct Exchange {
    pub person: Id,
    pub epoch: i64,
    #[sqlx(try_from = "Word<Status>")]
    pub status: Status,
    /// None for the delivery of an action's outcome.
    pub question: Option<String>,
    pub attachments: Option<Json<Vec<Attached>>>,
    pub reply: Option<String>,
    pub transcript: Option<String>,
    #[sqlx(try_from = "Json<Sources>")]
    pub sources: Sources,
    /// On the newest only: what a person's client said came before the conversation, newest first.
    pub told: Option<Json<Vec<Told>>>,
}

impl Exchange {
    pub fn attached(&self) -> &[Attached] {
        self.attachments.as_ref().map_or(&[], |attached| &attached.0)
    }
}

/// This delivery's exchange and those before it, newest first.
pub async fn up_to(db: &Db, org: &Id, delivery: &Delivery, limit: usize) -> Result<Vec<Exchange>> {
    let by = "FROM messages m WHERE m.org = d.org AND m.delivery = d.id AND m.author";
    let query = sql(format!(
        "SELECT d.person, d.epoch, d.status, (SELECT text {by} IS NOT NULL) AS question,
             (SELECT attachments {by} IS NOT NULL) AS attachments, (SELECT text {by} IS NULL) AS reply,
             (SELECT transcript FROM runs t WHERE t.org = d.org AND t.delivery = d.id) AS transcript,
             (SELECT history FROM client_calls k
              WHERE k.org = d.org AND k.conversation = d.conversation AND d.position = $3) AS told,
             {} AS sources
         FROM deliveries d WHERE d.org = $1 AND d.conversation = $2 AND d.position <= $3
         ORDER BY d.position DESC LIMIT $4",
        sources::of_delivery()
    ));
    query.bind(org).bind(&delivery.conversation).bind(delivery.position).bind(limit).all(db).await
}

pub async fn put(
    transaction: &Transaction,
    org: &Id,
    delivery: &Id,
    transcript: String,
) -> Result<()> {
    put!(transaction, "runs", IfTaken::Replace(&["org", "delivery"]), {
        org: org,
        delivery: delivery,
        transcript: transcript,
    })
}
