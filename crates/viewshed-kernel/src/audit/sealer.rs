//! Chains entries behind the writers, a batch at a time and without their lock.
//!
//! Every node seals. A link depends only on the entries, so nodes that race compute the same
//! seals, and the primary key lets one of them in.

use std::time::Duration;

use foldhash::HashMap;
use serde_json::json;
use tokio::task::block_in_place;
use viewshed_core::{Id, Timestamp};
use viewshed_store::audit_chain::{self, Extent, Seal};
use viewshed_store::audit_entries::{Selection, Stored};
use viewshed_store::{Snapshot, facts};

use super::chain::{Chain, Checkpoint};
use super::event::{Author, Event, Flag};
use super::witness::Witness;
use crate::inside::*;
use crate::node::MasterKey;
use crate::{Caller, Operator, Result, Service};

const TICK: Duration = Duration::from_millis(500);
/// Few enough that a SQLite writer hardly notices the insert.
const BATCH: usize = 2_000;
/// Hashing more bytes than this would hold other tasks up.
const LARGE_ENTRY: usize = 32 << 10;
/// What is left after this is sealed by the next process that has the master key.
const CLOSING_TIME: Duration = Duration::from_secs(3);

enum Step {
    Sealed(Seal),
    /// Nothing follows this seal.
    UpToDate(Seal),
    /// Another node got there first.
    Overtaken,
}

pub(crate) async fn keep_sealing(service: Service) {
    let (mut settled, mut failing) = (HashMap::default(), false);
    loop {
        let outcome = round(&service, &mut settled).await;
        if let Err(error) = &outcome
            && !failing
        {
            tracing::warn!(%error, "the audit trail is not being sealed");
        }
        failing = outcome.is_err();
        if !outcome.unwrap_or(false) {
            crate::clock::sleep(TICK).await;
        }
    }
}

/// One batch for each organisation that has moved, so that a large import delays no other.
/// Returns whether more is waiting.
async fn round(service: &Service, settled: &mut HashMap<Id, (i64, i64)>) -> Result<bool> {
    let extents = audit_chain::extents(service.db()).await?;
    let unsealed: i64 = extents.iter().map(|extent| extent.written - extent.sealed).sum();
    metrics::gauge!("viewshed_audit_unsealed_entries").set(unsealed as f64);
    let (mut more, mut failure) = (false, None);
    for Extent { org, written, sealed } in extents {
        if settled.get(&org) == Some(&(written, sealed)) {
            continue;
        }
        match step(service, &Chain::of(service, &org).await?).await {
            Ok(Step::Sealed(last)) => more |= last.position < written,
            Ok(Step::UpToDate(_)) => drop(settled.insert(org, (written, sealed))),
            Ok(Step::Overtaken) => {}
            Err(error) => failure = Some(error),
        }
    }
    failure.filter(|_| !more).map_or(Ok(more), Err)
}

async fn step(service: &Service, chain: &Chain) -> Result<Step> {
    let (org, witness) = (&chain.org, Witness::of(service, &chain.org));
    // Read first, so that it cannot be newer than the snapshot.
    let known = block_in_place(|| witness.latest())?.filter(|known| known.position > 0);
    let snapshot = service.store.snapshot().await?;
    let last = audit_chain::last_seal(&snapshot, org).await?;
    let mut contradicted = None;
    if let Some(known) = &known {
        let stored = audit_chain::seal_at(&snapshot, org, known.position).await?;
        contradicted =
            stored.is_none_or(|seal| hex::encode(seal.hash) != known.hash).then_some(known);
    }
    let seals = link_next(chain, snapshot, &last).await?;

    if let Some(known) = contradicted {
        report_cut(service, &witness, known, &last).await?;
    }
    if contradicted.is_some() || known.as_ref().map_or(0, |known| known.position) < last.position {
        witness.advance(chain.sign(&last)).await?;
    }
    let Some(newest) = seals.last().cloned() else { return Ok(Step::UpToDate(last)) };
    if !audit_chain::add_seals(&service.store, org, seals).await? {
        return Ok(Step::Overtaken);
    }
    witness.advance(chain.sign(&newest)).await?;
    Ok(Step::Sealed(newest))
}

