//! The release binary over HTTP, with credentials, the read barrier and JSON included.

pub mod access;
mod app;
mod changes;
pub mod chat;
pub mod compare;
mod crowds;
mod denies;
pub mod jobs;
pub mod ledger;
pub mod meaning;
mod model;
mod node;
pub mod pages;
pub mod past;
mod relay;
pub mod requests;
mod room;
pub mod round_trips;
mod session;
mod site;
mod stand_in;
mod wrk;

use std::time::Duration;

use anyhow::{Result, ensure};
use rand::prelude::*;
use viewshed_core::Level;

use self::changes::{Changes, SAVES_A_SECOND};
use self::node::{Database, Tested};
use self::site::{LIST, Organisation, Site};
use self::wrk::Load;
use crate::Bench;
use crate::race::median;
use crate::report::{Target, time};
use crate::workload::{Preset, Shape};

const ORG: &str = "bench";
const TIMED_CHANGES: usize = 200;
const MEMORY_LIMIT_MIB: f64 = 600.0;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tested: Tested,
    /// It is also compared with one a tenth its size.
    #[arg(long, default_value = "org-100k")]
    workload: Preset,
    /// How often each load is run. The median counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The length of one run of wrk.
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// 0 leaves the measure out.
    #[arg(long, default_value_t = 2_000)]
    streams: u32,
    /// 0 leaves the measure out.
    #[arg(long, default_value_t = 1_000)]
    organisations: u32,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let shape = options.workload.shape();
    let whole = Organisation::generate(shape, bench.seed)?;
    let tenth = Organisation::generate(Shape { people: shape.people / 10, ..shape }, bench.seed)?;
    for database in options.tested.databases.all(bench) {
        let rng = &mut StdRng::seed_from_u64(!bench.seed);
        let small = Site::open(bench, &options.tested.binary, database, &tenth)?;
        let site = Site::open(bench, &options.tested.binary, database, &whole)?;
        bench.runtime.block_on(async {
            let changes = Changes::new(&site);
            site.check_answers(rng).await?;
            small.check_answers(rng).await?;
            growth(bench, database, [(&site, &changes), (&small, &Changes::new(&small))]).await?;
            throughput(bench, options, database, &site, &changes, rng).await?;
            latency(bench, database, &site, rng).await?;
            if options.streams > 0 {
                crowds::streams(bench, options, database, &site, &changes, rng).await?;
            }
            site.check_answers(rng).await
        })?;
        drop((site, small));
        if options.organisations > 0 {
            crowds::organisations(bench, options, database)?;
        }
    }
    Ok(())
}

/// What ten times the organisation costs.
async fn growth(
    bench: &Bench,
    database: Database,
    pair: [(&Site<'_>, &Changes<'_>); 2],
) -> Result<()> {
    let (report, sites) = (&bench.report, pair.map(|(site, _)| site));
    let sizes = sites.map(|site| format!("{} people", site.workload.people.len()));
    report.ratio_table(&format!("Growth, {database}"), [&sizes[0], &sizes[1]]);
    let mib = [sites[0].server.resident_mib()?, sites[1].server.resident_mib()?];
    let shown = mib.map(|mib| format!("{mib:.0} MiB"));
    report.ratio("Memory", shown, mib[0] / mib[1], Target::Cost(12.0))?;

    let (mut saves, mut memberships) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for _ in 0..TIMED_CHANGES {
        for (size, (_, changes)) in pair.into_iter().enumerate() {
            saves[size].push(changes.time(changes.save()?).await?.as_secs_f64());
            memberships[size].push(changes.time(changes.membership()?).await?.as_secs_f64());
        }
    }
    for (measure, times) in [("One sharing save", saves), ("One membership change", memberships)] {
        report.times(measure, times.map(median).map(Duration::from_secs_f64), Target::Cost(2.0))?;
    }
    Ok(())
}

