//! What goes when a resource is deleted or a person is removed. Receipts stay: they are the
//! auditors', and a base's editor must not be able to wipe them.

use foldhash::HashSet;
use viewshed_core::{Change, ResourceType};
use viewshed_kernel::Result;
use viewshed_kernel::access::Writer;
use viewshed_store::knowledge::log::{self, Entry};
use viewshed_store::knowledge::{editions, passages};

use crate::base::memory_key;
use crate::documents::clearing;
use crate::{connectors, statements};

/// Runs within every commit that changes indexed records, before they are written.
pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    forget_what_came_of_deleted(writer, changes).await?;
    let gone: Vec<String> =
        changes.iter().filter_map(|change| base_ended_by(writer, change)).collect();
    if gone.is_empty() {
        return Ok(());
    }
    let (db, org) = (writer.db(), writer.org());
    connectors::remove_from_bases(writer, &gone).await?;
    let documents = editions::discard_bases(db, org, &gone).await?;
    let statements = passages::delete_statements_of(db, org, &gone).await?;
    if documents.len() + statements.len() > 0 {
        log::append(db, org, gone.into_iter().map(Entry::BaseEmptied).collect()).await?;
    }
    writer.unschedule(&statements::EXPIRY, &statements).await?;
    clearing::clear(writer, documents).await?;
    Ok(())
}

/// What agents learned from a resource must not come back with a new one of the same id.
async fn forget_what_came_of_deleted(writer: &Writer, changes: &[Change]) -> Result<()> {
    let deleted = changes.iter().filter_map(|change| match change {
        Change::ResourceDeleted(id) => Some(id),
        _ => None,
    });
    let deleted: HashSet<_> = deleted.collect();
    if deleted.is_empty() {
        return Ok(());
    }
    let mut derived = passages::sourced_statements(writer.db(), writer.org()).await?;
    derived.retain(|(_, sources)| sources.0.iter().any(|source| deleted.contains(source)));
    statements::remove(writer, derived.into_iter().map(|(id, _)| id).collect()).await
}

fn base_ended_by(writer: &Writer, change: &Change) -> Option<String> {
    match change {
        Change::Person(person) if person.removed => Some(memory_key(&person.id)),
        Change::ResourceDeleted(id) => {
            let kind = writer.index().resource(id)?.kind();
            (kind == ResourceType::KnowledgeBase).then(|| id.to_string())
        }
        _ => None,
    }
}
