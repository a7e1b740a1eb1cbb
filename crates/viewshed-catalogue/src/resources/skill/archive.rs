//! A skill's folder as a ZIP.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use viewshed_core::{Refusal, check_line, check_text};
use viewshed_kernel::{Error, Result, zipped};
use viewshed_store::contents::File;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::FrontMatter;
use crate::resources::content::MAX_TEXT;

/// Zipped, and also unpacked.
pub const MAX_BYTES: usize = 50 << 20;
const MAX_FILES: usize = 2_000;
const LONGEST_PATH: usize = 512;
pub const SKILL_MD: &str = "SKILL.md";

/// The text of `SKILL.md` and the files beside and below it. It may lie at the top of the archive
/// or within a folder.
pub(super) fn unpack(zip: &[u8]) -> Result<(String, Vec<File>)> {
    let mut files = read_files(zip)?;
    let is_skill_md = |path: &&String| {
        path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(SKILL_MD))
    };
    let found =
        files.keys().filter(is_skill_md).min_by_key(|path| path.matches('/').count()).cloned();
    let (path, bytes) = found
        .and_then(|path| files.remove_entry(&path))
        .ok_or_else(|| Error::invalid("the ZIP has no SKILL.md"))?;

    let (text, _, malformed) = encoding_rs::UTF_8.decode(&bytes);
    if malformed {
        return Err(Error::invalid("SKILL.md is not UTF-8 text; save it as UTF-8"));
    }
    check_text(SKILL_MD, &text, MAX_TEXT)?;
    FrontMatter::parse(&text)?;

    let folder = &path[..path.len() - SKILL_MD.len()];
    let within_folder = |(path, bytes): (String, Vec<u8>)| match path.strip_prefix(folder) {
        Some(inner) if !inner.eq_ignore_ascii_case(SKILL_MD) => {
            Ok(File { path: inner.into(), bytes })
        }
        _ => Err(Error::invalid(format!(
            "{path:?} is not part of the skill; zip one skill's folder"
        ))),
    };
    Ok((text.into_owned(), files.into_iter().map(within_folder).collect::<Result<_>>()?))
}

fn read_files(zip: &[u8]) -> Result<BTreeMap<String, Vec<u8>>> {
    let unreadable = |cause| zipped::unreadable("ZIP", cause);
    let mut archive = zipped::open("ZIP", zip)?;
    let (mut files, mut room) = (BTreeMap::new(), MAX_BYTES);
    for number in 0..archive.len() {
        let entry = archive.by_index(number).map_err(unreadable)?;
        let path = entry.name().map_err(unreadable)?.replace('\\', "/");
        let path = path.trim_start_matches("./").to_owned();
        let is_litter = |part| matches!(part, "__MACOSX" | ".DS_Store" | "Thumbs.db" | ".git");
        if path.is_empty() || path.ends_with('/') || path.split('/').any(is_litter) {
            continue;
        }
        check_line("a file's path", &path, LONGEST_PATH)?;
        if entry.is_symlink()
            || path.contains(':')
            || path.split('/').any(|part| matches!(part, "" | "." | ".."))
        {
            return Err(Error::invalid(format!(
                "{path:?} is a link, or a path that leaves the skill's folder"
            )));
        }
        // The sizes that an archive declares can lie, so count what comes out.
        let mut bytes = Vec::with_capacity(entry.size().min(room as u64) as usize);
        entry
            .take(room as u64 + 1)
            .read_to_end(&mut bytes)
            .map_err(|cause| unreadable(cause.into()))?;
        if bytes.len() > room || files.len() == MAX_FILES {
            let most = MAX_BYTES >> 20;
            return Err(Refusal::too_large(format!(
                "a skill can hold {MAX_FILES} files and {most} MiB"
            ))
            .into());
        }
        room -= bytes.len();
        bytes.shrink_to_fit();
        if files.insert(path.clone(), bytes).is_some() {
            return Err(Error::invalid(format!("the ZIP holds {path:?} twice")));
        }
    }
    Ok(files)
}

pub(super) fn pack(folder: &str, text: String, files: Vec<File>) -> anyhow::Result<Vec<u8>> {
    // Room for files that do not shrink, since a buffer that grows is copied.
    let room: usize = files.iter().map(|file| file.bytes.len() + 4 * LONGEST_PATH).sum();
    let mut zip = ZipWriter::new(Cursor::new(Vec::with_capacity(room + room / 64 + text.len())));
    for file in [File { path: SKILL_MD.into(), bytes: text.into() }].into_iter().chain(files) {
        let mode = if file.bytes.starts_with(b"#!") { 0o755 } else { 0o644 };
        zip.start_file(
            format!("{folder}/{}", file.path),
            SimpleFileOptions::default().unix_permissions(mode),
        )?;
        zip.write_all(&file.bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
