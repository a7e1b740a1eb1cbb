use std::fs::File;
use std::io::{BufReader, IsTerminal, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use viewshed_kernel::backup;
use viewshed_kernel::backup::Purpose;
use viewshed_kernel::node::Unopened;

use super::StoreArgs;
use super::output::{Bar, print};

#[derive(clap::Args)]
pub struct BackupArgs {
    /// A new file; - for standard output. The master key is not in it, so keep that too
    file: PathBuf,
}

#[derive(clap::Args)]
pub struct RestoreArgs {
    /// What `viewshed backup` wrote; - for standard input
    file: PathBuf,
    /// Keep credentials and waiting work. Only for the last backup of a server that was stopped first
    #[arg(long)]
    r#move: bool,
}

pub async fn backup(BackupArgs { file }: BackupArgs, store: &StoreArgs) -> Result<()> {
    let (config, bar) = (store.config()?, Bar::new("Opening the store"));
    if file.as_os_str() == "-" {
        ensure!(!std::io::stdout().is_terminal(), "redirect standard output, or name a file");
        let written = backup::write(&config, std::io::stdout(), &bar.progress()).await;
        return written.map(drop).context("the backup is incomplete");
    }
    ensure!(!file.exists(), "{} exists already; name a new file", file.display());
    let write = async {
        // Only its owner can read it, and it gets its name once it is whole and on the disk.
        let folder = file.parent().filter(|folder| *folder != "").unwrap_or(Path::new("."));
        let draft = tempfile::Builder::new().prefix(".viewshed-backup-").tempfile_in(folder)?;
        let summary = backup::write(&config, draft.as_file(), &bar.progress()).await?;
        draft.as_file().sync_all()?;
        draft.persist_noclobber(&file)?;
        #[cfg(unix)]
        File::open(folder)?.sync_all()?;
        anyhow::Ok(summary)
    };
    let summary = write.await.with_context(|| format!("{} was not written", file.display()))?;
    drop(bar);
    print(&summary)
}

pub async fn restore(RestoreArgs { file, r#move }: RestoreArgs, store: &StoreArgs) -> Result<()> {
    let (config, bar) = (store.config()?, Bar::new("Opening the store"));
    let purpose = if r#move { Purpose::Move } else { Purpose::Recovery };
    let input: Box<dyn Read + Send> = if file.as_os_str() == "-" {
        Box::new(std::io::stdin())
    } else {
        Box::new(File::open(&file).with_context(|| format!("cannot read {}", file.display()))?)
    };
    let subjects = crate::wiring::subjects(&config, Default::default());
    let restored =
        backup::restore(&config, &subjects, BufReader::new(input), purpose, &bar.progress()).await;
    drop(bar);
    let restored = restored.context("nothing was restored")?;
    if purpose == Purpose::Recovery {
        eprintln!(
            "The store is back at {}. Later denies, suspensions and changes of owner are undone.\n\
             Every token, session and key has ended. With this command's --data and --database-url, \
             an admin gets in by:",
            restored.backup.taken_at
        );
        restored.ended.iter().for_each(|org| eprintln!("  {}", org.sign_in));
    }
    for Unopened { org, secret, id } in &restored.unopened_secrets {
        let id = id.as_ref().map(|id| format!(" ({id})")).unwrap_or_default();
        eprintln!("In {org}, {secret}{id} does not open with the master key. Set it again.");
    }
    print(&restored)
}
