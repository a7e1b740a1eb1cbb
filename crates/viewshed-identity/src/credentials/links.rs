//! Sign-in links: making one, and spending it on a session.

use std::time::Duration;

use serde::Serialize;
use sha2::{Digest, Sha256};
use utoipa::ToSchema;
use viewshed_core::{Capability, Grant, Id, Person, Refusal, Timestamp};
use viewshed_kernel::access::{Door, Writer, secret};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Operator, Result, Service};
use viewshed_store::credentials;
use viewshed_store::invitations::{self, Invitation, State};

use super::sessions::begin_from;
use crate::mail;

const LINK_LIFE: Duration = Duration::from_hours(1);
const INVITATION_LIFE: Duration = Duration::from_hours(7 * 24);
/// In hex digits. Whoever else has the spent link must not be able to guess it.
const SHORTEST_NONCE: usize = 32;

/// A link that signs one person in, once.
#[derive(Debug, Serialize, ToSchema)]
pub struct SignInLink {
    pub url: String,
    pub expires_at: Timestamp,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum LinkKind {
    ByCommand,
    /// Shown to an admin, who passes it on.
    Invitation,
    MailedInvitation,
    /// Mailed for the sign-in page. Anyone can cause one, so it ends no other link.
    Asked,
}

/// Whom an unspent link would sign in.
#[derive(Debug)]
pub struct LinkHolder {
    pub org: String,
    pub name: String,
    pub email: String,
    pub locale: String,
}

/// A link for the person with this email or id. Of two records with one email, it means the first
/// admin's, since this is the way back in when the directory is wrong.
pub async fn link_by_command(operator: &Operator, email_or_id: &str) -> Result<SignInLink> {
    let writer = operator.write().await?;
    let found = {
        let index = writer.index();
        let holders = index.people_with_email(email_or_id.trim());
        let best = holders
            .max_by_key(|person| (person.is_active(), person.first_admin, person.id.clone()));
        best.or_else(|| index.person(email_or_id)).cloned()
    };
    let person =
        found.ok_or_else(|| Refusal::unknown_target("person with the email or id", email_or_id))?;
    let (_, link) = draft_link(&writer, &person, LinkKind::ByCommand)?;
    writer.commit().await?;
    Ok(link)
}

/// A link for someone who has never signed in. Nobody can get one for any other account.
pub async fn invite(caller: &Caller, person: &str) -> Result<SignInLink> {
    let writer = caller.write().await?;
    let person = writer.index().person(person).cloned().ok_or(Error::NotFound)?;
    require_inviter(caller)?;
    let (db, org) = (writer.db(), caller.org());
    check_invitable(&person, credentials::has_signed_in(db, org, &person.id).await?)?;
    let (id, link) = draft_link(&writer, &person, LinkKind::Invitation)?;
    let handed = Invitation::new(person.id, State::Handed, writer.now());
    invitations::put(db, org, vec![Invitation { link: Some(id), ..handed }]).await?;
    writer.commit().await?;
    Ok(link)
}

pub(crate) fn require_inviter(caller: &Caller) -> Result<()> {
    caller.require(Capability::SettingsManage, "inviting someone")?;
    if !caller.is_in_person() {
        return Err(Refusal::forbidden("a service key cannot make a sign-in link").into());
    }
    Ok(())
}

pub(crate) fn check_invitable(person: &Person, has_signed_in: bool) -> Result<()> {
    if person.claims_expire_at.is_some() {
        let detail = "groups come from sign-in claims, so they must use single sign-on";
        return Err(Refusal::conflict("single_sign_on_required", detail).into());
    }
    if has_signed_in {
        let detail =
            "they have signed in before, so only `viewshed sign-in-link` can make them a link";
        return Err(Refusal::conflict("already_signed_in", detail).into());
    }
    check_active(person)
}

fn check_active(person: &Person) -> Result<()> {
    if !person.is_active() {
        return Err(Refusal::conflict("person_inactive", "they are suspended or disabled").into());
    }
    Ok(())
}

/// One browser's visit to a sign-in link. If the answer to its press of the button is lost, as a
/// double click loses the first, it is given the same session again. No other browser can be.
#[derive(Clone, Copy)]
pub struct Arrival<'a> {
    pub link: &'a str,
    /// A secret of the browser's own. Without one, there is no second try.
    pub nonce: Option<&'a str>,
}

