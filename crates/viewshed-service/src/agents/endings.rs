//! What ends with a person or a resource. An import can use an id again, and nothing of the old
//! holder may pass to the new one.

use viewshed_core::{Change, Id, ResourceType};
use viewshed_store::agents::deliveries::{self, Source, Sources};
use viewshed_store::agents::work::Of;
use viewshed_store::agents::{conversations, grants};

use super::work;
use crate::Result;
use crate::access::Writer;

/// Runs within every commit that changes indexed records, before they are written.
pub(crate) async fn on_changes(writer: &Writer, changes: &[Change]) -> Result<()> {
    let (mut inactive, mut removed, mut apps) = (Vec::new(), Vec::new(), Vec::new());
    let mut gone = Sources::new();
    for change in changes {
        match change {
            Change::Person(person) if !person.is_active() => {
                inactive.push(person.id.clone());
                removed.extend(person.removed.then(|| person.id.clone()));
            }
            Change::ResourceDeleted(id) => {
                let kind = writer.index().resource(id).map(|resource| resource.kind());
                apps.extend((kind == Some(ResourceType::ConnectedApp)).then(|| id.clone()));
                if matches!(kind, Some(ResourceType::ConnectedApp | ResourceType::KnowledgeBase)) {
                    gone.insert(Source::Resource(id.clone()));
                }
            }
            _ => {}
        }
    }
    if !inactive.is_empty() {
        work::cancel(writer, Of::People(&inactive)).await?;
    }
    if !apps.is_empty() {
        work::cancel(writer, Of::Apps(&apps)).await?;
    }
    if !removed.is_empty() {
        grants::clear_people(writer.db(), writer.org(), &removed).await?;
        conversations::remove_people(writer.db(), writer.org(), &removed).await?;
        gone.extend(removed.into_iter().map(Source::Memory));
    }
    if gone.is_empty() { Ok(()) } else { retire(writer, &gone).await }
}

/// Puts a source that nobody can read in place of those that have gone, so that the answers made
/// from them stay withheld.
async fn retire(writer: &Writer, gone: &Sources) -> Result<()> {
    let unreadable = Source::Resource(Id::random("gone"));
    for old in deliveries::distinct_sources(writer.db(), writer.org()).await? {
        if !old.is_disjoint(gone) {
            let new = old.difference(gone).chain([&unreadable]).cloned().collect();
            deliveries::replace_sources(writer.db(), writer.org(), &old, &new).await?;
        }
    }
    Ok(())
}
