//! Leaves out each file that SharePoint keeps from some of the readers of the source's folder.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use viewshed_core::Timestamp;
use viewshed_kernel::{Result, Service};
use viewshed_store::knowledge::source_items::{self, Item};
use viewshed_store::knowledge::sources::Source;

use super::grantees::Grantees;
use super::graph::{Graph, GraphError};
use super::sync::{lock, remove_document};
use super::tree::{self, PENDING, RESTRICTED, Tree};
use crate::documents::check_file;

/// A file is compared again if it would be unchecked for longer than this by the next sync.
const LONGEST_UNCHECKED: Duration = Duration::from_secs(23 * 3_600);
const FILES_PER_SAVE: usize = 100;
const NARROWER: &str = "SharePoint keeps this file from some of its folder's readers.";
const UNREADABLE: &str = "Its permissions in SharePoint could not be read.";

/// When it succeeds, every file that can be fetched and is not restricted has passed.
pub(super) async fn check(
    service: &Service,
    source: &Source,
    graph: &mut Graph<'_>,
    tree: &mut Tree,
) -> Result<()> {
    let mut check =
        Check { service, source, graph, tree, now: Timestamp::now(), unsaved: Vec::new() };
    let outcome = check.run().await;
    check.save().await?;
    outcome
}

struct Check<'a, 'g> {
    service: &'a Service,
    source: &'a Source,
    graph: &'a mut Graph<'g>,
    tree: &'a mut Tree,
    now: Timestamp,
    /// The ids of the items that differ from what is stored.
    unsaved: Vec<String>,
}

impl Check<'_, '_> {
    async fn run(&mut self) -> Result<()> {
        let readers = self.readers().await?;
        self.follow_folders(&readers).await?;
        for id in self.due_files() {
            let fault = match self.grantees(&id).await {
                Ok(own) => (!own.include(&readers)).then_some(NARROWER),
                Err(error @ (GraphError::SignIn(_) | GraphError::Throttled)) => {
                    return Err(error.into());
                }
                // In an outage the folder fails too, which ends the sync and deletes nothing.
                Err(_) => self.readers().await.map(|_| Some(UNREADABLE))?,
            };
            let was_left_out = self.tree[&id].outcome.as_deref() == Some(RESTRICTED);
            self.settle(id, fault);
            if (fault.is_some() && !was_left_out) || self.unsaved.len() >= FILES_PER_SAVE {
                self.save().await?;
            }
        }
        Ok(())
    }

    async fn grantees(&mut self, item: &str) -> Result<Grantees, GraphError> {
        Grantees::of(self.graph, &self.source.drive, item).await
    }

    /// Those of the source's folder. If the app may not see them all, no file stays.
    async fn readers(&mut self) -> Result<Grantees> {
        let cause = match self.grantees(&self.source.folder).await {
            Ok(readers) if readers.is_whole() => return Ok(readers),
            Err(error) if error.is_passing() => return Err(error.into()),
            Err(error @ GraphError::Unexpected(_)) => error,
            Ok(_) | Err(_) => GraphError::HiddenPermissions,
        };
        let files: Vec<_> = self.files().map(|file| file.id.clone()).collect();
        files.into_iter().for_each(|id| self.settle(id, Some(UNREADABLE)));
        Err(cause.into())
    }

    /// The feed lists a folder whose permissions changed, but not the files that inherit them. It
    /// also lists each folder above any change, so only a new digest counts.
    async fn follow_folders(&mut self, readers: &Grantees) -> Result<()> {
        let top = &self.source.folder;
        let above = self.files().flat_map(|file| tree::folders_above(self.tree, file, top));
        let listed: BTreeSet<_> =
            above.filter(|it| it.checked_at.is_none()).map(|it| &it.id).collect();
        let listed: Vec<String> = listed.into_iter().filter(|id| *id != top).cloned().collect();
        let mut digests = vec![(top.clone(), Some(readers.digest()))];
        for id in listed {
            match self.grantees(&id).await {
                Err(error @ (GraphError::SignIn(_) | GraphError::Throttled)) => {
                    return Err(error.into());
                }
                found => digests.push((id, found.ok().map(|grantees| grantees.digest()))),
            }
        }
        let mut changed = HashSet::new();
        for (id, digest) in digests {
            let Some(folder) = self.tree.get_mut(&id) else { continue };
            if digest.is_none() || folder.grantees != digest {
                changed.insert(id.clone());
            } else if folder.checked_at.is_some() {
                continue;
            }
            (folder.checked_at, folder.grantees) = (Some(self.now), digest);
            self.unsaved.push(id);
        }
        let is_affected = |file: &&Item| {
            file.checked_at.is_some()
                && tree::folders_above(self.tree, file, top).any(|it| changed.contains(&it.id))
        };
        let affected: Vec<_> =
            self.files().filter(is_affected).map(|file| file.id.clone()).collect();
        for id in affected {
            self.tree.entry(id.clone()).and_modify(|file| file.checked_at = None);
            self.unsaved.push(id);
        }
        Ok(())
    }

    /// Those within the source's folder, apart from any that its name or size rules out.
    fn files(&self) -> impl Iterator<Item = &Item> {
        self.tree.values().filter(|file| {
            file.path
                .as_ref()
                .is_some_and(|path| check_file(path, file.size.unsigned_abs()).is_ok())
        })
    }

    /// Those that changed come first, and then the longest unchecked.
    fn due_files(&self) -> Vec<String> {
        let interval = Duration::from_secs(60 * self.source.interval_minutes.unsigned_abs());
        let too_old = Some(self.now + interval - LONGEST_UNCHECKED).max(self.source.asked_at);
        let mut due: Vec<_> = self.files().filter(|file| file.checked_at < too_old).collect();
        due.sort_unstable_by_key(|file| (file.checked_at, &file.id));
        due.into_iter().map(|file| file.id.clone()).collect()
    }

    fn settle(&mut self, id: String, fault: Option<&str>) {
        let Some(file) = self.tree.get_mut(&id) else { return };
        let before = file.clone();
        file.checked_at = (fault != Some(UNREADABLE)).then_some(self.now);
        if let Some(detail) = fault {
            (file.outcome, file.detail) = (Some(RESTRICTED.into()), Some(detail.into()));
        } else if file.outcome.as_deref() == Some(RESTRICTED) {
            (file.outcome, file.detail) = (Some(PENDING.into()), None);
        }
        if *file != before {
            self.unsaved.push(id);
        }
    }

    async fn save(&mut self) -> Result<()> {
        let ids: BTreeSet<_> = self.unsaved.drain(..).collect();
        let items: Vec<_> = ids.iter().filter_map(|id| self.tree.get(id)).cloned().collect();
        if items.is_empty() {
            return Ok(());
        }
        let writer = lock(self.service, self.source).await?;
        for file in items.iter().filter(|item| item.outcome.as_deref() == Some(RESTRICTED)) {
            remove_document(&writer, self.source, &file.id).await?;
        }
        source_items::put(writer.db(), writer.org(), &self.source.id, items).await?;
        writer.commit().await
    }
}
