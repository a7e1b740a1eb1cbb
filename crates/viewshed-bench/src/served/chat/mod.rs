//! Many people follow streamed answers at once, while denies are being saved.

mod door;
mod tally;
mod waiting;

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::FutureExt;
use futures_util::future::try_join_all;
use itertools::Itertools;
use tokio::time::sleep;

use self::tally::{Meters, Tally, print};
use super::app::App;
use super::denies::Waits;
use super::model::ANSWER_TIME;
use super::node::{Database, Databases, Store};
use super::room::{FILLED_AT_ONCE, Room, fill};
use crate::Bench;
use crate::builds::Builds;

/// Time for what follows a reply, such as sealing its audit entries.
const AFTERMATH: Duration = Duration::from_millis(1_500);
const DENIES_ALONE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    builds: Builds,
    #[command(flatten)]
    databases: Databases,
    /// How many people ask. Each number gets a table.
    #[arg(long, value_delimiter = ',', default_value = "100,200,500")]
    people: Vec<NonZeroUsize>,
    /// How many agents they are spread over.
    #[arg(long, default_value = "20")]
    agents: NonZeroUsize,
    /// Spreads the questions over one answer's time, instead of asking all at once.
    #[arg(long)]
    spread: bool,
    /// How often everyone asks, after the warm-up.
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// How many people ask for a run with two tool calls, of the last build. 0 leaves it out.
    #[arg(long, default_value_t = 100)]
    with_tools: usize,
    /// How many runs then wait for approval. 0 leaves it out.
    #[arg(long, default_value_t = 1_000)]
    waiting: usize,
    /// How many people ask through the OpenAI door and in the portal by turns, of the last build.
    /// 0 leaves it out.
    #[arg(long, default_value_t = 100)]
    door: usize,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let sizes = options.people.iter().map(|people| people.get());
    let most = sizes.clone().max().unwrap_or(1);
    for database in options.databases.all(bench) {
        let mut rooms = options.builds.each(|binary| {
            let store = Store::create(bench, binary, database)?;
            let room = Room::open(bench, store, most, options.agents.get(), None)?;
            bench.runtime.block_on(warm_up(&room, most))?;
            room.model.slow_down();
            Ok(room)
        })?;
        let alone: Vec<_> =
            rooms.iter_mut().map(|room| written_for_a_deny(bench, room)).try_collect()?;
        for people in sizes.clone() {
            let tally = |&written_for_a_deny| Tally { written_for_a_deny, ..Tally::default() };
            let mut tallies = alone.iter().map(tally).collect_vec();
            for build in options.builds.turns(options.rounds) {
                round(bench, &mut rooms[build], people, options.spread, &mut tallies[build])?;
            }
            let title = title("Chat", options, database, people);
            print(bench, &options.builds, &title, database, people, &tallies)?;
        }
        drop(rooms);
        if options.door > 0 {
            options.builds.last().each(|binary| {
                door::run(bench, options, database, Store::create(bench, binary, database)?)
            })?;
        }
        if options.with_tools > 0 || options.waiting > 0 {
            let last = options.builds.last();
            last.each(|binary| {
                with_tools(bench, options, database, Store::create(bench, binary, database)?)
            })?;
        }
    }
    Ok(())
}

/// Runs that search and call an app before they answer.
fn with_tools(
    bench: &Bench,
    options: &Options,
    database: Database,
    mut store: Store,
) -> Result<()> {
    let (app, people) = (bench.runtime.block_on(App::start())?, options.with_tools);
    store.has_metrics = true;
    // Nobody has two runs under way at once, whose events could be taken for each other's.
    let most = people.max(FILLED_AT_ONCE);
    let mut room = Room::open(bench, store, most, options.agents.get(), Some(app.server.address))?;
    bench.runtime.block_on(async {
        room.connect(&app).await?;
        warm_up(&room, most).await?;
        if options.waiting > 0 {
            waiting::run(bench, database, &room, &app, options.waiting).await?;
        }
        room.set_policy("auto").await
    })?;
    if people == 0 {
        return Ok(());
    }
    room.model.slow_down();
    app.take_calls();
    let written_for_a_deny = written_for_a_deny(bench, &mut room)?;
    let mut tally = Tally { written_for_a_deny, ..Tally::default() };
    for _ in 0..options.rounds {
        round(bench, &mut room, people, options.spread, &mut tally)?;
    }
    ensure!(app.take_calls() == tally.answers.len(), "each run did not call the app once");
    let title = title("Runs with two tool calls", options, database, people);
    print(bench, &options.builds.last(), &title, database, people, &[tally])
}

/// Everyone gets one answer from a model that takes no time.
async fn warm_up(room: &Room<'_>, people: usize) -> Result<()> {
    fill(people, async |person| room.ask(&mut room.seat(person).await?).await).await?;
    room.deny().await?;
    room.server.seal(&room.admin).await
}

/// With nobody chatting.
fn written_for_a_deny(bench: &Bench, room: &mut Room) -> Result<u64> {
    let (before, mut denies) = (Meters::read(room)?, Waits::default());
    bench.runtime.block_on(async {
        denies.during(async || room.deny().await, sleep(DENIES_ALONE).map(Ok)).await?;
        sleep(AFTERMATH).map(anyhow::Ok).await
    })?;
    Ok((Meters::read(room)?.written - before.written) / u64::from(denies.sent.max(1)))
}

fn round(
    bench: &Bench,
    room: &mut Room,
    people: usize,
    spread: bool,
    tally: &mut Tally,
) -> Result<()> {
    let mut seats = bench.runtime.block_on(fill(people, async |person| room.seat(person).await))?;
    let before = Meters::read(room)?;
    bench.runtime.block_on(async {
        let room = &*room;
        let everyone = try_join_all(seats.iter_mut().map(async |seat| {
            if spread {
                sleep(ANSWER_TIME.mul_f64(seat.person as f64 / people as f64)).await;
            }
            room.ask(seat).await
        }));
        let answers = tally.denies.during(async || room.deny().await, everyone).await?;
        tally.answers.extend(answers);
        sleep(AFTERMATH).await;
        anyhow::Ok(())
    })?;
    tally.meters.push([before, Meters::read(room)?]);
    Ok(())
}

fn title(what: &str, options: &Options, database: Database, people: usize) -> String {
    let starts = if options.spread { "spread out" } else { "at once" };
    format!("{what}, {database}: {people} people {starts}, agents: {}", options.agents)
}
