//! Which person an account at the provider is. It is matched once, then pinned.

use serde_json::json;
use viewshed_core::{Id, Person};
use viewshed_kernel::access::Writer;
use viewshed_kernel::audit::{Event, Flag};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result};
use viewshed_store::{Db, sso};

use super::Reason;
use super::attempts::Attempt;
use super::claims::Claims;
use super::rejection::Stop;
use super::settings::{MatchBy, Settings, require_manager};
use crate::provisioning;

/// An active person, and the subject to pin them to if this is its first use.
pub(super) struct Account {
    pub person: Person,
    pub unpinned_subject: Option<String>,
}

/// Looks among one organisation's people, and tells the attempt whom it found.
pub(super) struct Finder<'a> {
    pub operator: &'a Operator,
    pub db: &'a Db,
    pub settings: &'a Settings,
    pub claims: &'a Claims,
}

impl Finder<'_> {
    pub async fn find(&self, attempt: &mut Attempt) -> Result<Account, Stop> {
        let (org, issuer) = (self.operator.org(), &self.settings.issuer);
        let subject = self.claims.subject()?;
        if let Some(pinned) = sso::pinned_person(self.db, org, issuer, &subject).await? {
            return Ok(Account { person: self.active(pinned, attempt)?, unpinned_subject: None });
        }
        let matched = match self.settings.match_by {
            MatchBy::ExternalId => self.by_external_id(&self.settings.id_claim).await?,
            MatchBy::Email => self.by_email()?,
        };
        let person = self.active(matched, attempt)?;
        if sso::pin_of(self.db, org, &person.id).await?.is_some_and(|pin| pin.0 == *issuer) {
            return Err(Reason::AlreadyPinned
                .because(
                    "This account matches a person who signs in with another account. If it was \
                     made anew for the same person, unpin them in the sign-in settings.",
                )
                .into());
        }
        Ok(Account { person, unpinned_subject: Some(subject) })
    }

    /// For a token whose subject is not the one that people are pinned to.
    pub async fn find_by(&self, claim: &str, attempt: &mut Attempt) -> Result<Account, Stop> {
        let person = self.active(self.by_external_id(claim).await?, attempt)?;
        Ok(Account { person, unpinned_subject: None })
    }

    async fn by_external_id(&self, claim: &str) -> Result<Id, Stop> {
        let value = self.claims.required(claim)?;
        let found = provisioning::person_by_external_id(self.db, self.operator.org(), &value);
        Ok(found.await?.ok_or_else(|| {
            Reason::NoAccount.because(format!(
                "Nobody has the SCIM externalId {value:?}, which the {claim:?} claim holds. \
                 Provision this person, and check that SCIM sends the same value."
            ))
        })?)
    }

    fn by_email(&self) -> Result<Id, Stop> {
        let email = self.claims.verified_email()?;
        let found = self.operator.index().person_by_email(&email).map(|person| person.id.clone());
        Ok(found.ok_or_else(|| {
            Reason::NoAccount.because(format!("Nobody has the email {email}. Add them first."))
        })?)
    }

    fn active(&self, id: Id, attempt: &mut Attempt) -> Result<Person, Stop> {
        let person = self.operator.index().person(&id).filter(|found| found.is_active()).cloned();
        attempt.person = Some(id);
        Ok(person.ok_or_else(|| {
            Reason::PersonInactive
                .because("This person is suspended here, or disabled by the identity provider.")
        })?)
    }
}

impl Account {
    pub async fn pin(&self, writer: &Writer, issuer: &str) -> Result<()> {
        let Some(subject) = &self.unpinned_subject else { return Ok(()) };
        sso::pin(writer.db(), writer.org(), &self.person.id, issuer, subject).await?;
        let pinned = Event::new("account.pinned").subject(&self.person.id);
        writer.audit(pinned.after(json!({"issuer": issuer, "subject": subject})));
        Ok(())
    }
}

/// Lets the next account that matches `person` sign in as them.
pub async fn unpin(caller: &Caller, person: &str) -> Result<()> {
    let writer = caller.write().await?;
    let id = writer.index().person(person).map(|found| found.id.clone()).ok_or(Error::NotFound)?;
    require_manager(caller)?;
    if let Some((issuer, subject)) = sso::pin_of(writer.db(), caller.org(), &id).await? {
        sso::unpin(writer.db(), caller.org(), &[&id]).await?;
        let unpinned = Event::new("account.unpinned").subject(&id).flag(Flag::SignInControl);
        writer.audit(unpinned.before(json!({"issuer": issuer, "subject": subject})));
    }
    writer.commit().await
}

/// For when the provider has changed everyone's subject.
pub async fn unpin_all(caller: &Caller) -> Result<()> {
    let writer = caller.write().await?;
    require_manager(caller)?;
    let pins = sso::unpin_all(writer.db(), caller.org()).await?;
    let unpinned = Event::new("account.unpinned").flag(Flag::SignInControl);
    writer.audit(unpinned.before(json!({"pins": pins})));
    writer.commit().await
}

/// Makes the record that SCIM keeps of the first admin an admin, since that is whom they sign in as.
pub async fn link_first_admin(caller: &Caller, record: &Id) -> Result<()> {
    let writer = caller.write().await?;
    require_manager(caller)?;
    provisioning::link_first_admin(&writer, record).await?;
    writer.commit().await
}
