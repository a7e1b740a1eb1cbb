//! Taking an approval to its end: expiring it or making its one call, then announcing the outcome.

use viewshed_core::Id;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Next};
use viewshed_kernel::{Operator, Result};
use viewshed_store::agents::approvals::{self, Approval, State};
use viewshed_store::agents::apps::App;
use viewshed_store::agents::conversations;
use viewshed_store::agents::sources::{self, Source};

use super::approvals::{callable, move_to};
use super::authority::Authority;
use super::queue::{ACTION, Cause, enqueue};
use crate::apps::client::{self, Outcome, Unopened};
use crate::chat::events::{self, Event, Recipients};

const INTERRUPTED: &str = "Viewshed stopped while the call was being made";
const NOT_MADE: &str = "Viewshed could not make the call";
const NOT_CONNECTED: &str = "your account at the app is not connected";
/// Tries in a row that end in an error of our own, before the app is called.
const MAX_BREAKDOWNS: i64 = 5;

async fn hold(operator: &Operator, approval: &Id) -> Result<SharedWriter> {
    operator.write_shared(&[approvals::hold(operator.org(), approval)]).await
}

pub(crate) async fn advance(operator: Operator, job: Job) -> Result<Next> {
    let writer = hold(&operator, job.id()).await?;
    let row = approvals::get(writer.db(), writer.org(), job.id()).await?;
    let is_ours = job.is_held(writer.db()).await?;
    let Some(mut row) = row.filter(|_| is_ours) else { return Ok(Next::Done) };
    match row.state {
        State::Pending if row.expires_at > writer.now() => return Ok(Next::At(row.expires_at)),
        State::Pending => move_to(&writer, &mut row, State::Expired),
        // An earlier run was cut short. The app may have acted, so it is not called again.
        State::Approved if row.started => {
            settle(&writer, &mut row, Outcome::without_result(State::Unknown, INTERRUPTED));
        }
        State::Approved if job.failures() >= MAX_BREAKDOWNS => {
            settle(&writer, &mut row, Outcome::without_result(State::Failed, NOT_MADE));
        }
        State::Approved => match callable(&operator, writer.db(), &row).await? {
            Some(app) => return call(&operator, writer, row, &app).await,
            None => move_to(&writer, &mut row, State::Cancelled),
        },
        _ => {}
    }
    announce(&writer, row).await?;
    writer.commit().await.map(|()| Next::Unscheduled)
}

async fn call(
    operator: &Operator,
    writer: SharedWriter,
    mut row: Approval,
    opened: &App,
) -> Result<Next> {
    let arguments = row.arguments()?;
    row.started = true;
    approvals::put(writer.db(), writer.org(), &row).await?;
    writer.commit().await?;

    // Connecting can take seconds, in which access may be lost.
    let objection = || async {
        let app = async {
            operator.refresh().await?;
            callable(operator, operator.db(), &row).await
        };
        match app.await {
            Ok(Some(app)) if app.epoch == opened.epoch => None,
            Ok(_) => Some(Outcome { state: State::Cancelled, result: None, error: None }),
            Err(_) => Some(Outcome::without_result(State::Failed, NOT_MADE)),
        }
    };
    let outcome = match client::open(operator, opened, &row.person).await {
        Ok(Ok(session)) => match objection().await {
            Some(outcome) => outcome,
            None => session.call(&row.tool, arguments).await,
        },
        Ok(Err(Unopened::NotConnected)) => Outcome::without_result(State::Failed, NOT_CONNECTED),
        Ok(Err(Unopened::Failed(cause))) => Outcome::without_result(State::Failed, cause),
        Err(_) => Outcome::without_result(State::Failed, NOT_MADE),
    };

    let writer = hold(operator, &row.id).await?;
    let stored = approvals::get(writer.db(), writer.org(), &row.id).await?;
    // The audit trail gets the outcome even if the row has gone, or was given up as unknown.
    settle(&writer, &mut row, outcome);
    if stored.is_some_and(|stored| stored.state == State::Approved) {
        announce(&writer, row).await?;
    }
    writer.commit().await.map(|()| Next::Done)
}

fn settle(writer: &SharedWriter, row: &mut Approval, outcome: Outcome) {
    (row.result, row.error) = (outcome.result, outcome.error);
    move_to(writer, row, outcome.state);
}

/// Saves an action that has ended, and tells its person and, if it may still be told, its agent.
async fn announce(writer: &SharedWriter, row: Approval) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let to = conversations::addressed(db, org, &row.conversation).await?;
    let parent = Authority::load(writer.operator(), db, &row.delivery).await?;
    approvals::put(db, org, &row).await?;
    writer.unschedule(&ACTION, std::slice::from_ref(&row.id)).await?;
    let Some(to) = to else { return Ok(()) };
    let event = Event::ApprovalResolved { approval_id: row.id.clone() };
    events::announce(writer, Recipients::of(&to.conversation).only(&row.person), [event]).await?;

    let Some(parent) = parent.map(|authority| authority.standing.delivery) else { return Ok(()) };
    let cause = Cause { person: &row.person, message: &parent.message, approval: Some(&row.id) };
    let delivery = enqueue(writer, &to, cause).await?;
    let app = row.result.is_some().then(|| Source::Resource(row.app.clone()));
    let inherited = parent.sources.into_iter().chain(app).map(|source| (source, None)).collect();
    Ok(sources::add(db, org, &delivery.id, writer.revision(), &inherited).await?)
}
