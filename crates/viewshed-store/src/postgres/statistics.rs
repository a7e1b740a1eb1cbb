//! Keeping the planner's idea of small tables fresh.
//!
//! A plan is kept until its tables are analysed, and one made for an empty table may read all of an
//! organisation's rows. Autovacuum comes by only once a minute, too late for a first crowd.

use crate::{Result, Store, sql};

/// Past 32 MiB a table cannot double within autovacuum's minute by ordinary use.
const MOST_PAGES: i64 = 4_096;

impl Store {
    /// Has PostgreSQL analyse those of our small tables that have doubled since it last did.
    pub async fn analyse_what_has_grown(&self) -> Result<()> {
        if self.db().is_sqlite() {
            return Ok(());
        }
        let query = sql("SELECT CAST(CAST(c.oid AS regclass) AS text) FROM pg_class c
             WHERE relnamespace = (SELECT relnamespace FROM pg_class WHERE oid = 'jobs'::regclass)
             AND relkind = 'r' AND pg_has_role(relowner, 'USAGE') AND relpages < $1
             AND EXISTS (SELECT FROM pg_attribute WHERE attrelid = c.oid AND attname = 'org'
                 AND atttypid = 'id_text'::regtype)
             AND pg_relation_size(c.oid) / 8192 > 2 * relpages + 1");
        for (table,) in query.bind(MOST_PAGES).all::<(String,)>(self.db()).await? {
            sql(format!("ANALYZE (SKIP_LOCKED) {table}")).commit(self).await?;
        }
        Ok(())
    }
}
