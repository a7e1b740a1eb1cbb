//! Stopping an answer.

use viewshed_core::{Id, Refusal};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Caller, Error, Result};
use viewshed_store::agents::approvals::{self, State};
use viewshed_store::agents::deliveries::Status;
use viewshed_store::agents::messages::Ending;
use viewshed_store::agents::standing;

use super::conversations::{hold, may_read};
use super::drafts;
use super::messages::{self, Message};
use crate::relays::play::citations;
use crate::runs::approvals::move_to;
use crate::runs::calls::{self, Answer};
use crate::runs::queue::ACTION;

/// Ends the delivery of the caller's message, and cancels the actions that have not begun. What
/// had been written becomes its reply.
pub async fn stop(caller: &Caller, id: &str) -> Result<Message> {
    let question = messages::find(caller, caller.db(), id).await?;
    if question.author.as_ref() != Some(caller.person()) {
        return Err(Refusal::forbidden("only whoever sent a message can stop its answer").into());
    }
    let writer = hold(caller, &question.conversation).await?;
    let (db, org) = (writer.db(), writer.org());
    let found = standing::get(db, org, &question.delivery).await?;
    let found = found.filter(|it| may_read(caller, &it.members, &it.delivery.agent));
    let standing = found.ok_or(Error::NotFound)?;
    let delivery = standing.delivery.clone();
    match delivery.status {
        Status::Queued | Status::Delivered => {}
        Status::Answered => {
            return Err(Refusal::conflict("already_answered", "the answer has already come").into());
        }
        Status::Failed | Status::Cancelled => {
            writer.commit().await?;
            return messages::get(caller, id).await;
        }
    }
    cancel_actions(&writer, &delivery.id).await?;
    let (text, citable) = drafts::so_far(&writer, &delivery).await?;
    let (text, citations) = citations::resolve(text.trim(), &citable);
    let answer = Answer {
        text,
        citations,
        ending: Some(Ending::Stopped),
        links: standing.terms.relay.model().map(|_| Vec::new()),
        ..Answer::default()
    };
    calls::post(&writer, &standing, answer).await?;
    let operator = writer.operator().clone();
    writer.commit().await?;
    drafts::interrupt(&operator, &delivery.id);
    messages::get(caller, id).await
}

/// Those whose call has not begun.
pub(super) async fn cancel_actions(writer: &SharedWriter, delivery: &Id) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    for mut row in approvals::of_delivery(db, org, delivery).await? {
        if row.state.is_open() && !row.started {
            move_to(writer, &mut row, State::Cancelled);
            approvals::put(db, org, &row).await?;
            writer.schedule(&ACTION, &row.id, &row.agent, writer.now()).await?;
        }
    }
    Ok(())
}
