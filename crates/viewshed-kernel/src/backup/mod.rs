//! Backup and restore of a whole store, in one format for both databases.

mod aftermath;
mod file;

use std::io::{BufRead, Write};

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use viewshed_core::Timestamp;
use viewshed_store::backup::{self, Dump, Load};
use viewshed_store::{Db, Store, facts, organisations};

pub use self::aftermath::{Cutoff, Ended, Purpose, Reset};
use self::file::{Header, Line, Reader, Writer};
use crate::node::{MasterKey, Unopened, Vault};
use crate::{Config, Progress, Subjects};

/// Bounds the memory that a restore takes.
const BYTES_PER_INSERT: usize = 2 << 20;

#[derive(Debug, Serialize)]
pub struct Summary {
    pub taken_at: Timestamp,
    /// Their slugs.
    pub organisations: Vec<String>,
    pub rows: usize,
}

#[derive(Debug, Serialize)]
pub struct Restored {
    #[serde(flatten)]
    pub backup: Summary,
    /// Empty after a move.
    pub ended: Vec<Reset>,
    pub unopened_secrets: Vec<Unopened>,
}

/// Writes one moment of the store, while it may be serving. It needs no master key.
pub async fn write(
    config: &Config,
    output: impl Write + Send,
    progress: Progress<'_>,
) -> Result<Summary> {
    let store = config.open_store().await?;
    let outcome = write_from(&store, output, progress).await;
    store.close().await;
    outcome
}

async fn write_from(
    store: &Store,
    output: impl Write + Send,
    progress: Progress<'_>,
) -> Result<Summary> {
    let dump = Dump::begin(store).await?;
    let organisations = slugs(dump.db()).await?;
    ensure!(!organisations.is_empty(), "the store is empty; check --data and --database-url");
    let header = Header {
        format: backup::latest_format(),
        release: env!("CARGO_PKG_VERSION").into(),
        taken_at: Timestamp::now(),
        master_key_check: facts::get(dump.db(), MasterKey::FACT).await?,
    };
    let (mut file, mut rows) = (Writer::new(output, &header)?, 0);
    let tables = backup::tables(header.format).await?;
    for (done, table) in tables.iter().enumerate() {
        progress("Copying tables", done, tables.len());
        let mut written = file.table(table);
        let write_row = |cells| {
            rows += 1;
            written = std::mem::replace(&mut written, Ok(())).and_then(|()| file.row(cells));
            written.is_ok()
        };
        dump.rows(table, write_row).await?;
        written?;
    }
    file.finish()?;
    Ok(Summary { taken_at: header.taken_at, organisations, rows })
}

/// Fills an empty store, all or nothing.
pub async fn restore(
    config: &Config,
    subjects: &Subjects,
    input: impl BufRead,
    purpose: Purpose,
    progress: Progress<'_>,
) -> Result<Restored> {
    let (file, header) = Reader::new(input)?;
    ensure!(
        header.format <= backup::latest_format(),
        "the backup was written by a newer release of Viewshed ({:?}); upgrade to restore it",
        header.release
    );
    let key = master_key(config, &header)?;
    let store = config.open_store().await?;
    let backup = (&header, key.as_ref().map(Vault));
    let outcome = restore_into(&store, subjects, file, backup, purpose, progress).await;
    store.close().await;
    outcome
}

/// None for a store that never had one, and so has no secrets.
fn master_key(config: &Config, header: &Header) -> Result<Option<MasterKey>> {
    let Some(check) = &header.master_key_check else { return Ok(None) };
    let Some(key) = MasterKey::configured(config)? else {
        bail!(
            "the backup needs its store's master key: set VIEWSHED_MASTER_KEY, or copy master.key to {}",
            config.data.display()
        );
    };
    ensure!(key.check() == *check, "the master key is not the one that the backup was sealed with");
    Ok(Some(key))
}

async fn restore_into(
    store: &Store,
    subjects: &Subjects,
    mut file: Reader<impl BufRead>,
    (header, vault): (&Header, Option<Vault<'_>>),
    purpose: Purpose,
    progress: Progress<'_>,
) -> Result<Restored> {
    let Some(load) = Load::begin(store, header.format).await? else {
        bail!("the store is not empty: it has {}", slugs(store.db()).await?.join(", "));
    };
    let (tables, mut rows) = (backup::tables(header.format).await?, 0);
    let mut line = file.next()?;
    for (done, table) in tables.iter().enumerate() {
        progress("Restoring tables", done, tables.len());
        let is_next = matches!(&line, Line::Table(described) if described == table);
        ensure!(is_next, "{}: the table {} is not as expected", file.damaged(), table.name);
        line = file.next()?;
        while matches!(line, Line::Row { .. }) {
            let (mut batch, mut size) = (Vec::new(), 0);
            while size < BYTES_PER_INSERT
                && let Line::Row { cells, bytes } = &mut line
            {
                size += *bytes;
                batch.push(file.typed(table, std::mem::take(cells))?);
                line = file.next()?;
            }
            rows += batch.len();
            let inserted = load.insert(table, batch).await;
            inserted.with_context(|| format!("cannot fill the table {}", table.name))?;
        }
    }
    ensure!(matches!(line, Line::End), file.damaged());
    let (transaction, taken_at) = (load.migrate().await?, header.taken_at);
    let (mut organisations, mut ended, mut unopened_secrets) = (Vec::new(), Vec::new(), Vec::new());
    for org in organisations::all(&transaction).await? {
        ended.extend(aftermath::settle(&transaction, subjects, &org, (purpose, taken_at)).await?);
        if let Some(vault) = vault {
            unopened_secrets.extend(vault.unopened(&transaction, &org).await?);
        }
        organisations.push(org.slug);
    }
    transaction.commit().await?;
    Ok(Restored { backup: Summary { taken_at, organisations, rows }, ended, unopened_secrets })
}

async fn slugs(db: &Db) -> Result<Vec<String>> {
    Ok(organisations::all(db).await?.into_iter().map(|org| org.slug).collect())
}
