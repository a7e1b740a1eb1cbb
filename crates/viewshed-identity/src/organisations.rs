//! Making and finding organisations.

use std::time::Duration;

use serde::Serialize;
use viewshed_core::{Change, Grant, Id, Index, Person, Refusal, Role, Timestamp};
use viewshed_kernel::access::secret;
use viewshed_kernel::audit::Author;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Result, Service, audit};
use viewshed_store::log::{self, Head};
use viewshed_store::organisations::{self, Organisation};
use viewshed_store::{credentials, records};

#[derive(Debug, Serialize)]
pub struct Founded {
    /// The slug.
    pub org: String,
    /// The first admin's person id.
    pub admin: Id,
    /// Their API token.
    pub token: String,
}

/// Creates an organisation with one admin, whose token lasts for `token_life`.
pub async fn create(
    service: &Service,
    slug: &str,
    admin_email: &str,
    token_life: Duration,
) -> Result<Founded> {
    let is_slug_byte =
        |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-';
    if !(1..=63).contains(&slug.len()) || !slug.bytes().all(is_slug_byte) || slug.starts_with('-') {
        return Err(Error::invalid(format!(
            "{slug:?} is not a slug: use 1 to 63 of a-z, 0-9 and hyphens"
        )));
    }
    let admin = Person {
        roles: vec![Role::ADMIN],
        first_admin: true,
        ..Person::new(Id::random("per"), "Admin", admin_email.trim())
    };
    admin.check()?;
    let (org, now) = (Organisation { id: Id::random("org"), slug: slug.into() }, Timestamp::now());
    let grant = Grant::Token { person: admin.id.clone(), mcp_only: false };
    let (credential, token) = secret::mint(&org.id, "First token", grant, Some(now + token_life));
    let founded = Founded { org: slug.into(), admin: admin.id.clone(), token };

    // There is no row to lock yet, and an organisation must never exist without its admin.
    let transaction = service.store().begin().await?;
    if !organisations::create(&transaction, &org, now).await? {
        return Err(Refusal::conflict(
            "slug_taken",
            format!("there is already an organisation {slug:?}"),
        )
        .into());
    }
    let changes = [Change::Person(admin), Change::Credential(credential)];
    records::write(&transaction, &org.id, &changes).await?;
    credentials::note_sign_in(&transaction, &org.id, &founded.admin, now).await?;
    let (index, mut deriver) = (Index::default(), audit::Deriver::default());
    let events = changes.iter().filter_map(|change| deriver.event(&index, None, change)).collect();
    Author { person: None, credential: None, at: now }
        .record(&transaction, &org.id, events)
        .await?;
    log::append(&transaction, &org.id, Head::default(), Some(&changes)).await?;
    transaction.commit().await?;
    Ok(founded)
}

/// Every organisation's slug, in order.
pub async fn slugs(service: &Service) -> Result<Vec<String>> {
    Ok(organisations::all(service.db()).await?.into_iter().map(|org| org.slug).collect())
}
