//! One sync: list to the end, apply the listing in one transaction, compare permissions, and
//! then fetch file by file. Wherever it stops, the next one goes on from what is stored.

use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result, Service};
use viewshed_store::knowledge::documents;
use viewshed_store::knowledge::source_items::{self, Item};
use viewshed_store::knowledge::sources::{self, Source};

use super::graph::{Graph, GraphError};
use super::tree::{self, PENDING, Tree};
use super::worker::lease_end;
use super::{access, connect, delta, secret_place};
use crate::base::{Base, LockedBase};
use crate::documents::check_file;
use crate::documents::filing;
use crate::documents::filing::Extracted;

const INDEXED: &str = "indexed";
const DOWNLOAD_FAILED: &str = "download_failed";

pub(super) async fn run(service: &Service, source: &Source) -> Result<()> {
    let place = secret_place(&source.org, &source.id);
    let secret =
        service.open_secret(&place, Some(&source.sealed_secret)).await?.unwrap_or_default();
    let mut graph = connect(service, &source.tenant, &source.client_id, &secret);

    let listing = delta::list(&mut graph, &source.drive, source.delta_link.as_deref()).await?;
    let stored = source_items::all(service.db(), &source.org, &source.id).await?;
    let old: Tree = stored.into_iter().map(|item| (item.id.clone(), item)).collect();
    let delta_link = listing.delta_link.clone();
    let mut new = tree::updated(&old, listing, &source.folder);
    apply(service, source, old, &new, &delta_link).await?;

    if !new.contains_key(&source.folder) {
        return Err(GraphError::NotFound.into());
    }
    access::check(service, source, &mut graph, &mut new).await?;
    for file in new.into_values() {
        if matches!(file.outcome.as_deref(), Some(PENDING | DOWNLOAD_FAILED)) {
            fetch(service, source, &mut graph, file).await?;
        }
    }
    Ok(())
}

/// Takes the organisation's lock, if the source still exists and is this node's to sync.
pub(super) async fn lock(service: &Service, source: &Source) -> Result<Writer> {
    let writer = Operator::of(service, &source.org).await?.write().await?;
    let is_held = sources::renew(writer.db(), source, lease_end()).await?;
    is_held.then_some(writer).ok_or(Error::NotFound)
}

/// Saves the tree, and has the documents follow its deletions, moves and new names.
async fn apply(
    service: &Service,
    source: &Source,
    old: Tree,
    new: &Tree,
    delta_link: &str,
) -> Result<()> {
    let changed = new.values().filter(|item| old.get(&item.id) != Some(item)).cloned().collect();
    let gone = old.into_keys().filter(|id| !new.contains_key(id)).collect();

    let writer = lock(service, source).await?;
    let (db, org) = (writer.db(), writer.org());
    source_items::put(db, org, &source.id, changed).await?;
    source_items::delete(db, org, &source.id, gone).await?;
    let mut removed = Vec::new();
    for document in documents::of_source(db, org, &source.id).await? {
        let item = document.source_item.as_ref().and_then(|item| new.get(item));
        match item.and_then(|item| item.path.as_ref()) {
            None => removed.push(document.id),
            Some(path) if *path == document.name => {}
            Some(path) if check_file(path, 0).is_err() => removed.push(document.id),
            Some(path) => documents::rename(db, org, &document.id, path).await?,
        }
    }
    let locked = LockedBase { writer: &writer, base: Base::of_stored(&source.base) };
    filing::remove(&locked, removed).await?;
    sources::set_delta_link(db, source, delta_link).await?;
    writer.commit().await
}

pub(super) async fn remove_document(writer: &Writer, source: &Source, item: &str) -> Result<()> {
    let old = documents::synced_from(writer.db(), writer.org(), &source.id, item).await?;
    let locked = LockedBase { writer, base: Base::of_stored(&source.base) };
    filing::remove(&locked, old.into_iter().map(|document| document.id).collect()).await
}

enum Fetched {
    Read(Extracted),
    /// The file itself is at fault, and is not tried again until it changes.
    Refused(viewshed_core::Refusal),
    Failed(GraphError),
}

async fn read(
    service: &Service,
    source: &Source,
    graph: &mut Graph<'_>,
    file: &Item,
) -> Result<Fetched> {
    let path = file.path.as_deref().unwrap_or_default();
    if let Err(refusal) = check_file(path, file.size.unsigned_abs()) {
        return Ok(Fetched::Refused(refusal));
    }
    match graph.download(&source.drive, &file.id).await {
        // These would meet every other file too.
        Err(error @ (GraphError::SignIn(_) | GraphError::Throttled)) => Err(error.into()),
        Err(error) => Ok(Fetched::Failed(error)),
        Ok(bytes) => match Extracted::from_file(service, path, bytes).await {
            Err(Error::Refused(refusal)) => Ok(Fetched::Refused(refusal)),
            extracted => extracted.map(Fetched::Read),
        },
    }
}

async fn fetch(
    service: &Service,
    source: &Source,
    graph: &mut Graph<'_>,
    file: Item,
) -> Result<()> {
    let fetched = read(service, source, graph, &file).await?;
    let writer = lock(service, source).await?;
    let locked = LockedBase { writer: &writer, base: Base::of_stored(&source.base) };
    let (db, org) = (writer.db(), writer.org());
    let (outcome, detail) = match fetched {
        Fetched::Read(extracted) => {
            extracted.save(&locked, Some((&source.id, &file.id))).await?;
            (INDEXED, None)
        }
        // Whoever emptied or locked a file does not want its old words to answer.
        Fetched::Refused(refusal) => {
            remove_document(&writer, source, &file.id).await?;
            (refusal.code, Some(refusal.detail))
        }
        Fetched::Failed(error) => (DOWNLOAD_FAILED, Some(error.to_string())),
    };
    let settled = Item { outcome: Some(outcome.into()), detail, ..file };
    source_items::put(db, org, &source.id, vec![settled]).await?;
    writer.commit().await
}
