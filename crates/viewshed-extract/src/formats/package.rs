//! The ZIP archive that holds an Office, OpenDocument or EPUB file's parts.

use std::collections::HashMap;
use std::io::{Cursor, Read, Write};

use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use super::xml::{self, Element};
use crate::Refusal;

pub(super) const MAX_UNPACKED_BYTES: u64 = 1 << 30;
pub(super) const MAX_PART_BYTES: u64 = 512 << 20;

/// What an Office part refers to.
pub(super) struct Link {
    pub id: String,
    /// The last word of its type, such as `drawing`.
    pub kind: String,
    pub path: String,
}

pub(super) struct Package {
    archive: ZipArchive<Cursor<Vec<u8>>>,
    indexes: HashMap<String, usize>,
    /// What may still be unpacked, whatever sizes the archive claims.
    budget: u64,
}

impl Package {
    pub fn open(file: Vec<u8>) -> Result<Self, Refusal> {
        let mut archive = ZipArchive::new(Cursor::new(file)).map_err(refusal)?;
        let sizes =
            (0..archive.len()).map(|index| archive.by_index_raw(index).map_or(0, |it| it.size()));
        if sizes.fold(0, u64::saturating_add) > MAX_UNPACKED_BYTES {
            return Err(too_large());
        }
        let paths = archive.file_names().enumerate();
        let indexes = paths.filter_map(|(index, path)| Some((key(&path.ok()?), index))).collect();
        Ok(Self { archive, indexes, budget: MAX_UNPACKED_BYTES })
    }

    pub fn paths(&self) -> Vec<String> {
        self.archive.file_names().flatten().map(|path| path.replace('\\', "/")).collect()
    }

    pub fn read(&mut self, path: &str) -> Result<Option<Vec<u8>>, Refusal> {
        let Some(&index) = self.indexes.get(&key(path)) else { return Ok(None) };
        let entry = self.archive.by_index(index).map_err(refusal)?;
        let limit = self.budget.min(MAX_PART_BYTES);
        if entry.size() > limit {
            return Err(too_large());
        }
        let mut part = Vec::with_capacity(entry.size() as usize);
        entry.take(limit + 1).read_to_end(&mut part).map_err(Refusal::damaged)?;
        if part.len() as u64 > limit {
            return Err(too_large());
        }
        self.budget -= part.len() as u64;
        Ok(Some(part))
    }

    pub fn xml(&mut self, path: &str) -> Result<Option<Element>, Refusal> {
        self.read(path)?.map(|part| xml::parse(&part)).transpose()
    }

    /// The links of a part, or with an empty `path` those of the package.
    pub fn links(&mut self, path: &str) -> Result<Vec<Link>, Refusal> {
        let (folder, name) = path.split_at(path.rfind('/').map_or(0, |slash| slash + 1));
        let list = self.xml(&format!("{folder}_rels/{name}.rels"))?.unwrap_or_default();
        let link = |link: &Element| {
            let path = resolve(path, &link.attribute("Target")?.replace('\\', "/"));
            let kind = link.attribute("Type")?.rsplit('/').next()?.to_owned();
            Some(Link { id: link.attribute("Id")?.to_owned(), kind, path })
        };
        Ok(list.children().filter_map(link).collect())
    }

    /// The file again, with some of its parts replaced.
    pub fn into_file(mut self, changes: &[(String, String)]) -> Result<Vec<u8>, Refusal> {
        if changes.is_empty() {
            return Ok(self.archive.into_inner().into_inner());
        }
        let mut out = ZipWriter::new(Cursor::new(Vec::new()));
        for index in 0..self.archive.len() {
            let entry = self.archive.by_index_raw(index).map_err(refusal)?;
            let path = entry.name().map_err(refusal)?;
            if !changes.iter().any(|(changed, _)| key(changed) == key(&path)) {
                out.raw_copy_file(entry).map_err(refusal)?;
            }
        }
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored);
        for (path, part) in changes {
            out.start_file(path, options).map_err(refusal)?;
            out.write_all(part.as_bytes()).map_err(Refusal::damaged)?;
        }
        Ok(out.finish().map_err(refusal)?.into_inner())
    }
}

/// The path in the archive of a link from the part at `base`.
pub(super) fn resolve(base: &str, link: &str) -> String {
    let mut steps: Vec<_> = base.split('/').filter(|_| !link.starts_with('/')).collect();
    steps.pop();
    for step in link.split('/') {
        match step {
            "." | "" => {}
            ".." => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    steps.join("/")
}

/// Office heeds neither the case of a path nor the slant of its slashes.
fn key(path: &str) -> String {
    path.to_lowercase().replace('\\', "/")
}

pub(super) fn too_large() -> Refusal {
    let (whole, part) = (MAX_UNPACKED_BYTES >> 20, MAX_PART_BYTES >> 20);
    Refusal::unreadable(format!("unpacked, it is over {whole} MiB, or has a part over {part} MiB"))
}

fn refusal(error: ZipError) -> Refusal {
    match error {
        ZipError::UnsupportedArchive(ZipError::PASSWORD_REQUIRED) => Refusal::PasswordProtected,
        other => Refusal::damaged(other),
    }
}
