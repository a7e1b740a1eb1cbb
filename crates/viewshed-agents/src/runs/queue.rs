//! Putting deliveries on the queue and taking them off it, within someone's transaction.
//!
//! Only the first that waits in a conversation has a job, which keeps them in order.

use futures_util::FutureExt;
use itertools::Itertools;
use viewshed_core::Id;
use viewshed_kernel::Result;
use viewshed_kernel::access::{SharedWriter, Writer};
use viewshed_kernel::jobs::Kind;
use viewshed_store::agents::cancel::{self, Of};
use viewshed_store::agents::conversations::{self, Addressed};
use viewshed_store::agents::deliveries::{self, Delivery, Status};
use viewshed_store::agents::manifests::Relay;
use viewshed_store::agents::sources::Sources;
use viewshed_store::agents::standing::Standing;

use super::{act, approvals, deliver};
use crate::chat::events::{self, Event, Recipients};
use crate::relays::play;
use crate::usage;

/// Each agent is a lane, so that a slow one cannot take the places of others.
static WEBHOOK: Kind = Kind {
    name: "webhook",
    places: 1_024,
    places_per_lane: 64,
    run: |operator, job| deliver::attempt(operator, job).boxed(),
};

/// One agent may serve a whole company, and its answers last for as long as a model writes.
pub(crate) static PLAY: Kind = Kind {
    name: "play",
    places: 2_048,
    places_per_lane: 1_024,
    run: |operator, job| play::step(operator, job).boxed(),
};

pub(crate) static ACTION: Kind = Kind {
    name: "action",
    places: 256,
    places_per_lane: 64,
    run: |operator, job| act::advance(operator, job).boxed(),
};

pub(crate) static KINDS: [&Kind; 3] = [&WEBHOOK, &PLAY, &ACTION];

pub(crate) fn kind(relay: &Relay) -> &'static Kind {
    if matches!(relay, Relay::Model(_)) { &PLAY } else { &WEBHOOK }
}

/// A person's message, or the end of an action that was asked for in answer to it.
pub(crate) struct Cause<'a> {
    pub person: &'a Id,
    pub message: &'a Id,
    pub approval: Option<&'a Id>,
}

pub(crate) async fn enqueue(
    writer: &SharedWriter,
    to: &Addressed,
    cause: Cause<'_>,
) -> Result<Delivery> {
    let delivery = Delivery {
        id: Id::random("dlv"),
        agent: to.conversation.agent.clone(),
        epoch: to.terms.agent_epoch,
        conversation: to.conversation.id.clone(),
        position: to.last_delivery + 1,
        person: cause.person.clone(),
        message: cause.message.clone(),
        approval: cause.approval.cloned(),
        draft: Id::random("drf"),
        status: Status::Queued,
        attempts: 0,
        calls: 0,
        sources: Sources::new(),
        steps: Vec::new(),
        last_error: None,
        trouble: None,
        created_at: writer.now(),
        expires_at: None,
    };
    deliveries::create(writer.db(), writer.org(), &delivery).await?;
    if to.queued == 0 {
        writer.schedule(kind(&to.terms.relay), &delivery.id, &delivery.agent, writer.now()).await?;
    }
    Ok(delivery)
}

/// Records that a delivery needs no more attempts, which lets the next in its conversation go.
pub(crate) async fn finish(
    writer: &SharedWriter,
    standing: &Standing,
    status: Status,
) -> Result<()> {
    let (delivery, kind) = (&standing.delivery, kind(&standing.terms.relay));
    deliveries::set_status(writer.db(), writer.org(), &delivery.id, status).await?;
    if delivery.status == Status::Queued {
        writer.unschedule(kind, std::slice::from_ref(&delivery.id)).await?;
        if let Some(next) = &standing.next_queued {
            writer.schedule(kind, next, &delivery.agent, writer.now()).await?;
        }
    }
    if let (Status::Failed, Some(model)) = (status, standing.terms.relay.model()) {
        usage::refund(writer, model, delivery).await?;
    }
    metrics::counter!("viewshed_deliveries_total", "status" => status.as_str()).increment(1);
    announce_update(writer, standing).await
}

pub(crate) async fn announce_update(writer: &SharedWriter, standing: &Standing) -> Result<()> {
    let Delivery { conversation, message, approval, .. } = &standing.delivery;
    let update = updated(conversation, message, approval.as_ref());
    events::announce(writer, Recipients::members(standing), update).await
}

/// The delivery of an action's outcome has no message whose status could change.
fn updated(conversation: &Id, message: &Id, approval: Option<&Id>) -> Option<Event> {
    approval.is_none().then(|| Event::DeliveryUpdated {
        conversation_id: conversation.clone(),
        message_id: message.clone(),
    })
}

/// Cancels the unfinished deliveries, and the actions whose call has not begun. A cancelled delivery's
/// job finds nothing to do.
pub(crate) async fn cancel(writer: &Writer, of: Of<'_>) -> Result<()> {
    let (db, org) = (writer.db(), writer.org());
    let cancelled = cancel::deliveries(db, org, of).await?;
    for (id, rows) in cancelled.iter().into_group_map_by(|row| &row.conversation) {
        if let Some(first) = cancel::first_queued(db, org, id).await?
            && let Some(ahead) = rows.iter().find(|row| row.position < first.position)
        {
            writer.schedule(kind(&first.relay), &first.id, &ahead.agent, writer.now()).await?;
        }
        let Some(conversation) = conversations::get(db, org, id).await? else { continue };
        let updates: Vec<_> = rows
            .iter()
            .filter_map(|row| updated(id, &row.message, row.approval.as_ref()))
            .collect();
        events::announce(writer, Recipients::of(&conversation), updates).await?;
    }
    for row in cancel::approvals(db, org, of).await? {
        writer.audit(approvals::event(&row));
        writer.schedule(&ACTION, &row.id, &row.agent, writer.now()).await?;
    }
    Ok(())
}
