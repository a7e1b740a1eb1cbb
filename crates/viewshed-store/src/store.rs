//! Opening a store, and the connections that it hands out.

use std::path::PathBuf;
use std::time::Duration;

use futures_util::future::BoxFuture;
use sqlx::ConnectOptions;
use sqlx::pool::PoolOptions;
use viewshed_core::Id;

use crate::db::{Held, Pool};
use crate::locks::Locks;
use crate::log::Head;
use crate::sql::{OnRow, Sql};
use crate::{
    Db, Error, Hold, Result, Snapshot, Transaction, migrate, organisations, postgres, records,
    sqlite,
};

/// How long a writer waits for those before it.
pub const LOCK_WAIT: Duration = Duration::from_secs(30);
const SQLITE_READERS: u32 = 8;

pub enum Location {
    /// The database file, which is made if it is missing.
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(String),
}

/// An open, migrated database.
pub struct Store {
    db: Db,
    /// They cannot write, so none of them ever waits for a lock.
    pub(crate) readers: Pool,
    writers: Writers,
}

enum Writers {
    Sqlite(sqlite::Writers),
    Postgres(Box<postgres::Writers>),
}

impl Store {
    pub async fn open(location: &Location) -> Result<Self> {
        let (readers, writers) = match location {
            Location::Sqlite(path) => {
                let options = sqlite::options(path);
                migrate::sqlite(path, &options).await?;
                let readers = PoolOptions::new()
                    .max_connections(SQLITE_READERS)
                    .test_before_acquire(false)
                    .acquire_timeout(LOCK_WAIT)
                    .connect_lazy_with(options.clone().pragma("query_only", "ON"));
                (Pool::Sqlite(readers), Writers::Sqlite(sqlite::Writers::start(options)))
            }
            Location::Postgres(url) => {
                let options = postgres::options(url)?
                    .extra_float_digits(None)
                    .statement_cache_capacity(250)
                    .disable_statement_logging();
                migrate::postgres(&options).await?;
                let readers = Pool::Postgres(postgres::readers(&options));
                let writers = postgres::Writers::new(&options, Db::pooled(readers.clone()))?;
                (readers, Writers::Postgres(Box::new(writers)))
            }
        };
        let store = Self { db: Db::pooled(readers.clone()), readers, writers };
        records::past::fill_in(&store).await?;
        Ok(store)
    }

    /// For reads that stand alone.
    pub fn db(&self) -> &Db {
        &self.db
    }

    pub fn snapshot(&self) -> BoxFuture<'_, Result<Snapshot>> {
        Box::pin(async move {
            Ok(Snapshot(Db::held(match &self.readers {
                Pool::Sqlite(pool) => Held::SqliteSnapshot(pool.begin().await?),
                Pool::Postgres(pool) => {
                    Held::PostgresSnapshot(Box::new(postgres::snapshot(pool).await?))
                }
            })))
        })
    }

    /// A transaction that is not within any one organisation.
    pub async fn begin(&self) -> Result<Transaction> {
        Ok(self.begin_with(Locks::Whole).await?.0)
    }

    /// A transaction that has the organisation to itself, and its head.
    pub async fn lock(&self, org: &Id) -> Result<(Transaction, Head)> {
        with_head(self.begin_with(Locks::Exclusive(org)).await?)
    }

    /// A transaction during which the organisation's head stays where it is. Others like it may
    /// run meanwhile, unless they want one of its `holds`.
    pub async fn share(&self, org: &Id, holds: &[Hold]) -> Result<(Transaction, Head)> {
        with_head(self.begin_with(Locks::Shared(org, holds)).await?)
    }

    pub(crate) fn begin_with<'a>(
        &'a self,
        locks: Locks<'a>,
    ) -> BoxFuture<'a, Result<(Transaction, Option<Head>)>> {
        Box::pin(async move {
            let begin = async {
                match &self.writers {
                    Writers::Sqlite(writers) => {
                        let db =
                            Db::held(Held::SqliteWrite(writers.begin(locks.is_shared()).await?));
                        let mut head = None;
                        if let Some(org) = locks.org() {
                            head = organisations::head(&db, org).await?;
                        }
                        Ok((Transaction(db), head))
                    }
                    Writers::Postgres(writers) => {
                        let (write, head) = writers.begin(&locks).await?;
                        Ok((Transaction(Db::held(Held::PostgresWrite(write))), head))
                    }
                }
            };
            tokio::time::timeout(LOCK_WAIT, begin).await.map_err(|_| Error::busy())?
        })
    }

    pub(crate) fn write_alone<'a>(
        &'a self,
        sql: Sql,
        on_row: OnRow<'a>,
    ) -> BoxFuture<'a, Result<u64>> {
        Box::pin(async move {
            if let Writers::Postgres(writers) = &self.writers {
                return writers.run_alone(sql, on_row).await;
            }
            let (transaction, _) = self.begin_with(Locks::Minor).await?;
            let changed = transaction.run(sql, on_row).await?;
            transaction.commit().await.map(|()| changed)
        })
    }

    /// The id of a PostgreSQL process that has stopped while it holds an organisation's lock.
    /// Nobody can take the lock from it.
    pub async fn stuck_process(&self) -> Option<i32> {
        let Writers::Postgres(writers) = &self.writers else { return None };
        writers.stuck_process().await
    }

    /// A connection outside the pool, which a busy pool cannot hold up.
    pub async fn connect(&self) -> Result<Db> {
        Ok(Db::held(match &self.readers {
            Pool::Sqlite(pool) => Held::Sqlite(pool.connect_options().connect().await?),
            Pool::Postgres(pool) => {
                Held::Postgres(Box::new(postgres::connect(&pool.connect_options()).await?))
            }
        }))
    }

    /// Closes the connections, which on SQLite folds the write-ahead log into the file.
    pub async fn close(&self) {
        match &self.readers {
            Pool::Sqlite(pool) => pool.close().await,
            Pool::Postgres(pool) => pool.close().await,
        }
        match &self.writers {
            Writers::Sqlite(writers) => writers.close().await,
            Writers::Postgres(writers) => writers.close().await,
        }
    }
}

fn with_head((transaction, head): (Transaction, Option<Head>)) -> Result<(Transaction, Head)> {
    Ok((transaction, head.ok_or(Error::Sql(sqlx::Error::RowNotFound))?))
}
