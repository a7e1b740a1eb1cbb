//! Writing a new standing deny's rule on what is shared already. It goes in short commits, which
//! every node can follow without reloading, and as a job, which outlives a crash.

use std::time::Duration;

use futures_util::FutureExt;
use tokio::time::Instant;
use viewshed_core::{Id, StandingDeny};
use viewshed_kernel::access::Writer;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Caller, Operator, Result, Subject};
use viewshed_store::jobs;

/// Within what proxies give a request.
const PATIENCE: Duration = Duration::from_secs(25);
const LOOK_EVERY: Duration = Duration::from_millis(50);

static SPREAD: Kind = Kind {
    name: "standing_deny",
    places: 2,
    places_per_lane: 1,
    run: |operator, job| spread(operator, job).boxed(),
};

pub struct Spreading;

impl Subject for Spreading {
    fn jobs(&self) -> Vec<&'static Kind> {
        vec![&SPREAD]
    }
}

/// Commits the first step with `writer`, and waits a while for the others.
pub(super) async fn begin(caller: &Caller, writer: Writer, standing: &StandingDeny) -> Result<()> {
    if !step(&writer, standing) {
        return writer.commit().await;
    }
    writer.schedule(&SPREAD, &standing.id, writer.org(), writer.now()).await?;
    writer.commit().await?;
    let (end, id) = (Instant::now() + PATIENCE, std::slice::from_ref(&standing.id));
    let goes_on = || Instant::now() < end && !caller.service().stopping().is_cancelled();
    while goes_on() && !among(caller, id).await?.is_empty() {
        tokio::time::sleep(LOOK_EVERY).await;
    }
    Ok(())
}

/// Those of `ids` that are still being spread.
pub(super) async fn among(caller: &Caller, ids: &[Id]) -> Result<Vec<Id>> {
    let jobs = jobs::get(caller.db(), caller.org(), SPREAD.name, ids).await?;
    Ok(jobs.into_iter().map(|job| job.id).collect())
}

async fn spread(operator: Operator, job: Job) -> Result<Next> {
    loop {
        let writer = operator.write().await?;
        let standing = writer.index().standing_deny(job.id()).cloned();
        let Some(standing) = standing else { return Ok(Next::Done) };
        let goes_on = step(&writer, &standing);
        writer.commit().await?;
        if !goes_on {
            return Ok(Next::Done);
        }
    }
}

/// Returns whether more must follow.
fn step(writer: &Writer, standing: &StandingDeny) -> bool {
    tokio::task::block_in_place(|| writer.edit(|draft| draft.spread_some(standing)))
}
