use std::io::{BufWriter, ErrorKind, Read};
use std::path::PathBuf;

use anyhow::{Context, Result};
use viewshed_identity::provisioning::spreadsheet::SpreadsheetOptions;
use viewshed_identity::transfer;
use viewshed_identity::transfer::ImportOptions;

use super::output::{Bar, print};
use super::{OrgArg, StoreArgs, spreadsheet};

#[derive(clap::Args)]
pub struct ImportArgs {
    #[command(flatten)]
    org: OrgArg,
    /// JSON Lines, or people in a .csv, .tsv or .xlsx file; - for standard input
    file: PathBuf,
    /// Check everything and report what would change, but save nothing
    #[arg(long)]
    dry_run: bool,
    /// Make each given deny list the whole list; otherwise no deny rule is dropped
    #[arg(long)]
    replace_denies: bool,
    /// Let a spreadsheet take people out of a group or department that a deny rule names
    #[arg(long)]
    lift_denies: bool,
}

pub async fn import(args: ImportArgs, store: &StoreArgs) -> Result<()> {
    let ImportArgs { org, file, dry_run, replace_denies, lift_denies } = args;
    let mut bytes = Vec::new();
    if file.as_os_str() == "-" {
        std::io::stdin().read_to_end(&mut bytes).context("cannot read standard input")?;
    } else {
        bytes = std::fs::read(&file).with_context(|| format!("cannot read {}", file.display()))?;
    }
    let bar = Bar::new("Opening the store");
    let import = async |operator: &_| {
        if spreadsheet::is_one(&file, &bytes) {
            let options = SpreadsheetOptions { dry_run, lift_denies };
            return spreadsheet::import(operator, &bytes, options, &bar.progress()).await;
        }
        let options = ImportOptions { dry_run, replace_denies };
        Ok(serde_json::to_value(
            transfer::import(operator, &bytes, options, &bar.progress()).await?,
        )?)
    };
    let report = store.with_org(&org, import).await.context("nothing was imported")?;
    drop(bar);
    print(&report)
}

pub async fn export(org: &OrgArg, store: &StoreArgs) -> Result<()> {
    let bar = Bar::new("Opening the store");
    let export = async |operator: &_| {
        match transfer::export(
            operator,
            &mut BufWriter::new(std::io::stdout().lock()),
            &bar.progress(),
        ) {
            // Such as `head`, which has read enough.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("the export is incomplete"),
        }
    };
    store.with_org(org, export).await
}
