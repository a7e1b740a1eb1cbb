//! Writing groups. A change of members costs in proportion to the change, not to the group.

use serde_json::json;
use viewshed_core::{Id, Source, Target, Unit, UnitKind};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::provisioning::Sent;

use super::operation::Request;
use super::values::value_fault;
use super::{Base, Kind, patch, records, taken};

/// Without an `id`, makes a group.
pub(super) async fn write(operator: &Operator, id: Option<Id>, request: Request) -> Result<Id> {
    let Request { base, operations, roster, .. } = request;
    let writer = operator.write().await?;
    let sent = if let Some(id) = &id { Some(current(&writer, id).await?) } else { None };
    let id = id.unwrap_or_else(|| Id::random("grp"));
    let old = sent.as_ref().map_or_else(|| json!({}), |sent| sent.document.0.clone());
    let new =
        patch::apply(if base == Base::Current { old.clone() } else { json!({}) }, operations)?;
    let name = new["displayName"].as_str().ok_or_else(|| value_fault("displayName is required"))?;
    if new["displayName"] != old["displayName"] {
        let holders =
            records::having(writer.db(), writer.org(), Kind::Group, ("displayName", name));
        if let Some(other) = holders.await?.iter().find(|other| other.id != id) {
            return Err(taken("displayName", name, &other.id));
        }
    }
    tokio::task::block_in_place(|| {
        writer.edit_as(Source::Scim, |draft| {
            let stored = draft.unit(&Target::Group(id.clone())).cloned();
            let group = stored.unwrap_or_else(|| Unit::new(UnitKind::Group, id.clone(), name));
            draft.put_unit(Unit { name: name.trim().into(), source: Source::Scim, ..group })?;
            roster.apply(draft, &id)
        })
    })?;
    records::save(&writer, (Kind::Group, &id), sent.as_ref(), new, false).await?;
    writer.commit().await?;
    Ok(id)
}

pub(super) async fn delete(operator: &Operator, id: Id) -> Result<()> {
    let writer = operator.write().await?;
    records::delete(&writer, Kind::Group, &current(&writer, &id).await?).await?;
    writer.edit_as(Source::Scim, |draft| draft.delete_unit(&Target::Group(id)))?;
    writer.commit().await
}

/// Only the provider's own groups have a record, so no other can be reached.
async fn current(writer: &Writer, id: &Id) -> Result<Sent> {
    records::one(writer.db(), writer.org(), Kind::Group, id).await?.ok_or(Error::NotFound)
}
