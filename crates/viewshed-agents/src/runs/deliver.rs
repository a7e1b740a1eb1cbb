//! One attempt at a delivery: check access and take the lease, send, then record how it went.

use std::time::Duration;

use http::StatusCode;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::agents::deliveries::{self, Delivery, Status};
use viewshed_store::agents::manifests::{self, Agent};
use viewshed_store::agents::models::{self, Model};
use viewshed_store::agents::work;

use crate::models::admits;
use crate::relays::envelope::Envelope;
use crate::relays::{play, webhook};
use crate::runs::authority::Authority;
use crate::runs::work::{LEASE, finish, leased};

/// How long after its first attempt a delivery carries authority.
const LIFE: Duration = Duration::from_hours(1);
/// Seconds before each retry. Together they fit in a delivery's life.
const WEBHOOK_RETRIES: &[u64] = &[1, 2, 5, 10, 30, 60, 120, 300, 600, 1200];
/// Someone is watching for a model's answer, and each attempt may cost money.
const MODEL_RETRIES: &[u64] = &[1, 4];
const LONGEST_WAIT: Duration = Duration::from_mins(20);

/// Why an attempt failed.
pub(crate) struct Failure {
    /// For the agent's owner, so it names no person, text or address.
    pub cause: String,
    /// The least time to wait; none if trying again cannot help.
    pub retry_after: Option<Duration>,
    pub status: Option<StatusCode>,
}

impl Failure {
    pub fn passing(cause: impl ToString) -> Self {
        Self { cause: cause.to_string(), retry_after: Some(Duration::ZERO), status: None }
    }

    pub fn answered(response: &viewshed_egress::Response, is_final: bool) -> Self {
        Self {
            cause: format!("the server answered HTTP {}", response.status().as_u16()),
            retry_after: (!is_final).then(|| response.retry_after().unwrap_or_default()),
            status: Some(response.status()),
        }
    }
}

impl From<viewshed_egress::Error> for Failure {
    fn from(error: viewshed_egress::Error) -> Self {
        Self {
            retry_after: (!error.is_refusal()).then_some(Duration::ZERO),
            ..Self::passing(error)
        }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            // The next attempt checks access again, and cancels the delivery.
            Error::NotFound => Self::passing("access ended during the attempt"),
            Error::Refused(refusal) => {
                Self::passing(format!("a call was refused: {}", refusal.code))
            }
            error => {
                tracing::warn!(%error, "a delivery could not be made");
                Self::passing("Viewshed could not make the attempt")
            }
        }
    }
}

struct Attempt {
    delivery: Delivery,
    agent: Agent,
    model: Option<Model>,
    envelope: Envelope,
}

pub(crate) async fn attempt(operator: &Operator, id: &Id) -> Result<()> {
    let writer = operator.write().await?;
    let begun = begin(operator, &writer, id).await?;
    writer.commit().await?;
    let Some(Attempt { delivery, agent, model, envelope }) = begun else { return Ok(()) };

    let sending = async {
        match &model {
            Some(model) => play::answer(operator, &agent, model, &envelope).await,
            None => webhook::send(operator, &agent, &delivery, &envelope).await,
        }
    };
    let lease =
        |until| work::lease_delivery(operator.service().store(), operator.org(), &delivery, until);
    match leased(operator.service(), lease, sending).await {
        Some(sent) => {
            let retries = if model.is_some() { MODEL_RETRIES } else { WEBHOOK_RETRIES };
            record(operator, &delivery, sent, retries).await
        }
        None => Ok(lease(Timestamp::now()).await?),
    }
}

/// None if there is nothing to send: another node has it, or it ends here.
async fn begin(operator: &Operator, writer: &Writer, id: &Id) -> Result<Option<Attempt>> {
    let (db, org, now) = (writer.db(), writer.org(), writer.now());
    let due =
        deliveries::get(db, org, id).await?.filter(|row| row.due_at.is_some_and(|at| at <= now));
    let Some(mut delivery) = due else { return Ok(None) };
    if delivery.expires_at.is_some_and(|end| end <= now) {
        return finish(writer, &mut delivery, Status::Failed).await.map(|()| None);
    }
    let Some(mut authority) = Authority::of(operator, db, delivery.clone()).await? else {
        return finish(writer, &mut delivery, Status::Cancelled).await.map(|()| None);
    };
    let mut model = None;
    if let Some(id) = &authority.agent.relay_model {
        model = models::get(db, org, id).await?;
        if !model.as_ref().is_some_and(|model| admits(&writer.index(), model, &delivery.person)) {
            return finish(writer, &mut delivery, Status::Cancelled).await.map(|()| None);
        }
    }
    authority.delivery.attempts += 1;
    authority.delivery.expires_at.get_or_insert(now + LIFE);
    authority.delivery.due_at = Some(now + LEASE);
    let envelope = Envelope::pack(writer, &mut authority).await?;
    deliveries::put(db, org, &authority.delivery).await?;
    Ok(Some(Attempt { delivery: authority.delivery, agent: authority.agent, model, envelope }))
}

async fn record(
    operator: &Operator,
    attempted: &Delivery,
    sent: Result<(), Failure>,
    retries: &[u64],
) -> Result<()> {
    let writer = operator.write().await?;
    let (db, org) = (writer.db(), writer.org());
    manifests::note_relay(db, org, &attempted.agent, attempted.epoch, sent.is_ok()).await?;
    // It may have been answered or cancelled meanwhile, or have passed to another node.
    let still_ours =
        |row: &Delivery| row.status == Status::Queued && row.attempts == attempted.attempts;
    if let Some(mut delivery) = deliveries::get(db, org, &attempted.id).await?.filter(still_ours) {
        match sent {
            Ok(()) => finish(&writer, &mut delivery, Status::Delivered).await?,
            Err(failure) => {
                delivery.due_at = next_attempt(&delivery, &failure, retries, writer.now());
                delivery.last_error = Some(failure.cause);
                match delivery.due_at {
                    Some(_) => deliveries::put(db, org, &delivery).await?,
                    None => finish(&writer, &mut delivery, Status::Failed).await?,
                }
            }
        }
    }
    writer.commit().await
}

fn next_attempt(
    delivery: &Delivery,
    failure: &Failure,
    retries: &[u64],
    now: Timestamp,
) -> Option<Timestamp> {
    let planned = Duration::from_secs(*retries.get(usize::try_from(delivery.attempts - 1).ok()?)?);
    // Jitter, so that a server that comes back is not met by all of its retries at once.
    let planned = planned.mul_f64(rand::random_range(0.8..1.2));
    let at = now + planned.max(failure.retry_after?.min(LONGEST_WAIT));
    (at < delivery.expires_at?).then_some(at)
}