async fn throughput(
    bench: &Bench,
    options: &Options,
    database: Database,
    site: &Site<'_>,
    changes: &Changes<'_>,
    rng: &mut StdRng,
) -> Result<()> {
    let (report, server, seconds) = (&bench.report, &site.server, options.seconds);
    let (health, loads) = (Load::health()?, [site.opens(rng)?, site.lists(LIST, rng)?]);
    let mut healths = Vec::new();
    let (mut quiet, mut busy) = ([Vec::new(), Vec::new()], [Vec::new(), Vec::new()]);
    for _ in 0..options.rounds {
        healths.push(health.rate(server, seconds).await?);
        for (number, load) in loads.iter().enumerate() {
            quiet[number].push(load.rate(server, seconds).await?);
            let (rate, saved) = changes.during(load.rate(server, seconds)).await?;
            let kept_up = saved >= f64::from(SAVES_A_SECOND) * 0.9;
            ensure!(kept_up, "only {saved:.0} saves a second were acknowledged");
            busy[number].push(rate);
        }
    }

    report.ratio_table(&format!("Throughput, {database}"), ["Rate", "Against"]);
    let row = |measure: String, rates: &[f64], against: &[f64], least| {
        let shown = [per_second(rates), per_second(against)];
        report.ratio(
            &format!("{database}: {measure}"),
            shown,
            share(rates, against),
            Target::Share(least),
        )
    };
    let least = if database == Database::Sqlite { [0.5, 0.15] } else { [0.35, 0.12] };
    for (number, name) in ["opens", "lists"].into_iter().enumerate() {
        row(format!("{name}, against `/healthz`"), &quiet[number], &healths, least[number])?;
        let measure = format!("{name} during {SAVES_A_SECOND} saves a second, against quiet");
        row(measure, &busy[number], &quiet[number], 0.8)?;
    }
    let peak = server.peak_mib()?.max(site.sealing_peak_mib);
    let shown = [peak, MEMORY_LIMIT_MIB].map(|mib| format!("{mib:.0} MiB"));
    report.ratio(
        "Peak memory, against its budget",
        shown,
        peak / MEMORY_LIMIT_MIB,
        Target::Cost(1.0),
    )
}

async fn latency(
    bench: &Bench,
    database: Database,
    site: &Site<'_>,
    rng: &mut StdRng,
) -> Result<()> {
    let resources = site.workload.resources.iter();
    let audiences = resources.filter(|it| it.sharing.level() == Level::Restricted).take(10_000);
    let audiences = audiences
        .map(|it| (site.admin.caller(), format!("/v1/visibility/resources/{}/audience", it.id)));
    let loads = [
        ("`/healthz`", Load::health()?),
        ("Open", site.opens(rng)?),
        ("List of agents", site.lists(LIST, rng)?),
        ("List of agents, page 100", site.lists(&format!("{LIST}&page=100"), rng)?),
        ("List of agents by name", site.lists(&format!("{LIST}&sort=name"), rng)?),
        ("Name search among agents", site.lists(&format!("{LIST}&q=invoice"), rng)?),
        ("Library, all types", site.lists("/v1/library", rng)?),
        ("Audience", Load::new(audiences, 0.0)?),
    ];
    bench.report.table(&format!("One client, {database}"), &["Request", "Median", "p99"]);
    for (name, load) in loads {
        let [median, p99] = load.run(&site.server, 1, 1).await?.median_and_p99().map(time);
        bench.report.row(&[name, &median, &p99]);
    }
    Ok(())
}

/// The median of each round's own ratio, which a change in the machine's pace leaves alone.
fn share(rates: &[f64], against: &[f64]) -> f64 {
    median(rates.iter().zip(against).map(|(rate, against)| rate / against))
}

fn per_second(rates: &[f64]) -> String {
    format!("{:.0}/s", (median(rates.iter().copied()) / 100.0).round() * 100.0)
}
