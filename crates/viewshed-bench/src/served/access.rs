//! What end dates cost a read, and what a large standing deny does to reads.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use rand::prelude::*;
use serde_json::json;
use viewshed_core::Timestamp;

use super::node::{Database, Tested};
use super::site::{LIST, Organisation, Site};
use super::{per_second, share};
use crate::Bench;
use crate::race::{median, timed_async};
use crate::report::{Target, time};
use crate::workload::{Shape, Workload};

const DAY: Duration = Duration::from_hours(24);
const PAUSE: Duration = Duration::from_millis(5);
const STANDING: &str = "/v1/standing-denies";

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tested: Tested,
    /// There are ten resources for each. The default is `org-100k`.
    #[arg(long, default_value_t = 100_000)]
    people: usize,
    /// How often each load is run, for two seconds. The median counts.
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let shape = Shape { people: options.people, skewed: false };
    let plain = Organisation::generate(shape, bench.seed)?;
    let ending = Organisation::of(with_ends(Workload::generate(shape, bench.seed)?))?;
    for database in options.tested.databases.all(bench) {
        let plain = Site::open(bench, &options.tested.binary, database, &plain)?;
        let ending = Site::open(bench, &options.tested.binary, database, &ending)?;
        bench.runtime.block_on(reads(bench, options, database, [&ending, &plain]))?;
        drop(plain);
        bench.runtime.block_on(standing_deny(bench, database, &ending))?;
    }
    Ok(())
}

/// Every tenth allow ends, from tomorrow on.
fn with_ends(mut workload: Workload) -> Workload {
    let tomorrow = Timestamp::now() + DAY;
    let allows = workload.resources.iter_mut().flat_map(|resource| &mut resource.sharing.allow);
    for (minutes, rule) in (0..).zip(allows.step_by(10)) {
        rule.until = Some(tomorrow + Duration::from_mins(minutes));
    }
    workload
}

async fn reads(
    bench: &Bench,
    options: &Options,
    database: Database,
    sites: [&Site<'_>; 2],
) -> Result<()> {
    let rng = || StdRng::seed_from_u64(!bench.seed);
    sites[0].check_answers(&mut rng()).await?;
    let title = format!("A tenth of the allows ending, {database}");
    bench.report.ratio_table(&title, ["With ends", "Without"]);
    let opens = [sites[0].opens(&mut rng())?, sites[1].opens(&mut rng())?];
    let lists = [sites[0].lists(LIST, &mut rng())?, sites[1].lists(LIST, &mut rng())?];
    for (name, loads) in [("opens", opens), ("lists", lists)] {
        let mut rates = [Vec::new(), Vec::new()];
        for side in (0..options.rounds).flat_map(|_| 0..2) {
            rates[side].push(loads[side].rate(&sites[side].server, 2).await?);
        }
        let (shown, ratio) =
            (rates.each_ref().map(|it| per_second(it)), share(&rates[0], &rates[1]));
        let measure = format!("{database}: {name} with end dates, against none");
        bench.report.ratio(&measure, shown, ratio, Target::Share(0.9))?;
    }
    Ok(())
}

/// Two of the six types, which is a little over a tenth of all resources.
async fn standing_deny(bench: &Bench, database: Database, site: &Site<'_>) -> Result<()> {
    let (server, admin) = (&site.server, site.admin.caller());
    let terms =
        json!({"owners": null, "types": ["agent", "skill"], "deny": {"group": "contractors"}});
    let dry_run = format!("{STANDING}?dry_run=true");
    let (preview, previewing) = timed_async(server.post(admin, &dry_run, &terms)).await?;

    let mut making = std::pin::pin!(timed_async(async {
        let mut made = server.post(admin, STANDING, &terms).await?;
        let path = format!("{STANDING}/{}", made["id"].as_str().unwrap_or_default());
        while made["pending"] != 0 {
            tokio::time::sleep(PAUSE * 50).await;
            made = server.get(admin, &path).await?;
        }
        Ok(())
    }));
    let mut waits = Vec::new();
    let took = loop {
        let start = Instant::now();
        server.get(admin, LIST).await?;
        waits.push(start.elapsed().as_secs_f64());
        if let Ok(made) = tokio::time::timeout(PAUSE, &mut making).await {
            break made?.1;
        }
    };
    let left = server.post(admin, &dry_run, &terms).await?;
    ensure!(left["resources"]["total"] == 0, "some resources did not get the rule");

    let title =
        format!("A standing deny over {} resources, {database}", preview["resources"]["total"]);
    bench.report.table(&title, &["Measure", "Time"]);
    let slowest = waits.iter().copied().fold(0.0, f64::max);
    for (measure, span) in [
        ("Its preview", previewing),
        ("Writing all its rules", took),
        ("… the median list meanwhile", Duration::from_secs_f64(median(waits))),
        ("… the slowest list", Duration::from_secs_f64(slowest)),
    ] {
        bench.report.row(&[measure, &time(span)]);
    }
    Ok(())
}
