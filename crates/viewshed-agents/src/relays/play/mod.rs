//! Playing an agent on a model, with the same calls and scopes as any other agent.
//!
//! A job makes one step of a run: one request to the model. All else is in rows, so any node can
//! make the next, and each starts from the access of that moment.

mod attachments;
pub(crate) mod citations;
mod concluding;
mod errands;
mod fit;
mod for_client;
mod functions;
mod images;
mod links;
mod opening;
mod preparing;
mod prompt;
mod transcript;

use std::time::Duration;

use preparing::{Basis, Prepared};
use viewshed_core::Timestamp;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Next};
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::Word;
use viewshed_store::agents::deliveries::{self, Delivery, Status};
use viewshed_store::agents::manifests;
use viewshed_store::agents::models::Model;

use super::failure::Failure;
use crate::chat::drafts::{Shape, Writing};
use crate::models::admits;
use crate::models::completion::{Completion, Request, Server};
use crate::models::meter::Meter;
use crate::runs::authority::{Authority, reads_all};
use crate::runs::calls::{self, Answer};
use crate::runs::clearance::Clearance;
use crate::runs::{deliver, queue};
use crate::setup::keys::alias;
use crate::usage::billing::{self, Bill};
use crate::usage::budgets::{self, Room};
use crate::{Ending, Trouble, usage};

/// Seconds before each retry. Someone is watching for the answer, and each may cost money.
const RETRIES: &[u64] = &[1, 4];
/// How long a step waits while the rest of its budget is reserved.
const BUDGET_WAIT: Duration = Duration::from_secs(2);

/// A step that has been recorded, and whose request may leave.
struct Step {
    authority: Authority,
    model: Model,
    prepared: Prepared,
    clearance: Clearance,
    bill: Bill,
}

enum Begun {
    Step(Box<Step>),
    Failed(Box<Delivery>, Failure),
    Not(Next),
}

pub(crate) async fn step(operator: Operator, job: Job) -> Result<Next> {
    if job.failures() > 0 {
        billing::close_cut_short(&operator, job.id()).await?;
    }
    let step = match begin(&operator, &job).await? {
        Begun::Step(step) => *step,
        Begun::Failed(delivery, failure) => {
            return deliver::record(&operator, &delivery, Err(failure), RETRIES).await;
        }
        Begun::Not(next) => return Ok(next),
    };
    let Step { authority, model, mut prepared, clearance, bill } = step;
    let completion = tokio::select! {
        completion = request(&operator, &authority, &model, &mut prepared, (&clearance, &bill.meter)) => completion,
        () = job.lost() => return bill.settle_alone(&operator).await.map(|()| Next::Done),
    };
    if completion.is_err() {
        bill.settle_alone(&operator).await?;
    }
    match completion {
        Ok(completion) => {
            conclude(&operator, authority.delivery(), prepared, completion, &bill).await
        }
        // The model is not at fault. The next attempt goes with less, or not at all.
        Err(_) if clearance.is_withdrawn() => Ok(again()),
        Err(failure) => {
            deliver::record(&operator, authority.delivery(), Err(failure), RETRIES).await
        }
    }
}

fn again() -> Next {
    Next::At(Timestamp::now())
}

async fn begin(operator: &Operator, job: &Job) -> Result<Begun> {
    let (db, org, version) = (operator.db(), operator.org(), operator.access_version());
    let found = Authority::load(operator, db, job.id()).await?;
    let mut fetched = None;
    if let Some(before) = found.filter(|found| deliver::is_due(job, found.delivery())) {
        let basis = Basis::read(db, org, before.delivery()).await?;
        let Some(gathered) = preparing::gather(operator, &before, &basis).await.transpose() else {
            return Ok(Begun::Not(Next::Done));
        };
        fetched = Some((before, basis, gathered));
    }

    let writer = deliver::hold(operator, job.id()).await?;
    let Some(mut authority) = deliver::admit(&writer, job).await? else {
        return writer.commit().await.map(|()| Begun::Not(Next::Done));
    };
    let is_current = |(before, ..): &(Authority, _, _)| is_unchanged(before, &authority);
    let Some((_, mut basis, gathered)) = fetched.filter(is_current) else {
        return Ok(Begun::Not(again()));
    };
    if writer.access_version() != version {
        basis = Basis::read(writer.db(), org, authority.delivery()).await?;
    }
    let person = &authority.delivery().person;
    let is_allowed =
        basis.playing.as_ref().is_some_and(|it| admits(&writer.index(), &it.model, person))
            && basis.history.own.question.is_some()
            && gathered.as_ref().ok().is_none_or(|it| it.may_go_on(&writer, &authority, &basis));
    let Some(playing) = basis.playing.filter(|_| is_allowed) else {
        return cancel(writer, authority).await.map(Begun::Not);
    };
    match budgets::room(&writer, person).await? {
        Room::Left => {}
        Room::Reserved => return Ok(Begun::Not(Next::At(writer.now() + BUDGET_WAIT))),
        Room::Spent => {
            if basis.history.own.transcript.is_none() {
                usage::refund(&writer, &playing.model.id, authority.delivery()).await?;
            }
            let answer = Answer { ending: Some(Ending::Budget), ..Answer::default() };
            calls::post(&writer, &authority.standing, answer).await?;
            return writer.commit().await.map(|()| Begun::Not(Next::Unscheduled));
        }
    }

    let delivery = &mut authority.standing.delivery;
    if gathered.as_ref().is_ok_and(|gathered| gathered.has_new_results()) {
        delivery.attempts = 0;
    }
    delivery.calls += 1;
    deliver::count_attempt(&writer, delivery);
    let begun = match gathered {
        Ok(gathered) => {
            Ok(gathered.hand_over(&writer, &mut authority, (&playing, &basis.history)).await?)
        }
        Err(error) => Err(Failure::from(error)),
    };
    deliveries::save(writer.db(), org, authority.delivery()).await?;
    let begun = match begun {
        Ok(prepared) => {
            if !prepared.transcript.rounds.is_empty() {
                prepared.transcript.save(&writer, job.id()).await?;
                queue::announce_update(&writer, &authority.standing).await?;
            }
            let clearance = Clearance::new(&writer, &authority);
            let sent = prepared.prompt.messages.iter().chain(prepared.functions.definitions());
            let (model, meter) = (playing.model, Meter::new(sent, prepared.images.count()));
            let bill = Bill::open(&writer, authority.delivery(), &model, meter).await?;
            Begun::Step(Box::new(Step { authority, model, prepared, clearance, bill }))
        }
        Err(failure) => Begun::Failed(Box::new(authority.standing.delivery), failure),
    };
    writer.commit().await.map(|()| begun)
}

