//! Many people follow streamed answers at once, while denies are being saved.

use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::{Result, ensure};
use futures_util::FutureExt;
use futures_util::future::try_join_all;
use itertools::Itertools;
use tokio::time::sleep;

use super::app::App;
use super::denies::Waits;
use super::model::ANSWER_TIME;
use super::node::{Database, Store};
use super::room::{Answered, FILLED_AT_ONCE, Room, fill};
use super::{door, waiting};
use crate::Bench;
use crate::builds::Builds;
use crate::race::median_time;
use crate::report::{Target, rounded, time};
use crate::usage::Process;

/// Time for what follows a reply, such as sealing its audit entries.
const AFTERMATH: Duration = Duration::from_millis(1_500);
/// The door deletes its calls two seconds after their answers.
const DOOR_AFTERMATH: Duration = Duration::from_secs(3);
const CPU_BUDGET: Duration = Duration::from_millis(20);
const KIB_BUDGET: f64 = 100.0;
const DENIES_ALONE: Duration = Duration::from_secs(3);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    builds: Builds,
    /// By default SQLite, and PostgreSQL too if there is a `--database-url`.
    #[arg(long)]
    database: Option<Database>,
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

/// One build's results, over all its rounds.
#[derive(Default)]
struct Tally {
    answers: Vec<Answered>,
    denies: Waits,
    written_for_a_deny: u64,
    /// Before and after each round.
    meters: Vec<[Meters; 2]>,
}

