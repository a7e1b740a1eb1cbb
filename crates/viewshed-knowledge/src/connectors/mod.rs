//! Sources of documents, which a base keeps in step with. Each kind is a [`connector::Connector`].

mod access;
mod connector;
mod sharepoint;
mod staleness;
mod status;
mod sync;
mod tree;

use serde::Deserialize;
use sharepoint::Address;
pub use sharepoint::MicrosoftCloud;
pub use staleness::has_stale_source;
pub(crate) use staleness::{STALENESS, is_stale};
pub use status::{FileOutcome, Source, SyncState, files, list, open};
pub(crate) use sync::{SYNC, Syncs};
use utoipa::ToSchema;
use viewshed_core::{Id, Refusal, check_line, limits};
use viewshed_kernel::access::{SharedWriter, Write};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result, Service};
use viewshed_store::Db;
use viewshed_store::knowledge::documents;
use viewshed_store::knowledge::sources::{self as stored, Source as Row};
use viewshed_store::sealed::Place;

use crate::base::{Base, LockedBase, write_as};
use crate::documents::filing;

const MAX_PER_BASE: usize = 50;
const MAX_URL_CHARS: usize = 4_000;
const MAX_SECRET_CHARS: usize = 1_000;
const DEFAULT_INTERVAL_MINUTES: u32 = 60;
const INTERVAL_MINUTES: std::ops::RangeInclusive<u32> = 5..=10_080;
/// Permissions are compared at least daily.
const LONGEST_INTERVAL_MINUTES: u32 = 1_440;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewSource {
    /// A site, a document library or a folder: the address in the browser, or a link to it.
    pub url: String,
    /// The directory (tenant) id or domain.
    pub tenant: String,
    pub client_id: String,
    /// Sealed, and never shown again.
    pub client_secret: String,
    /// Between syncs; 60 by default. Anything over a day is saved as a day.
    #[schema(minimum = 5, maximum = 10_080)]
    pub interval_minutes: Option<u32>,
}

/// A field that is left out keeps its value. A source's address cannot change.
#[derive(Default, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct SourceEdit {
    pub client_secret: Option<String>,
    #[schema(minimum = 5, maximum = 10_080)]
    pub interval_minutes: Option<u32>,
}

fn check_settings(secret: Option<&str>, interval_minutes: Option<u32>) -> Result<()> {
    secret.map_or(Ok(()), |secret| check_line("client_secret", secret.trim(), MAX_SECRET_CHARS))?;
    if interval_minutes.is_some_and(|minutes| !INTERVAL_MINUTES.contains(&minutes)) {
        let (least, most) = INTERVAL_MINUTES.into_inner();
        return Err(Error::invalid(format!("interval_minutes must be from {least} to {most}")));
    }
    Ok(())
}

fn interval(minutes: u32) -> i64 {
    minutes.min(LONGEST_INTERVAL_MINUTES).into()
}

impl NewSource {
    fn check(&self) -> Result<Address> {
        check_line("url", self.url.trim(), MAX_URL_CHARS)?;
        check_line("tenant", self.tenant.trim(), limits::NAME)?;
        check_line("client_id", self.client_id.trim(), limits::NAME)?;
        check_settings(Some(&self.client_secret), self.interval_minutes)?;
        Address::parse(&self.url).ok_or_else(|| {
            Error::invalid("url must be the https address of a site, a library or a folder")
        })
    }
}

async fn seal(service: &Service, org: &Id, source: &Id, secret: &str) -> Result<Vec<u8>> {
    service.vault().await?.seal(&Place::source_secret(org, source), secret.as_bytes())
}

async fn find(db: &Db, org: &Id, base: &Base<Write>, id: &str) -> Result<Row> {
    stored::by_id(db, org, base.key(), id).await?.ok_or(Error::NotFound)
}

