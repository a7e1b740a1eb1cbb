//! Every table out of a store and into an empty one, whatever the tables are.

pub mod aftermath;
mod schema;

use sqlx::{Connection, Row as _, SqliteConnection};

pub use self::schema::{Column, ColumnType, Table, latest_format, tables};
use crate::db::{Held, Pool};
use crate::migrate::MIGRATIONS;
use crate::rows::{IfTaken, put_all};
use crate::sql::Row;
use crate::{Db, Result, Store, Transaction, Value, sql};

/// A row can hold a large file, so SQLite may read only a few ahead.
const ROWS_AHEAD: usize = 8;

/// One moment of the whole store. It holds up no writer.
pub struct Dump(Db);

impl Dump {
    pub async fn begin(store: &Store) -> Result<Self> {
        if let Pool::Sqlite(pool) = &store.readers {
            let options = (*pool.connect_options()).clone().row_buffer_size(ROWS_AHEAD);
            let db = Db::held(Held::Sqlite(SqliteConnection::connect_with(&options).await?));
            sql("BEGIN").command(&db).await?;
            return Ok(Self(db));
        }
        let db = store.connect().await?;
        sql("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").command(&db).await?;
        wait_for_slow_pipes(&db).await?;
        Ok(Self(db))
    }

    pub fn db(&self) -> &Db {
        &self.0
    }

    /// Hands over a table's rows until `take` returns false. Returns whether it took them all.
    pub async fn rows(
        &self,
        table: &Table,
        mut take: impl FnMut(Vec<Value>) -> bool + Send,
    ) -> Result<bool> {
        let query = sql(format!("SELECT {} FROM {}", table.quoted_columns().join(","), table.name));
        let mut stopped = false;
        let mut on_row = |row: Row| {
            let cells = table.columns.iter().enumerate().map(|(at, column)| cell(&row, at, column));
            stopped = !take(cells.collect::<sqlx::Result<_>>()?);
            if stopped { Err(sqlx::Error::WorkerCrashed.into()) } else { Ok(()) }
        };
        let outcome = self.0.run(query, &mut on_row).await;
        if stopped { Ok(false) } else { outcome.map(|_| true) }
    }
}

fn cell(row: &Row, at: usize, column: &Column) -> sqlx::Result<Value> {
    macro_rules! get {
        () => {
            row.as_ref().either(|row| row.try_get(at), |row| row.try_get(at))?
        };
    }
    Ok(match column.kind {
        ColumnType::Text => Value::Text(get!()),
        ColumnType::Int => Value::Int(get!()),
        ColumnType::Bool => Value::Bool(get!()),
        ColumnType::Bytes => Value::Bytes(get!()),
    })
}

/// Fills a store in one transaction: it rebuilds the tables as a backup's release had them, takes
/// the rows, and migrates them to this release. Dropping it leaves the store as it was.
pub struct Load {
    transaction: Transaction,
    format: i64,
}

impl Load {
    /// None if the store has an organisation.
    pub async fn begin(store: &Store, format: i64) -> Result<Option<Self>> {
        let transaction = store.begin().await?;
        let is_empty = async || {
            sql("SELECT COUNT(*) FROM organisations")
                .count(&transaction)
                .await
                .map(|orgs| orgs == 0)
        };
        // Asked before the lock too, which would stall a store that is in use.
        if !is_empty().await? {
            return Ok(None);
        }
        if !transaction.is_sqlite() {
            wait_for_slow_pipes(&transaction).await?;
            sql("LOCK TABLE organisations").execute(&transaction).await?;
        }
        if !is_empty().await? {
            return Ok(None);
        }
        for table in tables(latest_format()).await?.iter().rev() {
            sql(format!("DROP TABLE {}", table.name)).execute(&transaction).await?;
        }
        migrate(&transaction, |version| version <= format).await?;
        for table in tables(format).await? {
            // A row that a migration seeds is in the backup too.
            sql(format!("DELETE FROM {}", table.name)).execute(&transaction).await?;
        }
        Ok(Some(Self { transaction, format }))
    }

    pub async fn insert(&self, table: &Table, rows: Vec<Vec<Value>>) -> Result<()> {
        let columns = table.quoted_columns();
        let columns: Vec<&str> = columns.iter().map(String::as_str).collect();
        put_all(&self.transaction, &table.name, IfTaken::Fail, &columns, rows.into_iter()).await?;
        // Sends rows that are still waiting, so that an error is this table's.
        sql("SELECT 1").execute(&self.transaction).await.map(drop)
    }

    /// Brings the rows to this release's format. The caller commits.
    pub async fn migrate(self) -> Result<Transaction> {
        if !self.transaction.is_sqlite() {
            // A table cannot be altered while checks on it are pending.
            sql("SET CONSTRAINTS ALL IMMEDIATE").execute(&self.transaction).await?;
        }
        migrate(&self.transaction, |version| version > self.format).await?;
        Ok(self.transaction)
    }
}

async fn wait_for_slow_pipes(postgres: &Db) -> Result<()> {
    sql("SET LOCAL idle_in_transaction_session_timeout = 0").command(postgres).await.map(drop)
}

/// Runs migrations inside the caller's transaction, without recording them.
async fn migrate(db: &Db, wanted: impl Fn(i64) -> bool) -> Result<()> {
    for migration in MIGRATIONS.iter().filter(|migration| wanted(migration.version)) {
        let script = migration.sql.as_str();
        // PostgreSQL prepares only one statement at a time.
        let one_block = format!("DO $block$ BEGIN EXECUTE $script${script}$script$; END $block$");
        sql(if db.is_sqlite() { script.into() } else { one_block }).command(db).await?;
    }
    Ok(())
}
