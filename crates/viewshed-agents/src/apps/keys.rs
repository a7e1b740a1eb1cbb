//! Finding the secret for one person's call, and replacing one that has run out.
//!
//! An authorization server may end a grant whose refresh token is used twice. So only whoever holds
//! the claim on a connection's row renews or ends it, and everyone else waits for the result.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Result, Service};
use viewshed_store::agents::apps::App;
use viewshed_store::agents::apps::connections::{self, Connection};
use viewshed_store::sealed::Place;

use super::client::Unopened;
use super::oauth::tokens::{self, Declined, Renewal};

/// Longer than a token request may take.
const CLAIM: Duration = Duration::from_secs(30);
const LOOK_EVERY: Duration = Duration::from_millis(100);
/// Enough to outwait the claim of a node that has died.
const MAX_LOOKS: usize = 400;
pub(super) const SECRET_REFUSED: &str = "the app did not accept its secret";

/// What a connection keeps sealed.
#[derive(Serialize, Deserialize)]
pub(super) struct Credential {
    /// A pasted secret, or an access token.
    pub secret: String,
    pub renewal: Option<Renewal>,
}

impl Credential {
    pub async fn seal(&self, service: &Service, place: &Place) -> Result<Vec<u8>> {
        service.vault().await?.seal(place, serde_json::json!(self).to_string().as_bytes())
    }
}

/// What one call carries.
pub(super) enum Key {
    Shared(Option<String>),
    Own {
        row: Connection,
        credential: Box<Credential>,
        /// It has just replaced another, so renewing it again would not help.
        is_fresh: bool,
    },
}

impl Key {
    pub fn secret(&self) -> Option<&str> {
        match self {
            Self::Shared(secret) => secret.as_deref(),
            Self::Own { credential, .. } => Some(&credential.secret),
        }
    }
}

/// An app, and whose account is used at it. It never falls back to another's.
#[derive(Clone)]
pub(super) struct Account {
    pub service: Service,
    pub org: Id,
    pub app: App,
    /// None if nobody's own account is at hand.
    pub person: Option<Id>,
}

impl Account {
    pub async fn key(&self) -> Result<Result<Key, Unopened>> {
        let Some(key) = self.stored(false).await? else { return Ok(Err(Unopened::NotConnected)) };
        match &key {
            Key::Own { credential, .. }
                if credential.renewal.as_ref().is_some_and(Renewal::is_due) =>
            {
                self.replace(key).await
            }
            _ => Ok(Ok(key)),
        }
    }

    async fn stored(&self, is_fresh: bool) -> Result<Option<Key>> {
        let Self { service, org, app, person } = self;
        let vault = service.vault().await?;
        if !app.is_personal() {
            let place = Place::app_secret(org, &app.id);
            return Ok(Some(Key::Shared(vault.open_text(&place, app.sealed_secret.as_deref())?)));
        }
        let Some(person) = person else { return Ok(None) };
        let Some(row) = connections::get(service.db(), org, app, person).await? else {
            return Ok(None);
        };
        let json = vault.open(&Place::app_connection(org, &app.id, person), &row.sealed_secret);
        let Some(credential) = json.ok().and_then(|json| serde_json::from_slice(&json).ok()) else {
            tracing::warn!(app = %app.id, %person, "a connection does not open, so it was ended");
            row.discard(service.store(), org).await?;
            return Ok(None);
        };
        Ok(Some(Key::Own { row, credential, is_fresh }))
    }

    /// The successor of a key that has run out or was refused. If there can be none, the connection
    /// ends.
    pub async fn replace(&self, key: Key) -> Result<Result<Key, Unopened>> {
        let Key::Own { row, credential, is_fresh } = key else {
            return Ok(Err(Unopened::Failed(SECRET_REFUSED.into())));
        };
        let renewal = credential.renewal.filter(|_| !is_fresh);
        for _ in 0..MAX_LOOKS {
            let is_ours = row.claim(self.service.store(), &self.org, Timestamp::now() + CLAIM);
            if is_ours.await? {
                // In a task of its own, so that a caller who gives up does not lose the new tokens.
                let renewing = self.clone().renew(row.clone(), renewal.clone());
                if let Some(cause) = self.service.tasks().spawn(renewing).await?? {
                    return Ok(Err(Unopened::Failed(cause)));
                }
            }
            match self.stored(true).await? {
                Some(Key::Own { row: now, .. }) if now.stamp == row.stamp => {
                    tokio::time::sleep(LOOK_EVERY).await;
                }
                successor => return Ok(successor.ok_or(Unopened::NotConnected)),
            }
        }
        Ok(Err(Unopened::Failed("the sign-in to the app could not be renewed in time".into())))
    }

    /// Ends the claim on `row`. Returns the cause if the connection is neither renewed nor ended.
    async fn renew(self, row: Connection, renewal: Option<Renewal>) -> Result<Option<String>> {
        let Self { service, org, app, .. } = &self;
        let renewed = match renewal {
            Some(renewal) => tokens::refresh(service, org, app, renewal).await?,
            None => Err(Declined::ForGood(String::new())),
        };
        match renewed {
            Ok(credential) => {
                let place = Place::app_connection(org, &app.id, &row.person);
                row.renew(service.store(), org, credential.seal(service, &place).await?).await?;
            }
            Err(Declined::ForGood(_)) => row.discard(service.store(), org).await?,
            Err(Declined::ForNow(cause)) => {
                row.release(service.store(), org).await?;
                return Ok(Some(cause));
            }
        }
        Ok(None)
    }
}
