//! People as a spreadsheet, in and out.

mod apply;
mod cells;
mod columns;
mod dates;
mod delimited;
mod export;
mod faults;
mod sheet;
mod units;
mod workbook;
mod xml;

pub use export::export;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_core::Capability;
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Operator, Progress, Result, zipped};

use crate::transfer::ImportReport;
use crate::transfer::allowance::Allowance;

#[derive(Clone, Copy, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields, default)]
#[into_params(parameter_in = Query)]
pub struct SpreadsheetOptions {
    /// Check everything and report what would change, but save nothing.
    pub dry_run: bool,
    /// Let a row take someone out of a group or department that a deny rule names.
    pub lift_denies: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct SpreadsheetReport {
    #[serde(flatten)]
    pub import: ImportReport,
    /// Headings that mean nothing here.
    pub ignored_columns: Vec<String>,
    /// A workbook's visible sheets that have no email column.
    pub ignored_sheets: Vec<String>,
    #[serde(flatten)]
    pub outcome: SpreadsheetOutcome,
}

#[derive(Debug, Default, Serialize, ToSchema)]
pub struct SpreadsheetOutcome {
    pub new_departments: Vec<String>,
    pub new_groups: Vec<String>,
    /// The first 200 rows that change something, and the first 200 each that lift denies, take
    /// denies or suspend someone.
    pub people: Vec<RowChange>,
    pub rows_lifting_denies: usize,
    pub rows_taking_denies: usize,
    pub rows_suspending: usize,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RowChange {
    pub row: u64,
    pub email: String,
    pub name: String,
    pub is_new: bool,
    pub changed: Vec<FieldChange>,
    /// The names of the department and groups that they join.
    pub joins: Vec<String>,
    pub leaves: Vec<String>,
    /// Those of `leaves` that a deny rule names.
    pub lifts_denies_of: Vec<String>,
    /// They have the address of someone who left, and take over the denies that named them.
    pub takes_denies: bool,
    /// Their end date has passed, so they are suspended at once.
    pub suspends: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct FieldChange {
    /// `name`, `locale`, `timezone` or `ends_at`.
    pub field: &'static str,
    pub before: String,
    pub after: String,
}

/// All or nothing, within the uploader's capabilities. An error names each bad row and its cause.
pub async fn import(
    caller: &Caller,
    file: &[u8],
    options: SpreadsheetOptions,
) -> Result<SpreadsheetReport> {
    check_may_import(caller)?;
    let sheet = read(file)?;
    let writer = caller.write().await?;
    check_may_import(caller)?;
    save(writer, sheet, options, Allowance::for_request(file.len()), &|_, _, _| {}).await
}

/// Lets a door refuse before it takes in a large file.
pub fn check_may_import(caller: &Caller) -> Result<()> {
    caller.require(Capability::DirectoryManage, "importing people")
}

/// Like [`import`], as a source of the directory, which needs no capability.
pub async fn import_by_command(
    operator: &Operator,
    file: &[u8],
    options: SpreadsheetOptions,
    progress: Progress<'_>,
) -> Result<SpreadsheetReport> {
    progress("Reading", 0, 1);
    let sheet = read(file)?;
    save(operator.write().await?, sheet, options, Allowance::UNLIMITED, progress).await
}

fn read(file: &[u8]) -> Result<sheet::Sheet> {
    let read = if zipped::is_one(file) { workbook::read } else { delimited::read };
    Ok(tokio::task::block_in_place(|| read(file))?)
}

async fn save(
    writer: Writer,
    sheet: sheet::Sheet,
    options: SpreadsheetOptions,
    allowance: Allowance,
    progress: Progress<'_>,
) -> Result<SpreadsheetReport> {
    let sheet::Sheet { rows, faults, ignored_columns, ignored_sheets, counts_from_1904 } = sheet;
    let ends = rows.iter().filter_map(|row| row.ends_at.as_deref());
    let calendar = (dates::Dates::of(ends, counts_from_1904), writer.now());
    let (dry_run, records) = (options.dry_run, rows.len());
    let outcome = tokio::task::block_in_place(|| {
        writer
            .edit(|draft| apply::rows(draft, rows, calendar, faults, options, allowance, progress))
    })?;
    let changes = writer.conclude(dry_run, progress).await?;
    let import = ImportReport { dry_run, records, changes };
    Ok(SpreadsheetReport { import, ignored_columns, ignored_sheets, outcome })
}
