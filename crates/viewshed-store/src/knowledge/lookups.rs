//! Finding what an agent asks to read.

use viewshed_core::{Id, Timestamp};

use super::documents::{Document, folded};
use crate::{Db, Result, Value, sql};

const MAX_NAMESAKES: usize = 20;

/// The documents in `bases` that have this name, with or without an extension, newest first.
pub async fn named(db: &Db, org: &Id, bases: &[&str], name: &str) -> Result<Vec<Document>> {
    // A slash sorts just after a full stop.
    let query = sql("SELECT * FROM documents WHERE org = $1 AND state = 'live' AND base = ANY($2)
         AND folded_name >= $3 AND folded_name < $3 || '/'
         AND (folded_name = $3 OR folded_name > $3 || '.')
         ORDER BY folded_name = $3 DESC, updated_at DESC, public_id LIMIT $4");
    query.bind(org).bind(Value::list(bases)).bind(folded(name)).bind(MAX_NAMESAKES).all(db).await
}

/// Those of these statements, or documents in a memory, that have been neither forgotten nor outlived.
pub async fn remembered(db: &Db, org: &Id, statements: &[&Id], now: Timestamp) -> Result<Vec<Id>> {
    let query = sql("SELECT id FROM passages
         WHERE org = $1 AND id = ANY($2) AND (expires_at IS NULL OR expires_at > $3)
         UNION ALL SELECT public_id FROM documents
         WHERE org = $1 AND state = 'live' AND public_id = ANY($2)");
    query.bind(org).bind(Value::list(statements)).bind(now).column(db).await
}
