//! Skills, as MCP's skills extension lists them: `skill://ID/NAME/SKILL.md` and the files beside it.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use serde_json::{Map, Value};
use viewshed_core::{Id, ResourceType};
use viewshed_kernel::access::Read;
use viewshed_kernel::{Authorized, Caller, Error, PART_BYTES, Page, Result};
use viewshed_store::contents::File;
use viewshed_store::versions::Entry;

use crate::resources::artifact::Download;
use crate::resources::skill::{self, SKILL_MD, Strict};
use crate::resources::{self, FileInfo, versions};

/// A skill's supporting files lie beside its `SKILL.md`, so its relative links resolve.
pub const FILE_TEMPLATE: &str = "skill://{id}/{name}/{+path}";
pub(super) const SCHEME: &str = "skill://";
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
/// What a listed file takes besides its address.
const FILE_BYTES: usize = 120;

pub struct ListedSkill {
    pub uri: String,
    pub name: String,
    pub description: String,
    /// The rest of its front matter.
    pub others: Map<String, Value>,
    /// All of them, `SKILL.md` first.
    pub files: Vec<SkillFile>,
}

pub struct SkillFile {
    pub uri: String,
    pub size: i64,
    /// In hexadecimal.
    pub sha256: String,
}

pub(super) fn uri(id: &Id, name: &str, path: &str) -> String {
    format!("{SCHEME}{}", utf8_percent_encode(&format!("{id}/{name}/{path}"), ESCAPED))
}

/// The address of each of `skills` that the caller can see and that has content.
pub async fn addresses(caller: &Caller, skills: Vec<&Id>) -> Result<Vec<(Id, String)>> {
    let outlines = skill::outlines(caller, skills).await?.into_iter();
    Ok(outlines.map(|it| (it.id.clone(), uri(&it.id, &it.strict_name, SKILL_MD))).collect())
}

/// The shelf's skills that have content. A page of large ones is shorter.
pub async fn list(caller: &Caller, cursor: Option<String>) -> Result<Page<ListedSkill>> {
    let kinds = [ResourceType::Skill];
    let (mut page, mut items, mut bytes) =
        (super::ids(caller, &kinds, cursor.clone(), super::PAGE)?, Vec::new(), 0);
    for (place, id) in page.items.iter().enumerate() {
        if bytes >= PART_BYTES {
            page = super::ids(caller, &kinds, cursor, place as u32)?;
            break;
        }
        match async { listed(&caller.authorize::<Read>(id)?).await }.await {
            // It is empty, or was hidden or deleted a moment ago.
            Err(Error::NotFound) => {}
            found => {
                let skill = found?;
                bytes += skill.files.iter().map(|file| file.uri.len() + FILE_BYTES).sum::<usize>();
                items.push(skill);
            }
        }
    }
    Ok(page.with_items(items))
}

/// Any skill that the caller can see, by the address of its `SKILL.md`.
pub async fn get(caller: &Caller, uri: &str) -> Result<ListedSkill> {
    let (proof, name, path) = locate(caller, uri)?;
    let mut skill = listed(&proof).await?;
    if skill.name != name || path != SKILL_MD {
        return Err(Error::NotFound);
    }
    // A client knows the skill by its own spelling of the address.
    let (ours, theirs) = (skill.uri.len() - SKILL_MD.len(), uri.trim_end_matches(SKILL_MD));
    skill.files.iter_mut().for_each(|file| file.uri.replace_range(..ours, theirs));
    Ok(ListedSkill { uri: uri.into(), ..skill })
}

pub(super) async fn read(caller: &Caller, uri: &str) -> Result<Download> {
    let (proof, name, path) = locate(caller, uri)?;
    let (skill_md, files) = open(&proof).await?;
    if skill_md.name != name {
        return Err(Error::NotFound);
    }
    if path == SKILL_MD {
        return Ok(File { path, bytes: skill_md.text.into() }.into());
    }
    let size = files.iter().find(|file| file.path == path).ok_or(Error::NotFound)?.size;
    super::files::check_size(&FileInfo::new(path.clone(), size))?;
    skill::file(&proof, &path).await
}

/// With the name and the path that the address gives.
fn locate(caller: &Caller, uri: &str) -> Result<(Authorized<Read>, String, String)> {
    let rest = uri.strip_prefix(SCHEME).ok_or(Error::NotFound)?;
    let rest = percent_decode_str(rest).decode_utf8().map_err(|_| Error::NotFound)?;
    let (id, rest) = rest.split_once('/').ok_or(Error::NotFound)?;
    let (name, path) = rest.split_once('/').ok_or(Error::NotFound)?;
    Ok((caller.authorize_a(ResourceType::Skill, id)?, name.into(), path.into()))
}

async fn open(proof: &Authorized<Read>) -> Result<(Strict, Vec<Entry>)> {
    let saved = versions::current(proof).await?.ok_or(Error::NotFound)?;
    Ok((Strict::of(saved.text, &resources::item(proof)?.name)?, saved.files))
}

async fn listed(proof: &Authorized<Read>) -> Result<ListedSkill> {
    let (Strict { name, description, others, text }, supporting) = open(proof).await?;
    let (size, digest) = (text.len() as i64, versions::digest(text.as_bytes()));
    let file = |Entry { path, size, digest }| SkillFile {
        uri: uri(proof.id(), &name, &path),
        size,
        sha256: digest,
    };
    let all = [Entry { path: SKILL_MD.into(), size, digest }].into_iter().chain(supporting);
    let files = all.map(file).collect();
    Ok(ListedSkill { uri: uri(proof.id(), &name, SKILL_MD), name, description, others, files })
}
