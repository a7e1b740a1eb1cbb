//! The pinned model, in Hugging Face's cache. The layout and the locks are those of its own
//! clients, so either finds what the other has fetched.

mod download;

use std::ffi::OsString;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use viewshed_egress::Egress;

pub use self::download::Progress;
use crate::embedder::blocking;
use crate::model::Hashed;
use crate::{Error, Kind};

pub const MODEL_NAME: &str = "ibm-granite/granite-embedding-97m-multilingual-r2";
pub const MODEL_REVISION: &str = "d0638e6c9b1f30388df3fd3187951b547c422883";
/// What [`crate::Embedder::identity`] will be, once the model is fetched.
pub const MODEL_IDENTITY: &str = "model-56a596d63655c7c6c1e6380d";
pub const MODEL_BYTES: u64 = FILES[0].bytes + FILES[1].bytes + FILES[2].bytes + FILES[3].bytes;

struct Pinned {
    name: &'static str,
    bytes: u64,
    sha256: &'static str,
    /// The cache names a small file by its Git id, and a large one by its checksum.
    git_id: Option<&'static str>,
}

const FILES: [Pinned; 4] = [
    Pinned {
        name: "config.json",
        bytes: 1216,
        sha256: "de948b0bdc6f356afad7a84b276d8dd7e7fe10fb9add1bb5e610621c28e41ebc",
        git_id: Some("774645fd28bb27f79c33a67f7051256ed2fa9a09"),
    },
    Pinned {
        name: "1_Pooling/config.json",
        bytes: 313,
        sha256: "8bc5c9a40814fcf48d2fbe7cfeff4bee6736c3c2a823ba0ce098985c59d12ab7",
        git_id: Some("95356aec72a5451eb362f23b30543efa547221e2"),
    },
    Pinned {
        name: "tokenizer.json",
        bytes: 25_301_672,
        sha256: "4f2842d568e2724370aec203652a42ac783c7937f8347a1a2cc7506d71f1582f",
        git_id: None,
    },
    Pinned {
        name: "model.safetensors",
        bytes: 194_889_568,
        sha256: "f3ea88b230492811046145513710e76b4cc8c2ad49e8708da0e7247e548903be",
        git_id: None,
    },
];

const LOCK_POLL: Duration = Duration::from_millis(200);

/// Where the model is kept, and where it is fetched from.
#[derive(Clone)]
pub struct Hub {
    /// `None` for an account with no home.
    pub cache: Option<PathBuf>,
    pub endpoint: String,
    pub is_offline: bool,
    /// How long the hub may send nothing.
    pub patience: Duration,
}

impl Hub {
    pub fn from_env() -> Self {
        Self::from_variables(|name| std::env::var_os(name))
    }

    /// Reads the variables that Hugging Face's own clients read.
    pub fn from_variables(variable: impl Fn(&str) -> Option<OsString>) -> Self {
        let given = |name| variable(name).filter(|value| !value.is_empty());
        let text = |name| given(name).map(|value| value.to_string_lossy().trim().to_owned());
        let home = given("HOME").map(PathBuf::from).or_else(std::env::home_dir);
        let path = |name| {
            let path = PathBuf::from(given(name)?);
            let below_home = path.strip_prefix("~").ok().zip(home.as_ref());
            Some(below_home.map(|(rest, home)| home.join(rest)).unwrap_or(path))
        };
        let cache = path("HF_HUB_CACHE")
            .or_else(|| Some(path("HF_HOME")?.join("hub")))
            .or_else(|| Some(path("XDG_CACHE_HOME")?.join("huggingface/hub")))
            .or_else(|| Some(home.as_ref()?.join(".cache/huggingface/hub")));
        let offline = text("HF_HUB_OFFLINE").unwrap_or_default().to_lowercase();
        let seconds = text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse().ok());
        Self {
            cache,
            endpoint: text("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into()),
            is_offline: ["1", "on", "true", "yes"].contains(&offline.as_str()),
            patience: Duration::from_secs(seconds.unwrap_or(60)),
        }
    }

    /// The model's folder, once each of its files has the pinned checksum. What is missing or
    /// damaged is fetched. A cache that needs nothing is not written to.
    pub async fn fetch(&self, egress: &Egress, progress: &Progress) -> Result<PathBuf, Error> {
        let homeless = "this account has no home in which to keep the model; set HF_HOME";
        let cache = self.cache.as_deref().ok_or_else(|| Kind::Cache.because(homeless))?;
        let _shown = progress.until_dropped();
        let mut done = 0;
        for file in &FILES {
            let place = Place::of(file, cache);
            if !file.is_at(&place.link).await {
                self.mend(file, &place, egress, &|bytes| progress.set(done + bytes)).await?;
            }
            done += file.bytes;
        }
        Ok(snapshot(cache))
    }

