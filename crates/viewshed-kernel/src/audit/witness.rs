//! The checkpoints that a node keeps in its data folder, out of the database's reach.
//!
//! Without them, whoever holds the database could change an entry, delete the seals from there on,
//! and have the sealer chain the forgery.

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::{Deserialize, Serialize};
use viewshed_core::Id;

use super::Checkpoint;
use crate::{Result, Service};

const LATEST: &str = "latest.json";

/// A checkpoint, and where it came from.
#[derive(Serialize, Deserialize)]
pub(super) struct Kept {
    #[serde(flatten)]
    pub checkpoint: Checkpoint,
    /// If the sealer found the chain cut short of this checkpoint: the first entry without a seal.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cut_at: Option<i64>,
    #[serde(skip)]
    pub file: PathBuf,
}

pub(super) struct Witness(PathBuf);

impl Witness {
    pub fn of(service: &Service, org: &Id) -> Self {
        Self(service.config.data.join("audit").join(org.as_str()))
    }

    pub fn latest(&self) -> Result<Option<Checkpoint>> {
        let file = self.0.join(LATEST);
        Ok(if file.exists() { read(&file)?.pop().map(|kept| kept.checkpoint) } else { None })
    }

    /// The latest checkpoint, and every one that the chain was found to contradict.
    pub fn all(&self) -> Result<Vec<Kept>> {
        let listing = match std::fs::read_dir(&self.0) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            listing => listing.and_then(Iterator::collect::<io::Result<Vec<_>>>),
        };
        let listing = listing.with_context(|| format!("cannot read {}", self.0.display()))?;
        let mut all = Vec::new();
        for file in listing.iter().map(std::fs::DirEntry::path) {
            if file.extension().is_some_and(|extension| extension == "json") {
                all.extend(read(&file)?);
            }
        }
        Ok(all)
    }

    pub async fn advance(&self, checkpoint: Checkpoint) -> Result<()> {
        self.keep(Kept { checkpoint, cut_at: None, file: self.0.join(LATEST) }).await
    }

    /// Keeps a contradicted checkpoint for good. Returns its file.
    pub async fn set_aside(&self, checkpoint: Checkpoint, cut_at: Option<i64>) -> Result<PathBuf> {
        let name = format!("contradicted-{}-{}.json", checkpoint.position, checkpoint.at.micros());
        let file = self.0.join(name);
        self.keep(Kept { checkpoint, cut_at, file: file.clone() }).await?;
        Ok(file)
    }

    /// The file appears whole or not at all.
    async fn keep(&self, kept: Kept) -> Result<()> {
        let folder = self.0.clone();
        let writing = tokio::task::spawn_blocking(move || {
            let write = || -> io::Result<()> {
                std::fs::create_dir_all(&folder)?;
                // With the usual mode, so that the server can read what a command run as root wrote.
                let create = |path: &Path| std::fs::File::create_new(path);
                let mut draft = tempfile::Builder::new().make_in(&folder, create)?;
                draft.write_all((serde_json::to_string(&kept)? + "\n").as_bytes())?;
                draft.as_file().sync_all()?;
                Ok(draft.persist(&kept.file).map(drop)?)
            };
            write().with_context(|| format!("cannot write {}", kept.file.display()))
        });
        Ok(writing.await??)
    }
}

/// The checkpoints in a file, which may have been appended to.
pub(super) fn read(file: &Path) -> Result<Vec<Kept>> {
    let text = std::fs::read_to_string(file);
    let text = text.with_context(|| format!("cannot read {}", file.display()))?;
    let all = serde_json::Deserializer::from_str(&text).into_iter::<Kept>();
    let all = all.map(|kept| kept.map(|kept| Kept { file: file.into(), ..kept }));
    let all = all.collect::<serde_json::Result<Vec<_>>>().map_err(anyhow::Error::from);
    let all = all.and_then(|all| Some(all).filter(|all| !all.is_empty()).context("it is empty"));
    Ok(all.with_context(|| format!("{} does not hold checkpoints", file.display()))?)
}
