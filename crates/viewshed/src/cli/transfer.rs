use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Read, Seek};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use viewshed_identity::provisioning::spreadsheet::SpreadsheetOptions;
use viewshed_identity::transfer;
use viewshed_identity::transfer::ImportOptions;

use super::output::{Bar, print};
use super::{OrgArg, StoreArgs, spreadsheet};

/// Enough to tell a spreadsheet from JSON Lines.
const OPENING_BYTES: u64 = 4_096;
const PIPED_BYTES_IN_MEMORY: usize = 64 << 20;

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
    let unreadable = || format!("cannot read {}", file.display());
    let (mut rest, length) = open(&file).with_context(unreadable)?;
    let mut bytes = Vec::new();
    rest.by_ref().take(OPENING_BYTES).read_to_end(&mut bytes).with_context(unreadable)?;
    let is_spreadsheet = spreadsheet::is_one(&file, &bytes);
    if is_spreadsheet {
        rest.read_to_end(&mut bytes).with_context(unreadable)?;
    }
    if is_spreadsheet && replace_denies {
        tracing::warn!("--replace-denies does nothing here, since a spreadsheet holds no rules");
    } else if !is_spreadsheet && lift_denies {
        tracing::warn!("--lift-denies does nothing here, since it is only for spreadsheets");
    }
    let bar = Bar::new("Opening the store");
    let import = async |operator: &_| {
        if is_spreadsheet {
            let options = SpreadsheetOptions { dry_run, lift_denies };
            return spreadsheet::import(operator, &bytes, options, &bar.progress()).await;
        }
        let (whole, options) =
            (&mut bytes.as_slice().chain(rest), ImportOptions { dry_run, replace_denies });
        let report = transfer::import(operator, whole, length, options, &bar.progress()).await?;
        Ok(serde_json::to_value(report)?)
    };
    let report = store.with_org(&org, import).await.context("nothing was imported")?;
    drop(bar);
    print(&report)
}

/// A file and its length. A pipe is first read to its end, so that the lock never waits for it.
fn open(path: &Path) -> io::Result<(Box<dyn Read + Send>, usize)> {
    let mut pipe: Box<dyn Read> = if path.as_os_str() == "-" {
        Box::new(io::stdin())
    } else {
        let (file, facts) = (File::open(path)?, path.metadata()?);
        if facts.is_file() {
            return Ok((Box::new(file), facts.len() as usize));
        }
        Box::new(file)
    };
    let mut copy = tempfile::spooled_tempfile(PIPED_BYTES_IN_MEMORY);
    let length = io::copy(&mut pipe, &mut copy)?;
    copy.rewind()?;
    Ok((Box::new(copy), length as usize))
}

pub async fn export(org: &OrgArg, store: &StoreArgs) -> Result<()> {
    let bar = Bar::new("Opening the store");
    let export = async |operator: &_| {
        match transfer::export(operator, &mut BufWriter::new(io::stdout().lock()), &bar.progress())
        {
            // Such as `head`, which has read enough.
            Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome.context("the export is incomplete"),
        }
    };
    store.with_org(org, export).await
}
