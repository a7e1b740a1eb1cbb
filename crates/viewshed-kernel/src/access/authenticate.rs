//! From a secret to a [`Caller`] or an [`Operator`]. Every failure is the same error.

use viewshed_core::{Grant, Id, KeyScope, Timestamp};

use super::{Caller, Operator};
use crate::access::secret;
use crate::inside::*;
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
                | (Grant::Session { person, .. }, Door::Portal) => Some(person.clone()),
                _ => None,
            })
            .await?;
        through.acting_as(&person)
    }

    pub async fn authenticate_key(&self, secret: &str, scope: KeyScope) -> Result<Operator> {
        let has_scope =
            |grant: &Grant| matches!(grant, Grant::Key { scopes } if scopes.contains(&scope));
        Ok(self.identify(secret, |grant| has_scope(grant).then_some(())).await?.0)
    }
}

#[easy_ext::ext(Identify)]
pub impl Service {
    /// Passes the barrier of the secret's organisation, finds the credential, asks `accept`
    /// whether it is of the right kind, and counts the request against its holder's rate.
    async fn identify<T>(
        &self,
        secret: &str,
        accept: impl FnOnce(&Grant) -> Option<T>,
    ) -> Result<(Operator, T)> {
        let org = secret::organisation(secret).ok_or(Error::Unauthenticated)?;
        let org = self.current(&org).await?.ok_or(Error::Unauthenticated)?;
        let now = Timestamp::now();
        let index = org.index();
        let credential = index.credential_by_digest(&secret::digest(secret));
        let credential =
            credential.filter(|it| !it.is_expired(now)).ok_or(Error::Unauthenticated)?;
        let accepted = accept(&credential.grant).ok_or(Error::Unauthenticated)?;
        self.rates.admit(&org.id, credential)?;
        self.uses.note(&org.id, credential, now);
        let credential = Some(credential.id.clone());
        drop(index);
        Ok((Operator { service: self.clone(), org, credential }, accepted))
    }
}
