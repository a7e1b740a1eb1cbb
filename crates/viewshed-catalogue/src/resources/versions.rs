//! What a prompt, a skill or an agent's instructions said before. A version holds only their text
//! and a skill's files, so restoring one can bring back nothing else.

use std::cmp::Reverse;

use itertools::Itertools;
use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use viewshed_core::{ResourceType, Timestamp};
use viewshed_kernel::access::{Locked, Read, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Named, Page, Paging, Result};
use viewshed_store::contents::{self, File};
use viewshed_store::versions::{self, Entry, Heading};
use viewshed_store::{Db, Json};

use super::skill::Blurb;
use super::touch;

pub const KEPT: i64 = 100;

#[derive(Debug, Serialize, ToSchema)]
pub struct VersionItem {
    pub version: i64,
    pub at: Timestamp,
    /// Null if it is not known, or they have been removed.
    pub by: Option<Named>,
}

#[derive(Debug, Serialize, ToSchema)]
#[schema(as = ResourceVersion)]
pub struct Version {
    #[serde(flatten)]
    pub item: VersionItem,
    pub content: VersionContent,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct VersionContent {
    /// The prompt, the `SKILL.md` or the instructions.
    pub text: String,
    /// A skill's supporting files.
    pub files: Vec<VersionFile>,
}

#[derive(Debug, PartialEq, Serialize, ToSchema)]
pub struct VersionFile {
    pub name: String,
    pub size: i64,
    pub sha256: String,
}

/// A skill's supporting files, by path, with the digests that were taken before any lock.
pub(super) struct Folder {
    files: Vec<File>,
    entries: Vec<Entry>,
}

impl Folder {
    pub fn new(files: Vec<File>) -> Self {
        let entry = |File { path, bytes }: &File| Entry {
            path: path.clone(),
            size: bytes.len() as i64,
            digest: digest(bytes),
        };
        Self { entries: files.iter().map(entry).collect(), files }
    }
}

/// A stored version, with its digests.
pub(crate) struct Saved {
    heading: Heading,
    pub text: String,
    pub files: Vec<Entry>,
}

/// Whether a save that changes nothing is a version.
#[derive(Clone, Copy, PartialEq)]
pub enum Unchanged {
    Skip,
    SaveAnew,
}

pub fn are_kept_for(kind: ResourceType) -> bool {
    matches!(kind, ResourceType::Prompt | ResourceType::Skill | ResourceType::Agent)
}

pub(crate) fn digest(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

fn item(caller: &Caller, Heading { version, saved_at, saved_by }: Heading) -> VersionItem {
    let by = saved_by.and_then(|id| caller.index().person(&id).map(Named::from));
    VersionItem { version, at: saved_at, by }
}

/// Newest first.
pub async fn list(proof: &Authorized<Write>, paging: &Paging) -> Result<Page<VersionItem>> {
    let (caller, window) = (proof.caller(), paging.window::<Reverse<i64>>()?);
    let all = versions::headings(caller.db(), proof.org(), proof.id()).await?;
    Ok(window.of_all(all, |row| Reverse(row.version), |row| item(caller, row)))
}

pub async fn get(proof: &Authorized<Write>, version: i64) -> Result<Version> {
    let Saved { heading, text, files } =
        read(&proof.to_read(), Some(version)).await?.ok_or(Error::NotFound)?;
    let file = |Entry { path, size, digest }| VersionFile { name: path, size, sha256: digest };
    let content = VersionContent { text, files: files.into_iter().map(file).collect() };
    Ok(Version { item: item(proof.caller(), heading), content })
}

/// The text and files that a reader gets now.
pub(crate) async fn current(proof: &Authorized<Read>) -> Result<Option<Saved>> {
    read(proof, None).await
}

async fn read(proof: &Authorized<Read>, version: Option<i64>) -> Result<Option<Saved>> {
    let (db, org, id) = (proof.caller().db(), proof.org(), proof.id());
    loop {
        let found = match version {
            Some(version) => versions::get(db, org, id, version).await?,
            None => versions::latest(db, org, id).await?,
        };
        let Some(versions::Version { heading, text, files }) = found else { return Ok(None) };
        if let Some(Json(files)) = files {
            return Ok(Some(Saved { heading, text, files }));
        }
        // A save that has replaced the files since has noted the old ones first, and so wins.
        let files = take_digests(db, proof).await?;
        let noting = versions::noting_files(org, id, heading.version, &files);
        noting.commit(proof.caller().service().store()).await?;
    }
}

async fn take_digests(db: &Db, proof: &Authorized<Read>) -> Result<Vec<Entry>> {
    let files = contents::files(db, proof.org(), proof.id()).await?;
    Ok(tokio::task::spawn_blocking(|| Folder::new(files).entries).await?)
}

/// Saves a version of a prompt or a skill anew.
pub async fn restore(caller: &Caller, id: &str, version: i64) -> Result<Version> {
    let proof = caller.authorize::<Write>(id)?;
    let kind = Some(proof.kind()).filter(|kind| *kind != ResourceType::Agent);
    let old = read(&proof.to_read(), Some(version)).await?;
    let (kind, old) = kind.zip(old).ok_or(Error::NotFound)?;

    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(kind, id)?;
    let folder = gather(&proof, old.files).await?;
    let blurb = Blurb::load(&proof, Some(&old.text)).await?;
    touch(&proof, None, |resource| blurb.describe(resource))?;
    let saved = save(&proof, &old.text, Some(folder), Unchanged::SaveAnew).await?;
    let proof = caller.authorize::<Write>(id)?;
    writer.commit().await?;
    get(&proof, saved).await
}

/// The bytes of a version's files, from the skill's present ones and those that have left it.
async fn gather(proof: &Locked<'_, Write>, entries: Vec<Entry>) -> Result<Folder> {
    let (db, org, id) = (proof.writer.db(), proof.org(), proof.id());
    let present = latest(proof).await?.map(|saved| saved.files).unwrap_or_default();
    let mut files = Vec::new();
    for entry in &entries {
        let bytes = match present.iter().find(|file| file.digest == entry.digest) {
            Some(same) => contents::file(db, org, id, &same.path).await?.map(|file| file.bytes),
            None => versions::former_file(db, org, id, &entry.digest).await?,
        };
        files.push(File { path: entry.path.clone(), bytes: bytes.ok_or(Error::NotFound)? });
    }
    Ok(Folder { files, entries })
}

async fn latest(proof: &Locked<'_, Write>) -> Result<Option<Saved>> {
    let (db, org, id) = (proof.writer.db(), proof.org(), proof.id());
    let Some(versions::Version { heading, text, files }) = versions::latest(db, org, id).await?
    else {
        return Ok(None);
    };
    let files = match files {
        Some(Json(files)) => files,
        None => {
            let files = take_digests(db, &proof.to_read()).await?;
            versions::noting_files(org, id, heading.version, &files).execute(db).await?;
            files
        }
    };
    Ok(Some(Saved { heading, text, files }))
}

/// The one way to change a prompt's or a skill's content. Without `folder`, its files stay.
/// Returns the version that it is at.
pub(super) async fn save(
    proof: &Locked<'_, Write>,
    text: &str,
    folder: Option<Folder>,
    unchanged: Unchanged,
) -> Result<i64> {
    let (db, org, id) = (proof.writer.db(), proof.org(), proof.id());
    let before = latest(proof).await?;
    let (version, mut entries) =
        before.as_ref().map(|it| (it.heading.version, it.files.clone())).unwrap_or_default();
    if let Some(folder) = folder.filter(|folder| folder.entries != entries) {
        let stays = |old: &Entry| folder.entries.iter().any(|new| new.digest == old.digest);
        let leaving = entries.iter().filter(|old| !stays(old)).unique_by(|old| &old.digest);
        for file in leaving.collect_vec() {
            versions::keep_file(db, org, id, file, version).await?;
        }
        contents::replace_files(db, org, id, folder.files).await?;
        entries = folder.entries;
    }
    contents::put_text(db, org, id, text).await?;
    add(proof, before, (text, &entries), unchanged).await
}

/// Notes an agent's instructions, which the caller stores. Returns the version that they are at.
pub async fn note_instructions(
    proof: &Locked<'_, Write>,
    text: &str,
    unchanged: Unchanged,
) -> Result<i64> {
    match latest(proof).await? {
        None if text.is_empty() => Ok(0),
        before => add(proof, before, (text, &[]), unchanged).await,
    }
}

async fn add(
    proof: &Locked<'_, Write>,
    before: Option<Saved>,
    (text, files): (&str, &[Entry]),
    unchanged: Unchanged,
) -> Result<i64> {
    let last = before.as_ref().map_or(0, |before| before.heading.version);
    if unchanged == Unchanged::Skip && before.is_some_and(|it| it.text == text && it.files == files)
    {
        return Ok(last);
    }
    let (writer, saved_by) = (proof.writer, Some(proof.caller().person().clone()));
    let heading = Heading { version: last + 1, saved_at: writer.now(), saved_by };
    versions::add(writer.db(), proof.org(), proof.id(), (&heading, text, files), KEPT).await?;
    Ok(heading.version)
}
