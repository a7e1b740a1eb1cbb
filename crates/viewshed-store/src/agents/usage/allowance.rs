//! How many messages each person has sent to each model today.

use viewshed_core::Id;

use crate::agents::models::Model;
use crate::{Result, Transaction, sql};

/// Counts one message. Returns the person's count for `day`, if the model has a daily limit.
pub async fn count_message(
    transaction: &Transaction,
    org: &Id,
    model: &Model,
    person: &Id,
    day: i64,
) -> Result<Option<i64>> {
    let upsert = sql("INSERT INTO model_usage (org, model, person, day, messages)
         VALUES ($1, $2, $3, $4, 1)
         ON CONFLICT (org, model, person) DO UPDATE SET day = excluded.day,
             messages = CASE WHEN model_usage.day = excluded.day THEN model_usage.messages + 1 ELSE 1 END
         RETURNING messages");
    let upsert = upsert.bind(org).bind(&model.id).bind(person).bind(day);
    if model.daily_messages.is_none() {
        return transaction.write_soon("model_usage", upsert).await.map(|()| None);
    }
    upsert.one(transaction).await.map(|(messages,)| Some(messages))
}

/// Takes one message off the person's count, if that is still for `day`.
pub async fn refund(
    transaction: &Transaction,
    org: &Id,
    model: &Id,
    person: &Id,
    day: i64,
) -> Result<()> {
    let update = sql("UPDATE model_usage SET messages = messages - 1
         WHERE org = $1 AND model = $2 AND person = $3 AND day = $4 AND messages > 0");
    transaction.write_soon("model_usage", update.bind(org).bind(model).bind(person).bind(day)).await
}
