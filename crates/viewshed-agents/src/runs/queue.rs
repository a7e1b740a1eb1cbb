//! Putting deliveries on the queue and taking them off it, within someone's transaction.

use itertools::Itertools;
use viewshed_core::Id;
use viewshed_kernel::Result;
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_store::agents::deliveries::{self, Delivery, Sources, Status};
use viewshed_store::agents::manifests::Agent;
use viewshed_store::agents::work::{self, Of};

use crate::Agents;
use crate::chat::events;
use crate::chat::events::Event;
use crate::runs::approvals;

/// A person's message, or the end of an action that was asked for in answer to it.
pub(crate) struct Cause<'a> {
    pub conversation: &'a Id,
    pub person: &'a Id,
    pub message: &'a Id,
    pub approval: Option<&'a Id>,
}

pub(crate) fn wake_after(writer: &Writer) {
    let service = writer.service().clone();
    writer.after_commit(move || service.subject::<Agents>().wake.notify_one());
}

pub(crate) async fn enqueue(
    writer: &Writer,
    agent: &Agent,
    cause: Cause<'_>,
    sources: Sources,
) -> Result<Delivery> {
    let delivery = Delivery {
        id: Id::random("dlv"),
        agent: agent.id.clone(),
        epoch: agent.epoch,
        conversation: cause.conversation.clone(),
        position: deliveries::next_position(writer.db(), writer.org(), cause.conversation).await?,
        person: cause.person.clone(),
        message: cause.message.clone(),
        approval: cause.approval.cloned(),
        draft: Id::random("drf"),
        status: Status::Queued,
        attempts: 0,
        calls: 0,
        sources,
        last_error: None,
        created_at: writer.now(),
        expires_at: None,
        due_at: Some(writer.now()),
    };
    deliveries::put(writer.db(), writer.org(), &delivery).await?;
    wake_after(writer);
    Ok(delivery)
}

/// Saves a delivery that needs no more attempts, which lets the next in its conversation go.
pub(crate) async fn finish(writer: &Writer, delivery: &mut Delivery, status: Status) -> Result<()> {
    (delivery.status, delivery.due_at) = (status, None);
    deliveries::put(writer.db(), writer.org(), delivery).await?;
    metrics::counter!("viewshed_deliveries_total", "status" => status.as_str()).increment(1);
    wake_after(writer);
    events::to_members(writer, &delivery.conversation, updated(delivery).into_iter().collect())
        .await
}

/// The delivery of an action's outcome has no message whose status could change.
fn updated(delivery: &Delivery) -> Option<Event> {
    delivery.approval.is_none().then(|| Event::DeliveryUpdated {
        conversation_id: delivery.conversation.clone(),
        message_id: delivery.message.clone(),
    })
}

/// Cancels the queued deliveries, and the actions whose call has not begun.
pub(crate) async fn cancel(writer: &Writer, of: Of<'_>) -> Result<()> {
    let cancelled = work::cancel_deliveries(writer.db(), writer.org(), of).await?;
    let updates = cancelled.iter().filter_map(|row| Some((&row.conversation, updated(row)?)));
    let by_conversation = updates.into_group_map();
    for (conversation, events) in by_conversation {
        events::to_members(writer, conversation, events).await?;
    }
    for row in work::cancel_approvals(writer.db(), writer.org(), of).await? {
        approvals::audit(writer, &row);
    }
    wake_after(writer);
    Ok(())
}
