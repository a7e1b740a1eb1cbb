//! The trail as a file, of any length.

use futures_util::{Stream, StreamExt, stream};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::ToSchema;
use viewshed_store::audit_chain;
use viewshed_store::audit_entries::{Selection, Stored};

use super::{AuditEntry, AuditFilter, require_auditor};
use crate::inside::*;
use crate::{Caller, Result, csv_export};

const BATCH: usize = 500;

const COLUMNS: [&str; 14] = [
    "position",
    "at",
    "action",
    "actor",
    "actor_name",
    "credential",
    "resource",
    "resource_name",
    "subject",
    "subject_name",
    "flag",
    "before",
    "after",
    "hash",
];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum ExportFormat {
    Jsonl,
    Csv,
}

/// Every entry that matches now, oldest first. It holds no connection while the reader is slow,
/// and ends in an error if the caller loses `audit.read` on the way.
pub async fn export(
    caller: &Caller,
    filter: &AuditFilter,
    format: ExportFormat,
) -> Result<impl Stream<Item = Result<String>> + use<>> {
    let matches = filter.selection(caller).await?;
    let written = audit_chain::extent(caller.db(), caller.org()).await?.written;
    let rest = Selection {
        before: matches.before.into_iter().chain([written.saturating_add(1)]).min(),
        ..matches
    };
    let header = (format == ExportFormat::Csv)
        .then(|| Ok(csv_export::BOM.to_owned() + &csv_export::row(COLUMNS)));
    let batches =
        stream::try_unfold((caller.clone(), rest), move |state| next_batch(state, format));
    Ok(stream::iter(header).chain(batches))
}

async fn next_batch(
    (caller, rest): (Caller, Selection),
    format: ExportFormat,
) -> Result<Option<(String, (Caller, Selection))>> {
    caller.refresh().await?;
    require_auditor(&caller)?;
    let (mut text, mut last) = (String::new(), None);
    let write = |row: Stored| {
        last = Some(row.position);
        let entry = AuditEntry::new(&caller.index(), row);
        text += &line(&entry, format);
    };
    rest.oldest(caller.db(), caller.org(), BATCH, write).await?;
    Ok(last.is_some().then_some((text, (caller, Selection { after: last, ..rest }))))
}

fn line(entry: &AuditEntry, format: ExportFormat) -> String {
    let entry = serde_json::json!(entry);
    match format {
        ExportFormat::Jsonl => format!("{entry}\n"),
        ExportFormat::Csv => csv_export::row(COLUMNS.map(|column| match &entry[column] {
            Value::Null => String::new(),
            Value::String(text) => text.clone(),
            other => other.to_string(),
        })),
    }
}
