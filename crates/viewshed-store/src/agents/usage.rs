//! How much each person has used each model.

use viewshed_core::Id;

use crate::{Result, Transaction, sql};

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
