//! What rounds of answers cost.

use std::time::Duration;

use anyhow::Result;

use crate::Bench;
use crate::builds::Builds;
use crate::race::median_time;
use crate::report::{rounded, time};
use crate::served::denies::Waits;
use crate::served::model::ANSWER_TIME;
use crate::served::node::Database;
use crate::served::room::{Answered, Room};
use crate::usage::Process;

const CPU_BUDGET: Duration = Duration::from_millis(20);
const KIB_BUDGET: f64 = 100.0;

/// One build's results, over all its rounds.
#[derive(Default)]
pub struct Tally {
    pub answers: Vec<Answered>,
    pub denies: Waits,
    pub written_for_a_deny: u64,
    /// Before and after each round.
    pub meters: Vec<[Meters; 2]>,
}

pub struct Meters {
    pub server_cpu: Duration,
    pub own_cpu: Duration,
    /// None on SQLite, and if PostgreSQL is on another machine.
    pub postgres_cpu: Option<Duration>,
    /// By the server, and to PostgreSQL's log.
    pub written: u64,
}

impl Meters {
    pub fn read(room: &mut Room) -> Result<Self> {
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
    pub fn cpu_each(&self, meter: fn(&Meters) -> Option<Duration>) -> Option<Duration> {
        let used =
            |[before, after]: &[Meters; 2]| Some(meter(after)?.saturating_sub(meter(before)?));
        let used: Option<Duration> = self.meters.iter().map(used).sum();
        used.map(|used| used.div_f64(self.answers.len() as f64))
    }

    pub fn each(&self, total: u64) -> f64 {
        total as f64 / self.answers.len() as f64
    }

    pub fn written(&self) -> u64 {
        self.meters.iter().map(|[before, after]| after.written - before.written).sum()
    }

    fn times(&self) -> Vec<Duration> {
        self.answers.iter().map(|answer| answer.took).collect()
    }
}

pub fn print(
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
