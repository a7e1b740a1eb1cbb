//! Short messages between the nodes on one PostgreSQL. SQLite has one node, and needs none.

use std::time::Duration;

use sqlx::Executor;
use sqlx::postgres::{PgListener, PgPoolOptions};
use tokio::time::timeout;

use crate::db::Pool;
use crate::{Result, Store, Transaction};

pub(crate) const CHANNEL: &str = "viewshed_agents";
/// A network drops a quiet connection without a word, so after this long the server is pinged.
const QUIET: Duration = Duration::from_secs(10);
const ANSWER_WAIT: Duration = Duration::from_secs(5);

/// Sends each payload, of under 8,000 bytes, to every listener if the transaction commits.
pub async fn send(transaction: &Transaction, payloads: Vec<String>) {
    transaction.on_postgres(|write| write.signals.extend(payloads)).await;
}

pub struct Listener(PgListener);

impl Listener {
    /// None on SQLite.
    pub async fn connect(store: &Store) -> Result<Option<Self>> {
        let Pool::Postgres(shared) = &store.readers else { return Ok(None) };
        // A listener keeps its connection for good, so it takes none of the shared ones.
        let own = PgPoolOptions::new().max_connections(1).max_lifetime(None).idle_timeout(None);
        let own = own.connect_lazy_with((*shared.connect_options()).clone());
        let listening = async {
            let mut listener = PgListener::connect_with(&own).await?;
            listener.eager_reconnect(false);
            listener.listen(CHANNEL).await.map(|()| listener)
        };
        let listener = timeout(QUIET, listening).await.map_err(|_| sqlx::Error::PoolTimedOut)??;
        Ok(Some(Self(listener)))
    }

    /// The next payload, or none if the connection was lost, and some payloads with it.
    pub async fn next(&mut self) -> Option<String> {
        loop {
            if let Ok(heard) = timeout(QUIET, self.0.try_recv()).await {
                return Some(heard.ok()??.payload().to_owned());
            }
            // The driver keeps the payloads that arrive meanwhile.
            timeout(ANSWER_WAIT, self.0.execute("SELECT")).await.ok()?.ok()?;
        }
    }
}
