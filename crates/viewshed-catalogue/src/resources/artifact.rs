//! An artifact's one file.

use viewshed_core::{Refusal, ResourceType, check_line, limits};
use viewshed_kernel::access::{Read, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Result};
use viewshed_store::contents::{self, File};

use super::{FileInfo, OpenResource, open, touch};

pub const MAX_BYTES: usize = 50 << 20;

/// A stored file. Its bytes are a user's, so a door must never let them run as script.
pub struct Download {
    pub info: FileInfo,
    pub bytes: Vec<u8>,
}

impl From<File> for Download {
    fn from(File { path, bytes }: File) -> Self {
        Self { info: FileInfo::new(path, bytes.len() as i64), bytes }
    }
}

/// Replaces the file. Its media type follows from `name`.
pub async fn upload(
    caller: &Caller,
    id: &str,
    name: &str,
    bytes: Vec<u8>,
    if_match: Option<&str>,
) -> Result<OpenResource> {
    let name = name.rsplit(['/', '\\']).next().unwrap_or_default();
    check_line("name", name, limits::NAME)?;
    if bytes.len() > MAX_BYTES {
        return Err(Refusal::too_large(format!(
            "an artifact can be at most {} MiB",
            MAX_BYTES >> 20
        ))
        .into());
    }
    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(ResourceType::Artifact, id)?;
    touch(&proof, if_match, |_| {})?;
    contents::replace_files(
        writer.db(),
        proof.org(),
        proof.id(),
        vec![File { path: name.into(), bytes }],
    )
    .await?;
    let read = proof.to_read();
    writer.commit().await?;
    open(&read).await
}

pub async fn download(proof: &Authorized<Read>) -> Result<Download> {
    if proof.kind() != ResourceType::Artifact {
        return Err(Error::NotFound);
    }
    let mut files = contents::files(proof.caller().db(), proof.org(), proof.id()).await?;
    files.pop().map(Download::from).ok_or(Error::NotFound)
}
