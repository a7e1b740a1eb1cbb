//! Taking a question, and all that answered it, out of its conversation.

use viewshed_core::Id;

use super::messages::Message;
use crate::{Db, Result, Transaction, Value, sql};

/// The question that has taken the place of `id`.
pub async fn successor(db: &Db, org: &Id, id: &Id) -> Result<Option<Id>> {
    let query = sql("SELECT id FROM messages WHERE org = $1 AND replaces = $2");
    query.bind(org).bind(id).value(db).await
}

pub async fn is_last_question(db: &Db, org: &Id, question: &Message) -> Result<bool> {
    let query = sql("SELECT id FROM messages WHERE org = $1 AND conversation = $2
         AND author IS NOT NULL ORDER BY position DESC LIMIT 1");
    let last: Option<Id> = query.bind(org).bind(&question.conversation).value(db).await?;
    Ok(last.as_ref() == Some(&question.id))
}

/// The question's own delivery and those of its actions' outcomes, in order.
pub async fn deliveries(db: &Db, org: &Id, question: &Message) -> Result<Vec<Id>> {
    let query =
        sql("SELECT id FROM deliveries WHERE org = $1 AND conversation = $2 AND message = $3
         AND position >= (SELECT position FROM deliveries WHERE org = $1 AND id = $4)
         ORDER BY position");
    let query = query.bind(org).bind(&question.conversation).bind(&question.id);
    query.bind(&question.delivery).column(db).await
}

/// Deletes what was written in `deliveries`, none of it before `question`, and closes the gaps.
/// Returns the messages' ids.
pub async fn remove(
    transaction: &Transaction,
    org: &Id,
    question: &Message,
    deliveries: &[Id],
) -> Result<Vec<Id>> {
    let of_them = |statement| sql(statement).bind(org).bind(Value::list(deliveries));
    of_them("DELETE FROM runs WHERE org = $1 AND delivery = ANY($2)").execute(transaction).await?;
    let delete = of_them("DELETE FROM messages WHERE org = $1 AND delivery = ANY($2) RETURNING id");
    let removed = delete.column(transaction).await?;

    // Late replies to earlier questions.
    let later =
        sql("SELECT id FROM messages WHERE org = $1 AND conversation = $2 AND position > $3
         ORDER BY position");
    let later = later.bind(org).bind(&question.conversation).bind(question.position);
    for (position, id) in (question.position..).zip(later.column::<Id>(transaction).await?) {
        let update = sql("UPDATE messages SET position = $3 WHERE org = $1 AND id = $2");
        update.bind(org).bind(&id).bind(position).execute(transaction).await?;
    }
    Ok(removed)
}
