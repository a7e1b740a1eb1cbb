use std::path::PathBuf;

use anyhow::{Result, bail};
use viewshed_kernel::audit;
use viewshed_kernel::audit::Verdict;
use viewshed_kernel::inside::*;

use super::output::{Bar, print};
use super::{OrgArg, StoreArgs};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check the chain, and name the first entry that was changed, dropped or reordered
    Verify {
        #[command(flatten)]
        org: OrgArg,
        /// Also check against the checkpoints in this file. Repeatable
        #[arg(long, value_name = "FILE")]
        checkpoint: Vec<PathBuf>,
    },
    /// Print a signed checkpoint of the trail so far, to keep elsewhere
    Checkpoint(OrgArg),
}

pub async fn run(command: Command, store: &StoreArgs) -> Result<()> {
    match command {
        Command::Verify { org, checkpoint } => verify(&org, &checkpoint, store).await,
        Command::Checkpoint(org) => {
            let sign = async |operator: &_| print(&audit::checkpoint_by_command(operator).await?);
            store.with_org(&org, sign).await
        }
    }
}

async fn verify(org: &OrgArg, checkpoints: &[PathBuf], store: &StoreArgs) -> Result<()> {
    let bar = Bar::new("Opening the store");
    // Not `with_org`, which would seal on closing: a broken trail stays as it was found.
    let service = crate::wiring::open(store.config()?, Default::default()).await?;
    let operator = viewshed_kernel::Operator::command(&service, &org.org).await?;
    let verdict = audit::verify(&operator, checkpoints, &bar.progress()).await?;
    drop(bar);
    print(&verdict)?;
    match verdict {
        Verdict::Intact { .. } => {
            service.close().await;
            Ok(())
        }
        Verdict::Broken(fault) => bail!("the audit trail is broken: {}", fault.detail),
    }
}
