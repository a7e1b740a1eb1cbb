//! Taking an approval to its end: expiring it or making its one call, then announcing the outcome.

use viewshed_core::Id;
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Operator, Result};
use viewshed_store::Json;
use viewshed_store::agents::approvals::{self, Approval, State};
use viewshed_store::agents::deliveries::{self, Source};
use viewshed_store::agents::work;

use crate::apps::client::{Outcome, Target};
use crate::chat::events;
use crate::chat::events::Event;
use crate::runs::approvals::{callable, move_to};
use crate::runs::authority::Authority;
use crate::runs::work::{Cause, LEASE, enqueue, leased};

const INTERRUPTED: &str = "Viewshed stopped while the call was being made";

pub(crate) async fn advance(operator: &Operator, id: &Id) -> Result<()> {
    let writer = operator.write().await?;
    let row = approvals::get(writer.db(), writer.org(), id).await?;
    let Some(mut row) = row.filter(|row| row.due_at.is_some_and(|at| at <= writer.now())) else {
        return Ok(());
    };
    match row.state {
        State::Pending => move_to(&writer, &mut row, State::Expired),
        // Its lease ran out. The app may have acted, so it is not called again.
        State::Approved if row.started => {
            settle(&writer, &mut row, Outcome::without_result(State::Unknown, INTERRUPTED));
        }
        State::Approved => match callable(operator, writer.db(), &row).await? {
            Some(app) => {
                let target = Target::of(operator.service(), operator.org(), &app).await?;
                return call(operator, writer, row, target).await;
            }
            None => move_to(&writer, &mut row, State::Cancelled),
        },
        _ => {}
    }
    announce(operator, &writer, row).await?;
    writer.commit().await
}

async fn call(
    operator: &Operator,
    writer: Writer,
    mut row: Approval,
    target: Target,
) -> Result<()> {
    let arguments = row.arguments()?;
    (row.started, row.due_at) = (true, Some(writer.now() + LEASE));
    approvals::put(writer.db(), writer.org(), &row).await?;
    writer.commit().await?;

    let lease =
        |until| work::lease_approval(operator.service().store(), operator.org(), &row.id, until);
    let outcome = leased(operator.service(), lease, target.call(&row.tool, arguments)).await;
    let outcome = outcome.unwrap_or_else(|| Outcome::without_result(State::Unknown, INTERRUPTED));

    let writer = operator.write().await?;
    let stored = approvals::get(writer.db(), writer.org(), &row.id).await?;
    // The audit trail gets the outcome even if the row has gone, or was given up as unknown.
    settle(&writer, &mut row, outcome);
    if stored.is_some_and(|stored| stored.state == State::Approved) {
        announce(operator, &writer, row).await?;
    }
    writer.commit().await
}

fn settle(writer: &Writer, row: &mut Approval, outcome: Outcome) {
    (row.result, row.error) = (outcome.result.map(Json), outcome.error);
    move_to(writer, row, outcome.state);
}

/// Saves an action that has ended, and tells its person and, if it may still be told, its agent.
async fn announce(operator: &Operator, writer: &Writer, mut row: Approval) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    row.due_at = None;
    approvals::put(db, org, &row).await?;
    let event = Event::ApprovalResolved { approval_id: row.id.clone() };
    events::to_person(writer, &row.conversation, &row.person, event).await?;

    let Some(parent) = deliveries::get(db, org, &row.delivery).await? else { return Ok(()) };
    let Some(Authority { delivery: parent, agent, .. }) =
        Authority::of(operator, db, parent).await?
    else {
        return Ok(());
    };
    let mut sources = parent.sources;
    sources.extend(row.result.is_some().then(|| Source::Resource(row.app.clone())));
    let cause = Cause {
        conversation: &row.conversation,
        person: &row.person,
        message: &parent.message,
        approval: Some(&row.id),
    };
    enqueue(writer, &agent, cause, sources).await.map(drop)
}
