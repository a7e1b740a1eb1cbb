//! Where a statement runs.

use std::ops::Deref;

use sqlx::{PgConnection, PgPool, Postgres, Sqlite, SqliteConnection, SqlitePool};
use tokio::sync::Mutex;

use crate::Result;
use crate::sql::{OnRow, Sql};

/// The pool, one connection or a transaction, on either database.
pub struct Db(Via);

enum Via {
    Pool(Pool),
    Held { connection: Mutex<Held>, is_sqlite: bool },
}

#[derive(Clone)]
pub(crate) enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

pub(crate) enum Held {
    Sqlite(SqliteConnection),
    Postgres(Box<PgConnection>),
    SqliteTransaction(sqlx::Transaction<'static, Sqlite>),
    PostgresTransaction(Box<sqlx::Transaction<'static, Postgres>>),
}

impl Db {
    pub(crate) fn pooled(pool: Pool) -> Self {
        Self(Via::Pool(pool))
    }

    pub(crate) fn held(held: Held) -> Self {
        let is_sqlite = matches!(held, Held::Sqlite(_) | Held::SqliteTransaction(_));
        Self(Via::Held { connection: Mutex::new(held), is_sqlite })
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self.0, Via::Pool(Pool::Sqlite(_)) | Via::Held { is_sqlite: true, .. })
    }

    /// Runs a statement, and returns how many rows it changed.
    pub(crate) async fn run(&self, sql: Sql, on_row: OnRow<'_>) -> Result<u64> {
        match &self.0 {
            Via::Pool(Pool::Sqlite(pool)) => {
                sql.on_sqlite(&mut *pool.acquire().await?, on_row).await
            }
            Via::Pool(Pool::Postgres(pool)) => {
                sql.on_postgres(&mut *pool.acquire().await?, on_row).await
            }
            Via::Held { connection, .. } => match &mut *connection.lock().await {
                Held::Sqlite(connection) => sql.on_sqlite(connection, on_row).await,
                Held::Postgres(connection) => sql.on_postgres(connection, on_row).await,
                Held::SqliteTransaction(open) => sql.on_sqlite(open, on_row).await,
                Held::PostgresTransaction(open) => sql.on_postgres(open, on_row).await,
            },
        }
    }
}

/// An open transaction. Dropping it rolls it back.
pub struct Transaction(pub(crate) Db);

impl Transaction {
    pub async fn commit(self) -> Result<()> {
        if let Via::Held { connection, .. } = self.0.0 {
            match connection.into_inner() {
                Held::SqliteTransaction(open) => open.commit().await?,
                Held::PostgresTransaction(open) => open.commit().await?,
                Held::Sqlite(_) | Held::Postgres(_) => {}
            }
        }
        Ok(())
    }
}

impl Deref for Transaction {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.0
    }
}
