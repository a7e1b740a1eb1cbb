//! What the ledger holds of a step, and bringing the ledger up to date.

use std::time::Duration;

use viewshed_core::{Id, Index, ResourceRef, Timestamp};
use viewshed_kernel::inside::*;
use viewshed_kernel::{Error, Operator, Result};
use viewshed_store::Db;
use viewshed_store::agents::models;
use viewshed_store::agents::usage::ledger::{self, Entry};
use viewshed_store::agents::usage::sums::Sums;

use crate::models::Price;
use crate::models::meter::Tokens;

/// Longer than any request lasts, so the step's node has died, and its estimate stands.
const GIVEN_UP_AFTER: Duration = Duration::from_mins(20);
const STEPS_AT_A_TIME: usize = 1_000;

pub(super) fn sums(price: Price, tokens: Tokens) -> Sums {
    let cost = price.input.for_tokens(tokens.input) + price.output.for_tokens(tokens.output);
    Sums {
        messages: 1,
        input_tokens: tokens.input,
        output_tokens: tokens.output,
        estimates: tokens.are_estimated.into(),
        cost_micros: cost.micros(),
        cost_picos: cost.picos(),
    }
}

pub(super) fn entry(
    index: &Index,
    (delivery, step): (&Id, i64),
    (person, agent, model): (&Id, &Id, &Id),
    at: Timestamp,
    sums: Sums,
) -> Entry {
    let department = index.person(person).and_then(|person| person.department.as_ref());
    Entry {
        delivery: delivery.clone(),
        step,
        at,
        person: person.clone(),
        department: department.map(Id::to_string).unwrap_or_default(),
        model: model.clone(),
        agent: index.resource(agent).map(agent_key).unwrap_or_default(),
        sums,
    }
}

fn agent_key(agent: ResourceRef) -> String {
    ledger::agent_key(agent.id(), agent.created_at())
}

/// The agent that the ledger calls `key`, if it still exists.
pub(super) fn agent<'a>(index: &'a Index, key: &str) -> Option<ResourceRef<'a>> {
    index.resource(key.split_once(' ')?.0).filter(|agent| agent_key(*agent) == key)
}

/// Moves the steps that have ended into the ledger and its sums. Every report begins with this.
pub(super) async fn catch_up(through: &(impl Writes + Sync), db: &Db, org: &Id) -> Result<()> {
    let given_up = Timestamp::now() - GIVEN_UP_AFTER;
    let mut has_more = ledger::has_due(db, org, given_up).await?;
    while has_more {
        let holds = [ledger::hold(org)];
        let writer = through.write_shared(&holds).await?;
        let entries = ledger::take_due(writer.db(), org, given_up, STEPS_AT_A_TIME).await?;
        ledger::append(writer.db(), org, &entries).await?;
        writer.commit().await?;
        has_more = entries.len() == STEPS_AT_A_TIME;
    }
    Ok(())
}

/// Keeps short the list of charges, all of which a budget's check reads.
pub(crate) async fn keep_up(operator: Operator) -> Result<()> {
    catch_up(&operator, operator.db(), operator.org()).await
}

/// A message that was never sent, for a demo or a benchmark.
pub struct MadeUp {
    pub person: Id,
    pub agent: Id,
    pub at: Timestamp,
    /// Input and output.
    pub tokens: (i64, i64),
}

/// Adds them to the ledger, at the model's price.
pub async fn make_up(operator: &Operator, model: &Id, messages: &[MadeUp]) -> Result<()> {
    let (org, holds) = (operator.org(), [ledger::hold(operator.org())]);
    let stored = models::get(operator.db(), org, model).await?.ok_or(Error::NotFound)?;
    let price = Price::of(&stored).unwrap_or_default();
    let entry = |&MadeUp { ref person, ref agent, at, tokens: (input, output) }: &MadeUp| {
        let sums = sums(price, Tokens { input, output, are_estimated: false });
        entry(&operator.index(), (&Id::random("dlv"), 1), (person, agent, model), at, sums)
    };
    let entries: Vec<Entry> = messages.iter().map(entry).collect();
    let writer = operator.write_shared(&holds).await?;
    ledger::append(writer.db(), org, &entries).await?;
    writer.commit().await
}
