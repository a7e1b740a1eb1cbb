//! Sealing and opening stored secrets, each for its own [`Place`], and going through them all.

use anyhow::Context;
use serde::Serialize;
use viewshed_core::Id;
use viewshed_store::Db;
use viewshed_store::organisations::Organisation;
use viewshed_store::sealed::{self, Place};

use super::MasterKey;
use crate::Result;

#[derive(Clone, Copy)]
pub struct Vault<'a>(pub(crate) &'a MasterKey);

/// A stored secret that does not open, so that somebody must enter it again.
#[derive(Debug, Serialize)]
pub struct Unopened {
    /// The organisation's slug.
    pub org: String,
    pub secret: &'static str,
    pub id: Option<Id>,
}

impl Vault<'_> {
    pub fn seal(self, place: &Place, secret: &[u8]) -> Result<Vec<u8>> {
        self.0.seal(&place.parts(), secret)
    }

    pub fn open(self, place: &Place, sealed: &[u8]) -> Result<Vec<u8>> {
        self.0.open(&place.parts(), sealed)
    }

    /// For a column that may be null and holds text, such as an API key.
    pub fn open_text(self, place: &Place, sealed: Option<&[u8]>) -> Result<Option<String>> {
        let Some(sealed) = sealed else { return Ok(None) };
        let secret = String::from_utf8(self.open(place, sealed)?);
        Ok(Some(secret.context("a stored secret is not text")?))
    }

    /// Tries every secret of an organisation.
    pub(crate) async fn unopened(self, db: &Db, org: &Organisation) -> Result<Vec<Unopened>> {
        let mut secrets = sealed::all(db, &org.id).await?;
        secrets.retain(|(place, sealed)| self.open(place, sealed).is_err());
        let name = |(Place { column, id, .. }, _)| Unopened {
            org: org.slug.clone(),
            secret: column.holds,
            id,
        };
        Ok(secrets.into_iter().map(name).collect())
    }
}
