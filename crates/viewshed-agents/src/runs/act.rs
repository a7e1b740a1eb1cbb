//! Taking an approval to its end: expiring it or making its one call, then announcing the outcome.

use std::time::Duration;

use viewshed_core::Id;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Next};
use viewshed_kernel::{Operator, Result};
use viewshed_knowledge::statements::NewStatement;
use viewshed_store::Db;
use viewshed_store::agents::approvals::{self, Approval, State};
use viewshed_store::agents::apps::{App, connections};
use viewshed_store::agents::{client_calls, conversations, sources};

use super::approvals::{TIME_TO_DECIDE, move_to};
use super::authority::{Authority, reads_all};
use super::calls::memories;
use super::permits::{Permit, permit};
use super::queue::{ACTION, Cause, enqueue};
use super::waiting::{self, Change, sources_of};
use crate::Scope;
use crate::apps::accounts::is_connected;
use crate::apps::client::{self, Outcome, Session, Unopened};
use crate::chat::events::{self, Event, Recipients};

const INTERRUPTED: &str = "Viewshed stopped while the call was being made";
const NOT_MADE: &str = "Viewshed could not make the call";
/// Tries in a row that end in an error of our own, before the app is called.
const MAX_BREAKDOWNS: i64 = 5;
/// How soon to try again for someone who connected while their old connection was being refused.
const SECOND_LOOK: Duration = Duration::from_secs(2);

/// A session, with the app as it was when that was opened.
type Opened = (App, Result<Session, Unopened>);

async fn hold(operator: &Operator, approval: &Id) -> Result<SharedWriter> {
    operator.write_shared(&[approvals::hold(operator.org(), approval)]).await
}

/// The delivery's authority, if it can still read all that the action was made from.
async fn authority_of(operator: &Operator, db: &Db, row: &Approval) -> Result<Option<Authority>> {
    let found = Authority::load(operator, db, &row.delivery).await?;
    Ok(found.filter(|it| reads_all(&operator.index(), &row.person, &it.delivery().sources)))
}

async fn may_remember(operator: &Operator, db: &Db, row: &Approval) -> Result<Option<Authority>> {
    Ok(authority_of(operator, db, row).await?.filter(|it| it.has(Scope::MemoryWrite)))
}

/// The app to call, if all that allowed the request still allows it.
async fn callable(operator: &Operator, db: &Db, row: &Approval) -> Result<Option<(App, Permit)>> {
    let Some(authority) = authority_of(operator, db, row).await? else { return Ok(None) };
    Ok(match permit(operator, db, &authority, (&row.app, &row.tool)).await? {
        (Permit::Absent | Permit::Off | Permit::Refused, _) => None,
        (permit, app) => app.map(|app| (app, permit)),
    })
}

pub(super) async fn may_be_made(operator: &Operator, db: &Db, row: &Approval) -> Result<bool> {
    if row.is_memory {
        return Ok(may_remember(operator, db, row).await?.is_some());
    }
    Ok(callable(operator, db, row).await?.is_some())
}

pub(crate) async fn advance(operator: Operator, job: Job) -> Result<Next> {
    let (db, org, mut opened) = (operator.db(), operator.org(), None);
    let is_due = |row: &Approval| {
        row.state == State::Approved && !row.started && job.failures() < MAX_BREAKDOWNS
    };
    // Connecting can take seconds, so it comes before the check that counts.
    let mut remembering = None;
    let Some(found) = approvals::get(db, org, job.id()).await? else { return Ok(Next::Done) };
    let holds = [connections::hold(org, &found.app, &found.person), approvals::hold(org, job.id())];
    match Some(found).filter(is_due) {
        Some(row) if row.is_memory => remembering = may_remember(&operator, db, &row).await?,
        Some(row) => {
            if let Some((app, _)) = callable(&operator, db, &row).await? {
                let session = client::open(&operator, &app, &row.person).await?;
                opened = Some((app, session));
            }
        }
        None => {}
    }

    let writer = match &remembering {
        Some(authority) => memories::hold(&operator, authority).await?,
        None => operator.write_shared(&holds).await?,
    };
    let row = approvals::get(writer.db(), org, job.id()).await?;
    let is_ours = job.is_held(writer.db()).await?;
    let Some(mut row) = row.filter(|_| is_ours) else { return Ok(Next::Done) };
    match row.state {
        State::Pending if row.expires_at > writer.now() => return Ok(Next::At(row.expires_at)),
        State::Pending => move_to(&writer, &mut row, State::Expired),
        // An earlier run was cut short. The app may have acted, so it is not called again.
        State::Approved if row.started => {
            settle(&writer, &mut row, Outcome::without_result(State::Unknown, INTERRUPTED));
        }
        State::Approved if !is_due(&row) => {
            settle(&writer, &mut row, Outcome::without_result(State::Failed, NOT_MADE));
        }
        State::Approved if row.is_memory => match may_remember(&operator, writer.db(), &row).await?
        {
            Some(_) if remembering.is_none() => return Ok(Next::At(writer.now())),
            Some(authority) => remember(&writer, &authority, &mut row).await?,
            None => move_to(&writer, &mut row, State::Cancelled),
        },
        State::Approved => match callable(&operator, writer.db(), &row).await? {
            Some((app, permit)) => return proceed(writer, row, (app, permit), opened).await,
            None => move_to(&writer, &mut row, State::Cancelled),
        },
        _ => {}
    }
    end(writer, &row).await
}

