use std::collections::{BTreeSet, HashSet};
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
use viewshed_knowledge::documents::command::{self, Loaded};
use viewshed_knowledge::{Settings, documents};
use walkdir::{DirEntry, WalkDir};

use super::output::{Bar, print};
use super::{OrgArg, StoreArgs, embedding};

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
        /// Also remove the documents that were added from these folders and have left them
        #[arg(long)]
        sync: bool,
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
    #[command(flatten)]
    embedding: embedding::Args,
}

impl ServeArgs {
    pub fn settings(self) -> Result<Settings> {
        let (login, graph) = (self.microsoft_login_url, self.microsoft_graph_url);
        Ok(Settings {
            microsoft: MicrosoftCloud { login, graph },
            embedding: self.embedding.source()?,
        })
    }
}

#[derive(Default, Serialize)]
struct Summary {
    added: usize,
    passages: i64,
    refused: Vec<Refused>,
    #[serde(flatten)]
    synced: Option<Synced>,
}

#[derive(Default, Serialize)]
struct Synced {
    unchanged: usize,
    removed: usize,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct NamedFile {
    name: String,
    path: PathBuf,
    /// The real path of the folder that it was found in.
    folder: Option<String>,
}

#[derive(Serialize)]
struct Refused {
    name: String,
    code: &'static str,
    detail: String,
}

pub async fn run(
    Command::Add { org, base, paths, sync }: Command,
    store: &StoreArgs,
) -> Result<()> {
    let files = named_files(&paths)?;
    let summary =
        store.with_org(&org, async |operator| add(operator, &base, &files, sync).await).await?;
    print(&summary)?;
    if !summary.refused.is_empty() {
        eprintln!("{} of {} files were refused:", summary.refused.len(), files.len());
        summary.refused.iter().for_each(|file| eprintln!("  {:?}: {}", file.name, file.detail));
    }
    let nothing = if sync { "no file was added or removed" } else { "no file was added" };
    ensure!(summary.refused.len() < files.len(), nothing);
    Ok(())
}

async fn add(operator: &Operator, base: &str, files: &[NamedFile], sync: bool) -> Result<Summary> {
    if command::check_base(operator, base).is_err() {
        bail!("there is no knowledge base {base:?}; its id ends its address in the portal");
    }
    let (bar, mut summary) = (Bar::new("Adding files"), Summary::default());
    // A folder with nothing to read, such as a drive that is not mounted, removes nothing.
    let (mut synced, mut folders) = (Synced::default(), BTreeSet::new());
    let uploads = files.iter().map(async |file| (file, upload(operator, base, file).await));
    let mut outcomes = stream::iter(uploads).buffered(FILES_AT_ONCE).enumerate();
    while let Some((number, (NamedFile { name, folder, .. }, outcome))) = outcomes.next().await {
        bar.progress()("Adding files", number + 1, files.len());
        folders.extend(folder.as_ref().filter(|_| outcome.is_ok()));
        match outcome {
            Ok(Loaded { is_unchanged: true, .. }) if sync => synced.unchanged += 1,
            Ok(Loaded { document, .. }) => {
                summary.added += 1;
                summary.passages += document.passages;
            }
            Err(Error::Refused(Refusal { code, detail, .. })) => {
                summary.refused.push(Refused { name: name.clone(), code, detail });
            }
            Err(error) => bail!("stopped at {name:?}, after adding {}: {error}", summary.added),
        }
    }
    if sync {
        let present: HashSet<_> = files.iter().map(|file| file.name.as_str()).collect();
        for folder in folders {
            for name in command::remove_departed(operator, base, folder, &present).await? {
                eprintln!("removed {name:?}");
                synced.removed += 1;
            }
        }
        summary.synced = Some(synced);
    }
    Ok(summary)
}

async fn upload(operator: &Operator, base: &str, file: &NamedFile) -> Result<Loaded, Error> {
    let NamedFile { name, path, folder } = file;
    let unreadable = |cause| Refusal::unprocessable("unreadable", format!("{cause}"));
    documents::check_file(name, path.metadata().map_err(unreadable)?.len())?;
    if !path.is_file() {
        return Err(Refusal::unprocessable("unreadable", "It is not a regular file.").into());
    }
    let bytes = tokio::fs::read(path).await.map_err(unreadable)?;
    command::load(operator, base, folder.as_deref(), name, bytes).await
}

fn named_files(paths: &[PathBuf]) -> Result<Vec<NamedFile>> {
    let mut files = Vec::new();
    for path in paths {
        let cannot_read = || format!("cannot read {}", path.display());
        if path.metadata().with_context(cannot_read)?.is_dir() {
            let folder = path.canonicalize().with_context(cannot_read)?.display().to_string();
            let found = |(name, path)| NamedFile { name, path, folder: Some(folder.clone()) };
            files.extend(walk(path)?.into_iter().map(found));
        } else {
            let name = path.file_name().unwrap_or_default().to_string_lossy().into();
            files.push(NamedFile { name, path: path.clone(), folder: None });
        }
    }
    files.sort();
    files.dedup_by(|one, other| one.name == other.name && one.path == other.path);
    if let Some(name) = files.iter().map(|file| &file.name).duplicates().next() {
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
