//! Whole jobs, each at its size and at a tenth of it.

mod directory;
mod documents;
mod organisation;
mod retention;
mod sharepoint;

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::ValueEnum;
use viewshed_store::{Db, sql};

use super::node::{Database, Store, Tested};
use crate::Bench;
use crate::report::{Target, preparing};

const POLL: Duration = Duration::from_millis(10);
const LONGEST_JOB: Duration = Duration::from_mins(30);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tested: Tested,
    /// By default all of them.
    #[arg(long, value_delimiter = ',')]
    only: Vec<Group>,
    /// Multiplies each group's size.
    #[arg(long, default_value_t = 1.0)]
    scale: f64,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Group {
    Organisation,
    Spreadsheet,
    Scim,
    Documents,
    Sharepoint,
    Retention,
}

type Times = Vec<(&'static str, Duration)>;

/// One build on one database.
struct Place<'a> {
    bench: &'a Bench,
    binary: &'a Path,
    database: Database,
}

impl<'a> Place<'a> {
    fn store(&self) -> Result<Store<'a>> {
        Store::create(self.bench, self.binary, self.database)
    }
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let groups = Group::value_variants().iter();
    let groups = groups.filter(|group| options.only.is_empty() || options.only.contains(group));
    for database in options.tested.databases.all(bench) {
        let place = Place { bench, binary: &options.tested.binary, database };
        bench.report.ratio_table(&format!("Whole jobs, {database}"), ["Whole", "A tenth"]);
        for group in groups.clone() {
            let (measure, size, unit): (fn(&Place, usize) -> Result<Times>, _, _) = match group {
                Group::Organisation => (organisation::measure, 100_000, "people"),
                Group::Spreadsheet => (directory::spreadsheet, 100_000, "people"),
                Group::Scim => (directory::scim, 5_000, "people"),
                Group::Documents => (documents::measure, 2_000, "files"),
                Group::Sharepoint => (sharepoint::measure, 2_000, "files"),
                Group::Retention => (retention::measure, 5_000, "conversations"),
            };
            let size = (f64::from(size) * options.scale) as usize;
            let spinner = preparing("Running the jobs");
            let (tenth, whole) = (measure(&place, size / 10)?, measure(&place, size)?);
            drop(spinner);
            for ((job, whole), (_, tenth)) in whole.into_iter().zip(tenth) {
                let job = format!("{database}: {job}, {size} {unit}");
                bench.report.times(&job, [whole, tenth], Target::Cost(11.0))?;
            }
        }
    }
    Ok(())
}

async fn until(is_done: impl AsyncFn() -> Result<bool>) -> Result<()> {
    let start = Instant::now();
    while !is_done().await? {
        ensure!(start.elapsed() < LONGEST_JOB, "the job did not end");
        tokio::time::sleep(POLL).await;
    }
    Ok(())
}

/// Reads at most one of the `rows`, so that asking often does not slow the job.
async fn has_none(db: &Db, rows: &str) -> Result<bool> {
    let any = sql(format!("SELECT COUNT(*) FROM (SELECT 1 FROM {rows} LIMIT 1) AS one"));
    Ok(any.count(db).await? == 0)
}
