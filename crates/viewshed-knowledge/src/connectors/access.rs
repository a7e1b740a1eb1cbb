//! Leaves out each file that its source keeps from some of the readers of the attached folder.

use std::collections::{BTreeSet, HashSet};
use std::time::Duration;

use viewshed_core::Timestamp;
use viewshed_kernel::Result;
use viewshed_store::knowledge::source_items::{self, Item};

use super::connector::{Connector, FaultKind, Readers};
use super::sync::Run;
use super::tree::{self, PENDING, RESTRICTED, Tree};
use crate::documents::check_file;

/// A file is compared again if it would be unchecked for longer than this by the next sync.
const LONGEST_UNCHECKED: Duration = Duration::from_secs(23 * 3_600);
const FILES_PER_SAVE: usize = 100;

/// When it succeeds, every file that can be fetched and is not restricted has passed.
pub(super) async fn check(
    run: &Run,
    connector: &mut impl Connector,
    tree: &mut Tree,
) -> Result<()> {
    let mut check = Check { run, connector, tree, now: Timestamp::now(), unsaved: Vec::new() };
    let outcome = check.run().await;
    check.save().await?;
    outcome
}

struct Check<'a, C> {
    run: &'a Run,
    connector: &'a mut C,
    tree: &'a mut Tree,
    now: Timestamp,
    /// The ids of the items that differ from what is stored.
    unsaved: Vec<String>,
}

impl<C: Connector> Check<'_, C> {
    async fn run(&mut self) -> Result<()> {
        let readers = self.readers().await?;
        self.follow_folders(&readers).await?;
        for id in self.due_files() {
            let fault = match self.connector.readers(&id).await {
                Ok(own) => (!own.include(&readers)).then_some(C::NARROWER),
                Err(error) if error.meets_every_item() => {
                    return Err(error.into());
                }
                // In an outage the folder fails too, which ends the sync and deletes nothing.
                Err(_) => self.readers().await.map(|_| Some(C::UNREADABLE))?,
            };
            let was_left_out = self.tree[&id].outcome.as_deref() == Some(RESTRICTED);
            self.settle(id, fault);
            if (fault.is_some() && !was_left_out) || self.unsaved.len() >= FILES_PER_SAVE {
                self.save().await?;
            }
        }
        Ok(())
    }

    /// Those of the source's folder. If the app may not see them all, no file stays.
    async fn readers(&mut self) -> Result<C::Readers> {
        let cause = match self.connector.readers(&self.run.source.folder).await {
            Ok(readers) if readers.is_whole() => return Ok(readers),
            Err(error) if error.is_passing() => return Err(error.into()),
            Err(error) if error.kind == FaultKind::Garbled => error,
            Ok(_) | Err(_) => C::hidden_permissions(),
        };
        let files: Vec<_> = self.files().map(|file| file.id.clone()).collect();
        files.into_iter().for_each(|id| self.settle(id, Some(C::UNREADABLE)));
        Err(cause.into())
    }

    /// The feed lists a folder whose permissions changed, but not the files that inherit them. It
    /// also lists each folder above any change, so only a new digest counts.
    async fn follow_folders(&mut self, readers: &C::Readers) -> Result<()> {
        let top = &self.run.source.folder;
        let above = self.files().flat_map(|file| tree::folders_above(self.tree, file, top));
        let listed: BTreeSet<_> =
            above.filter(|it| it.checked_at.is_none()).map(|it| &it.id).collect();
        let listed: Vec<String> = listed.into_iter().filter(|id| *id != top).cloned().collect();
        let mut digests = vec![(top.clone(), Some(readers.digest()))];
        for id in listed {
            match self.connector.readers(&id).await {
                Err(error) if error.meets_every_item() => {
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
        let interval = Duration::from_secs(60 * self.run.source.interval_minutes.unsigned_abs());
        let too_old = Some(self.now + interval - LONGEST_UNCHECKED).max(self.run.source.asked_at);
        let mut due: Vec<_> = self.files().filter(|file| file.checked_at < too_old).collect();
        due.sort_unstable_by_key(|file| (file.checked_at, &file.id));
        due.into_iter().map(|file| file.id.clone()).collect()
    }

    fn settle(&mut self, id: String, fault: Option<&str>) {
        let Some(file) = self.tree.get_mut(&id) else { return };
        let before = file.clone();
        file.checked_at = (fault != Some(C::UNREADABLE)).then_some(self.now);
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
        let mut items: Vec<_> = ids.iter().filter_map(|id| self.tree.get(id)).cloned().collect();
        // A folder's new digest comes last, or a sync that is cut off would forget the files below.
        items.sort_by_key(|item| item.version.is_none());
        for items in items.chunks(FILES_PER_SAVE) {
            let left_out = items.iter().filter(|item| item.outcome.as_deref() == Some(RESTRICTED));
            let left_out: Vec<_> = left_out.map(|file| file.id.clone()).collect();
            let writer = self.run.lock().await?;
            self.run.remove_documents(&writer, &left_out).await?;
            source_items::put(writer.db(), writer.org(), &self.run.source.id, items.to_vec())
                .await?;
            writer.commit().await?;
        }
        Ok(())
    }
}
