//! Walks the trail, and names the first entry that is not as it was sealed.

use std::collections::VecDeque;
use std::path::PathBuf;

use serde::Serialize;
use viewshed_store::Db;
use viewshed_store::audit_chain;
use viewshed_store::audit_entries::{Selection, Stored};

use super::chain::{Chain, Checkpoint};
use super::witness::{self, Kept, Witness};
use super::{leads, sealer};
use crate::{Error, Operator, Progress, Result};

const BATCH: usize = 10_000;

#[derive(Debug, Serialize)]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum Verdict {
    Intact {
        entries: i64,
        /// How many of them had no seal yet. Only their order could be checked.
        newly_sealed: i64,
        checkpoints_checked: usize,
        /// To keep elsewhere, for the next time.
        checkpoint: Checkpoint,
    },
    Broken(Fault),
}

#[derive(Debug, Serialize)]
pub struct Fault {
    /// The first entry that cannot be trusted.
    pub position: i64,
    pub kind: FaultKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FaultKind {
    Changed,
    Dropped,
    Reordered,
    /// It or a later entry differs from a checkpoint, although the seals agree with them.
    Rewritten,
    /// It is sound, but the index by which a past audience finds it has been changed.
    Unindexed,
}

impl Fault {
    fn new(position: i64, kind: FaultKind, what: impl std::fmt::Display) -> Self {
        Self { position, kind, detail: format!("entry {position} {what}") }
    }
}

/// Checks the trail against its seals, this node's checkpoints and those in `files`. If it is
/// intact, it seals the rest.
pub async fn verify(
    operator: &Operator,
    files: &[PathBuf],
    progress: Progress<'_>,
) -> Result<Verdict> {
    let (service, org) = (operator.service(), operator.org());
    let chain = Chain::of(service, org).await?;
    let mut kept = Witness::of(service, org).all()?;
    for file in files {
        kept.extend(witness::read(file)?);
    }
    if let Some(Kept { file, checkpoint, .. }) =
        kept.iter().find(|kept| kept.checkpoint.org != *org || !chain.has_signed(&kept.checkpoint))
    {
        let cause =
            if checkpoint.org == *org { "was altered" } else { "is another organisation's" };
        return Err(Error::invalid(format!("a checkpoint in {} {cause}", file.display())));
    }
    kept.sort_by_key(|kept| (kept.checkpoint.position, kept.cut_at.unwrap_or(i64::MAX)));
    let checkpoints_checked = kept.len();
    kept.retain(|kept| kept.checkpoint.position > 0);

    let snapshot = service.store.snapshot().await?;
    let extent = audit_chain::extent(&snapshot, org).await?;
    let mut walk = Walk {
        chain: &chain,
        sealed: extent.sealed,
        ahead: kept.into(),
        position: 0,
        hash: Vec::new(),
        vouched_for: 0,
        too_recent: None,
    };
    if let Some(fault) = walk.run(&snapshot, extent.written, progress).await? {
        return Ok(Verdict::Broken(fault));
    }
    if let Some(position) = leads::first_unled(&snapshot, org).await? {
        let what = "is missing from audit_leads, so past audiences may be wrong; empty that table \
                    and audit_lead_marks, and a server builds them again";
        return Ok(Verdict::Broken(Fault::new(position, FaultKind::Unindexed, what)));
    }
    drop(snapshot);
    Ok(Verdict::Intact {
        entries: walk.position,
        newly_sealed: walk.position - extent.sealed,
        checkpoints_checked,
        checkpoint: chain.sign(&sealer::catch_up(service, &chain).await?),
    })
}

struct Walk<'a> {
    chain: &'a Chain,
    /// The last position with a seal.
    sealed: i64,
    /// The checkpoints not yet reached, by position.
    ahead: VecDeque<Kept>,
    /// The last good entry, and its hash.
    position: i64,
    hash: Vec<u8>,
    /// The position of the last checkpoint that agreed.
    vouched_for: i64,
    /// The first entry since then that is younger than the next checkpoint, which cannot mean it.
    too_recent: Option<i64>,
}

