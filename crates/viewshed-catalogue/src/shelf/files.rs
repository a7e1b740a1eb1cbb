//! Skills and artifacts, as MCP resources.

use percent_encoding::percent_decode_str;
use viewshed_core::{Id, Refusal, ResourceType};
use viewshed_kernel::access::Read;
use viewshed_kernel::{Caller, Error, Page, Result};

use super::skills;
use crate::resources::artifact::{self, Download};
use crate::resources::skill::{SKILL_MD, Strict};
use crate::resources::{self, Content, FileInfo, OpenResource, skill};

/// A skill's files as they are stored, at an address that no rename changes.
const SKILLS: &str = "viewshed://skills/";
const ARTIFACTS: &str = "viewshed://artifacts/";
/// A file travels whole, inside one JSON message.
const MAX_BYTES: i64 = 16 << 20;

pub struct ListedFile {
    pub uri: String,
    pub name: String,
    pub description: String,
    /// None until it has content.
    pub info: Option<FileInfo>,
}

pub fn artifact_uri(id: &Id) -> String {
    format!("{ARTIFACTS}{id}")
}

pub async fn list(caller: &Caller, cursor: Option<String>) -> Result<Page<ListedFile>> {
    let view = |OpenResource { item, content, .. }| {
        let (name, description) = (item.name.to_string(), item.description);
        let (uri, description, info) = match content {
            Some(Content::Skill { text, .. }) => {
                let strict = Strict::of(text, &name).ok()?;
                let own = if description.is_empty() { strict.description } else { description };
                (
                    skills::uri(&item.id, &strict.name, SKILL_MD),
                    own,
                    Some(skill_md(strict.text).info),
                )
            }
            None if item.kind == ResourceType::Skill => return None,
            Some(Content::Artifact { file }) => (artifact_uri(&item.id), description, Some(file)),
            _ => (artifact_uri(&item.id), description, None),
        };
        Some(ListedFile { uri, name, description, info })
    };
    let kinds = [ResourceType::Skill, ResourceType::Artifact];
    let mut page = super::shelf(caller, &kinds, cursor, view).await?;
    let items = page.items.drain(..).flatten().collect();
    Ok(page.with_items(items))
}

pub async fn read(caller: &Caller, uri: &str) -> Result<Download> {
    if uri.starts_with(skills::SCHEME) {
        return skills::read(caller, uri).await;
    }
    let uri = percent_decode_str(uri).decode_utf8().map_err(|_| Error::NotFound)?;
    let (kind, id, path) = match uri.strip_prefix(SKILLS).and_then(|rest| rest.split_once('/')) {
        Some((id, path)) => (ResourceType::Skill, id, path),
        None => (ResourceType::Artifact, uri.strip_prefix(ARTIFACTS).ok_or(Error::NotFound)?, ""),
    };
    let proof = caller.authorize_a::<Read>(kind, id)?;
    match resources::open(&proof).await?.content {
        Some(Content::Skill { text, .. }) if path == SKILL_MD => Ok(skill_md(text)),
        Some(Content::Skill { files, .. }) => {
            check_size(files.iter().find(|file| file.name == path).ok_or(Error::NotFound)?)?;
            skill::file(&proof, path).await
        }
        Some(Content::Artifact { file }) => {
            check_size(&file)?;
            artifact::download(&proof).await
        }
        Some(Content::Withheld { .. }) => Err(Error::NotFound),
        _ => Err(super::no_content()),
    }
}

fn skill_md(text: String) -> Download {
    viewshed_store::contents::File { path: SKILL_MD.into(), bytes: text.into() }.into()
}

pub(super) fn check_size(file: &FileInfo) -> Result<()> {
    if file.size <= MAX_BYTES {
        return Ok(());
    }
    let most = MAX_BYTES >> 20;
    Err(Refusal::too_large(format!("the file is over {most} MiB; download it from the portal"))
        .into())
}
