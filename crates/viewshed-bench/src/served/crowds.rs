//! Many organisations in one server, and many open streams.

use std::time::Duration;

use anyhow::{Result, ensure};
use rand::prelude::*;
use reqwest::Method;
use viewshed_core::ResourceType;

use super::changes::Changes;
use super::node::{Database, Store};
use super::site::{LIST, Organisation, Site};
use super::wrk::Load;
use super::{Options, per_second, share};
use crate::Bench;
use crate::race::timed;
use crate::report::{preparing, time};
use crate::workload::Shape;

const SMALL: Shape = Shape { people: 20, skewed: false };

pub fn organisations(bench: &Bench, options: &Options, database: Database) -> Result<()> {
    let spinner = preparing("Creating small organisations");
    let small = Organisation::generate(SMALL, bench.seed)?;
    let mut store = Store::create(bench, &options.tested.binary, database)?;
    let mut admins = Vec::new();
    for number in 0..options.organisations {
        let slug = format!("org-{number}");
        admins.push(store.create_org(&slug)?);
        store.import(&slug, small.import_file.path())?;
    }
    bench.runtime.block_on(async {
        let server = store.serve().await?;
        for admin in &admins {
            server.seal(admin).await?;
        }
        anyhow::Ok(())
    })?;
    store.settle()?;
    drop(spinner);

    // An admin is in no group and owns nothing.
    let agents = small.workload.of_type(Some(ResourceType::Agent));
    let visible = agents.filter(|agent| agent.sharing.org_wide).count();
    let (server, start_took) = timed(|| {
        bench.runtime.block_on(async {
            let server = store.serve().await?;
            for admin in &admins {
                let list = server.get(admin.caller(), LIST).await?;
                ensure!(list["total"] == visible, "a small organisation's list is wrong");
            }
            Ok(server)
        })
    })?;
    let lists = Load::new(admins.iter().map(|admin| (admin.caller(), LIST.into())), 0.0)?;
    let (health, mut healths, mut rates) = (Load::health()?, Vec::new(), Vec::new());
    for _ in 0..options.rounds {
        healths.push(bench.runtime.block_on(health.rate(&server, options.seconds))?);
        rates.push(bench.runtime.block_on(lists.rate(&server, options.seconds))?);
    }
    let alone = bench.runtime.block_on(lists.run(&server, 1, options.seconds))?;

    let (report, count) = (&bench.report, options.organisations);
    report.table(&format!("{count} organisations of {SMALL}, {database}"), &["Measure", "Result"]);
    report.row(&["Start, and answer each once", &time(start_took)]);
    report.row(&["Memory", &format!("{:.0} MiB", server.resident_mib()?)]);
    let of_health = share(&rates, &healths) * 100.0;
    report.row(&["Lists", &format!("{}, {of_health:.0}% of `/healthz`", per_second(&rates))]);
    report.row(&["One client's median and p99", &alone.median_and_p99().map(time).join(", ")]);
    Ok(())
}

pub async fn streams(
    bench: &Bench,
    options: &Options,
    database: Database,
    site: &Site<'_>,
    changes: &Changes<'_>,
    rng: &mut StdRng,
) -> Result<()> {
    let (server, opens) = (&site.server, site.opens(rng)?);
    let busy_rate = || changes.during(opens.rate(server, options.seconds));
    let (mut without, mut with, mut grown) = (Vec::new(), Vec::new(), 0.0_f64);
    for _ in 0..options.rounds {
        without.push(busy_rate().await?.0);
        let before = server.resident_mib()?;
        let mut streams = Vec::new();
        for _ in 0..options.streams {
            let caller = site.acting_as(site.workload.active_person(rng));
            let request = server.request(caller, Method::GET, "/v1/events");
            let mut stream = request.send().await?.error_for_status()?;
            ensure!(stream.chunk().await?.is_some(), "a stream did not start");
            streams.push(stream);
        }
        grown = grown.max(server.resident_mib()? - before);
        with.push(busy_rate().await?.0);
        for mut stream in streams {
            while let Ok(chunk) = tokio::time::timeout(Duration::ZERO, stream.chunk()).await {
                ensure!(chunk?.is_some(), "a stream closed");
            }
        }
    }

    let report = &bench.report;
    report.table(
        &format!("{} open event streams, {database}", options.streams),
        &["Measure", "Result"],
    );
    report.row(&["Added memory", &format!("{grown:.0} MiB")]);
    let kept = share(&with, &without) * 100.0;
    let rate = format!("{}, {kept:.0}% of the rate without streams", per_second(&with));
    report.row(&["Opens during sharing changes", &rate]);
    Ok(())
}
