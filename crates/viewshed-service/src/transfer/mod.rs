//! An organisation's directory, resources and rules as JSON Lines, in and out.

mod apply;
mod export;
mod line;

use std::collections::BTreeMap;

pub use export::export;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};

use crate::node::PROGRESS_STEP;
use crate::{Operator, Progress, Result};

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

/// All or nothing. An error names the line and the cause.
pub async fn import(
    operator: &Operator,
    file: &[u8],
    options: ImportOptions,
    progress: Progress<'_>,
) -> Result<ImportReport> {
    let lines = tokio::task::block_in_place(|| line::parse(file, progress))?;
    let records = lines.len();
    let writer = operator.write().await?;
    tokio::task::block_in_place(|| {
        writer.edit(|draft| {
            lines.into_iter().enumerate().try_for_each(|(done, (number, line))| {
                if done % PROGRESS_STEP == 0 {
                    progress("Checking", done, records);
                }
                let applied = apply::apply(draft, line, options, writer.now());
                applied.map_err(|refusal| line::fault_at(number, refusal))
            })
        })
    })?;
    let changes =
        if options.dry_run { writer.dry_run() } else { writer.commit_with(progress).await? };
    Ok(ImportReport { dry_run: options.dry_run, records, changes })
}
