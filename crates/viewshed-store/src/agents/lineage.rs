//! Which documents an answer was made from, by way of earlier answers and memory too.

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
