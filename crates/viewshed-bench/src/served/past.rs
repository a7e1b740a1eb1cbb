//! Audiences on a past date, in an organisation that has changed in proportion to its size.

use std::path::Path;
use std::time::Duration;

use anyhow::{Result, ensure};
use rand::prelude::*;
use serde_json::{Value, json};
use viewshed_core::{Level, Resource, Timestamp};

use super::denies::Waits;
use super::node::{Admin, Database, Server, Store, Tested};
use super::site::Organisation;
use crate::Bench;
use crate::race::{median_time, timed_async};
use crate::report::{Target, preparing};
use crate::served::ORG;
use crate::workload::{Asker, Shape, Workload, pick};

const ASKED: usize = 100;
const CHECKED: usize = 10;
const READ_BUDGET: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tested: Tested,
    /// It is compared with an organisation a tenth the size.
    #[arg(long, default_value_t = 100_000, value_parser = clap::value_parser!(u32).range(500..))]
    people: u32,
}

struct Aged<'a> {
    workload: &'a Workload,
    server: Server,
    admin: Admin,
    /// When it was still as the workload has it.
    then: Timestamp,
    _store: Store<'a>,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let generate = |people| {
        Organisation::generate(Shape { people: people as usize, skewed: false }, bench.seed)
    };
    let (whole, tenth) = (generate(options.people)?, generate(options.people / 10)?);
    for database in options.tested.databases.all(bench) {
        let open = |organisation| Aged::open(bench, &options.tested.binary, database, organisation);
        let sites = [open(&whole)?, open(&tenth)?];
        bench.runtime.block_on(compare(bench, database, &sites))?;
    }
    Ok(())
}

async fn compare(bench: &Bench, database: Database, [large, small]: &[Aged<'_>; 2]) -> Result<()> {
    let (report, mut waits) = (&bench.report, Waits::default());
    let sizes = [large, small].map(|site| format!("{} people", site.workload.people.len()));
    report.ratio_table(&format!("A past date, {database}"), [&sizes[0], &sizes[1]]);
    let read = async || large.get("/v1/resources?type=agent&limit=1").await.map(drop);
    for (measure, level) in [("any resource", None), ("an org-wide one", Some(Level::Everyone))] {
        let times =
            [waits.during(&read, large.audiences(level)).await?, small.audiences(level).await?];
        report.times(
            &format!("{database}: past audience of {measure}"),
            times,
            Target::Cost(3.0),
        )?;
    }
    let times = [waits.during(&read, large.inventories()).await?, small.inventories().await?];
    report.times(&format!("{database}: what a person could see"), times, Target::Cost(12.0))?;
    let shown = [waits.slowest(), crate::report::time(READ_BUDGET)];
    let measure = format!("{database}: slowest list meanwhile, against its budget");
    report.ratio(&measure, shown, waits.share_of(READ_BUDGET), Target::Cost(1.0))
}

/// A tenth of the people change department and groups, a fiftieth leave, as many join, and a
/// hundredth of the resources are made private.
fn changes(workload: &Workload, rng: &mut StdRng) -> Vec<Value> {
    let mut lines = Vec::new();
    for (number, person) in workload.people.iter().enumerate() {
        let other = pick(&workload.people, rng);
        let mut line = json!({
            "kind": "person", "id": person.id, "department": other.department, "groups": other.groups,
        });
        match number % 50 {
            0..5 => {}
            5 => line = json!({"kind": "person", "id": person.id, "suspended": true}),
            6 => {
                line["id"] = format!("new{number}").into();
                line["name"] = other.name.as_str().into();
                line["email"] = format!("new{number}@example.com").into();
            }
            _ => continue,
        }
        lines.push(line);
    }
    let private =
        |it: &Resource| json!({"kind": "resource", "id": it.id, "org_wide": false, "allow": []});
    lines.extend(workload.resources.iter().step_by(100).map(private));
    lines
}

impl<'a> Aged<'a> {
    fn open(
        bench: &'a Bench,
        binary: &'a Path,
        database: Database,
        Organisation { workload, import_file }: &'a Organisation,
    ) -> Result<Self> {
        let _spinner = preparing("Importing, changing and starting");
        let mut store = Store::create(bench, binary, database)?;
        let admin = store.create_org(ORG)?;
        store.import(ORG, import_file.path())?;
        let then = Timestamp::now();
        let rng = &mut StdRng::seed_from_u64(bench.seed);
        store.import_records(ORG, changes(workload, rng).into_iter())?;
        let server = bench.runtime.block_on(async {
            let server = store.serve().await?;
            // The trail's leads take less time than its seals.
            server.seal(&admin).await.map(|()| server)
        })?;
        store.settle()?;
        Ok(Self { workload, server, admin, then, _store: store })
    }

    async fn get(&self, path: &str) -> Result<Value> {
        self.server.get(self.admin.caller(), path).await
    }

    /// The median over shared resources. Some answers are compared with brute force.
    async fn audiences(&self, level: Option<Level>) -> Result<Duration> {
        let is_asked = |it: &&Resource| {
            level.map_or(it.sharing.level() != Level::Private, |level| it.sharing.level() == level)
        };
        let mut times = Vec::new();
        for resource in self.workload.resources.iter().filter(is_asked).take(ASKED) {
            let path =
                format!("/v1/visibility/resources/{}/audience?at={}", resource.id, self.then);
            let (audience, took) = timed_async(self.get(&path)).await?;
            if times.len() < CHECKED {
                let people = self.workload.people.iter();
                let seers = people.filter(|person| Asker::new(person).sees(resource)).count();
                let admin = usize::from(resource.sharing.org_wide);
                ensure!(audience["total"] == seers + admin, "{path} differs from brute force");
            }
            times.push(took);
        }
        Ok(median_time(&times))
    }

    async fn inventories(&self) -> Result<Duration> {
        let mut times = Vec::new();
        for person in self.workload.people.iter().filter(|it| it.is_active()).take(CHECKED) {
            let path =
                format!("/v1/visibility/inventory?visible_to={}&at={}", person.id, self.then);
            let (inventory, took) = timed_async(self.get(&path)).await?;
            let asker = Asker::new(person);
            let seen = self.workload.resources.iter().filter(|it| asker.sees(it)).count();
            ensure!(inventory["total"] == seen, "{path} differs from brute force");
            times.push(took);
        }
        Ok(median_time(&times))
    }
}
