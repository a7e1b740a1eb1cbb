//! People as a spreadsheet, in and out.

mod apply;
mod cells;
mod export;
mod sheet;

pub use export::export;
use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::Capability;

use crate::access::Writer;
use crate::transfer::ImportReport;
use crate::{Caller, Operator, Progress, Result};

#[derive(Debug, Serialize, ToSchema)]
pub struct SpreadsheetReport {
    #[serde(flatten)]
    pub import: ImportReport,
    /// Headings that mean nothing here.
    pub ignored_columns: Vec<String>,
    #[serde(flatten)]
    pub outcome: SpreadsheetOutcome,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct SpreadsheetOutcome {
    pub new_departments: Vec<String>,
    pub new_groups: Vec<String>,
    /// The first 200 rows that change something.
    pub people: Vec<RowChange>,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RowChange {
    pub row: u64,
    pub email: String,
    pub name: String,
    pub is_new: bool,
    /// The names of the department and groups that they join.
    pub joins: Vec<String>,
    pub leaves: Vec<String>,
}

/// All or nothing, within the uploader's capabilities. An error names the row and the cause.
pub async fn import(caller: &Caller, file: &[u8], dry_run: bool) -> Result<SpreadsheetReport> {
    check_may_import(caller)?;
    let sheet = tokio::task::block_in_place(|| sheet::read(file))?;
    let writer = caller.write().await?;
    check_may_import(caller)?;
    save(writer, sheet, dry_run, &|_, _, _| {}).await
}

/// Lets a door refuse before it takes in a large file.
pub fn check_may_import(caller: &Caller) -> Result<()> {
    caller.require(Capability::DirectoryManage, "importing people")
}

/// Like [`import`], as a source of the directory, which needs no capability.
pub async fn import_by_command(
    operator: &Operator,
    file: &[u8],
    dry_run: bool,
    progress: Progress<'_>,
) -> Result<SpreadsheetReport> {
    progress("Reading", 0, 1);
    let sheet = tokio::task::block_in_place(|| sheet::read(file))?;
    save(operator.write().await?, sheet, dry_run, progress).await
}

async fn save(
    writer: Writer,
    sheet: sheet::Sheet,
    dry_run: bool,
    progress: Progress<'_>,
) -> Result<SpreadsheetReport> {
    let sheet::Sheet { rows, ignored_columns } = sheet;
    let outcome =
        tokio::task::block_in_place(|| writer.edit(|draft| apply::rows(draft, &rows, progress)))?;
    let changes = if dry_run { writer.dry_run() } else { writer.commit_with(progress).await? };
    let import = ImportReport { dry_run, records: rows.len(), changes };
    Ok(SpreadsheetReport { import, ignored_columns, outcome })
}
