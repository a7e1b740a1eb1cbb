use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use futures_util::{StreamExt, stream};
use itertools::Itertools;
use serde::Serialize;
use url::Url;
use viewshed_core::Refusal;
use viewshed_kernel::{Error, Operator};
use viewshed_knowledge::connectors::MicrosoftCloud;
use viewshed_knowledge::{Settings, documents};
use walkdir::{DirEntry, WalkDir};

use super::output::{Bar, print};
use super::{OrgArg, StoreArgs};

/// Enough to have one file being saved while others are read.
const FILES_AT_ONCE: usize = 3;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Add files and whole folders. A name that is there already is replaced
    Add {
        #[command(flatten)]
        org: OrgArg,
        /// The knowledge base's id
        base: String,
        /// Files, and folders whose files are named by their path within them
        #[arg(required = true)]
        paths: Vec<PathBuf>,
    },
}

#[derive(clap::Args)]
#[command(next_help_heading = "SharePoint")]
pub struct ServeArgs {
    /// Microsoft's sign-in address; a national cloud has its own
    #[arg(long, env = "VIEWSHED_MICROSOFT_LOGIN_URL", value_name = "URL",
        default_value_t = MicrosoftCloud::default().login)]
    microsoft_login_url: Url,
    /// Microsoft Graph's address, without /v1.0
    #[arg(long, env = "VIEWSHED_MICROSOFT_GRAPH_URL", value_name = "URL",
        default_value_t = MicrosoftCloud::default().graph)]
    microsoft_graph_url: Url,
}

impl ServeArgs {
    pub fn settings(self) -> Settings {
        let (login, graph) = (self.microsoft_login_url, self.microsoft_graph_url);
        Settings { microsoft: MicrosoftCloud { login, graph } }
    }
}

#[derive(Default, Serialize)]
struct Summary {
    added: usize,
    passages: i64,
    refused: Vec<Refused>,
}

#[derive(Serialize)]
struct Refused {
    name: String,
    code: &'static str,
    detail: String,
}

pub async fn run(Command::Add { org, base, paths }: Command, store: &StoreArgs) -> Result<()> {
    let files = named_files(&paths)?;
    let summary = store.with_org(&org, async |operator| add(operator, &base, &files).await).await?;
    print(&summary)?;
    if !summary.refused.is_empty() {
        eprintln!("{} of {} files were refused:", summary.refused.len(), files.len());
        summary.refused.iter().for_each(|file| eprintln!("  {:?}: {}", file.name, file.detail));
    }
    ensure!(summary.added > 0, "no file was added");
    Ok(())
}

async fn add(operator: &Operator, base: &str, files: &[(String, PathBuf)]) -> Result<Summary> {
    if documents::check_base_for_command(operator, base).is_err() {
        bail!("there is no knowledge base {base:?}; its id ends its address in the portal");
    }
    let (bar, mut summary) = (Bar::new("Adding files"), Summary::default());
    let uploads =
        files.iter().map(async |(name, path)| (name, upload(operator, base, name, path).await));
    let mut outcomes = stream::iter(uploads).buffered(FILES_AT_ONCE).enumerate();
    while let Some((number, (name, outcome))) = outcomes.next().await {
        bar.progress()("Adding files", number + 1, files.len());
        match outcome {
            Ok(passages) => {
                summary.added += 1;
                summary.passages += passages;
            }
            Err(Error::Refused(Refusal { code, detail, .. })) => {
                summary.refused.push(Refused { name: name.clone(), code, detail });
            }
            Err(error) => bail!("stopped at {name:?}, after adding {}: {error}", summary.added),
        }
    }
    Ok(summary)
}

async fn upload(operator: &Operator, base: &str, name: &str, path: &Path) -> Result<i64, Error> {
    let unreadable = |cause| Refusal::unprocessable("unreadable", format!("{cause}"));
    documents::check_file(name, path.metadata().map_err(unreadable)?.len())?;
    if !path.is_file() {
        return Err(Refusal::unprocessable("unreadable", "It is not a regular file.").into());
    }
    let file = tokio::fs::read(path).await.map_err(unreadable)?;
    Ok(documents::upload_by_command(operator, base, name, file).await?.passages)
}

fn named_files(paths: &[PathBuf]) -> Result<Vec<(String, PathBuf)>> {
    let mut files = Vec::new();
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        if path.metadata().with_context(cannot_read)?.is_dir() {
            files.extend(walk(path)?);
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            files.push((name.into(), path.clone()));
        }
    }
    files.sort();
    files.dedup();
    if let Some(name) = files.iter().map(|(name, _)| name).duplicates().next() {
        bail!("two files would be named {name:?}; give the folder that holds both instead");
    }
    Ok(files)
}

/// Leaves out hidden files and Office's lock files, and follows no link to a folder.
fn walk(folder: &Path) -> Result<Vec<(String, PathBuf)>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        !name.starts_with('.') && !name.starts_with("~$")
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(folder).min_depth(1).into_iter().filter_entry(is_wanted) {
        let entry = entry.with_context(|| format!("cannot read {}", folder.display()))?;
        if !entry.file_type().is_dir() {
            let name = entry.path().strip_prefix(folder)?.iter().map(OsStr::display).join("/");
            files.push((name, entry.into_path()));
        }
    }
    Ok(files)
}