/// Whether what was fetched with one authority is still all right for the other.
fn is_unchanged(before: &Authority, now: &Authority) -> bool {
    before.delivery().calls == now.delivery().calls
        && before.scopes == now.scopes
        && before.bound == now.bound
}

async fn cancel(writer: SharedWriter, Authority { mut standing, .. }: Authority) -> Result<Next> {
    standing.delivery.trouble = Some(Word(Trouble::AccessChanged));
    deliveries::save(writer.db(), writer.org(), &standing.delivery).await?;
    queue::finish(&writer, &standing, Status::Cancelled).await?;
    writer.commit().await.map(|()| Next::Unscheduled)
}

/// Reads the completion while its text so far is shown as a draft. It ends early if the delivery
/// loses its authority.
async fn request(
    operator: &Operator,
    authority: &Authority,
    model: &Model,
    prepared: &mut Prepared,
    (clearance, meter): (&Clearance, &Meter),
) -> Result<Completion, Failure> {
    let delivery = authority.delivery();
    let mut messages = std::mem::take(&mut prepared.prompt.messages);
    prepared.images.show_in(operator, &mut messages).await?;
    let request = Request {
        messages,
        tools: prepared.functions.definitions().cloned().collect(),
        user: &alias(&authority.standing.pseudonym_key, "usr", &[&delivery.person])?,
    };
    let server = Server::of(operator, model, clearance).await?;
    let shape = if authority.standing.is_unlisted {
        for_client::shape(authority, prepared)
    } else {
        Shape::AsWritten(prepared.transcript.citable().into())
    };
    let writing = Writing::begin(operator, delivery, shape);
    let completing =
        writing.refused().run_until_cancelled(server.complete(request, &writing, meter));
    let completion = completing.await.ok_or(Error::NotFound)??;
    if completion.text.is_empty() && completion.calls.is_empty() && completion.ending.is_none() {
        return Err(Failure::passing("the model gave no answer").of(Trouble::NoAnswer));
    }
    Ok(completion)
}

async fn conclude(
    operator: &Operator,
    begun: &Delivery,
    prepared: Prepared,
    completion: Completion,
    bill: &Bill,
) -> Result<Next> {
    let writer = deliver::hold(operator, &begun.id).await?;
    let is_ours = |now: &Authority| {
        let now = now.delivery();
        now.status == Status::Queued && now.is_live() && now.calls == begun.calls
    };
    // If it has ended or passed to another node, the next attempt finds that out.
    let found = Authority::load(operator, writer.db(), &begun.id).await?;
    bill.settle(&writer).await?;
    let Some(mut authority) = found.filter(is_ours) else {
        return writer.commit().await.map(|()| again());
    };
    let goes_on = !completion.calls.is_empty()
        && !prepared.is_last_step
        && completion.ending != Some(Ending::Filtered);
    if goes_on && !reads_all(&writer.index(), &begun.person, &authority.delivery().sources) {
        return cancel(writer, authority).await;
    }
    manifests::note_relay(writer.db(), writer.org(), &begun.agent, begun.epoch, true).await?;
    let next = if goes_on {
        concluding::call(&writer, &mut authority, prepared, completion).await?
    } else {
        concluding::reply(&writer, &authority, prepared, completion).await?
    };
    writer.commit().await.map(|()| next)
}
