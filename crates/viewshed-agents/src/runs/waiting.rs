//! A run that waits for its actions is only rows. Whatever changes one of them looks at the run.

use viewshed_core::Id;
use viewshed_kernel::Result;
use viewshed_kernel::access::SharedWriter;
use viewshed_store::agents::approvals::{self, Approval, State};
use viewshed_store::agents::deliveries::{self, Status};
use viewshed_store::agents::sources::Source;
use viewshed_store::agents::standing::{self, Standing};
use viewshed_store::agents::steps::StepState;

use super::deliver::LIFE;
use super::queue::{self, ACTION, PLAY};

pub(crate) fn step_state(row: &Approval) -> StepState {
    match row.state {
        _ if row.needs_person() => StepState::Waiting,
        State::Pending | State::Approved => StepState::Running,
        State::Succeeded => StepState::Done,
        State::Failed => StepState::Failed,
        State::Denied => StepState::Denied,
        State::Expired => StepState::Expired,
        State::Cancelled => StepState::Cancelled,
        State::Unknown => StepState::Unknown,
    }
}

/// What an agent draws on once it is given the result or error of this action.
pub(crate) fn sources_of(row: &Approval) -> Vec<Source> {
    let has_answer = !row.is_memory && (row.result.is_some() || row.error.is_some());
    let app = has_answer.then(|| Source::Resource(row.app.clone()));
    let account = (has_answer && row.own_account).then(|| Source::Account(row.person.clone()));
    app.into_iter().chain(account).collect()
}

#[derive(PartialEq)]
pub(crate) enum Change {
    /// By its person, which gives a run another hour.
    Decided,
    Other,
}

/// Saves an action that has changed, with its step. Its run goes on if it was the last to end.
pub(crate) async fn save(writer: &SharedWriter, row: &Approval, change: Change) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let found = standing::get(db, org, &row.delivery).await?;
    let mut others = approvals::of_delivery(db, org, &row.delivery).await?;
    approvals::put(db, org, row).await?;
    let Some(mut standing) = found else { return Ok(()) };
    let Standing { delivery, terms, .. } = &mut standing;
    let step = delivery.steps.iter_mut().find(|step| step.approval.as_ref() == Some(&row.id));
    let Some(step) = step else { return Ok(()) };
    step.state = step_state(row);
    let is_run = terms.relay.model().is_some()
        && matches!(delivery.status, Status::Queued | Status::Delivered);
    if is_run && change == Change::Decided {
        delivery.expires_at = Some(writer.now() + LIFE);
    }
    deliveries::save(db, org, delivery).await?;
    if !is_run {
        return Ok(());
    }
    others.retain(|other| other.id != row.id && other.state.is_open());
    if row.needs_person() && delivery.status == Status::Queued {
        return queue::finish(writer, &standing, Status::Delivered).await;
    }
    if others.is_empty() && !row.state.is_open() {
        deliveries::set_status(db, org, &delivery.id, Status::Queued).await?;
        writer.schedule(&PLAY, &delivery.id, &delivery.agent, writer.now()).await?;
    }
    queue::announce_update(writer, &standing).await
}

/// Lets the actions go on that were waiting for this person's account.
pub(crate) async fn on_connected(writer: &SharedWriter, app: &Id, person: &Id) -> Result<()> {
    for row in approvals::mark_connected(writer.db(), writer.org(), app, person).await? {
        writer.schedule(&ACTION, &row.id, &row.agent, writer.now()).await?;
    }
    Ok(())
}
