//! The two jobs that mail links. Each reaches the mail server first, and only then checks who may
//! have a link and makes it, so an outage leaves no links about.

use std::time::Duration;

use anyhow::{Context, anyhow};
use futures_util::FutureExt;
use viewshed_core::{Grant, Id, Person, Timestamp};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Operator, Result};
use viewshed_store::invitations::{self, Invitation, State};
use viewshed_store::{Db, Transaction, Word, credentials, jobs};

use super::smtp::{Session, Unsent};
use super::{Letter, Mail, switch};
use crate::credentials::links::{self, LinkKind};

/// One for each person who asked, so that none waits behind invitations.
pub static LINKS: Kind = Kind {
    name: "mail.link",
    places: 4,
    places_per_lane: 2,
    run: |operator, job| send_link(operator, job).boxed(),
};

/// One for each organisation, which works through its queue on one connection.
pub static INVITATIONS: Kind = Kind {
    name: "mail.invitations",
    places: 2,
    places_per_lane: 1,
    run: |operator, _| send_invitations(operator).boxed(),
};

/// About half an hour's worth. After that, whoever asked is no longer waiting.
const MOST_FAILURES: i64 = 11;
const MAILS_A_CONNECTION: usize = 50;
/// An invitation that is put off waits as long again as it has waited, within these.
const SHORTEST_WAIT: Duration = Duration::from_mins(1);
const LONGEST_WAIT: Duration = Duration::from_hours(1);

/// A link would let someone whose groups come from claims in with those unknown.
pub(crate) async fn may_receive(operator: &Operator, db: &Db, person: &Person) -> Result<bool> {
    Ok(person.is_active()
        && person.claims_expire_at.is_none()
        && switch::allows(operator, db).await?)
}

/// Whether they may receive a link, and were invited or have signed in before.
pub(super) async fn may_ask(operator: &Operator, db: &Db, person: &Person) -> Result<bool> {
    let (org, id) = (operator.org(), &person.id);
    let holds_link = (operator.index().credentials_of_person(id))
        .any(|held| matches!(held.grant, Grant::SignInLink { .. }));
    Ok(may_receive(operator, db, person).await?
        && (holds_link
            || credentials::has_signed_in(db, org, id).await?
            || invitations::get(db, org, id).await?.is_some()))
}

fn mail_of(operator: &Operator) -> Result<&Mail> {
    Ok(Mail::of(operator.service()).context("this node has no mail server")?)
}

async fn send_link(operator: Operator, job: Job) -> Result<Next> {
    if job.failures() >= MOST_FAILURES {
        tracing::error!(person = %job.id(), "a sign-in link could not be mailed, and is given up");
        return Ok(Next::Done);
    }
    let mut session = mail_of(&operator)?.smtp.open().await?;
    let writer = operator.write().await?;
    let Some(person) = writer.index().person(job.id()).cloned() else { return Ok(Next::Done) };
    if !may_ask(&operator, writer.db(), &person).await? {
        return Ok(Next::Done);
    }
    match deliver(writer, &mut session, &person, LinkKind::Asked).await? {
        Ok(_) => session.close().await,
        Err(Unsent { cause, is_final: false }) => return Err(anyhow!(cause).into()),
        Err(Unsent { cause, .. }) => {
            tracing::error!(person = %person.id, cause, "the mail server refused a sign-in link");
        }
    }
    Ok(Next::Done)
}

async fn send_invitations(operator: Operator) -> Result<Next> {
    let (store, org) = (operator.service().store(), operator.org());
    let (mut open, mut handled) = (None, 0);
    let next = loop {
        let Some(invitation) = invitations::next(store.db(), org).await? else { break Next::Done };
        let due_at = invitation.due_at.unwrap_or_default();
        if due_at > Timestamp::now() || handled == MAILS_A_CONNECTION {
            break Next::At(due_at.max(Timestamp::now()));
        }
        let mut session = match open.take() {
            Some(session) => session,
            None => connect(&operator).await?,
        };
        let outcome = send_invitation(&operator, &mut session, invitation).await?;
        open = outcome.error.is_none().then_some(session);
        invitations::update(store, org, outcome).await?;
        handled += 1;
    };
    if let Some(session) = open {
        session.close().await;
    }
    Ok(next)
}

async fn connect(operator: &Operator) -> Result<Session<'_>> {
    let opened = mail_of(operator)?.smtp.open().await;
    if let Err(error) = &opened {
        let (store, cause) = (operator.service().store(), error.to_string());
        invitations::note_outage(store, operator.org(), &cause).await?;
    }
    Ok(opened?)
}

/// Returns the invitation as it stands afterwards.
async fn send_invitation(
    operator: &Operator,
    session: &mut Session<'_>,
    invitation: Invitation,
) -> Result<Invitation> {
    let Invitation { person: id, invited_at, .. } = invitation;
    let ended = |state| Invitation::new(id.clone(), state, invited_at);
    let writer = operator.write().await?;
    let (db, org) = (writer.db(), operator.org());
    let Some(person) = writer.index().person(&id).cloned() else {
        return Ok(ended(State::Cancelled));
    };
    // An admin may have made them a link by hand meanwhile, which must go on working.
    let stands =
        invitations::get(db, org, &id).await?.is_some_and(|now| now.invited_at == invited_at);
    if !stands
        || credentials::has_signed_in(db, org, &id).await?
        || !may_receive(operator, db, &person).await?
    {
        return Ok(ended(State::Cancelled));
    }
    Ok(match deliver(writer, session, &person, LinkKind::MailedInvitation).await? {
        Ok(link) => Invitation { link: Some(link), ..ended(State::Sent) },
        Err(Unsent { cause, is_final: true }) => {
            Invitation { error: Some(cause), ..ended(State::Failed) }
        }
        Err(Unsent { cause, .. }) => {
            let now = Timestamp::now();
            let due_at = Some(now + now.since(invited_at).clamp(SHORTEST_WAIT, LONGEST_WAIT));
            let (state, error) = (Word(State::Queued), Some(cause));
            Invitation { person: id, invited_at, state, link: None, error, due_at }
        }
    })
}

/// Makes a link and mails it, with no lock held meanwhile. One that did not go is ended.
async fn deliver(
    writer: Writer,
    session: &mut Session<'_>,
    person: &Person,
    kind: LinkKind,
) -> Result<Result<Id, Unsent>> {
    let operator = writer.operator().clone();
    let (id, link) = links::draft_link(&writer, person, kind)?;
    writer.commit().await?;
    let words = (mail_of(&operator)?.wording)(&Letter {
        is_invitation: kind == LinkKind::MailedInvitation,
        locale: &person.locale,
        name: &person.name,
        org: operator.org_slug(),
        link: &link.url,
        sign_in_page: operator.service().link("/sign-in"),
    });
    let sent = session.send(&person.email, words).await;
    if sent.is_err() {
        let writer = operator.write().await?;
        writer.edit(|draft| draft.delete_credential(&id));
        writer.commit().await?;
    }
    Ok(sent.map(|()| id))
}

/// What was waiting may have gone out since the backup was taken.
pub async fn on_restore(transaction: &Transaction, org: &Id) -> Result<()> {
    for kind in [&LINKS, &INVITATIONS] {
        jobs::remove_kind(transaction, org, kind.name).await?;
    }
    Ok(invitations::cancel_queued(transaction, org).await?)
}