async fn remember(writer: &SharedWriter, authority: &Authority, row: &mut Approval) -> Result<()> {
    let text = row.arguments()?.get("text").and_then(|text| text.as_str()).map(Into::into);
    let statement = NewStatement { text: text.unwrap_or_default(), ..NewStatement::default() };
    memories::write(writer, authority, statement).await?;
    move_to(writer, row, State::Succeeded);
    Ok(())
}

/// Makes an approved call, unless it turns out to need its person after all.
async fn proceed(
    writer: SharedWriter,
    mut row: Approval,
    (app, permit): (App, Permit),
    opened: Option<Opened>,
) -> Result<Next> {
    if row.automatic && permit != Permit::Unasked {
        (row.automatic, row.offers_unasked) = (false, permit == Permit::AsksByChoice);
        move_to(&writer, &mut row, State::Pending);
        return ask(writer, row).await;
    }
    if !is_connected(writer.db(), writer.org(), &app, &row.person).await? {
        if !row.awaits_connection {
            row.awaits_connection = true;
            return ask(writer, row).await;
        }
        if row.expires_at > writer.now() {
            return Ok(Next::At(row.expires_at));
        }
        move_to(&writer, &mut row, State::Expired);
        return end(writer, &row).await;
    }
    let is_same = |(was, _): &Opened| was.epoch == app.epoch;
    let session = match opened.filter(is_same).map(|(_, session)| session) {
        Some(Ok(session)) => session,
        Some(Err(Unopened::Failed(cause))) => {
            settle(&writer, &mut row, Outcome::without_result(State::Failed, cause));
            return end(writer, &row).await;
        }
        Some(Err(Unopened::NotConnected)) => return Ok(Next::At(writer.now() + SECOND_LOOK)),
        None => return Ok(Next::At(writer.now())),
    };

    let (operator, arguments) = (writer.operator().clone(), row.arguments()?);
    let was_waiting = std::mem::take(&mut row.awaits_connection);
    (row.started, row.own_account) = (true, app.is_personal());
    if was_waiting {
        waiting::save(&writer, &row, Change::Decided).await?;
    } else {
        approvals::put(writer.db(), writer.org(), &row).await?;
    }
    writer.commit().await?;
    let outcome = session.call(&row.tool, arguments).await;

    let writer = hold(&operator, &row.id).await?;
    let stored = approvals::get(writer.db(), writer.org(), &row.id).await?;
    // The audit trail gets the outcome even if the row has gone, or was given up as unknown.
    settle(&writer, &mut row, outcome);
    if stored.is_some_and(|stored| stored.state == State::Approved) {
        return end(writer, &row).await;
    }
    writer.commit().await.map(|()| Next::Done)
}

async fn ask(writer: SharedWriter, mut row: Approval) -> Result<Next> {
    row.expires_at = writer.now() + TIME_TO_DECIDE;
    client_calls::list(writer.db(), writer.org(), &row.conversation).await?;
    waiting::save(&writer, &row, Change::Other).await?;
    if let Some(conversation) =
        conversations::get(writer.db(), writer.org(), &row.conversation).await?
    {
        let event = Event::ApprovalRequested { approval_id: row.id.clone() };
        events::announce(&writer, Recipients::of(&conversation).only(&row.person), [event]).await?;
    }
    writer.commit().await.map(|()| Next::At(row.expires_at))
}

fn settle(writer: &SharedWriter, row: &mut Approval, outcome: Outcome) {
    (row.result, row.error) = (outcome.result, outcome.error);
    move_to(writer, row, outcome.state);
}

async fn end(writer: SharedWriter, row: &Approval) -> Result<Next> {
    conclude(&writer, row, Change::Other).await?;
    writer.commit().await.map(|()| Next::Unscheduled)
}

/// Saves an action that has ended, and tells its person and, if it may still be told, its agent.
pub(super) async fn conclude(writer: &SharedWriter, row: &Approval, change: Change) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let to = conversations::addressed(db, org, &row.conversation).await?;
    let mut parent = None;
    if to.as_ref().is_some_and(|to| to.terms.relay.url().is_some()) {
        parent = Authority::load(writer.operator(), db, &row.delivery).await?;
    }
    waiting::save(writer, row, change).await?;
    writer.unschedule(&ACTION, std::slice::from_ref(&row.id)).await?;
    let Some(to) = to else { return Ok(()) };
    let event = Event::ApprovalResolved { approval_id: row.id.clone() };
    events::announce(writer, Recipients::of(&to.conversation).only(&row.person), [event]).await?;

    // A run goes on in the same delivery. A webhook agent gets a new one.
    let Some(parent) = parent.map(|authority| authority.standing.delivery) else { return Ok(()) };
    let cause = Cause { person: &row.person, message: &parent.message, approval: Some(&row.id) };
    let delivery = enqueue(writer, &to, cause).await?;
    let answered = sources_of(row).into_iter().filter(|_| row.result.is_some());
    let inherited = parent.sources.into_iter().chain(answered).map(|it| (it, None)).collect();
    Ok(sources::add(db, org, &delivery.id, writer.revision(), &inherited).await?)
}