impl Walk<'_> {
    async fn run(
        &mut self,
        db: &Db,
        written: i64,
        progress: Progress<'_>,
    ) -> Result<Option<Fault>> {
        let chain = self.chain;
        loop {
            progress("Verifying", self.position as usize, written as usize);
            let (start, mut fault) = (self.position, None);
            // The first batch has no lower bound, so that nothing can stand before entry 1.
            let rest = Selection { after: (start > 0).then_some(start), ..Selection::default() };
            let take = |entry| fault = fault.take().or_else(|| self.check(&entry));
            match rest.oldest(db, &chain.org, BATCH, take).await {
                Err(viewshed_store::Error::Unreadable(_)) => {
                    let unreadable =
                        Fault::new(self.position + 1, FaultKind::Changed, "is unreadable");
                    return Ok(fault.or(Some(unreadable)));
                }
                outcome => outcome?,
            }
            match fault {
                Some(fault) if fault.kind == FaultKind::Changed => {
                    return Ok(Some(self.moved(db).await?.unwrap_or(fault)));
                }
                Some(fault) => return Ok(Some(fault)),
                None if self.position == start => return Ok(self.check_end(written)),
                None => {}
            }
        }
    }

    fn check(&mut self, entry: &Stored) -> Option<Fault> {
        let position = self.position + 1;
        if entry.position > position {
            return Some(Fault::new(position, FaultKind::Dropped, "was dropped"));
        }
        let hash = self.chain.link(&self.hash, position, entry);
        if entry.position < position
            || (position <= self.sealed && entry.hash.as_ref() != Some(&hash))
        {
            return Some(Fault::new(entry.position, FaultKind::Changed, "was changed"));
        }
        if self.ahead.front().is_some_and(|kept| entry.at > kept.checkpoint.at) {
            self.too_recent.get_or_insert(position);
        }
        while let Some(kept) = self.ahead.pop_front_if(|kept| kept.checkpoint.position == position)
        {
            if kept.checkpoint.hash != hex::encode(&hash) {
                return Some(self.contradiction(&kept));
            }
            (self.vouched_for, self.too_recent) = (position, None);
        }
        (self.position, self.hash) = (position, hash);
        None
    }

    /// Looks for the entry that belongs next further on, with or without its own seal.
    async fn moved(&self, db: &Db) -> Result<Option<Fault>> {
        let (org, position) = (&self.chain.org, self.position + 1);
        let seal = audit_chain::seal_at(db, org, position).await?.map(|seal| seal.hash);
        let mut found_at = None;
        let look = |entry: Stored| {
            let hash = Some(self.chain.link(&self.hash, position, &entry));
            if hash == seal || hash == entry.hash {
                found_at.get_or_insert(entry.position);
            }
        };
        // A later row that is unreadable too must not hide the fault already found.
        let _ = Selection::after(position).oldest(db, org, BATCH, look).await;
        let reordered = |now| {
            Fault::new(
                position,
                FaultKind::Reordered,
                format!("was reordered: it now stands at {now}"),
            )
        };
        Ok(found_at.map(reordered))
    }

    /// The first entry that the seals and earlier checkpoints leave in doubt.
    fn contradiction(&self, kept: &Kept) -> Fault {
        let end = kept.checkpoint.position;
        let unsealed = (self.sealed < end).then_some(self.sealed + 1);
        let suspects = [kept.cut_at, self.too_recent, unsealed].into_iter().flatten();
        // A checkpoint that was signed after a cut vouches for nothing from the cut on.
        let first =
            suspects.min().unwrap_or(0).max(self.vouched_for + 1).min(kept.cut_at.unwrap_or(end));
        let span = if first < end { format!("or another up to {end} ") } else { String::new() };
        let what = format!("{span}is not what it was when {}", signing_of(kept));
        Fault::new(first, FaultKind::Rewritten, what)
    }

    fn check_end(&self, written: i64) -> Option<Fault> {
        let next = self.position + 1;
        let cut_off = |last: i64, known_from: &str| {
            let what =
                format!("was dropped: the trail is cut off, and held {last} entries{known_from}");
            Fault::new(next, FaultKind::Dropped, what)
        };
        let was_refilled =
            |kept: &&Kept| self.too_recent.is_some() || kept.cut_at.is_some_and(|cut| cut < next);
        if let Some(kept) = self.ahead.iter().find(was_refilled) {
            return Some(self.contradiction(kept));
        }
        match self.ahead.back() {
            Some(kept) => {
                Some(cut_off(kept.checkpoint.position, &format!(" when {}", signing_of(kept))))
            }
            None => Some(written.max(self.sealed))
                .filter(|last| *last >= next)
                .map(|last| cut_off(last, "")),
        }
    }
}

fn signing_of(kept: &Kept) -> String {
    format!("the checkpoint in {} was signed, at {}", kept.file.display(), kept.checkpoint.at)
}
