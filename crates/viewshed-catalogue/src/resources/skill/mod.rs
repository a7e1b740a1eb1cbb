//! A skill: a `SKILL.md` and its supporting files, in the Agent Skills format.

mod archive;
mod blurb;
mod front_matter;
mod outline;
mod strict;

pub use archive::MAX_BYTES;
pub use archive::SKILL_MD;
pub(crate) use blurb::Blurb;
pub use blurb::describe_cards;
pub use front_matter::FrontMatter;
pub use outline::{Outline, outlines};
pub(crate) use strict::Strict;
use viewshed_core::ResourceType;
use viewshed_kernel::access::{Read, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Authorized, Caller, Error, Result};
use viewshed_store::contents::{self, File};

use super::artifact::Download;
use super::versions::{self, Folder, Unchanged};
use super::{OpenResource, open, touch};

/// Replaces the whole skill with a zipped folder.
pub async fn upload(
    caller: &Caller,
    id: &str,
    zip: Vec<u8>,
    if_match: Option<&str>,
) -> Result<OpenResource> {
    caller.authorize_a::<Write>(ResourceType::Skill, id)?;
    let unpack = move || archive::unpack(&zip).map(|(text, files)| (text, Folder::new(files)));
    let (text, folder) = tokio::task::spawn_blocking(unpack).await??;

    let writer = caller.write().await?;
    let proof = writer.authorize_a::<Write>(ResourceType::Skill, id)?;
    let blurb = Blurb::load(&proof, Some(&text)).await?;
    touch(&proof, if_match, |resource| blurb.describe(resource))?;
    versions::save(&proof, &text, Some(folder), Unchanged::Skip).await?;
    let read = proof.to_read();
    writer.commit().await?;
    open(&read).await
}

/// The skill as a ZIP of one folder, which has the skill's name.
pub async fn download(proof: &Authorized<Read>) -> Result<Download> {
    let (db, org, id) = (proof.caller().db(), proof.org(), skill_id(proof)?);
    let text = contents::text(db, org, id).await?.ok_or(Error::NotFound)?;
    let files = contents::files(db, org, id).await?;
    let title = proof.caller().index().resource(id).map(|skill| skill.name().to_owned());
    let folder = FrontMatter::parse(&text)?.folder(&title.unwrap_or_default());
    let path = format!("{folder}.zip");
    let bytes = tokio::task::spawn_blocking(move || archive::pack(&folder, text, files)).await??;
    Ok(File { path, bytes }.into())
}

/// One supporting file, by its path within the skill.
pub async fn file(proof: &Authorized<Read>, path: &str) -> Result<Download> {
    let path = Some(path).filter(|path| !path.contains('\0')).ok_or(Error::NotFound)?;
    let found = contents::file(proof.caller().db(), proof.org(), skill_id(proof)?, path).await?;
    found.map(Download::from).ok_or(Error::NotFound)
}

fn skill_id(proof: &Authorized<Read>) -> Result<&viewshed_core::Id> {
    (proof.kind() == ResourceType::Skill).then(|| proof.id()).ok_or(Error::NotFound)
}
