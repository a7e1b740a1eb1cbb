//! From a secret to a [`Caller`] or an [`Operator`]. Every failure is the same error.

use viewshed_core::{Credential, Grant, Id, Index, KeyScope, Timestamp};

use super::{Caller, Operator};
use crate::credentials::secret;
use crate::{Error, Result, Service};

/// Where a person's secret was presented, which decides the kinds that are accepted.
#[derive(Clone, Copy)]
pub enum Door<'a> {
    /// A personal token; or, with `act_as`, a key of that scope.
    Api { act_as: Option<&'a str> },
    /// A personal token, also one limited to MCP.
    Mcp,
    /// A session.
    Portal,
}

impl Service {
    pub async fn authenticate(&self, secret: &str, door: Door<'_>) -> Result<Caller> {
        let (through, person) = self
            .identify(secret, |grant| match (grant, door) {
                (Grant::Key { scopes }, Door::Api { act_as: Some(person) })
                    if scopes.contains(&KeyScope::ActAs) =>
                {
                    Id::new(person).ok()
                }
                (Grant::Token { person, mcp_only: false }, Door::Api { act_as: None })
                | (Grant::Token { person, .. }, Door::Mcp)
                | (Grant::Session { person }, Door::Portal) => Some(person.clone()),
                _ => None,
            })
            .await?;
        if has_stale_claims(&through.index(), &person, Timestamp::now()) {
            return Err(Error::Unauthenticated);
        }
        through.acting_as(&person)
    }

    pub async fn authenticate_key(&self, secret: &str, scope: KeyScope) -> Result<Operator> {
        let has_scope =
            |grant: &Grant| matches!(grant, Grant::Key { scopes } if scopes.contains(&scope));
        Ok(self.identify(secret, |grant| has_scope(grant).then_some(())).await?.0)
    }

    /// Passes the barrier of the secret's organisation, finds the credential, asks `accept`
    /// whether it is of the right kind, and counts the request against its holder's rate.
    pub(crate) async fn identify<T>(
        &self,
        secret: &str,
        accept: impl FnOnce(&Grant) -> Option<T>,
    ) -> Result<(Operator, T)> {
        let org = secret::organisation(secret).ok_or(Error::Unauthenticated)?;
        let org = self.current(&org).await?.ok_or(Error::Unauthenticated)?;
        let now = Timestamp::now();
        let index = org.index();
        let credential =
            index.credential_by_digest(&secret::digest(secret)).ok_or(Error::Unauthenticated)?;
        check_usable(&index, credential, now)?;
        let accepted = accept(&credential.grant).ok_or(Error::Unauthenticated)?;
        self.rates.admit(&org.id, credential)?;
        self.uses.note(&org.id, credential, now);
        let credential = Some(credential.id.clone());
        drop(index);
        Ok((Operator { service: self.clone(), org, credential }, accepted))
    }
}

pub(super) fn check_usable(index: &Index, credential: &Credential, now: Timestamp) -> Result<()> {
    let stale_claims = match &credential.grant {
        Grant::Token { person, .. } | Grant::Session { person } => {
            has_stale_claims(index, person, now)
        }
        _ => false,
    };
    if credential.is_expired(now) || stale_claims { Err(Error::Unauthenticated) } else { Ok(()) }
}

/// Groups from old claims may lack one that a deny names, so the person must sign in again.
pub(crate) fn has_stale_claims(index: &Index, person: &str, now: Timestamp) -> bool {
    index.person(person).and_then(|person| person.claims_expire_at).is_some_and(|end| end <= now)
}
