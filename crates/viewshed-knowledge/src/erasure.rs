//! What goes when a base is deleted or a person is removed.

use foldhash::HashSet;
use viewshed_core::{Change, ResourceType};
use viewshed_kernel::Result;
use viewshed_kernel::access::Writer;
use viewshed_store::knowledge::log::{self, Removal};
use viewshed_store::knowledge::{empty_bases, passages};

use super::base::Base;
use super::statements;

/// Runs within every commit that changes indexed records, before they are written.
pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    let gone: Vec<String> =
        changes.iter().filter_map(|change| base_ended_by(writer, change)).collect();
    if gone.is_empty() {
        return Ok(());
    }
    let (db, org) = (writer.db(), writer.org());
    if changes.iter().any(|change| matches!(change, Change::ResourceDeleted(_))) {
        // What agents learned from a base must not come back with a new one of the same id.
        let gone: HashSet<&str> = gone.iter().map(String::as_str).collect();
        let mut derived = passages::sourced_statements(db, org).await?;
        derived
            .retain(|(_, sources)| sources.0.iter().any(|source| gone.contains(source.as_str())));
        statements::remove(writer, derived.into_iter().map(|(id, _)| id).collect()).await?;
    }
    if empty_bases(db, org, &gone).await? {
        log::append(db, org, &gone.into_iter().map(Removal::Base).collect::<Vec<_>>(), 0).await?;
    }
    Ok(())
}

fn base_ended_by(writer: &Writer, change: &Change) -> Option<String> {
    match change {
        Change::Person(person) if person.removed => Some(Base::memory_of(&person.id).key().into()),
        Change::ResourceDeleted(id) => {
            let kind = writer.index().resource(id)?.kind();
            (kind == ResourceType::KnowledgeBase).then(|| id.to_string())
        }
        _ => None,
    }
}
