//! One attempt at a delivery: check access and count the attempt, send, then record how it went.

use std::time::Duration;

use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Next};
use viewshed_kernel::{Operator, Result};
use viewshed_store::Word;
use viewshed_store::agents::deliveries::{self, Delivery, Status};
use viewshed_store::agents::manifests;
use viewshed_store::agents::standing::{self, Standing};

use super::authority::Authority;
use super::clearance::Clearance;
use super::queue::{announce_update, finish};
use crate::Trouble;
use crate::outlets::Book;
use crate::relays::envelope::Envelope;
use crate::relays::failure::Failure;
use crate::relays::webhook;

/// How long after its first attempt a delivery carries authority.
pub(super) const LIFE: Duration = Duration::from_hours(1);
/// Seconds before each retry. Together they fit in a delivery's life.
const WEBHOOK_RETRIES: &[u64] = &[1, 2, 5, 10, 30, 60, 120, 300, 600, 1200];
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

/// For a webhook agent.
pub(crate) async fn attempt(operator: Operator, job: Job) -> Result<Next> {
    let writer = hold(&operator, job.id()).await?;
    let Some(mut authority) = admit(&writer, &job).await? else {
        return writer.commit().await.map(|()| Next::Done);
    };
    let agent = manifests::get(writer.db(), writer.org(), &authority.delivery().agent).await?;
    count_attempt(&writer, &mut authority.standing.delivery);
    let envelope = Envelope::pack(&writer, &mut authority).await?;
    deliveries::save(writer.db(), writer.org(), authority.delivery()).await?;
    let clearance = Clearance::new(&writer, &authority);
    writer.commit().await?;

    let attempt = Attempt { operator, authority, envelope, clearance };
    let sent = webhook::send(&attempt, &agent).await;
    if attempt.clearance.is_withdrawn() {
        // The agent is not at fault. The next attempt goes with less, or not at all.
        return Ok(Next::At(Timestamp::now()));
    }
    record(&attempt.operator, attempt.authority.delivery(), sent, WEBHOOK_RETRIES).await
}

pub(crate) async fn hold(operator: &Operator, delivery: &Id) -> Result<SharedWriter> {
    operator.write_shared(&[deliveries::hold(operator.org(), delivery)]).await
}

/// Whether it waits for an attempt, and has not run out of them or of time.
pub(crate) fn is_due(job: &Job, delivery: &Delivery) -> bool {
    delivery.status == Status::Queued
        && job.failures() < MAX_BREAKDOWNS
        && (delivery.expires_at.is_none() || delivery.is_live())
}

/// None if there is nothing to send: the delivery has ended, or ends here.
pub(crate) async fn admit(writer: &SharedWriter, job: &Job) -> Result<Option<Authority>> {
    let (db, org, operator) = (writer.db(), writer.org(), writer.operator());
    let found = standing::get(db, org, job.id()).await?;
    let Some(mut standing) = found.filter(|it| it.delivery.status == Status::Queued) else {
        return Ok(None);
    };
    if job.failures() >= MAX_BREAKDOWNS {
        standing.delivery.last_error = Some(Failure::OUR_OWN.into());
        standing.delivery.trouble = Some(Word(Trouble::Internal));
        deliveries::save(db, org, &standing.delivery).await?;
    }
    if !is_due(job, &standing.delivery) {
        return finish(writer, &standing, Status::Failed).await.map(|()| None);
    }
    match Authority::of(operator, standing, Book::of(operator, db).await?) {
        Ok(authority) => Ok(Some(authority)),
        Err(standing) => finish(writer, &standing, Status::Cancelled).await.map(|()| None),
    }
}

pub(crate) fn count_attempt(writer: &SharedWriter, delivery: &mut Delivery) {
    delivery.attempts += 1;
    delivery.expires_at.get_or_insert(writer.now() + LIFE);
}

pub(crate) async fn record(
    operator: &Operator,
    attempted: &Delivery,
    sent: Result<(), Failure>,
    retries: &[u64],
) -> Result<Next> {
    let writer = hold(operator, &attempted.id).await?;
    let (db, org, mut next) = (writer.db(), writer.org(), Next::Done);
    // It may have been answered or cancelled meanwhile, or have passed to another node.
    let still_ours = |Standing { delivery, terms, .. }: &Standing| {
        let has_moved_on = terms.relay.model().is_some() && delivery.calls != attempted.calls;
        delivery.status == Status::Queued
            && delivery.attempts == attempted.attempts
            && !has_moved_on
    };
    let found = standing::get(db, org, &attempted.id).await?;
    // An attempt that was cut short from here says nothing about the agent.
    if found.as_ref().is_some_and(|it| sent.is_ok() || it.delivery.status != Status::Cancelled) {
        manifests::note_relay(db, org, &attempted.agent, attempted.epoch, sent.is_ok()).await?;
    }
    match (found, sent) {
        (Some(standing), Ok(())) if still_ours(&standing) => {
            finish(&writer, &standing, Status::Delivered).await?;
            next = Next::Unscheduled;
        }
        (Some(mut standing), Err(failure)) if still_ours(&standing) => {
            let retry = next_attempt(&standing.delivery, &failure, retries, writer.now());
            standing.delivery.last_error = Some(failure.cause);
            standing.delivery.trouble = Some(Word(failure.trouble));
            deliveries::save(db, org, &standing.delivery).await?;
            match retry {
                Some(at) => {
                    announce_update(&writer, &standing).await?;
                    next = Next::At(at);
                }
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
