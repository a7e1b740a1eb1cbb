//! What the operator chooses.

use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::Context;
use url::Url;
use viewshed_egress::Egress;
use viewshed_store::{Location, Store};

use crate::{Error, Result};

#[derive(Clone)]
pub struct Config {
    /// Holds the SQLite store, the master key and the search index.
    pub data: PathBuf,
    /// PostgreSQL instead of SQLite.
    pub database_url: Option<String>,
    /// 64 hex digits, instead of the file in `data`.
    pub master_key: Option<String>,
    /// Where people reach the server. Commands take the one that it last served at.
    pub public_url: Option<Url>,
    pub egress: Egress,
    /// Requests a second for each person and each agent; none for no limit.
    pub rate_limit: Option<NonZeroU32>,
    /// The same for each service key.
    pub key_rate_limit: Option<NonZeroU32>,
}

impl Config {
    pub(crate) async fn open_store(&self) -> Result<Store> {
        let mut folder = std::fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let made = folder.recursive(true).create(&self.data);
        made.with_context(|| format!("cannot make the data folder {}", self.data.display()))?;
        let location = match &self.database_url {
            Some(url) if url.starts_with("postgres://") || url.starts_with("postgresql://") => {
                Location::Postgres(url.clone())
            }
            Some(_) => {
                return Err(Error::invalid(
                    "the database URL must start with postgres://; leave it out for SQLite",
                ));
            }
            None => Location::Sqlite(self.data.join("viewshed.db")),
        };
        Ok(Store::open(&location).await?)
    }
}
