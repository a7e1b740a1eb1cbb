//! Sign-in links, and the sessions that they start. No password is ever stored.

use std::time::Duration;

use serde::Serialize;
use utoipa::ToSchema;
use viewshed_core::{Capability, Grant, Id, Person, Refusal, Timestamp};
use viewshed_store::credentials;

use super::secret;
use crate::access::Writer;
use crate::{Caller, Error, Operator, Result, Service};

pub const SESSION_LIFE: Duration = Duration::from_hours(14 * 24);
const LINK_LIFE: Duration = Duration::from_hours(1);
const INVITATION_LIFE: Duration = Duration::from_hours(7 * 24);
/// Past this many, a person's oldest session ends.
const MAX_SESSIONS: usize = 50;

/// A link that signs one person in, once.
#[derive(Debug, Serialize, ToSchema)]
pub struct SignInLink {
    pub url: String,
    pub expires_at: Timestamp,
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
    issue_link(writer, &person, LINK_LIFE).await
}

/// A link for someone who has never signed in. Nobody can get one for any other account.
pub async fn invite(caller: &Caller, person: &str) -> Result<SignInLink> {
    let writer = caller.write().await?;
    let person = writer.index().person(person).cloned().ok_or(Error::NotFound)?;
    caller.require(Capability::SettingsManage, "inviting someone")?;
    if !caller.is_in_person() {
        return Err(Refusal::forbidden("a service key cannot make a sign-in link").into());
    }
    if person.claims_expire_at.is_some() {
        let detail = "groups come from sign-in claims, so they must use single sign-on";
        return Err(Refusal::conflict("single_sign_on_required", detail).into());
    }
    if credentials::has_signed_in(writer.db(), caller.org(), &person.id).await? {
        let detail =
            "they have signed in before, so only `viewshed sign-in-link` can make them a link";
        return Err(Refusal::conflict("already_signed_in", detail).into());
    }
    issue_link(writer, &person, INVITATION_LIFE).await
}

/// Looks at a link without spending it.
pub async fn peek(service: &Service, link_secret: &str) -> Result<LinkHolder> {
    let (operator, person) = identify_link(service, link_secret).await?;
    let Person { name, email, locale, .. } =
        operator.index().person(&person).cloned().ok_or(Error::Unauthenticated)?;
    Ok(LinkHolder { org: operator.org_slug().into(), name, email, locale })
}

/// Spends a link, and returns the new session's secret.
pub async fn redeem(service: &Service, link_secret: &str) -> Result<String> {
    let (operator, person) = identify_link(service, link_secret).await?;
    let caller = operator.acting_as(&person)?;
    let writer = caller.write().await?;
    // A link is the way back after single sign-on breaks, so old claims get a short reprieve.
    let (mut record, reprieve) = (caller.record()?, writer.now() + LINK_LIFE);
    if record.claims_expire_at.is_some_and(|end| end < reprieve) {
        record.claims_expire_at = Some(reprieve);
        writer.edit(|draft| draft.put_person(record))?;
    }
    let session = begin(&writer, &person).await?;
    writer.commit().await?;
    Ok(session)
}

/// Starts a session for anyone, with no proof of who they are. Only the demo does this.
pub async fn begin_by_command(operator: &Operator, person: &str) -> Result<String> {
    let caller = operator.clone().acting_as(person)?;
    let writer = caller.write().await?;
    let session = begin(&writer, caller.person()).await?;
    writer.commit().await?;
    Ok(session)
}

/// Ends the session that the caller came with.
pub async fn end(caller: &Caller) -> Result<()> {
    let writer = caller.write().await?;
    let own = caller.credential().and_then(|id| writer.index().credential(id).cloned());
    let session =
        own.filter(|own| matches!(own.grant, Grant::Session { .. })).ok_or(Error::NotFound)?;
    writer.edit(|draft| draft.delete_credential(&session.id));
    writer.commit().await
}

/// Drafts a session for an active person, and returns its secret.
pub(crate) async fn begin(writer: &Writer, person: &Id) -> Result<String> {
    let grant = Grant::Session { person: person.clone() };
    let (session, secret) =
        secret::mint(writer.org(), "Session", grant, Some(writer.now() + SESSION_LIFE));
    writer.edit(|draft| {
        let held = draft.stored().credentials_of_person(person);
        let mut sessions: Vec<_> =
            held.filter(|held| matches!(held.grant, Grant::Session { .. })).collect();
        sessions.sort_by_key(|session| std::cmp::Reverse(session.created_at));
        sessions
            .iter()
            .skip(MAX_SESSIONS - 1)
            .for_each(|oldest| draft.delete_credential(&oldest.id));
        draft.put_credential(session);
    });
    note_sign_in(writer, person).await?;
    Ok(secret)
}

/// From now on no invitation opens this account: its unspent links end, and no new one is made.
pub(crate) async fn note_sign_in(writer: &Writer, person: &Id) -> Result<()> {
    end_links(writer, person);
    Ok(credentials::note_sign_in(writer.db(), writer.org(), person, writer.now()).await?)
}

async fn identify_link(service: &Service, secret: &str) -> Result<(Operator, Id)> {
    let holder = |grant: &Grant| {
        grant.person().filter(|_| matches!(grant, Grant::SignInLink { .. })).cloned()
    };
    service.identify(secret, holder).await
}

async fn issue_link(writer: Writer, person: &Person, life: Duration) -> Result<SignInLink> {
    if !person.is_active() {
        return Err(Refusal::conflict("person_inactive", "they are suspended or disabled").into());
    }
    let (grant, expires_at) =
        (Grant::SignInLink { person: person.id.clone() }, writer.now() + life);
    let (link, secret) = secret::mint(writer.org(), "Sign-in link", grant, Some(expires_at));
    end_links(&writer, &person.id);
    writer.edit(|draft| draft.put_credential(link));
    let url = writer.service().link(&format!("/sign-in/link?token={secret}"));
    writer.commit().await?;
    Ok(SignInLink { url, expires_at })
}

fn end_links(writer: &Writer, person: &Id) {
    writer.edit(|draft| {
        let held = draft.stored().credentials_of_person(person);
        let links = held.filter(|held| matches!(held.grant, Grant::SignInLink { .. }));
        links.for_each(|link| draft.delete_credential(&link.id));
    });
}
