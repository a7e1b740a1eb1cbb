//! A whole organisation, in and out.

use std::fs::{self, File};

use anyhow::{Result, ensure};
use reqwest::Method;

use super::{Place, Times};
use crate::race::{median_time, timed, timed_async};
use crate::report::Target;
use crate::served::ORG;
use crate::served::site::Organisation;
use crate::workload::Shape;

const TIMED_STARTS: usize = 3;

pub(super) fn measure(place: &Place, people: usize) -> Result<Times> {
    let (run, mut store) = (&place.bench.runtime, place.store()?);
    let shape = Shape { people, skewed: false };
    let Organisation { workload, import_file } = Organisation::generate(shape, place.bench.seed)?;
    let (admin, mut times) = (store.create_org(ORG)?, Times::new());

    let file = import_file.path().to_string_lossy();
    let (peak, took) = timed(|| store.peak_mib_of(&["import", "--org", ORG, &file]))?;
    times.push(("import", took));
    let budget = 100.0 + 700.0 * workload.resources.len() as f64 / 1e6;
    let measure = format!("{}: import's peak against its budget, {shape}", place.database);
    let shown = [peak, budget].map(|mib| format!("{mib:.0} MiB"));
    place.bench.report.ratio(&measure, shown, peak / budget, Target::Cost(1.0))?;

    let seal = async {
        let server = store.serve().await?;
        server.seal(&admin).await.map(|()| server)
    };
    let (server, took) = run.block_on(timed_async(seal))?;
    times.push(("starting, and sealing its audit entries", took));
    let export = async {
        let request = server.request(admin.caller(), Method::GET, "/v1/audit?format=jsonl");
        let (mut answer, mut bytes) = (request.send().await?.error_for_status()?, 0);
        while let Some(chunk) = answer.chunk().await? {
            bytes += chunk.len();
        }
        ensure!(bytes > workload.resources.len(), "the audit export is short");
        Ok(())
    };
    times.push(("audit export", run.block_on(timed_async(export))?.1));
    drop(server);
    store.settle()?;

    let start = |_| Ok(run.block_on(timed_async(store.serve()))?.1);
    let starts = (0..TIMED_STARTS).map(start).collect::<Result<Vec<_>>>()?;
    times.push(("start-up", median_time(&starts)));
    times.push(("the same import again", timed(|| store.import(ORG, import_file.path()))?.1));
    times.push(("audit verify", timed(|| store.run(&["audit", "verify", "--org", ORG]))?.1));
    let (exported, took) = timed(|| store.run(&["export", "--org", ORG]))?;
    ensure!(exported.len() > workload.resources.len(), "the export is short");
    times.push(("export", took));
    drop(exported);

    let backup = store.data().join("backup.jsonl").to_string_lossy().into_owned();
    times.push(("backup", timed(|| store.run(&["backup", &backup]))?.1));
    // Or the restore would pay for writing the backup out.
    File::open(&backup)?.sync_all()?;
    let empty = place.store()?;
    fs::create_dir_all(empty.data())?;
    fs::copy(store.data().join("master.key"), empty.data().join("master.key"))?;
    times.push(("restore", timed(|| empty.run(&["restore", &backup]))?.1));
    Ok(times)
}
