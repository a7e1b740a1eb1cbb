//! Where a statement runs. The futures are boxed, or each crate above would compile them again.

use std::ops::Deref;

use futures_util::future::BoxFuture;
use sqlx::{PgConnection, PgPool, Postgres, Sqlite, SqliteConnection, SqlitePool};
use tokio::sync::Mutex;

use crate::sql::{OnRow, Sql};
use crate::{Result, postgres, sqlite};

/// Something to read from: the readers' pool, one connection or a transaction, on either database.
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
    SqliteSnapshot(sqlx::Transaction<'static, Sqlite>),
    PostgresSnapshot(Box<sqlx::Transaction<'static, Postgres>>),
    SqliteWrite(sqlite::Loan),
    PostgresWrite(postgres::Write),
}

impl Db {
    pub(crate) fn pooled(pool: Pool) -> Self {
        Self(Via::Pool(pool))
    }

    pub(crate) fn held(held: Held) -> Self {
        let is_sqlite =
            matches!(held, Held::Sqlite(_) | Held::SqliteSnapshot(_) | Held::SqliteWrite(_));
        Self(Via::Held { connection: Mutex::new(held), is_sqlite })
    }

    pub fn is_sqlite(&self) -> bool {
        matches!(self.0, Via::Pool(Pool::Sqlite(_)) | Via::Held { is_sqlite: true, .. })
    }

    /// Runs a statement, and returns how many rows it changed.
    pub(crate) fn run<'a>(&'a self, sql: Sql, on_row: OnRow<'a>) -> BoxFuture<'a, Result<u64>> {
        Box::pin(async move {
            let sql = sql.with_clock();
            match &self.0 {
                Via::Pool(Pool::Sqlite(pool)) => {
                    sql.on_sqlite(&mut *pool.acquire().await?, on_row).await
                }
                Via::Pool(Pool::Postgres(pool)) => postgres::run_alone(pool, sql, on_row).await,
                Via::Held { connection, .. } => match &mut *connection.lock().await {
                    Held::Sqlite(connection) => sql.on_sqlite(connection, on_row).await,
                    Held::Postgres(connection) => sql.on_postgres(connection, on_row).await,
                    Held::SqliteSnapshot(open) => sql.on_sqlite(open, on_row).await,
                    Held::PostgresSnapshot(open) => sql.on_postgres(open, on_row).await,
                    Held::SqliteWrite(loan) => sql.on_sqlite(loan.connection()?, on_row).await,
                    Held::PostgresWrite(write) => write.run(sql, on_row).await,
                },
            }
        })
    }
}

/// An open transaction that may write. Dropping it rolls it back.
pub struct Transaction(pub(crate) Db);

impl Transaction {
    /// Runs a write that reads and changes only `table`. On PostgreSQL it waits to travel with the
    /// transaction's other such writes, so an error may come from a later call.
    pub(crate) fn write_soon<'a>(&'a self, table: &'a str, sql: Sql) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            if let Via::Held { connection, is_sqlite: false } = &self.0.0
                && let Held::PostgresWrite(write) = &mut *connection.lock().await
            {
                return write.defer(table, sql).await;
            }
            sql.execute(self).await.map(drop)
        })
    }

    /// Does something that only PostgreSQL needs.
    pub(crate) async fn on_postgres(&self, act: impl FnOnce(&mut postgres::Write)) {
        if let Via::Held { connection, is_sqlite: false } = &self.0.0
            && let Held::PostgresWrite(write) = &mut *connection.lock().await
        {
            act(write);
        }
    }

    pub fn commit(self) -> BoxFuture<'static, Result<()>> {
        Box::pin(async move {
            let Via::Held { connection, .. } = self.0.0 else { return Ok(()) };
            match connection.into_inner() {
                Held::SqliteWrite(loan) => loan.commit().await,
                Held::PostgresWrite(write) => write.commit().await,
                _ => Ok(()),
            }
        })
    }
}

impl Deref for Transaction {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.0
    }
}

/// Reads that all see one moment.
pub struct Snapshot(pub(crate) Db);

impl Deref for Snapshot {
    type Target = Db;

    fn deref(&self) -> &Db {
        &self.0
    }
}
