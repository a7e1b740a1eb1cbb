//! This node's copy of one organisation's vectors, and how it follows the stored ones.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

use parking_lot::RwLock;
use viewshed_core::Id;
use viewshed_kernel::Result;
use viewshed_search::Vectors;
use viewshed_store::Db;
use viewshed_store::knowledge::vectors as stored;

use crate::meaning::space::Space;

pub(super) struct Loaded {
    org: Id,
    pub space: Id,
    /// Every stored block up to this one is here.
    revision: AtomicI64,
    changing: Arc<tokio::sync::Mutex<()>>,
    pub vectors: RwLock<Vectors>,
}

impl Loaded {
    pub fn new(org: &Id, space: &Space) -> Self {
        Self {
            org: org.clone(),
            space: space.id.clone(),
            revision: AtomicI64::default(),
            changing: Arc::default(),
            vectors: RwLock::new(Vectors::new(&space.frame)),
        }
    }

    fn stored(&self) -> stored::Vectors<'_> {
        stored::Vectors { org: &self.org, space: &self.space }
    }

    /// Loads what was stored up to `revision`, which has been read from the database.
    pub async fn reach(self: &Arc<Self>, db: &Db, revision: i64) -> Result<()> {
        let own = || self.revision.load(Ordering::Acquire);
        while own() < revision {
            let changing = self.changing.clone().lock_owned().await;
            if own() >= revision {
                break;
            }
            let (blocks, has_more) = self.stored().after(db, own()).await?;
            let last = blocks.last().map_or(0, |block| block.revision);
            // The latest blocks may have been deleted since.
            let reached = if has_more { last } else { last.max(revision) };
            let loaded = self.clone();
            let load = move || {
                let mut vectors = loaded.vectors.write();
                blocks.iter().for_each(|block| vectors.put(block.start as u64, &block.bytes));
                loaded.revision.store(reached, Ordering::Release);
                drop(changing);
            };
            tokio::task::spawn_blocking(load).await?;
        }
        Ok(())
    }

    /// Frees those of deleted passages, which no search has been shown since their deletion.
    pub async fn forget_deleted(self: Arc<Self>, db: &Db) -> Result<()> {
        let changing = self.changing.clone().lock_owned().await;
        let mut kept = self.stored().positions(db).await?;
        let forget = move || {
            kept.sort_unstable_by_key(|positions| positions.start);
            let is_kept = |key: u64| {
                let at = kept.partition_point(|positions| positions.end <= key as i64);
                kept.get(at).is_some_and(|positions| positions.start <= key as i64)
            };
            // Searches go on while it only looks.
            if !self.vectors.read().keys().all(is_kept) {
                self.vectors.write().retain(is_kept);
            }
            drop(changing);
        };
        Ok(tokio::task::spawn_blocking(forget).await?)
    }
}
