//! One running Viewshed: its store, its organisations in memory, and its background work.

mod barrier;
mod config;
mod load;
mod master_key;
mod org;
mod upkeep;
mod vault;

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Context;
pub use config::Config;
use foldhash::HashMap;
pub use master_key::MasterKey;
pub use org::Org;
use parking_lot::RwLock;
use tokio::sync::OnceCell;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use url::Url;
pub use vault::{Unopened, Vault};
use viewshed_core::Id;
use viewshed_store::{Db, Store, organisations};

use crate::access::{Rates, Uses, ends};
use crate::jobs::{Kind, Runner};
use crate::{Error, Operator, Result, Subject, Subjects, audit, clock};

/// Told how far long work has come: what is being done, how much of it, and out of how much.
pub type Progress<'a> = &'a (dyn Fn(&'static str, usize, usize) + Sync);

/// Lines or rows between two reports of progress.
pub const PROGRESS_STEP: usize = 4_096;

/// A handle on the node. Clones share it.
#[derive(Clone)]
pub struct Service(Arc<Node>);

pub struct Node {
    pub(crate) config: Config,
    pub(crate) store: Arc<Store>,
    pub(crate) rates: Rates,
    pub(crate) uses: Uses,
    subjects: Subjects,
    runners: Vec<Arc<Runner>>,
    pub(crate) tasks: TaskTracker,
    stopping: CancellationToken,
    public_url: Url,
    barrier: barrier::Barrier,
    orgs: RwLock<HashMap<Id, Arc<Org>>>,
    master_key: OnceCell<MasterKey>,
}

impl Deref for Service {
    type Target = Node;

    fn deref(&self) -> &Node {
        &self.0
    }
}

impl Service {
    /// Opens the store. That is enough for a command; a server also calls [`Service::start`].
    pub async fn open(config: Config, subjects: Subjects) -> Result<Self> {
        clock::follow();
        let store = Arc::new(config.open_store().await?);
        Ok(Self(Arc::new(Node {
            public_url: public_url(&config, &store).await?,
            rates: Rates::new(config.rate_limit, config.key_rate_limit),
            uses: Uses::default(),
            runners: subjects.iter().flat_map(|subject| subject.jobs()).map(Runner::new).collect(),
            subjects,
            tasks: TaskTracker::new(),
            stopping: CancellationToken::new(),
            barrier: barrier::Barrier::start(store.clone()),
            orgs: RwLock::default(),
            master_key: OnceCell::new(),
            store,
            config,
        })))
    }

    /// Checks the master key, loads every organisation and starts the background work.
    pub async fn start(&self, progress: Progress<'_>) -> Result<()> {
        self.master_key().await?;
        let all = organisations::all(self.db()).await?;
        for (done, organisation) in all.iter().enumerate() {
            progress("Loading organisations", done, all.len());
            // One unreadable organisation answers with errors; it does not keep the others down.
            if let Err(error) = self.current(&organisation.id).await {
                tracing::error!(org = organisation.slug, %error, "the organisation cannot be loaded");
            }
        }
        upkeep::start(self);
        self.spawn_until_stopped(audit::keep_sealing(self.clone()));
        for subject in self.subjects() {
            subject.start(self).await?;
        }
        self.runners.iter().for_each(|runner| runner.start(self));
        Ok(())
    }

    /// Whether the database answers through the barrier and can take changes, and every subject
    /// can serve.
    pub async fn ready(&self) -> Result<()> {
        self.barrier.head(Id::random("org")).await?;
        if let Some(process) = self.store.stuck_process().await {
            let cause = format!("PostgreSQL's process {process} holds a lock and is not moving");
            return Err(Error::Unavailable(cause));
        }
        let reason = self.subjects.iter().find_map(|subject| subject.unready());
        reason.map_or(Ok(()), |reason| Err(Error::Unavailable(reason)))
    }

    /// Cancelled when the node is asked to stop. Streams and workers end on it.
    pub fn stopping(&self) -> &CancellationToken {
        &self.stopping
    }

    /// Stops the background work, waits for it, and closes the store.
    pub async fn close(&self) {
        self.stopping.cancel();
        self.tasks.close();
        self.tasks.wait().await;
        audit::seal_before_closing(self).await;
        self.store.close().await;
    }

    pub fn public_url(&self) -> &Url {
        &self.public_url
    }

    /// The address of one of this server's pages or routes; `path` starts with a slash.
    pub fn link(&self, path: &str) -> String {
        format!("{}{path}", self.public_url.as_str().trim_end_matches('/'))
    }

    fn runner(&self, kind: &Kind) -> Option<&Arc<Runner>> {
        self.runners.iter().find(|runner| runner.kind.name == kind.name)
    }

    pub(crate) fn wake(&self, kind: &Kind) {
        self.runner(kind).inspect(|runner| runner.wake.notify_one());
    }

    pub(crate) fn queue(&self, kind: &Kind) -> Option<Arc<str>> {
        self.runner(kind).map_or(Some(kind.name.into()), |runner| runner.queue.lock().clone())
    }

    pub(crate) fn subjects(&self) -> &[Box<dyn Subject>] {
        &self.subjects
    }
}

#[easy_ext::ext(ServiceInside)]
pub impl Service {
    /// A subject's state on this node.
    fn subject<T: Subject>(&self) -> &T {
        let found = self.subjects.iter().find_map(|it| (&**it as &dyn Any).downcast_ref());
        found.expect("the binary wires every subject that it links")
    }

    fn config(&self) -> &Config {
        &self.0.config
    }

    fn store(&self) -> &Store {
        &self.0.store
    }

    /// Background work, which [`Service::close`] waits for.
    fn tasks(&self) -> &TaskTracker {
        &self.0.tasks
    }

    /// For work that only some nodes can do: this one stores and claims the kind's jobs under
    /// `name`. With none it does neither.
    fn set_queue(&self, kind: &Kind, name: Option<String>) {
        if let Some(runner) = self.runner(kind) {
            *runner.queue.lock() = name.map(Arc::from);
            runner.wake.notify_one();
        }
    }

    /// Counts a request that no credential of ours came with against `person`'s rate.
    fn admit_person(&self, org: &Id, person: &Id) -> Result<()> {
        self.rates.admit_person(org, person)
    }

    fn db(&self) -> &Db {
        self.store.db()
    }

    /// Read when first needed, so that most commands work without it.
    async fn master_key(&self) -> Result<&MasterKey> {
        self.master_key.get_or_try_init(|| MasterKey::load(&self.config, &self.store)).await
    }

    /// For every secret that is stored.
    async fn vault(&self) -> Result<Vault<'_>> {
        self.master_key().await.map(Vault)
    }

    /// Background work that is dropped, wherever it has got to, when the node is asked to stop.
    fn spawn_until_stopped<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<Option<T>> {
        self.tasks.spawn(self.stopping.clone().run_until_cancelled_owned(work))
    }

    /// Housekeeping that each node does for each organisation: at once, and then after each `pause`.
    fn repeat<F>(&self, pause: Duration, what: &'static str, chore: fn(Operator) -> F)
    where
        F: Future<Output = Result<()>> + Send + 'static,
    {
        self.spawn_until_stopped(upkeep::repeat(self.clone(), pause, what, chore));
    }

    /// An organisation whose index holds every change acknowledged before this call, and no
    /// access that had ended by then. That can take the lock, so do not call it while writing.
    async fn current(&self, id: &Id) -> Result<Option<Arc<Org>>> {
        let known = self.orgs.read().get(id).cloned();
        let mark = known.as_ref().map_or(0, |org| org.mark());
        let Some(head) = self.barrier.head(id.clone()).await? else { return Ok(None) };
        let org = match known {
            Some(org) => org,
            None => {
                let Some(row) = organisations::by_id(self.db(), id).await? else { return Ok(None) };
                self.orgs
                    .write()
                    .entry(id.clone())
                    .or_insert_with(|| Arc::new(Org::new(row)))
                    .clone()
            }
        };
        org.reach(&self.store, head, mark).await?;
        ends::settle(self, &org).await?;
        Ok(Some(org))
    }

    /// The organisations in memory, which on a server is all of them. They may be behind.
    fn loaded(&self) -> Vec<Arc<Org>> {
        self.orgs.read().values().cloned().collect()
    }
}

async fn public_url(config: &Config, store: &Store) -> Result<Url> {
    const FACT: &str = "public_url";
    if let Some(url) = &config.public_url {
        viewshed_store::facts::set(store, FACT, url.as_str()).await?;
        return Ok(url.clone());
    }
    let last_served = viewshed_store::facts::get(store.db(), FACT).await?;
    Ok(last_served
        .as_deref()
        .unwrap_or("http://127.0.0.1:7700")
        .parse()
        .context("the stored public URL")?)
}
