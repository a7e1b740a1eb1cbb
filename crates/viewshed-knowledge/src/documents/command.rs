//! Loading files and folders by command, which has every right in a base.

use std::collections::HashSet;

use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::knowledge::documents as stored;

use super::filing::{Filing, Origin, remove};
use super::{Document, check_file};
use crate::base::{Base, LockedBase, write_for};

const REMOVED_AT_A_TIME: usize = 500;

pub struct Loaded {
    pub document: Document,
    /// The base had these bytes under this name already.
    pub is_unchanged: bool,
}

/// Fails with [`viewshed_kernel::Error::NotFound`] unless a command can load files into this base.
pub fn check_base(operator: &Operator, base: &str) -> Result<()> {
    Base::for_command(operator, base).map(drop)
}

/// `folder` is the one that was asked for, if the file was found by walking it.
pub async fn load(
    operator: &Operator,
    base: &str,
    folder: Option<&str>,
    name: &str,
    file: Vec<u8>,
) -> Result<Loaded> {
    check_file(name, file.len() as u64)?;
    let (service, org, proof) =
        (operator.service(), operator.org(), Base::for_command(operator, base)?);
    let origin = folder.map_or(Origin::Upload, Origin::Folder);
    let filing = Filing::prepare(service, org, &proof, name, origin, file).await?;
    let is_unchanged = matches!(filing, Filing::Unchanged(_));
    let writer = write_for(operator).await?;
    let locked = LockedBase { writer: &writer, base: Base::for_command(operator, base)? };
    let row = filing.publish(&locked).await?;
    // A folder that has moved takes its documents along. Someone's own upload is never taken over.
    if let Some((_, new)) = row.folder.as_deref().zip(folder).filter(|(old, new)| old != new) {
        stored::set_folder(writer.db(), org, &row.edition, new).await?;
    }
    writer.commit().await?;
    Ok(Loaded { document: row.into(), is_unchanged })
}

/// Removes the documents that were loaded from `folder` and are not `present`. Returns their names.
pub async fn remove_departed(
    operator: &Operator,
    base: &str,
    folder: &str,
    present: &HashSet<&str>,
) -> Result<Vec<String>> {
    let key = Base::for_command(operator, base)?;
    let mut all = stored::of_folder(operator.db(), operator.org(), key.key(), folder).await?;
    all.retain(|row| !present.contains(row.name.as_str()));
    let mut names = Vec::new();
    for some in all.chunks(REMOVED_AT_A_TIME) {
        let writer = write_for(operator).await?;
        let locked = LockedBase { writer: &writer, base: Base::for_command(operator, base)? };
        // Someone may have uploaded one of these names since.
        let ids: Vec<_> = some.iter().map(|row| &row.id).collect();
        let mut rows = stored::by_ids(writer.db(), writer.org(), &ids).await?;
        rows.retain(|row| row.folder.as_deref() == Some(folder));
        remove(&locked, &rows).await?;
        writer.commit().await?;
        names.extend(rows.into_iter().map(|row| row.name));
    }
    names.sort();
    Ok(names)
}
