//! An organisation's settings as they are stored, and finding the organisation that a request means.

use viewshed_core::Id;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};
use viewshed_store::sealed::Place;
use viewshed_store::{Db, organisations, sso};

use super::issuer::Issuer;
use super::settings::Settings;

#[derive(Clone, PartialEq)]
pub(super) struct Provider {
    pub org: Id,
    pub settings: Settings,
    pub sealed_secret: Option<Vec<u8>>,
}

impl Provider {
    pub async fn load(db: &Db, org: &Id) -> Result<Option<Self>> {
        let row = sso::provider(db, org).await?;
        Ok(row.map(|(settings, sealed_secret)| Self { org: org.clone(), settings, sealed_secret }))
    }

    /// The provider that is on for the organisation `slug`. Without a slug, the only one that is
    /// on, among those with `issuer` if that is given.
    pub async fn enabled(
        db: &Db,
        slug: Option<&str>,
        issuer: Option<&str>,
    ) -> Result<Option<Self>> {
        let orgs = match slug {
            Some(slug) if Id::new(slug).is_err() => Vec::new(),
            Some(slug) => Vec::from_iter(organisations::by_slug(db, slug).await?.map(|org| org.id)),
            None => sso::enabled_orgs(db, issuer).await?,
        };
        let [org] = orgs.as_slice() else { return Ok(None) };
        Ok(Self::load(db, org).await?.filter(|provider| provider.settings.enabled))
    }

    pub fn issuer<'a>(&'a self, service: &'a Service) -> Issuer<'a> {
        Issuer { service, org: &self.org, url: &self.settings.issuer }
    }

    pub async fn secret(&self, service: &Service) -> Result<Option<String>> {
        let place = Place::sign_in_secret(&self.org);
        service.vault().await?.open_text(&place, self.sealed_secret.as_deref())
    }
}
