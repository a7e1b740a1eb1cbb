//! Making passages' vectors in the background, small and new items first.
//!
//! A job has the id of an edition or a statement, and is filed under its space, so only nodes with
//! that model take it. A writer queues for its own node's model. Each node finds the rest itself.

use std::time::Duration;

use anyhow::anyhow;
use foldhash::HashMap;
use futures_util::FutureExt;
use parking_lot::Mutex;
use viewshed_core::{Id, Timestamp};
use viewshed_kernel::access::SharedWriter;
use viewshed_kernel::inside::*;
use viewshed_kernel::jobs::{Job, Kind, Next};
use viewshed_kernel::{Operator, Result, Service, clock};
use viewshed_store::jobs;
use viewshed_store::knowledge::log::{self, Entry, Head};
use viewshed_store::knowledge::passages;
use viewshed_store::knowledge::vectors::Waiting;

use super::engine::Engine;
use super::space::queue_of;
use super::{Fault, Meaning};
use crate::base::write_for;
use crate::passages::context_of;

const FOLLOW_EVERY: Duration = Duration::from_secs(2);
const LOOK_AT_ALL_EVERY: Duration = Duration::from_hours(1);
const RETRY_PAUSES: [Duration; 2] = [Duration::from_secs(1), Duration::from_secs(4)];
const QUEUED_AT_A_TIME: usize = 250;
/// Items are in one class of size while their passages are within one power of this.
const CLASS_RATIO: i64 = 64;
/// More than the milliseconds since 1970, and yet, as microseconds, only months after it.
const CLASS_SPAN: i64 = 10_000_000_000_000;

/// A lane is a base. A run embeds one batch, and then queues again.
pub(crate) static EMBEDDING: Kind = Kind {
    name: "embedding",
    places: 6,
    places_per_lane: 3,
    run: |operator, job| run(operator, job).boxed(),
};

/// For each organisation, how far its log has been queued, and when all of it was last looked at.
pub(crate) type Cursors = Mutex<HashMap<Id, (Head, Timestamp)>>;

/// The queue runs in the order of these times, which are all long past: by class of size, with
/// what a sync or a folder brought one class later, and then newest first.
fn turn(item: &Waiting) -> Timestamp {
    let class = (item.stop - item.start).max(1).ilog(CLASS_RATIO) + u32::from(item.is_bulk);
    Timestamp::from_micros(i64::from(class + 1) * CLASS_SPAN - item.written_at.micros() / 1_000)
}

/// Queues an edition or a statement that this transaction has written.
pub(crate) async fn add(writer: &SharedWriter, item: &Id) -> Result<()> {
    let Some(engine) = Meaning::of(writer.service()).engine() else { return Ok(()) };
    let (stored, items) = (engine.space.stored(writer.org()), [item.clone()]);
    schedule(writer, &stored.waiting(writer.db(), Some(&items)).await?).await
}

async fn schedule(writer: &SharedWriter, items: &[Waiting]) -> Result<()> {
    for item in items {
        // All personal memories share a lane.
        let lane = Id::new(&item.base).unwrap_or_else(|_| writer.org().clone());
        writer.schedule(&EMBEDDING, &item.item, &lane, turn(item)).await?;
    }
    Ok(())
}

pub(super) fn start(service: &Service) {
    service.repeat(FOLLOW_EVERY, "looking for passages to embed", follow);
}

/// Queues what commands, earlier releases and nodes without this model have written.
async fn follow(operator: Operator) -> Result<()> {
    let Some(engine) = Meaning::of(operator.service()).engine() else { return Ok(()) };
    let (db, org, now) = (operator.db(), operator.org(), Timestamp::now());
    let head = log::head(db, org).await?;
    let cursor = engine.cursors.lock().get(org).copied();
    let (added, looked_at) = match cursor.filter(|&(_, at)| now < at + LOOK_AT_ALL_EVERY) {
        Some((known, _)) if known == head => return Ok(()),
        Some((known, at)) => (log::since(db, org, known).await?.map(added_items), at),
        None => (None, now),
    };
    let mut waiting = engine.space.stored(org).waiting(db, added.as_deref()).await?;
    waiting.sort_by_key(|item| std::cmp::Reverse(turn(item)));
    while !waiting.is_empty() {
        let mut some = waiting.split_off(waiting.len().saturating_sub(QUEUED_AT_A_TIME));
        let ids: Vec<_> = some.iter().map(|it| it.item.clone()).collect();
        let queued = jobs::get(db, org, &queue_of(&engine.space.id), &ids).await?;
        // One that has failed gets its turn back. One that runs may not have seen why it waits.
        let turns: HashMap<_, _> = queued.iter().map(|job| (&job.id, job.due_at)).collect();
        some.retain(|it| turns.get(&it.item) != Some(&turn(it)));
        if !some.is_empty() {
            let writer = operator.write_shared(&[]).await?;
            schedule(&writer, &some).await?;
            writer.commit().await?;
        }
    }
    engine.cursors.lock().insert(org.clone(), (head, looked_at));
    Ok(())
}

fn added_items(entries: Vec<Entry>) -> Vec<Id> {
    let item = |entry| if let Entry::Added { item, .. } = entry { Some(item) } else { None };
    entries.into_iter().filter_map(item).collect()
}

async fn run(operator: Operator, job: Job) -> Result<Next> {
    let Some(engine) = Meaning::of(operator.service()).engine() else {
        return Ok(Next::At(Timestamp::now()));
    };
    let (db, org, ids) = (operator.db(), operator.org(), [job.id().clone()]);
    let stored = engine.space.stored(org);
    let Some(item) = stored.waiting(db, Some(&ids)).await?.pop() else { return Ok(Next::Done) };
    let batch = item.start..item.stop.min(item.start + engine.batch_size() as i64);
    let mut rows = passages::at_positions(db, org, &Vec::from_iter(batch.clone())).await?;
    if rows.len() < batch.clone().count() {
        return Ok(Next::Done);
    }
    rows.sort_by_key(|row| row.position);
    let texts = rows.iter().map(|row| match context_of(row) {
        context if context.is_empty() => row.text.clone(),
        context => format!("{context}\n{}", row.text),
    });
    let embedding = embed_patiently(&engine, texts.collect());
    let Some(bytes) = operator.service().stopping().run_until_cancelled(embedding).await else {
        return Ok(Next::At(turn(&item)));
    };
    let bytes = bytes.map_err(|fault| anyhow!(fault))?;

    let writer = write_for(&operator).await?;
    // It may have been deleted or renamed meanwhile, or embedded by a node that took the job over.
    if stored.waiting(writer.db(), Some(&ids)).await?.first() != Some(&item) {
        return Ok(Next::At(turn(&item)));
    }
    stored.put(writer.db(), batch.clone(), bytes).await?;
    writer.commit().await?;
    let rest = Waiting { start: batch.end, ..item };
    Ok(if rest.start < rest.stop { Next::At(turn(&rest)) } else { Next::Done })
}

/// A job that fails goes behind all the others, which a passing fault is not worth.
async fn embed_patiently(engine: &Engine, texts: Vec<String>) -> Result<Vec<u8>, Fault> {
    for pause in RETRY_PAUSES {
        match engine.embed_passages(texts.clone()).await {
            Err(_) => clock::sleep(pause).await,
            bytes => return bytes,
        }
    }
    engine.embed_passages(texts).await
}
