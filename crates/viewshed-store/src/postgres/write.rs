//! A writing transaction on PostgreSQL, which takes its locks in the round trip that begins it.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use sqlx::pool::PoolConnection;
use sqlx::postgres::PgConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Executor, FromRow, PgPool, Postgres};
use tokio::runtime::{Builder, Runtime};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore, oneshot};
use tokio::time::{Instant, timeout};

use super::batch::Batch;
use super::watch::Watch;
use super::{CONNECT_WAIT, may_retry, pool, run_on};
use crate::locks::Locks;
use crate::log::Head;
use crate::sql::OnRow;
use crate::{Db, Error, Result, Sql, Value, signals, sql};

const CONNECTIONS: u32 = 10;
/// The rest are kept for changes of access.
const SHARED_CONNECTIONS: usize = 8;
/// So that an organisation whose lock is held for long cannot take them all.
const SHARED_PER_ORGANISATION: usize = 6;
/// The server ends a transaction that is silent for this long, so a frozen node loses its locks.
pub(super) const SILENCE: Duration = Duration::from_secs(5);
const HEARTBEAT: Duration = Duration::from_secs(1);
/// A statement's time, on top of its transaction's age: a commit checks all that came before it.
pub(super) const STATEMENT_WAIT: Duration = Duration::from_secs(60);

/// The thread that serves the writers' sockets and heartbeats, so that a node whose own threads are
/// all computing, as in a large import, is not taken for a frozen one.
static ATTENDANTS: LazyLock<std::io::Result<Runtime>> = LazyLock::new(|| {
    Builder::new_multi_thread().worker_threads(1).thread_name("heartbeat").enable_all().build()
});

pub(crate) struct Writers {
    pool: PgPool,
    attendants: &'static Runtime,
    watch: Watch,
    shared: Arc<Semaphore>,
    /// Organisations are spread over these by a hash.
    by_organisation: [Arc<Semaphore>; 64],
}

impl Writers {
    pub fn new(options: &PgConnectOptions, readers: Db) -> Result<Self> {
        let attendants = ATTENDANTS.as_ref().map_err(|it| Error::Unavailable(it.to_string()))?;
        let watch = Watch::new(readers);
        // The time-out is for a node that freezes while it is being sent rows.
        let settings = format!("SET tcp_user_timeout = '10s'; {}", watch.badge());
        let places = |count| Arc::new(Semaphore::new(count));
        Ok(Self {
            pool: pool(options, CONNECTIONS, &settings),
            attendants,
            watch,
            shared: places(SHARED_CONNECTIONS),
            by_organisation: std::array::from_fn(|_| places(SHARED_PER_ORGANISATION)),
        })
    }

    /// Also returns the head of the organisation, if `locks` name one that exists.
    pub async fn begin(&self, locks: &Locks<'_>) -> Result<(Write, Option<Head>)> {
        let opening = format!(
            "BEGIN ISOLATION LEVEL READ COMMITTED;
             SET LOCAL idle_in_transaction_session_timeout = {}; {}",
            SILENCE.as_millis(),
            locks.statements()
        );
        let mut failures = 0;
        loop {
            let places = self.places(locks).await?;
            let write = Write::on(self.acquire().await?, self.attendants, places, locks);
            match self.watch.during(write.open(opening.clone())).await {
                Err(error) if may_retry(&self.pool, &mut failures, &error) => {}
                head => return Ok((write, head?)),
            }
        }
    }

    pub async fn run_alone(&self, sql: Sql, on_row: OnRow<'_>) -> Result<u64> {
        let _place = self.places(&Locks::Minor).await?;
        let running = run_on(&self.pool, || self.acquire(), sql, on_row);
        timeout(STATEMENT_WAIT, running).await.map_err(|_| unanswered())?
    }

    pub async fn stuck_process(&self) -> Option<i32> {
        self.watch.stuck_process().await
    }

    /// A socket is served by the runtime that opened it.
    async fn acquire(&self) -> Result<PoolConnection<Postgres>> {
        Ok(self.attendants.spawn(self.pool.acquire()).await.map_err(|_| ended())??)
    }

    pub async fn close(&self) {
        self.pool.close().await;
    }

    async fn places(&self, locks: &Locks<'_>) -> Result<Vec<OwnedSemaphorePermit>> {
        let own = locks.key().map(|key| key as usize % self.by_organisation.len());
        let queues = own.map(|own| &self.by_organisation[own]).into_iter().chain([&self.shared]);
        let mut places = Vec::new();
        for queue in queues.filter(|_| locks.is_shared()) {
            places.push(queue.clone().acquire_owned().await.map_err(|_| ended())?);
        }
        Ok(places)
    }
}

