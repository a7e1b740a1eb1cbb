//! After a step's request: the run's one reply, or the calls that it must wait for.

use itertools::Itertools;
use viewshed_core::Timestamp;
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::jobs::Next;
use viewshed_kernel::{Error, Result};
use viewshed_store::agents::approvals::{self, Approval};
use viewshed_store::agents::deliveries::{self, Status};
use viewshed_store::agents::messages::Ending;

use super::functions::Asked;
use super::preparing::Prepared;
use super::transcript::{Call, Errand, Opening, Progress, Round};
use super::{citations, links};
use crate::models::completion::Completion;
use crate::runs::authority::Authority;
use crate::runs::calls::actions::{self, Wish};
use crate::runs::calls::{self, Answer};
use crate::runs::queue::{self, PLAY};

/// Searches, readings and skills in one step.
const MAX_FETCHES: usize = 10;

pub(super) async fn reply(
    writer: &SharedWriter,
    authority: &Authority,
    Prepared { mut transcript, is_last_step, written, .. }: Prepared,
    Completion { text, reasoning, ending, calls }: Completion,
) -> Result<Next> {
    let has_called = !transcript.rounds.is_empty();
    let is_out_of_steps = is_last_step && (has_called || !calls.is_empty());
    let (text, citations) = citations::resolve(&text, &transcript.citable());
    let written = written.iter().map(String::as_str).collect_vec();
    let answer = Answer {
        citations,
        ending: ending.or(is_out_of_steps.then_some(Ending::Steps)),
        links: authority.has_read().then(|| links::allowed(&text, &written, &transcript)),
        text,
        reasoning,
    };
    if has_called {
        // Later messages are sent only its calls and their results.
        transcript.opening = Opening::default();
        transcript.save(writer, &authority.delivery().id).await?;
    }
    calls::post(writer, &authority.standing, answer).await.map(|_| Next::Unscheduled)
}

/// The calls and their approvals are saved together, so no restart can ask for one twice.
pub(super) async fn call(
    writer: &SharedWriter,
    authority: &mut Authority,
    Prepared { mut transcript, functions, .. }: Prepared,
    Completion { text, calls, .. }: Completion,
) -> Result<Next> {
    let (db, org) = (writer.db(), writer.org());
    let mut actions = approvals::of_delivery(db, org, &authority.delivery().id).await?;
    let (earlier, mut fetches) = (actions.len(), 0);
    let mut round = Round { text, calls: Vec::new() };
    for made in calls {
        let errand = match functions.interpret(&made) {
            Ok(Asked::Act(wish)) => propose(writer, authority, wish, &mut actions, earlier).await?,
            Ok(Asked::Fetch(_)) if fetches == MAX_FETCHES => {
                Err(format!("at most {MAX_FETCHES} such calls can be made at a time."))
            }
            Ok(Asked::Fetch(errand)) => {
                fetches += 1;
                Ok(errand)
            }
            Err(cause) => Err(cause),
        };
        let progress = Progress::Open(errand.unwrap_or_else(Errand::Mistake));
        round.calls.push(Call { made, progress });
    }
    transcript.rounds.push(round);

    let delivery = &mut authority.standing.delivery;
    (delivery.calls, delivery.trouble) = (delivery.calls + 1, None);
    transcript.save(writer, &delivery.id).await?;
    deliveries::save(db, org, delivery).await?;
    let (new, standing) = (&actions[earlier..], &authority.standing);
    if new.iter().any(Approval::needs_person) {
        // Later messages need not wait for as long as a person takes.
        return queue::finish(writer, standing, Status::Delivered)
            .await
            .map(|()| Next::Unscheduled);
    }
    queue::announce_update(writer, standing).await?;
    if new.is_empty() {
        return Ok(Next::At(Timestamp::now()));
    }
    writer.unschedule(&PLAY, std::slice::from_ref(&standing.delivery.id)).await?;
    Ok(Next::Unscheduled)
}

/// The inner error is for the model. `actions` are the run's, of which `earlier` came before this step.
async fn propose(
    writer: &SharedWriter,
    authority: &mut Authority,
    wish: Wish,
    actions: &mut Vec<Approval>,
    earlier: usize,
) -> Result<Result<Errand, String>> {
    let proposed = async {
        let proposal = wish.check(&authority.delivery().agent)?;
        if let Some(twin) = actions[earlier..].iter().find(|row| proposal.is_same_as(row)) {
            return Ok(twin.id.clone());
        }
        let row = actions::propose(writer, authority, proposal, actions).await?;
        actions.push(row.clone());
        Ok(row.id)
    };
    match proposed.await {
        Ok(id) => Ok(Ok(Errand::Approval(id))),
        Err(Error::Refused(refusal)) => Ok(Err(format!("{refusal}. It was not done."))),
        Err(Error::NotFound) => Ok(Err("this tool is no longer available.".into())),
        Err(error) => Err(error),
    }
}
