//! PostgreSQL's pools. No connection is tested before it is used, which would cost a round trip:
//! one that turns out to have died is replaced, and the statement sent again.

mod batch;
mod connect;
mod statistics;
mod watch;
mod write;

use std::time::Duration;

pub(crate) use connect::{connect, options};
use futures_util::{FutureExt, TryFutureExt};
use sqlx::pool::PoolConnection;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{AssertSqlSafe, Connection, Executor, PgPool, Postgres};
pub(crate) use write::{Write, Writers};

use crate::sql::{OnRow, Sql};
use crate::store::LOCK_WAIT;
use crate::{Error, Result};

const CONNECT_WAIT: Duration = Duration::from_secs(5);
const READERS: u32 = 6;
/// A network drops a quiet connection without a word, so after this long one is tested first.
const TRUSTED_IDLE: Duration = Duration::from_secs(30);

pub(crate) fn readers(options: &PgConnectOptions) -> PgPool {
    pool(options, READERS, "SET default_transaction_read_only = on")
}

fn pool(options: &PgConnectOptions, size: u32, own_settings: &str) -> PgPool {
    // Not as startup options, which a pooler refuses.
    let settings = format!(
        "SET lock_timeout = {}; SET idle_in_transaction_session_timeout = '120s'; {own_settings}",
        LOCK_WAIT.as_millis()
    );
    PgPoolOptions::new()
        .max_connections(size)
        .acquire_timeout(CONNECT_WAIT)
        .test_before_acquire(false)
        .after_connect(move |connection, _| {
            let settings = AssertSqlSafe(settings.clone());
            let set_up = async move {
                connect::prepare(connection).await?;
                connection.execute(settings).await.map(drop)
            };
            set_up.boxed()
        })
        .before_acquire(|connection, state| {
            async move { Ok(state.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok()) }
                .boxed()
        })
        .connect_lazy_with(options.clone())
}

/// Whether to try another connection. After a restart, each one that the pool kept fails once.
fn may_retry(pool: &PgPool, failures: &mut u32, error: &Error) -> bool {
    *failures += 1;
    matches!(error, Error::Disconnected(_)) && *failures <= pool.options().get_max_connections()
}

/// Runs a statement that is safe to repeat, as its own transaction.
pub(crate) async fn run_alone(pool: &PgPool, sql: Sql, on_row: OnRow<'_>) -> Result<u64> {
    run_on(pool, || pool.acquire().err_into(), sql, on_row).await
}

async fn run_on<F: Future<Output = Result<PoolConnection<Postgres>>>>(
    pool: &PgPool,
    acquire: impl Fn() -> F,
    sql: Sql,
    on_row: OnRow<'_>,
) -> Result<u64> {
    let mut failures = 0;
    loop {
        let (mut connection, mut has_rows) = (acquire().await?, false);
        let mut note_row = |row| {
            has_rows = true;
            on_row(row)
        };
        match sql.clone().on_postgres(&mut connection, &mut note_row).await {
            Err(error) if !has_rows && may_retry(pool, &mut failures, &error) => {
                drop(connection.detach());
            }
            outcome => return outcome,
        }
    }
}

pub(crate) async fn snapshot(pool: &PgPool) -> Result<sqlx::Transaction<'static, Postgres>> {
    let (begin, mut failures) = ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY", 0);
    loop {
        match pool.begin_with(begin).await.map_err(Error::from) {
            Err(error) if may_retry(pool, &mut failures, &error) => {}
            outcome => return outcome,
        }
    }
}