impl Arrival<'_> {
    fn session_bits(self) -> Option<[u8; 32]> {
        let nonce = self.nonce.filter(|nonce| nonce.len() >= SHORTEST_NONCE)?;
        Some(Sha256::digest(format!("session {} {nonce}", self.link)).into())
    }

    /// The session that this arrival has already started, and its secret.
    async fn earlier_session(self, service: &Service) -> Result<(Caller, String)> {
        let known = secret::organisation(self.link).zip(self.session_bits());
        let (org, bits) = known.ok_or(Error::Unauthenticated)?;
        let session = secret::of_session(&org, bits);
        let caller = service.authenticate(&session, Door::Portal).await?;
        let began =
            caller.credential().and_then(|id| Some(caller.index().credential(id)?.created_at));
        let is_recent = began.is_some_and(|at| Timestamp::now().since(at) < LINK_LIFE);
        if is_recent { Ok((caller, session)) } else { Err(Error::Unauthenticated) }
    }
}

/// Looks at a link without spending it.
pub async fn peek(service: &Service, arrival: Arrival<'_>) -> Result<LinkHolder> {
    let caller = match holder_of_link(service, arrival.link).await {
        Err(Error::Unauthenticated) => arrival.earlier_session(service).await?.0,
        holder => holder?,
    };
    let Person { name, email, locale, .. } = caller.record()?;
    Ok(LinkHolder { org: caller.org_slug().into(), name, email, locale })
}

/// Spends a link, and returns the new session's secret.
pub async fn redeem(service: &Service, arrival: Arrival<'_>) -> Result<String> {
    match spend(service, arrival).await {
        Err(Error::Unauthenticated) => Ok(arrival.earlier_session(service).await?.1),
        session => session,
    }
}

async fn spend(service: &Service, arrival: Arrival<'_>) -> Result<String> {
    let caller = holder_of_link(service, arrival.link).await?;
    let writer = caller.write().await?;
    // A link is the way back after single sign-on breaks, so old claims get a short reprieve.
    let (mut record, reprieve) = (caller.record()?, writer.now() + LINK_LIFE);
    if record.claims_expire_at.is_some_and(|end| end < reprieve) {
        record.claims_expire_at = Some(reprieve);
        writer.edit(|draft| draft.put_person(record))?;
    }
    let bits = arrival.session_bits().unwrap_or_else(rand::random);
    let session = begin_from(bits, &writer, caller.person(), true).await?;
    writer.commit().await?;
    Ok(session)
}

async fn holder_of_link(service: &Service, secret: &str) -> Result<Caller> {
    let holder = |grant: &Grant| match grant {
        Grant::SignInLink { person, mailed_to } => Some((person.clone(), mailed_to.clone())),
        _ => None,
    };
    let (operator, (person, mailed_to)) = service.identify(secret, holder).await?;
    let caller = operator.clone().acting_as(&person)?;
    if let Some(address) = mailed_to {
        let person = caller.record()?;
        if !is_address_of(&person, &address)
            || !mail::may_receive(&operator, operator.db(), &person).await?
        {
            return Err(Error::Unauthenticated);
        }
    }
    Ok(caller)
}

pub(crate) fn is_address_of(person: &Person, address: &str) -> bool {
    person.email.to_lowercase() == address.to_lowercase()
}

/// Returns the new credential's id, and the link.
pub(crate) fn draft_link(
    writer: &Writer,
    person: &Person,
    kind: LinkKind,
) -> Result<(Id, SignInLink)> {
    check_active(person)?;
    let (life, is_mailed) = match kind {
        LinkKind::ByCommand => (LINK_LIFE, false),
        LinkKind::Invitation => (INVITATION_LIFE, false),
        LinkKind::MailedInvitation => (INVITATION_LIFE, true),
        LinkKind::Asked => (LINK_LIFE, true),
    };
    let mailed_to = is_mailed.then(|| person.email.clone());
    let (grant, expires_at) =
        (Grant::SignInLink { person: person.id.clone(), mailed_to }, writer.now() + life);
    let (link, secret) = secret::mint(writer.org(), "Sign-in link", grant, Some(expires_at));
    if kind != LinkKind::Asked {
        end_links(writer, &person.id);
    }
    let id = link.id.clone();
    writer.edit(|draft| draft.put_credential(link));
    let url = writer.service().link(&format!("/sign-in/link?token={secret}"));
    Ok((id, SignInLink { url, expires_at }))
}

pub(super) fn end_links(writer: &Writer, person: &Id) {
    writer.edit(|draft| {
        let held = draft.stored().credentials_of_person(person);
        let links = held.filter(|held| matches!(held.grant, Grant::SignInLink { .. }));
        links.for_each(|link| draft.delete_credential(&link.id));
    });
}