/// Tries the address and the credentials, and starts the first sync. From then on the source
/// belongs to the base, and outlasts the access of whoever attached it.
pub async fn attach(caller: &Caller, address: &str, new: NewSource) -> Result<Source> {
    let (service, place) = (caller.service(), new.check()?);
    Base::<Write>::check(caller, address)?;
    let mut graph = sharepoint::connect(service, &new.tenant, &new.client_id, &new.client_secret);
    let folder = place.resolve(&mut graph).await?;
    let id = Id::random("src");
    let sealed_secret = seal(service, caller.org(), &id, &new.client_secret).await?;

    let writer = write_as(caller).await?;
    let locked = LockedBase::check(&writer, address)?;
    let others = stored::of_base(writer.db(), writer.org(), locked.base.key()).await?;
    if others.iter().any(|other| other.drive == folder.drive && other.folder == folder.id) {
        return Err(
            Refusal::conflict("source_exists", "this base already syncs that folder").into()
        );
    }
    if others.len() >= MAX_PER_BASE {
        let detail = format!("a base can have at most {MAX_PER_BASE} sources");
        return Err(Refusal::unprocessable("too_many_sources", detail).into());
    }
    let row = Row {
        org: caller.org().clone(),
        id,
        base: locked.base.key().into(),
        url: new.url.trim().into(),
        tenant: new.tenant.trim().into(),
        client_id: new.client_id.trim().into(),
        sealed_secret,
        drive: folder.drive,
        folder: folder.id,
        interval_minutes: interval(new.interval_minutes.unwrap_or(DEFAULT_INTERVAL_MINUTES)),
        created_at: writer.now(),
        delta_link: None,
        fresh_until: staleness::fresh_from(writer.now()),
        withheld: false,
        synced_at: None,
        error: None,
        asked_at: None,
    };
    stored::put(writer.db(), &row).await?;
    writer.schedule(&STALENESS, &row.id, &row.org, row.fresh_until).await?;
    locked.audit("source.attached", &row.id);
    queue(writer, row).await
}

/// Commits, with a sync due at once.
async fn queue(writer: SharedWriter, row: Row) -> Result<Source> {
    writer.schedule(&SYNC, &row.id, &row.org, writer.now()).await?;
    let source = Source::new(writer.db(), row).await?;
    writer.commit().await.map(|()| source)
}

/// Saves the changes, if any, and asks for a sync now, which compares every file's permissions.
pub async fn edit(caller: &Caller, address: &str, id: &str, edit: SourceEdit) -> Result<Source> {
    check_settings(edit.client_secret.as_deref(), edit.interval_minutes)?;
    let (service, base) = (caller.service(), Base::<Write>::check(caller, address)?);
    let old = find(caller.db(), caller.org(), &base, id).await?;
    let mut sealed_secret = None;
    if let Some(secret) = &edit.client_secret {
        sharepoint::connect(service, &old.tenant, &old.client_id, secret).token().await?;
        sealed_secret = Some(seal(service, &old.org, &old.id, secret).await?);
    }

    let writer = write_as(caller).await?;
    let locked = LockedBase::check(&writer, address)?;
    let mut row = find(writer.db(), writer.org(), &locked.base, id).await?;
    if sealed_secret.is_some() || edit.interval_minutes.is_some() {
        locked.audit("source.updated", &row.id);
    }
    row.sealed_secret = sealed_secret.unwrap_or(row.sealed_secret);
    row.interval_minutes = edit.interval_minutes.map_or(row.interval_minutes, interval);
    row.asked_at = Some(writer.now());
    stored::put(writer.db(), &row).await?;
    queue(writer, row).await
}

pub async fn sync_now(caller: &Caller, address: &str, id: &str) -> Result<Source> {
    edit(caller, address, id, SourceEdit::default()).await
}

/// Removes a source and the documents that came from it.
pub async fn remove(caller: &Caller, address: &str, id: &str) -> Result<()> {
    let writer = write_as(caller).await?;
    let (locked, db, org) = (LockedBase::check(&writer, address)?, writer.db(), writer.org());
    let row = find(db, org, &locked.base, id).await?;
    let synced = documents::of_source(db, org, &row.id).await?;
    filing::remove(&locked, &synced).await?;
    stored::delete(db, org, &row.id).await?;
    locked.audit("source.removed", &row.id);
    end_jobs(&writer, &[row.id]).await?;
    writer.commit().await
}

/// For bases that are being deleted, whose documents go with them.
pub(crate) async fn remove_from_bases(writer: &SharedWriter, bases: &[String]) -> Result<()> {
    end_jobs(writer, &stored::delete_of_bases(writer.db(), writer.org(), bases).await?).await
}

async fn end_jobs(writer: &SharedWriter, sources: &[Id]) -> Result<()> {
    writer.unschedule(&SYNC, sources).await?;
    writer.unschedule(&STALENESS, sources).await
}
