//! One attempt at a delivery: check access and count the attempt, send, then record how it went.

use std::time::Duration;

use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Next};
use viewshed_kernel::{Operator, Result};
use viewshed_store::agents::deliveries::{self, Delivery, Status};
use viewshed_store::agents::manifests::{self, Agent, Relay};
use viewshed_store::agents::models::{self, Playing};
use viewshed_store::agents::standing::{self, Standing};

use super::authority::Authority;
use super::clearance::Clearance;
use super::queue::finish;
use crate::models::admits;
use crate::relays::envelope::{Envelope, Material};
use crate::relays::failure::Failure;
use crate::relays::play::{self, Played};
use crate::relays::webhook;

/// How long after its first attempt a delivery carries authority.
const LIFE: Duration = Duration::from_hours(1);
/// Seconds before each retry. Together they fit in a delivery's life.
const WEBHOOK_RETRIES: &[u64] = &[1, 2, 5, 10, 30, 60, 120, 300, 600, 1200];
/// Someone is watching for a model's answer, and each attempt may cost money.
const MODEL_RETRIES: &[u64] = &[1, 4];
const LONGEST_WAIT: Duration = Duration::from_mins(20);
/// Attempts in a row that end in an error or a crash of our own, and so record nothing.
const MAX_BREAKDOWNS: i64 = 8;

/// What an attempt has to go on.
pub(crate) struct Attempt {
    pub operator: Operator,
    pub authority: Authority,
    pub envelope: Envelope,
    pub clearance: Clearance,
}

enum Destination {
    Webhook(Agent),
    Model(Playing),
}

pub(crate) async fn attempt(operator: Operator, job: Job) -> Result<Next> {
    let writer = hold(&operator, job.id()).await?;
    let begun = begin(&writer, &job).await?;
    writer.commit().await?;
    let Some((mut attempt, destination)) = begun else { return Ok(Next::Done) };

    let (sent, retries) = match destination {
        Destination::Webhook(agent) => (webhook::send(&attempt, &agent).await, WEBHOOK_RETRIES),
        Destination::Model(playing) => match play::answer(&mut attempt, &playing).await {
            Ok(Played::Replied) => return Ok(Next::Unscheduled),
            played => (played.map(drop), MODEL_RETRIES),
        },
    };
    if attempt.clearance.is_withdrawn() {
        // The agent is not at fault. The next attempt goes with less, or not at all.
        return Ok(Next::At(Timestamp::now()));
    }
    record(&operator, attempt.authority.delivery(), sent, retries).await
}

pub(crate) async fn hold(operator: &Operator, delivery: &Id) -> Result<SharedWriter> {
    operator.write_shared(&[deliveries::hold(operator.org(), delivery)]).await
}

/// None if there is nothing to send: the delivery has ended, or ends here.
async fn begin(writer: &SharedWriter, job: &Job) -> Result<Option<(Attempt, Destination)>> {
    let (db, org, now) = (writer.db(), writer.org(), writer.now());
    let found = standing::get(db, org, job.id()).await?;
    let Some(mut standing) = found.filter(|it| it.delivery.status == Status::Queued) else {
        return Ok(None);
    };
    let end =
        async |standing: &Standing, status| finish(writer, standing, status).await.map(|()| None);
    if job.failures() >= MAX_BREAKDOWNS {
        standing.delivery.last_error = Some(Failure::OUR_OWN.into());
        deliveries::save(db, org, &standing.delivery).await?;
        return end(&standing, Status::Failed).await;
    }
    if standing.delivery.expires_at.is_some_and(|end| end <= now) {
        return end(&standing, Status::Failed).await;
    }
    let mut authority = match Authority::of(writer.operator(), standing) {
        Ok(authority) => authority,
        Err(standing) => return end(&standing, Status::Cancelled).await,
    };
    let (destination, material) = tokio::try_join!(
        destination(writer, &authority.standing),
        Material::gather(writer, authority.delivery())
    )?;
    let Some(destination) = destination else {
        return end(&authority.standing, Status::Cancelled).await;
    };
    authority.standing.delivery.attempts += 1;
    authority.standing.delivery.expires_at.get_or_insert(now + LIFE);
    deliveries::save(db, org, authority.delivery()).await?;
    let envelope = Envelope::pack(writer, &mut authority, material).await?;
    let (operator, clearance) = (writer.operator().clone(), Clearance::new(writer, &authority));
    Ok(Some((Attempt { operator, authority, envelope, clearance }, destination)))
}

/// None if its person is outside the audience of its model.
async fn destination(writer: &SharedWriter, standing: &Standing) -> Result<Option<Destination>> {
    let (db, org, delivery) = (writer.settled_db(), writer.org(), &standing.delivery);
    Ok(match standing.terms.relay {
        Relay::Unset => None,
        Relay::Webhook(_) => {
            Some(Destination::Webhook(manifests::get(db, org, &delivery.agent).await?))
        }
        Relay::Model(_) => (models::of_agent(db, org, &delivery.agent).await?)
            .filter(|playing| admits(&writer.index(), &playing.model, &delivery.person))
            .map(Destination::Model),
    })
}

async fn record(
    operator: &Operator,
    attempted: &Delivery,
    sent: Result<(), Failure>,
    retries: &[u64],
) -> Result<Next> {
    let writer = hold(operator, &attempted.id).await?;
    let (db, org, mut next) = (writer.db(), writer.org(), Next::Done);
    // It may have been answered or cancelled meanwhile, or have passed to another node.
    let still_ours = |Standing { delivery, .. }: &Standing| {
        delivery.status == Status::Queued && delivery.attempts == attempted.attempts
    };
    let found = standing::get(db, org, &attempted.id).await?;
    manifests::note_relay(db, org, &attempted.agent, attempted.epoch, sent.is_ok()).await?;
    match (found, sent) {
        (Some(standing), Ok(())) if still_ours(&standing) => {
            finish(&writer, &standing, Status::Delivered).await?;
            next = Next::Unscheduled;
        }
        (Some(mut standing), Err(failure)) if still_ours(&standing) => {
            let retry = next_attempt(&standing.delivery, &failure, retries, writer.now());
            standing.delivery.last_error = Some(failure.cause);
            deliveries::save(db, org, &standing.delivery).await?;
            match retry {
                Some(at) => next = Next::At(at),
                None => finish(&writer, &standing, Status::Failed).await?,
            }
        }
        // Whoever counted the other attempt may have lost the job since, so it must not end here.
        (Some(standing), _) if standing.delivery.status == Status::Queued => {
            next = Next::At(writer.now())
        }
        _ => {}
    }
    writer.commit().await?;
    Ok(next)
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
