//! Skills and artifacts, as MCP resources.

use percent_encoding::percent_decode_str;
use viewshed_core::{Id, Refusal, ResourceType};
use viewshed_kernel::access::Read;
use viewshed_kernel::{Caller, Error, Page, Result};

use crate::resources::artifact::{self, Download};
use crate::resources::skill::SKILL_MD;
use crate::resources::{self, Content, FileInfo, OpenResource, skill};

/// A skill's supporting files lie beside its `SKILL.md`, so its relative links resolve.
pub const SKILL_FILE_TEMPLATE: &str = "viewshed://skills/{id}/{+path}";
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

/// The address of a skill or an artifact.
pub fn uri(kind: ResourceType, id: &Id) -> Option<String> {
    match kind {
        ResourceType::Skill => Some(format!("{SKILLS}{id}/{SKILL_MD}")),
        ResourceType::Artifact => Some(format!("{ARTIFACTS}{id}")),
        _ => None,
    }
}

pub async fn list(caller: &Caller, cursor: Option<String>) -> Result<Page<ListedFile>> {
    let view = |OpenResource { item, content, .. }| ListedFile {
        uri: uri(item.kind, &item.id).unwrap_or_default(),
        name: item.name.into(),
        description: item.description,
        info: match content {
            Some(Content::Skill { text, .. }) => Some(skill_md(text).info),
            Some(Content::Artifact { file }) => Some(file),
            _ => None,
        },
    };
    super::shelf(caller, &[ResourceType::Skill, ResourceType::Artifact], cursor, view).await
}

pub async fn read(caller: &Caller, uri: &str) -> Result<Download> {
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

fn check_size(file: &FileInfo) -> Result<()> {
    if file.size <= MAX_BYTES {
        return Ok(());
    }
    let most = MAX_BYTES >> 20;
    Err(Refusal::too_large(format!("the file is over {most} MiB; download it from the portal"))
        .into())
}
