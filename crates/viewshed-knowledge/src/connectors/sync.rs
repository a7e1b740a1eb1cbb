//! One sync: list to the end, apply the listing, compare permissions, and then fetch file by file.
//! Wherever it stops, the next one goes on from what is stored.

use std::time::Duration;

use foldhash::{HashMap, HashSet};
use futures_util::FutureExt;
use parking_lot::Mutex;
use tokio::sync::Semaphore;
use viewshed_core::{Id, Refusal, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::knowledge::source_items::{self, Item};
use viewshed_store::knowledge::sources::{self, Source};
use viewshed_store::knowledge::{documents, log};
use viewshed_store::sealed::Place;

use super::connector::{BUSY, Connector, Fault, Listing};
use super::sharepoint::SharePoint;
use super::tree::{self, INDEXED, PENDING, Tree};
use super::{access, staleness};
use crate::Knowledge;
use crate::base::{Base, LockedBase, write_for};
use crate::documents::check_file;
use crate::documents::filing::{self, Filing, Origin};

const DOWNLOAD_FAILED: &str = "download_failed";
const FILES_AT_ONCE: usize = 2;
const ROWS_AT_A_TIME: usize = 500;
/// After an outage or throttling, whatever the source's interval.
const RETRY_AFTER: Duration = Duration::from_mins(5);
const RESUMABLE_FOR: Duration = Duration::from_hours(1);

/// Many run at once, and take turns only for fetching, so that none keeps another's deletions waiting.
pub(crate) static SYNC: Kind = Kind {
    name: "sync",
    places: 32,
    places_per_lane: 16,
    run: |operator, job| run(operator, job).boxed(),
};

/// What a node's syncs share.
pub(crate) struct Syncs {
    fetching: Semaphore,
    /// By organisation and source.
    cut_off: Mutex<HashMap<(Id, Id), CutOff>>,
}

/// A listing that an outage ended.
struct CutOff {
    listing: Listing,
    /// The source's delta link at the time. If it has moved since, another node has gone on.
    since: Option<String>,
    kept_until: Timestamp,
}

impl Default for Syncs {
    fn default() -> Self {
        Self { fetching: Semaphore::new(FILES_AT_ONCE), cut_off: Mutex::default() }
    }
}

pub(super) struct Run {
    operator: Operator,
    job: Job,
    /// As it was when the sync began.
    pub source: Source,
}

enum Fetched {
    Read(Box<Filing>),
    /// The file itself is at fault, and is not tried again until it changes.
    Refused(Refusal),
    Failed(Fault),
}

async fn run(operator: Operator, job: Job) -> Result<Next> {
    let Some(source) = sources::of_job(operator.db(), operator.org(), job.id()).await? else {
        return Ok(Next::Done);
    };
    let (run, began_at) = (Run { operator, job, source }, Timestamp::now());
    let outcome = tokio::select! {
        outcome = run.connect_and_sync() => outcome,
        () = run.job.lost() => Err(Error::NotFound),
    };
    let is_busy = matches!(&outcome, Err(Error::Refused(refusal)) if refusal.code == BUSY);
    let error = match outcome {
        Ok(()) => None,
        // The source was removed, or another node has taken over.
        Err(Error::NotFound) => return Ok(Next::Unscheduled),
        Err(Error::Refused(refusal)) => Some(refusal.detail),
        Err(error) => {
            tracing::error!(org = %run.source.org, source = %run.source.id, %error, "a sync failed");
            Some("The server could not finish the sync. Its log has the cause.".into())
        }
    };
    let writer = run.lock().await?;
    let mut source = Source { error, ..run.stored_source(&writer).await? };
    let now = writer.now();
    if source.error.is_none() {
        (source.synced_at, source.fresh_until) = (Some(now), staleness::fresh_from(now));
    }
    let interval = Duration::from_mins(source.interval_minutes.unsigned_abs());
    staleness::save(&writer, source).await?;
    writer.commit().await?;
    Ok(Next::At(if is_busy { now + RETRY_AFTER } else { began_at + interval }))
}

impl Run {
    async fn connect_and_sync(&self) -> Result<()> {
        let (service, source) = (self.operator.service(), &self.source);
        let place = Place::source_secret(&source.org, &source.id);
        let secret = service
            .vault()
            .await?
            .open_text(&place, Some(&source.sealed_secret))?
            .unwrap_or_default();
        self.sync(SharePoint::new(service, source, &secret)).await
    }

    async fn sync<C: Connector>(&self, mut connector: C) -> Result<()> {
        let (listing, delta_link) = self.list(&mut connector).await?;
        let stored = source_items::all(self.operator.db(), &self.source.org, &self.source.id);
        let old: Tree = stored.await?.into_iter().map(|item| (item.id.clone(), item)).collect();
        let mut new = tree::updated(&old, listing, &self.source.folder);
        self.follow_documents(&mut new).await?;
        self.save_tree(old, &new, delta_link).await?;

        if !new.contains_key(&self.source.folder) {
            return Err(C::missing_folder().into());
        }
        access::check(self, &mut connector, &mut new).await?;
        for file in new.into_values() {
            if matches!(file.outcome.as_deref(), Some(PENDING | DOWNLOAD_FAILED)) {
                self.fetch(&mut connector, file).await?;
            }
        }
        Ok(())
    }

    /// Goes on from its last page with a listing that was cut off on this node.
    async fn list(&self, connector: &mut impl Connector) -> Result<(Listing, String), Fault> {
        let Source { org, id, delta_link: since, .. } = &self.source;
        let (key, now) = ((org.clone(), id.clone()), Timestamp::now());
        let earlier = {
            let mut all = self.syncs().cut_off.lock();
            all.retain(|_, cut_off| now < cut_off.kept_until);
            all.remove(&key).filter(|cut_off| cut_off.since == *since)
        };
        let (kept_until, mut listing) = match earlier {
            Some(cut_off) => (Some(cut_off.kept_until), cut_off.listing),
            None => (None, Listing::since(since.clone())),
        };
        let mut outcome = connector.list(&mut listing).await;
        // What changed during the pause belongs to this sync too.
        if let (Some(_), Ok(link)) = (kept_until, &outcome) {
            listing.next = Some(link.clone());
            outcome = connector.list(&mut listing).await;
        }
        match outcome {
            Err(fault) if fault.is_passing() => {
                let kept_until = kept_until.unwrap_or_else(|| Timestamp::now() + RESUMABLE_FOR);
                let cut_off = CutOff { listing, since: since.clone(), kept_until };
                self.syncs().cut_off.lock().insert(key, cut_off);
                Err(fault)
            }
            outcome => outcome.map(|link| (listing, link)),
        }
    }

    /// Has the documents follow the tree's deletions, moves and new names.
    async fn follow_documents(&self, tree: &mut Tree) -> Result<()> {
        let Source { org, id, .. } = &self.source;
        let (mut kept, mut removed, mut renamed) = (HashSet::default(), Vec::new(), Vec::new());
        for document in documents::of_source(self.operator.db(), org, id).await? {
            let item = document.source_item.clone().unwrap_or_default();
            match tree.get(&item).and_then(|item| item.path.as_ref()) {
                Some(path) if check_file(path, 0).is_ok() => {
                    if *path != document.name {
                        renamed.push((item.clone(), path.clone()));
                    }
                    kept.insert(item);
                }
                _ => removed.push(item),
            }
        }
        // A sync that was cut off here may have deleted the document of a file that has come back.
        for file in tree.values_mut() {
            if file.outcome.as_deref() == Some(INDEXED) && !kept.contains(&file.id) {
                file.outcome = Some(PENDING.into());
            }
        }
        for items in removed.chunks(ROWS_AT_A_TIME) {
            let writer = self.lock().await?;
            self.remove_documents(&writer, items).await?;
            writer.commit().await?;
        }
        for names in renamed.chunks(ROWS_AT_A_TIME / 10) {
            let (writer, mut entries) = (self.lock().await?, Vec::new());
            for (item, name) in names {
                let row = documents::rename_synced(writer.db(), org, id, item, name).await?;
                if let Some(row) = row {
                    entries.push(filing::renamed(&writer, &row).await?);
                }
            }
            log::append(writer.db(), org, entries).await?;
            writer.commit().await?;
        }
        Ok(())
    }

    /// The link comes last, so that a sync which is cut off lists the same changes again.
    async fn save_tree(&self, old: Tree, new: &Tree, delta_link: String) -> Result<()> {
        let Source { org, id, .. } = &self.source;
        let changed: Vec<_> = new.values().filter(|item| old.get(&item.id) != Some(item)).collect();
        for items in changed.chunks(ROWS_AT_A_TIME) {
            let items = items.iter().copied().cloned().collect();
            let writer = self.lock().await?;
            source_items::put(writer.db(), org, id, items).await?;
            writer.commit().await?;
        }
        let gone: Vec<_> = old.into_keys().filter(|id| !new.contains_key(id)).collect();
        for ids in gone.chunks(ROWS_AT_A_TIME) {
            let writer = self.lock().await?;
            source_items::delete(writer.db(), org, id, ids.to_vec()).await?;
            writer.commit().await?;
        }
        let writer = self.lock().await?;
        let source = Source { delta_link: Some(delta_link), ..self.stored_source(&writer).await? };
        sources::put(writer.db(), &source).await?;
        writer.commit().await
    }

    async fn read(&self, connector: &mut impl Connector, file: &Item) -> Result<Fetched> {
        let path = file.path.as_deref().unwrap_or_default();
        if let Err(refusal) = check_file(path, file.size.unsigned_abs()) {
            return Ok(Fetched::Refused(refusal));
        }
        let _turn = self.syncs().fetching.acquire().await.map_err(anyhow::Error::from)?;
        let bytes = match connector.download(&file.id).await {
            Err(fault) if fault.meets_every_item() => return Err(fault.into()),
            Err(fault) => return Ok(Fetched::Failed(fault)),
            Ok(bytes) => bytes,
        };
        let (service, base) =
            (self.operator.service(), Base::for_job(&self.job, &self.source.base));
        let origin = Origin::Synced(&self.source.id, &file.id);
        match Filing::prepare(service, &self.source.org, &base, path, origin, bytes).await {
            Err(Error::Refused(refusal)) => Ok(Fetched::Refused(refusal)),
            filing => Ok(Fetched::Read(Box::new(filing?))),
        }
    }

    async fn fetch(&self, connector: &mut impl Connector, file: Item) -> Result<()> {
        let fetched = self.read(connector, &file).await?;
        let writer = self.lock().await?;
        let (outcome, detail) = match fetched {
            Fetched::Read(filing) => match filing.publish(&self.base(&writer)).await {
                // It was recalled while it was being read.
                Err(Error::Refused(refusal)) => (refusal.code, Some(refusal.detail)),
                published => published.map(|_| (INDEXED, None))?,
            },
            // Whoever emptied or locked a file does not want its old words to answer.
            Fetched::Refused(refusal) => {
                self.remove_documents(&writer, std::slice::from_ref(&file.id)).await?;
                (refusal.code, Some(refusal.detail))
            }
            Fetched::Failed(fault) => (DOWNLOAD_FAILED, Some(fault.detail)),
        };
        let settled = Item { outcome: Some(outcome.into()), detail, ..file };
        source_items::put(writer.db(), writer.org(), &self.source.id, vec![settled]).await?;
        writer.commit().await
    }

    /// Begins a transaction, if the source still exists and is this node's to sync.
    pub async fn lock(&self) -> Result<SharedWriter> {
        let writer = write_for(&self.operator).await?;
        let is_held = self.job.is_held(writer.db()).await?;
        is_held.then_some(writer).ok_or(Error::NotFound)
    }

    pub async fn remove_documents(&self, writer: &SharedWriter, items: &[String]) -> Result<()> {
        let rows = documents::of_items(writer.db(), writer.org(), &self.source.id, items).await?;
        filing::remove(&self.base(writer), &rows).await
    }

    async fn stored_source(&self, writer: &SharedWriter) -> Result<Source> {
        sources::of_job(writer.db(), writer.org(), self.job.id()).await?.ok_or(Error::NotFound)
    }

    fn base<'w>(&self, writer: &'w SharedWriter) -> LockedBase<'w> {
        LockedBase { writer, base: Base::for_job(&self.job, &self.source.base) }
    }

    fn syncs(&self) -> &Syncs {
        &self.operator.service().subject::<Knowledge>().syncs
    }
}
