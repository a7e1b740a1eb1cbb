//! Start-up, opens and lists, with builds taking turns at the same requests.

use anyhow::Result;
use itertools::Itertools;
use rand::prelude::*;

use super::node::Databases;
use super::site::{LIST, Organisation, Site};
use super::{per_second, share};
use crate::Bench;
use crate::builds::Builds;
use crate::race::{median, median_time};
use crate::report::time;
use crate::workload::Preset;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    builds: Builds,
    #[arg(long, default_value = "org-100k")]
    workload: Preset,
    #[command(flatten)]
    databases: Databases,
    /// How often each load is run, after a warm-up. The median counts.
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The length of one run of wrk.
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let shape = options.workload.shape();
    let organisation = Organisation::generate(shape, bench.seed)?;
    for database in options.databases.all(bench) {
        let mut sites =
            options.builds.each(|binary| Site::open(bench, binary, database, &organisation))?;
        let title = format!("Start-up, opens and lists, {database}, {shape}");
        options.builds.table(&bench.report, &title, ["Measure", "Target"]);
        bench.runtime.block_on(starts(bench, options, &mut sites))?;
        bench.runtime.block_on(measure(bench, options, &sites))?;
    }
    Ok(())
}

async fn starts(bench: &Bench, options: &Options, sites: &mut [Site<'_>]) -> Result<()> {
    let mut seconds = vec![Vec::new(); sites.len()];
    for build in options.builds.turns(options.rounds) {
        seconds[build].push(sites[build].restart().await?.as_secs_f64());
    }
    let against_first = |own: &Vec<f64>| {
        format!("{:.2} s, {:.0}%", median(own.iter().copied()), share(own, &seconds[0]) * 100.0)
    };
    let measure = "Start-up, and its share of the first build's";
    bench.report.side_by_side(measure, seconds.iter().map(against_first), "");
    Ok(())
}

async fn measure(bench: &Bench, options: &Options, sites: &[Site<'_>]) -> Result<()> {
    let mut loads = Vec::new();
    for site in sites {
        let rng = &mut StdRng::seed_from_u64(!bench.seed);
        site.check_answers(rng).await?;
        loads.push([site.opens(rng)?, site.lists(LIST, rng)?]);
    }
    for (number, name) in ["Opens", "Lists"].into_iter().enumerate() {
        for (site, loads) in sites.iter().zip(&loads) {
            loads[number].rate(&site.server, 1).await?;
        }
        let (mut rates, mut costs) = (vec![Vec::new(); sites.len()], vec![Vec::new(); sites.len()]);
        for build in options.builds.turns(options.rounds) {
            let server = &sites[build].server;
            let before = server.process().cpu()?;
            let rate = loads[build][number].rate(server, options.seconds).await?;
            let used = server.process().cpu()? - before;
            rates[build].push(rate);
            costs[build].push(used.div_f64(rate * f64::from(options.seconds)));
        }
        let against_first =
            |own: &Vec<f64>| format!("{}, {:.0}%", per_second(own), share(own, &rates[0]) * 100.0);
        let measure = format!("{name}, and their share of the first build's");
        bench.report.side_by_side(&measure, rates.iter().map(against_first), "no worse");
        let costs = costs.iter().map(|costs| time(median_time(costs)));
        bench.report.side_by_side("… the server's CPU for one", costs, "");
    }
    let peaks: Vec<_> = sites.iter().map(|site| site.server.peak_mib()).try_collect()?;
    bench.report.side_by_side("Peak memory", peaks.iter().map(|mib| format!("{mib:.0} MiB")), "");
    Ok(())
}