struct Meters {
    server_cpu: Duration,
    own_cpu: Duration,
    /// None on SQLite, and if PostgreSQL is on another machine.
    postgres_cpu: Option<Duration>,
    /// By the server, and to PostgreSQL's log.
    written: u64,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let sizes = options.people.iter().map(|people| people.get());
    let most = sizes.clone().max().unwrap_or(1);
    for database in Database::all(options.database, bench) {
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
                through_the_door(bench, options, database, Store::create(bench, binary, database)?)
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

/// Both begin a conversation for the answer. The door also deletes it.
fn through_the_door(
    bench: &Bench,
    options: &Options,
    database: Database,
    store: Store,
) -> Result<()> {
    let people = options.door;
    let mut room = Room::open(bench, store, people, options.agents.get(), None)?;
    let tokens = bench.runtime.block_on(async {
        let tokens = fill(people, async |person| door::token(&room, person).await).await?;
        fill(people, async |person| door::ask(&room, person, &tokens[person]).await).await?;
        sleep(DOOR_AFTERMATH).await;
        warm_up(&room, people).await.map(|()| tokens)
    })?;
    room.model.slow_down();
    let mut tallies: [Tally; 2] = Default::default();
    for way in (0..options.rounds).flat_map(|_| [0, 1]) {
        let before = Meters::read(&mut room)?;
        let ask = async |person: usize| match way {
            0 => door::ask(&room, person, &tokens[person]).await,
            _ => room.ask(&mut room.seat(person).await?).await,
        };
        let answers = bench.runtime.block_on(async {
            let answers = try_join_all((0..people).map(&ask)).await;
            sleep(DOOR_AFTERMATH).await;
            answers
        })?;
        tallies[way].answers.extend(answers);
        tallies[way].meters.push([before, Meters::read(&mut room)?]);
    }

    let (report, most) = (&bench.report, Target::Cost(1.0));
    report.ratio_table(&title("The OpenAI door", options, database, people), ["Door", "Portal"]);
    let cpu = |meter| tallies.each_ref().map(|tally| tally.cpu_each(meter));
    let [door, portal] = cpu(|it| Some(it.server_cpu + it.postgres_cpu.unwrap_or_default()));
    let measure = format!("CPU for an answer through the door, {database} included");
    report.times(&measure, [door, portal].map(Option::unwrap_or_default), most)?;
    let kib = tallies.each_ref().map(|tally| tally.each(tally.written()) / 1024.0);
    let measure = format!("Written for an answer through the door, {database}");
    report.ratio(&measure, kib.map(|kib| format!("{} KiB", rounded(kib))), kib[0] / kib[1], most)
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
    let mut room = Room::open(bench, store, most, options.agents.get(), Some(app.address))?;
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

impl Meters {
    fn read(room: &mut Room) -> Result<Self> {
        let (postmaster, wal) = match &mut room.store.postgres {
            Some(postgres) => (postgres.postmaster()?, postgres.wal_bytes()?),
            None => (None, 0),
        };
        Ok(Self {
            server_cpu: room.server.process().cpu()?,
            own_cpu: Process::this().cpu()?,
            postgres_cpu: postmaster.map(Process::family_cpu).transpose()?,
            written: room.server.process().written()? + wal,
        })
    }
}

impl Tally {
    fn cpu_each(&self, meter: fn(&Meters) -> Option<Duration>) -> Option<Duration> {
        let used =
            |[before, after]: &[Meters; 2]| Some(meter(after)?.saturating_sub(meter(before)?));
        let used: Option<Duration> = self.meters.iter().map(used).sum();
        used.map(|used| used.div_f64(self.answers.len() as f64))
    }

    fn each(&self, total: u64) -> f64 {
        total as f64 / self.answers.len() as f64
    }

    fn written(&self) -> u64 {
        self.meters.iter().map(|[before, after]| after.written - before.written).sum()
    }

    fn times(&self) -> Vec<Duration> {
        self.answers.iter().map(|answer| answer.took).collect()
    }
}

fn title(what: &str, options: &Options, database: Database, people: usize) -> String {
    let starts = if options.spread { "spread out" } else { "at once" };
    format!("{what}, {database}: {people} people {starts}, agents: {}", options.agents)
}

fn print(
    bench: &Bench,
    builds: &Builds,
    title: &str,
    database: Database,
    people: usize,
    tallies: &[Tally],
) -> Result<()> {
    let report = &bench.report;
    builds.table(report, title, ["Measure", "Target"]);
    let row = |measure: &str, cell: &dyn Fn(&Tally) -> String| {
        report.side_by_side(measure, tallies.iter().map(cell), "");
    };
    let budgeted = |measure: &str, budget: String, cell: &dyn Fn(&Tally) -> (String, f64)| {
        report.budgeted([title, measure], tallies.iter().map(cell), &budget)
    };
    let cpu = |used: Option<Duration>| used.map_or("not on this machine".into(), time);
    let kib = |kib: f64| format!("{} KiB", rounded(kib));
    let times = |ratio: f64| format!("{ratio:.2}×");

    budgeted("The server's CPU for an answer", time(CPU_BUDGET), &|it| {
        let used = it.cpu_each(|it| Some(it.server_cpu));
        (cpu(used), used.unwrap_or_default().div_duration_f64(CPU_BUDGET))
    })?;
    if database == Database::Postgres {
        row("PostgreSQL's", &|it| cpu(it.cpu_each(|it| it.postgres_cpu)));
    }
    row("The benchmark's own", &|it| cpu(it.cpu_each(|it| Some(it.own_cpu))));
    budgeted("Written for an answer, WAL included", kib(KIB_BUDGET), &|it| {
        let written = it.each(it.written()) / 1024.0;
        (kib(written), written / KIB_BUDGET)
    })?;
    row("… of which the denies', by their cost alone", &|it| {
        kib(it.each(it.written_for_a_deny * u64::from(it.denies.sent)) / 1024.0)
    });
    row("Drafts fetched for an answer", &|it| {
        rounded(it.each(it.answers.iter().map(|answer| u64::from(answer.drafts)).sum()))
    });
    row("The median answer, against the model's time", &|it| {
        times(median_time(&it.times()).div_duration_f64(ANSWER_TIME))
    });
    let most = if people <= 100 { 1.2 } else { 1.5 };
    budgeted("The slowest answer", times(most), &|it| {
        let ratio = it.times().into_iter().max().unwrap_or_default().div_duration_f64(ANSWER_TIME);
        (times(ratio), ratio / most)
    })?;
    let longest = ANSWER_TIME / 20;
    budgeted("The slowest deny", time(longest), &|it| {
        (it.denies.slowest(), it.denies.share_of(longest))
    })
}
