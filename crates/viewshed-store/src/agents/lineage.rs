//! Which documents an answer was made from, by way of earlier answers and memory too.

use viewshed_core::Id;

use crate::{Result, Transaction, Value, sql};

/// The start of a statement in which `behind (base, document)` holds those of the delivery `$2`.
pub(super) const BEHIND: &str = "WITH RECURSIVE
    chain (id) AS (
        SELECT id FROM deliveries WHERE org = $1 AND id = $2
        UNION SELECT l.earlier FROM chain JOIN answer_links l ON l.org = $1 AND l.delivery = chain.id),
    drawn AS (
        SELECT kind, source, item FROM delivery_sources
        WHERE org = $1 AND delivery IN (SELECT id FROM chain) AND length(item) > 0),
    behind (base, document) AS (
        SELECT source, item FROM drawn WHERE kind = 'resource'
        UNION SELECT base, document FROM statement_documents
        WHERE org = $1 AND statement IN (SELECT item FROM drawn WHERE kind = 'memory'))";

/// Notes that `delivery` was sent what came of each of `earlier`.
pub(super) async fn link(
    transaction: &Transaction,
    org: &Id,
    delivery: &Id,
    earlier: Vec<&Id>,
) -> Result<()> {
    if earlier.is_empty() {
        return Ok(());
    }
    // In a plain conversation this leaves one link for each answer, however long its history.
    let insert = sql("INSERT INTO answer_links (org, delivery, earlier)
         SELECT org, $2, id FROM deliveries WHERE org = $1 AND id = ANY($3) AND id NOT IN (
             SELECT earlier FROM answer_links WHERE org = $1 AND delivery = ANY($3))
         ON CONFLICT DO NOTHING");
    let insert = insert.bind(org).bind(delivery).bind(Value::list(earlier));
    transaction.write_soon("answer_links", insert).await
}

/// Gives `statement` the documents that `delivery` has drawn on.
pub async fn pass_to_statement(
    transaction: &Transaction,
    org: &Id,
    delivery: &Id,
    statement: &Id,
) -> Result<()> {
    let copy = sql(format!(
        "{BEHIND} INSERT INTO statement_documents (org, statement, base, document)
         SELECT $1, $3, base, document FROM behind"
    ));
    copy.bind(org).bind(delivery).bind(statement).execute(transaction).await.map(drop)
}
