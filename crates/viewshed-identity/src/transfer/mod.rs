//! An organisation's directory, resources and rules as JSON Lines, in and out.

pub(crate) mod allowance;
mod apply;
mod export;
mod line;

use std::collections::BTreeMap;
use std::io::Read;

pub use export::export;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Progress, Result};

use self::allowance::Allowance;

#[derive(Clone, Copy, Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields, default)]
#[into_params(parameter_in = Query)]
pub struct ImportOptions {
    /// Check everything and report what would change, but save nothing.
    pub dry_run: bool,
    /// Make each given `deny` list the whole list. Otherwise an import drops no deny rule.
    pub replace_denies: bool,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ImportReport {
    pub dry_run: bool,
    /// The records read.
    pub records: usize,
    /// How many changes of each kind, such as `person.created`. Empty if all was in step.
    pub changes: BTreeMap<String, usize>,
}

/// All or nothing. An error names the line and the cause. `file` is read under the lock, so it must
/// not wait for anyone.
pub async fn import(
    operator: &Operator,
    file: &mut (dyn Read + Send),
    length: usize,
    options: ImportOptions,
    progress: Progress<'_>,
) -> Result<ImportReport> {
    // A command has no credential, and does not share a server's memory.
    let mut allowance = match operator.credential() {
        Some(_) => Allowance::for_request(length),
        None => Allowance::UNLIMITED,
    };
    let writer = operator.write().await?;
    // Read under the lock, since all the lines together would take many times the file.
    let records = tokio::task::block_in_place(|| {
        writer.edit(|draft| {
            line::read_each(file, length, progress, |number, line| {
                let bytes = apply::apply(draft, line, options, writer.now());
                let bytes = bytes.map_err(|refusal| line::fault_at(number, refusal))?;
                allowance.spend(bytes).map_err(|refusal| refusal.at(format_args!("line {number}")))
            })
        })
    })?;
    let changes = writer.conclude(options.dry_run, progress).await?;
    Ok(ImportReport { dry_run: options.dry_run, records, changes })
}
