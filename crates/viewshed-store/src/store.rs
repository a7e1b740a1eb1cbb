//! Opening a store, and the connections that it hands out.

use std::path::PathBuf;
use std::time::Duration;

use sqlx::pool::PoolOptions;
use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection};

use crate::db::{Held, Pool};
use crate::{Db, Result, Transaction, migrate, postgres, records};

/// How long a writer waits for the one before it.
const LOCK_WAIT: Duration = Duration::from_secs(30);
const POSTGRES_CONNECT_WAIT: Duration = Duration::from_secs(5);
const POSTGRES_WRITERS: u32 = 6;
const READERS: u32 = 8;

pub enum Location {
    /// The database file, which is made if it is missing.
    Sqlite(PathBuf),
    /// A `postgres://` URL.
    Postgres(String),
}

/// An open, migrated database.
pub struct Store {
    db: Db,
    pub(crate) readers: Pool,
    /// Apart from the readers, so that a writer can always get one of those. On SQLite it is a
    /// single connection, so that writers queue here and not in a busy loop.
    writers: Pool,
}

impl Store {
    pub async fn open(location: &Location) -> Result<Self> {
        let (readers, writers) = match location {
            Location::Sqlite(path) => {
                let options = SqliteConnectOptions::new()
                    .filename(path)
                    .create_if_missing(true)
                    .journal_mode(SqliteJournalMode::Wal)
                    .synchronous(SqliteSynchronous::Full)
                    .pragma("secure_delete", "ON")
                    .pragma("journal_size_limit", "67108864")
                    .busy_timeout(LOCK_WAIT)
                    .row_buffer_size(1024)
                    .disable_statement_logging();
                migrate::sqlite(path, &options).await?;
                let pool = |size| {
                    let pool = PoolOptions::new().max_connections(size).test_before_acquire(false);
                    Pool::Sqlite(pool.acquire_timeout(LOCK_WAIT).connect_lazy_with(options.clone()))
                };
                (pool(READERS), pool(1))
            }
            Location::Postgres(url) => {
                // A node that dies holding an organisation's lock must not hold it for ever.
                let settings = [
                    ("lock_timeout", format!("{}s", LOCK_WAIT.as_secs())),
                    ("idle_in_transaction_session_timeout", "120s".into()),
                    ("client_min_messages", "warning".into()),
                ];
                let options = postgres::options(url)?.options(settings).disable_statement_logging();
                migrate::postgres(&options).await?;
                let pool = |size| {
                    let pool = PoolOptions::new()
                        .max_connections(size)
                        .after_connect(|connection, _| {
                            Box::pin(postgres::refuse_standby(connection))
                        })
                        .acquire_timeout(POSTGRES_CONNECT_WAIT);
                    Pool::Postgres(pool.connect_lazy_with(options.clone()))
                };
                (pool(READERS), pool(POSTGRES_WRITERS))
            }
        };
        let store = Self { db: Db::pooled(readers.clone()), readers, writers };
        records::past::fill_in(&store).await?;
        Ok(store)
    }

    /// For statements that stand alone.
    pub fn db(&self) -> &Db {
        &self.db
    }

    /// A transaction that will write.
    pub async fn begin(&self) -> Result<Transaction> {
        begin(&self.writers, "BEGIN IMMEDIATE", "BEGIN ISOLATION LEVEL READ COMMITTED").await
    }

    /// A transaction whose reads all see one moment.
    pub async fn snapshot(&self) -> Result<Transaction> {
        begin(&self.readers, "BEGIN", "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY").await
    }

    /// A connection outside the pool, which a busy pool cannot hold up.
    pub async fn connect(&self) -> Result<Db> {
        Ok(Db::held(match &self.readers {
            Pool::Sqlite(pool) => {
                Held::Sqlite(sqlx::SqliteConnection::connect_with(&*pool.connect_options()).await?)
            }
            Pool::Postgres(pool) => {
                Held::Postgres(Box::new(postgres::connect(&pool.connect_options()).await?))
            }
        }))
    }

    /// Closes the pools, which on SQLite folds the write-ahead log into the file.
    pub async fn close(&self) {
        for pool in [&self.readers, &self.writers] {
            match pool {
                Pool::Sqlite(pool) => pool.close().await,
                Pool::Postgres(pool) => pool.close().await,
            }
        }
    }
}

async fn begin(
    pool: &Pool,
    on_sqlite: &'static str,
    on_postgres: &'static str,
) -> Result<Transaction> {
    Ok(Transaction(Db::held(match pool {
        Pool::Sqlite(pool) => Held::SqliteTransaction(pool.begin_with(on_sqlite).await?),
        Pool::Postgres(pool) => {
            Held::PostgresTransaction(Box::new(pool.begin_with(on_postgres).await?))
        }
    })))
}