    async fn mend(
        &self,
        file: &Pinned,
        place: &Place,
        egress: &Egress,
        report: &(impl Fn(u64) + Sync),
    ) -> Result<(), Error> {
        let link = place.link.display();
        if self.is_offline {
            let (kind, state) = match place.link.exists() {
                true => (Kind::Damaged, "damaged"),
                false => (Kind::Offline, "missing"),
            };
            let cause = format!("{link} is {state}, and HF_HUB_OFFLINE forbids fetching it");
            return Err(kind.because(cause));
        }
        let _lock = place.lock(report).await.map_err(unwritable(&place.lock))?;
        // Whoever had the lock may have fetched it.
        if file.is_at(&place.link).await {
            return Ok(());
        }
        if !file.is_at(&place.blob).await {
            self.download(file, &place.partial, egress, report).await?;
            if !file.is_at(&place.partial).await {
                fs::remove_file(&place.partial).map_err(unwritable(&place.partial))?;
                return Err(file.not_as_pinned());
            }
            fs::rename(&place.partial, &place.blob).map_err(unwritable(&place.blob))?;
        }
        place.make_link().map_err(unwritable(&place.link))
    }
}

impl Pinned {
    async fn is_at(&self, path: &Path) -> bool {
        let (path, bytes) = (path.to_owned(), self.bytes);
        let checksum = blocking(move || {
            let file = File::open(path).ok()?;
            (file.metadata().ok()?.len() == bytes).then(|| Hashed::new(file).checksum().ok())?
        });
        checksum.await.is_some_and(|checksum| checksum == self.sha256)
    }

    fn not_as_pinned(&self) -> Error {
        let name = self.name;
        Kind::Damaged.because(format!("the model's {name} came with a wrong checksum or size"))
    }
}

fn repository() -> String {
    format!("models--{}", MODEL_NAME.replace('/', "--"))
}

fn snapshot(cache: &Path) -> PathBuf {
    cache.join(repository()).join("snapshots").join(MODEL_REVISION)
}

/// One file's paths in the cache.
struct Place {
    link: PathBuf,
    /// The blob as seen from the link, so that the cache can be moved.
    target: PathBuf,
    blob: PathBuf,
    partial: PathBuf,
    lock: PathBuf,
}

impl Place {
    fn of(file: &Pinned, cache: &Path) -> Self {
        let id = file.git_id.unwrap_or(file.sha256);
        let blob = cache.join(repository()).join("blobs").join(id);
        Self {
            link: snapshot(cache).join(file.name),
            target: format!("../{}blobs/{id}", "../".repeat(file.name.split('/').count())).into(),
            partial: blob.with_extension("incomplete"),
            blob,
            lock: cache.join(".locks").join(repository()).join(format!("{id}.lock")),
        }
    }

    /// Polls, so that the wait can be cancelled, and shows the holder's progress meanwhile.
    async fn lock(&self, report: &impl Fn(u64)) -> io::Result<File> {
        for folder in [&self.lock, &self.blob, &self.link].map(|path| path.parent()) {
            folder.map_or(Ok(()), fs::create_dir_all)?;
        }
        let lock = File::options().append(true).create(true).open(&self.lock)?;
        loop {
            match lock.try_lock() {
                Ok(()) => return Ok(lock),
                Err(TryLockError::Error(error)) => return Err(error),
                Err(TryLockError::WouldBlock) => {
                    report(fs::metadata(&self.partial).map_or(0, |partial| partial.len()));
                    tokio::time::sleep(LOCK_POLL).await;
                }
            }
        }
    }

    fn make_link(&self) -> io::Result<()> {
        if self.link.symlink_metadata().is_ok() {
            fs::remove_file(&self.link)?;
        }
        // Some volumes have no links.
        std::os::unix::fs::symlink(&self.target, &self.link)
            .or_else(|_| fs::rename(&self.blob, &self.link))
    }
}

fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |error| {
        let path = path.display();
        Kind::Cache.because(format!("cannot write {path}: {error}; HF_HOME chooses another cache"))
    }
}
