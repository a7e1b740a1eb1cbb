//! SQLite's one writing connection, lent to one transaction at a time.
//!
//! A transaction that goes alone waits for at most one of the others. Those run as savepoints,
//! and share a commit with whichever of them are waiting, so a crowd costs one flush to disk.

use std::path::Path;
use std::time::Duration;

use sqlx::sqlite::{SqliteConnectOptions, SqliteJournalMode, SqliteSynchronous};
use sqlx::{ConnectOptions, Connection, Executor, SqliteConnection};
use tokio::sync::{mpsc, oneshot};
use tokio::time::Instant;

use crate::store::LOCK_WAIT;
use crate::{Error, Result};

/// How long the first of a group may be kept from its commit by those that follow.
const GROUP_TIME: Duration = Duration::from_millis(40);

pub(crate) fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full)
        .pragma("secure_delete", "ON")
        .pragma("journal_size_limit", "67108864")
        .busy_timeout(LOCK_WAIT)
        .row_buffer_size(1024)
        .disable_statement_logging()
}

type Borrower = oneshot::Sender<Result<Loan>>;
/// Told how the commit went.
type Committer = oneshot::Sender<Result<()>>;

type Return = oneshot::Sender<(SqliteConnection, Option<Committer>)>;

enum Order {
    Lend(Borrower),
    Close(oneshot::Sender<()>),
}

pub(crate) struct Writers {
    alone: mpsc::UnboundedSender<Order>,
    grouped: mpsc::UnboundedSender<Borrower>,
}

impl Writers {
    pub fn start(options: SqliteConnectOptions) -> Self {
        let (alone, orders) = mpsc::unbounded_channel();
        let (grouped, crowd) = mpsc::unbounded_channel();
        tokio::spawn(Lender { options, connection: None, orders, crowd }.run());
        Self { alone, grouped }
    }

    pub async fn begin(&self, is_grouped: bool) -> Result<Loan> {
        let (borrower, loan) = oneshot::channel();
        // A failed send drops the borrower, which the wait below reports.
        if is_grouped {
            let _ = self.grouped.send(borrower);
        } else {
            let _ = self.alone.send(Order::Lend(borrower));
        }
        loan.await.map_err(|_| closed())?
    }

    pub async fn close(&self) {
        let (sender, done) = oneshot::channel();
        let _ = self.alone.send(Order::Close(sender));
        let _ = done.await;
    }
}

fn closed() -> Error {
    sqlx::Error::PoolClosed.into()
}

/// The connection, within an open transaction. Dropping the loan hands it back.
pub(crate) struct Loan {
    lent: Option<(SqliteConnection, Return)>,
    committer: Option<Committer>,
}

impl Loan {
    pub fn connection(&mut self) -> Result<&mut SqliteConnection> {
        self.lent.as_mut().map(|(connection, _)| connection).ok_or_else(closed)
    }

    pub async fn commit(mut self) -> Result<()> {
        let (committer, outcome) = oneshot::channel();
        self.committer = Some(committer);
        drop(self);
        outcome.await.map_err(|_| closed())?
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        if let Some((connection, lender)) = self.lent.take() {
            let _ = lender.send((connection, self.committer.take()));
        }
    }
}

struct Lender {
    options: SqliteConnectOptions,
    connection: Option<SqliteConnection>,
    orders: mpsc::UnboundedReceiver<Order>,
    crowd: mpsc::UnboundedReceiver<Borrower>,
}

impl Lender {
    async fn run(mut self) {
        loop {
            let (first, is_grouped) = tokio::select! {
                biased;
                order = self.orders.recv() => match order {
                    Some(Order::Lend(borrower)) => (borrower, false),
                    Some(Order::Close(done)) => {
                        self.disconnect().await;
                        return drop(done);
                    }
                    None => return,
                },
                Some(borrower) = self.crowd.recv() => (borrower, true),
            };
            self.transact(first, is_grouped).await;
            // Or a stream of lone transactions could keep the crowd out for good.
            if !is_grouped && let Ok(borrower) = self.crowd.try_recv() {
                self.transact(borrower, true).await;
            }
        }
    }

    async fn transact(&mut self, first: Borrower, is_grouped: bool) {
        if first.is_closed() {
            return;
        }
        let begin = if is_grouped { "BEGIN IMMEDIATE; SAVEPOINT one" } else { "BEGIN IMMEDIATE" };
        if let Err(error) = self.execute(begin).await {
            self.disconnect().await;
            return drop(first.send(Err(error)));
        }
        let mut committers = Vec::new();
        let outcome = self.lend_and_end(first, is_grouped, &mut committers).await;
        if outcome.is_err() {
            self.disconnect().await;
        }
        let last = committers.pop();
        for committer in committers {
            let _ = committer.send(outcome.as_ref().map_err(Error::for_another).copied());
        }
        if let Some(last) = last {
            let _ = last.send(outcome);
        }
    }

    async fn lend_and_end(
        &mut self,
        mut borrower: Borrower,
        is_grouped: bool,
        committers: &mut Vec<Committer>,
    ) -> Result<()> {
        let end = Instant::now() + GROUP_TIME;
        loop {
            match self.lend(borrower).await? {
                Some(committer) => committers.push(committer),
                None if committers.is_empty() => return self.execute("ROLLBACK").await,
                None => self.execute("ROLLBACK TO one").await?,
            }
            let has_room = is_grouped && self.orders.is_empty() && Instant::now() < end;
            let Some(next) = has_room.then(|| self.crowd.try_recv().ok()).flatten() else {
                return self.execute("COMMIT").await;
            };
            self.execute("RELEASE one; SAVEPOINT one").await?;
            borrower = next;
        }
    }

    /// Waits for the connection to come back. None if the borrower gave its work up.
    async fn lend(&mut self, borrower: Borrower) -> Result<Option<Committer>> {
        let (lender, returned) = oneshot::channel();
        let lent = self.connection.take().map(|connection| (connection, lender));
        drop(borrower.send(Ok(Loan { lent, committer: None })));
        let (connection, committer) = returned.await.map_err(|_| closed())?;
        self.connection = Some(connection);
        Ok(committer)
    }

    async fn execute(&mut self, statements: &'static str) -> Result<()> {
        let connection = match &mut self.connection {
            Some(connection) => connection,
            None => self.connection.insert(self.options.connect().await?),
        };
        Ok(connection.execute(statements).await.map(drop)?)
    }

    /// Rolls back whatever is open.
    async fn disconnect(&mut self) {
        if let Some(connection) = self.connection.take() {
            let _ = connection.close().await;
        }
    }
}