/// None once the transaction has ended.
type Open = Arc<Mutex<Option<PoolConnection<Postgres>>>>;

pub(crate) struct Write {
    connection: Open,
    batch: Batch,
    /// None for work on the whole store, whose statements may take any time.
    began: Option<Instant>,
    /// For the other nodes, if it commits.
    pub signals: Vec<String>,
    _keeps_attendant: oneshot::Sender<()>,
}

impl Write {
    fn on(
        connection: PoolConnection<Postgres>,
        attendants: &Runtime,
        places: Vec<OwnedSemaphorePermit>,
        locks: &Locks,
    ) -> Self {
        let connection = Arc::new(Mutex::new(Some(connection)));
        let (_keeps_attendant, dropped) = oneshot::channel();
        attendants.spawn(attend(connection.clone(), dropped, places));
        let began = (!matches!(locks, Locks::Whole)).then(Instant::now);
        Self { connection, batch: Batch::default(), began, signals: Vec::new(), _keeps_attendant }
    }

    async fn open(&self, statements: String) -> Result<Option<Head>> {
        let mut connection = self.connection.lock().await;
        let rows = connection.as_mut().ok_or_else(ended)?.fetch_all(AssertSqlSafe(statements));
        Ok(rows.await?.last().and_then(|row| Head::from_row(row).ok()))
    }

    pub async fn run(&mut self, sql: Sql, on_row: OnRow<'_>) -> Result<u64> {
        if !sql.overtakes {
            self.flush(None).await?;
        }
        self.send(sql, on_row).await
    }

    pub async fn defer(&mut self, table: &str, sql: Sql) -> Result<()> {
        if self.batch.has(table) {
            self.flush(None).await?;
        }
        self.batch.add(table, sql);
        if self.batch.is_full() { self.flush(None).await } else { Ok(()) }
    }

    pub async fn commit(mut self) -> Result<()> {
        let payloads = std::mem::take(&mut self.signals);
        let notify = (!payloads.is_empty()).then(|| {
            let notify = sql("SELECT pg_notify($1, payload) FROM unnest($2) AS payload");
            notify.bind(signals::CHANNEL).bind(Value::List(payloads))
        });
        self.flush(notify).await?;
        let mut connection = self.connection.lock().await;
        // A bare COMMIT of a transaction that has failed would roll it back, and report nothing.
        let committing = connection.as_mut().ok_or_else(ended)?.execute("SELECT; COMMIT");
        timeout(self.patience(), committing).await.map_err(|_| unanswered())??;
        connection.take();
        Ok(())
    }

    async fn flush(&mut self, with: Option<Sql>) -> Result<()> {
        let Some(statement) = self.batch.take(with) else { return Ok(()) };
        self.send(statement, &mut |_| Ok(())).await.map(drop)
    }

    async fn send(&self, sql: Sql, on_row: OnRow<'_>) -> Result<u64> {
        let mut connection = self.connection.lock().await;
        let running = sql.on_postgres(connection.as_mut().ok_or_else(ended)?, on_row);
        let outcome = timeout(self.patience(), running).await;
        outcome.map_err(|_| {
            // Nothing more may be sent after a statement whose end is unknown.
            drop(connection.take().map(PoolConnection::detach));
            unanswered()
        })?
    }

    fn patience(&self) -> Duration {
        self.began.map_or(Duration::MAX, |began| STATEMENT_WAIT + began.elapsed())
    }
}

fn unanswered() -> Error {
    Error::Unavailable("it did not answer a change in time".into())
}

fn ended() -> Error {
    sqlx::Error::PoolClosed.into()
}

/// Shows the server that this node is alive while the transaction is open, and rolls it back if
/// it is dropped.
async fn attend(
    open: Open,
    mut dropped: oneshot::Receiver<()>,
    _places: Vec<OwnedSemaphorePermit>,
) {
    while timeout(HEARTBEAT, &mut dropped).await.is_err() {
        if let Ok(mut idle) = open.try_lock()
            && let Some(connection) = idle.as_mut()
        {
            let _ = timeout(SILENCE, connection.ping()).await;
        }
    }
    if let Some(mut connection) = open.lock().await.take()
        && !matches!(timeout(CONNECT_WAIT, connection.execute("ROLLBACK")).await, Ok(Ok(_)))
    {
        drop(connection.detach());
    }
}