async fn link_next(chain: &Chain, snapshot: Snapshot, last: &Seal) -> Result<Vec<Seal>> {
    let mut seals: Vec<Seal> = Vec::new();
    let seal = |entry: Stored| {
        let link = || chain.link(&seals.last().unwrap_or(last).hash, entry.position, &entry);
        let states = entry.state_before.iter().chain(&entry.state_after);
        let is_large = states.map(String::len).sum::<usize>() > LARGE_ENTRY;
        let hash = if is_large { block_in_place(link) } else { link() };
        seals.push(Seal { position: entry.position, hash });
    };
    Selection::after(last.position).oldest(&snapshot, &chain.org, BATCH, seal).await?;
    Ok(seals)
}

/// Keeps the evidence and says so in the trail. Sealing goes on, to protect what follows.
async fn report_cut(
    service: &Service,
    witness: &Witness,
    known: &Checkpoint,
    last: &Seal,
) -> Result<()> {
    let cut_at = (last.position < known.position).then_some(last.position + 1);
    let file = witness.set_aside(known.clone(), cut_at).await?;
    let cut = Event::new("audit.interrupted").flag(Flag::TrailCut);
    let cut = cut.before(json!({"sealed": known.position})).after(json!({"sealed": last.position}));
    let author = Author { person: None, credential: None, at: Timestamp::now() };
    let (transaction, _) = service.store.share(&known.org, &[]).await?;
    author.record(&transaction, &known.org, vec![cut]).await?;
    transaction.commit().await?;
    metrics::counter!("viewshed_audit_interruptions_total").increment(1);
    tracing::error!(
        evidence = %file.display(),
        "the audit trail has lost entries that were sealed; run `viewshed audit verify`"
    );
    Ok(())
}

/// Seals every entry that is there now, and returns the last seal.
pub(super) async fn catch_up(service: &Service, chain: &Chain) -> Result<Seal> {
    let written = audit_chain::extent(service.db(), &chain.org).await?.written;
    loop {
        match step(service, chain).await? {
            Step::UpToDate(last) => return Ok(last),
            Step::Sealed(last) if last.position >= written => return Ok(last),
            Step::Sealed(_) => {}
            Step::Overtaken => tokio::time::sleep(TICK / 10).await,
        }
    }
}

/// Lets neither a command nor a stopping server leave its entries open to change.
pub(crate) async fn seal_before_closing(service: &Service) {
    let seal = async {
        // A command may run without the master key, and must not make one up for the store.
        let has_key = matches!(MasterKey::configured(&service.config), Ok(Some(_)));
        if has_key && facts::get(service.db(), MasterKey::FACT).await?.is_some() {
            for extent in audit_chain::extents(service.db()).await? {
                if extent.sealed < extent.written
                    && service.loaded().iter().any(|org| org.id == extent.org)
                {
                    catch_up(service, &Chain::of(service, &extent.org).await?).await?;
                }
            }
        }
        Result::<()>::Ok(())
    };
    if let Ok(Err(error)) = tokio::time::timeout(CLOSING_TIME, seal).await {
        tracing::warn!(%error, "the latest audit entries are not sealed yet");
    }
}

/// A checkpoint that covers every change acknowledged so far. Needs `audit.read`.
pub async fn checkpoint(caller: &Caller) -> Result<Checkpoint> {
    super::require_auditor(caller)?;
    signed_now(caller.service(), caller.org()).await
}

pub async fn checkpoint_by_command(operator: &Operator) -> Result<Checkpoint> {
    signed_now(operator.service(), operator.org()).await
}

async fn signed_now(service: &Service, org: &Id) -> Result<Checkpoint> {
    let chain = Chain::of(service, org).await?;
    Ok(chain.sign(&catch_up(service, &chain).await?))
}
