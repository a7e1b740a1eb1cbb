//! An artifact's one file.

use viewshed_core::{Id, Refusal, Resource, ResourceType, check_line, limits};
use viewshed_kernel::access::{Read, Write, Writer};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Result};
use viewshed_store::agents::messages::Message;
use viewshed_store::agents::saved;
use viewshed_store::contents::{self, File};

use super::{FileInfo, OpenResource, open, touch};
use crate::Catalogue;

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
    saved::forget(writer.db(), proof.org(), proof.id()).await?;
    let read = proof.to_read();
    writer.commit().await?;
    open(&read).await
}

/// Drafts a private artifact whose file, `markdown`, follows the sources of `answer`.
pub async fn save_answer(
    writer: &Writer,
    name: String,
    answer: &Message,
    markdown: String,
) -> Result<Authorized<Read>> {
    let stem = name.trim().trim_end_matches(".md").replace(['/', '\\'], "-");
    let file = File { path: format!("{stem}.md"), bytes: markdown.into() };
    let resource =
        Resource::new(Id::random("res"), ResourceType::Artifact, name, None, writer.now());
    let proof = writer.create(resource)?;
    writer.note_made(proof.id());
    contents::replace_files(writer.db(), proof.org(), proof.id(), vec![file]).await?;
    saved::put(writer.db(), proof.org(), proof.id(), answer, writer.revision()).await?;
    Ok(proof.to_read())
}

/// Whether it is a saved answer with a source that the caller cannot read. Ask before reading the
/// file: an upload in between would otherwise pass the answer off as ordinary.
pub(super) async fn is_withheld(proof: &Authorized<Read>) -> Result<bool> {
    let caller = proof.caller();
    let sources = saved::sources(caller.db(), proof.org(), proof.id()).await?;
    Ok(!(caller.service().subject::<Catalogue>().reads_answer)(caller, &sources))
}

pub async fn download(proof: &Authorized<Read>) -> Result<Download> {
    if proof.kind() != ResourceType::Artifact || is_withheld(proof).await? {
        return Err(Error::NotFound);
    }
    let mut files = contents::files(proof.caller().db(), proof.org(), proof.id()).await?;
    files.pop().map(Download::from).ok_or(Error::NotFound)
}
