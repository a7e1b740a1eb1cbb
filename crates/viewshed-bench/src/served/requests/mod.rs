//! Every request through every interface, as an organisation and all that it holds grow.

mod coverage;
mod table;
mod tenant;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, ensure};
use axum::extract::Path;
use axum::routing::{get, post};
use axum::{Json, Router};
use itertools::{Itertools, chain};
use serde_json::{Value, json};
use tokio::sync::Mutex;

use self::table::{Block, Kind, Role, Step};
use self::tenant::{Cost, Tenant};
use super::app::App;
use super::model::Model;
use super::node::{Database, Tested};
use super::site::Organisation;
use super::stand_in::StandIn;
use crate::Bench;
use crate::race::median_time;
use crate::report::{Target, preparing, rounded, time};
use crate::workload::Shape;

const TABLES: &str = concat!(include_str!("fill.txt"), include_str!("timed.txt"));
/// For ten times the data.
const MOST_FOR_A_PAGE: f64 = 2.0;
const MOST_FOR_THE_WHOLE: f64 = 11.0;
const WHOLE_ROUNDS: usize = 3;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tested: Tested,
    /// Of the smallest organisation. All else that it holds is in proportion.
    #[arg(long, default_value_t = 1_000)]
    people: usize,
    /// How many organisations, each ten times the last.
    #[arg(long, default_value_t = 2, value_parser = clap::value_parser!(u32).range(2..=3))]
    sizes: u32,
    /// How often each request is timed, after once to warm up. The median counts.
    #[arg(long, default_value_t = 11, value_parser = clap::value_parser!(u16).range(1..))]
    rounds: u16,
    /// Times only the blocks that have a request with this in its name.
    #[arg(long, default_value = "")]
    only: String,
    /// Files to follow instead of the built-in `fill.txt` and `timed.txt`.
    #[arg(long)]
    table: Vec<PathBuf>,
}

struct Row<'a> {
    step: &'a Step,
    most: f64,
    /// The medians at each size.
    costs: Vec<Cost>,
}

impl Row<'_> {
    fn growth(&self, of: fn(&Cost) -> Duration) -> impl Iterator<Item = f64> {
        self.costs
            .iter()
            .map(of)
            .tuple_windows()
            .map(|(small, large)| large.div_duration_f64(small))
    }

    /// The share of its target that its worst step in size takes.
    fn share(&self) -> f64 {
        self.growth(|cost| cost.cpu).fold(0.0, f64::max) / self.most
    }

    fn cell(&self, of: fn(&Cost) -> Duration) -> String {
        let growth = self.growth(of).map(|ratio| format!("{}×", rounded(ratio))).join(", ");
        format!("{} | {growth}", self.costs.iter().map(of).map(time).join(", "))
    }
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let files: String = options.table.iter().map(std::fs::read_to_string).try_collect()?;
    let blocks = table::parse(if files.is_empty() { TABLES } else { &files })?;
    let sizes = (0..options.sizes).map(|power| options.people * 10_usize.pow(power)).collect_vec();
    let generate = |&people| Organisation::generate(Shape { people, skewed: false }, bench.seed);
    let organisations: Vec<_> = sizes.iter().map(generate).try_collect()?;
    let (model, app, hook) = bench
        .runtime
        .block_on(async { tokio::try_join!(Model::start(), App::start(), start_webhook()) })?;
    let stand_ins = [
        ("model-url", model.server.address),
        ("app-url", app.server.address),
        ("hook-url", hook.address),
    ];

    let mut failures = 0;
    for database in options.tested.databases.all(bench) {
        let tested = (options.tested.binary.as_path(), database);
        let open = |organisation| Tenant::open(bench, tested, organisation, &stand_ins, &blocks);
        let mut tenants: Vec<_> = organisations.iter().map(open).try_collect()?;
        let (spinner, mut rows) = (preparing("Timing"), Vec::new());
        for block in &blocks {
            let (most, rounds) = match block.kind {
                _ if !block.steps.iter().any(|it| it.name().contains(&options.only)) => continue,
                Kind::Repeat(_) | Kind::Grow(_) => continue,
                Kind::Time => (MOST_FOR_A_PAGE, options.rounds.into()),
                Kind::TimeWhole => (MOST_FOR_THE_WHOLE, WHOLE_ROUNDS),
            };
            tenants.iter_mut().try_for_each(Tenant::find_processes)?;
            for row in bench.runtime.block_on(measure(block, &tenants, rounds, most)) {
                failures += usize::from(row.is_err());
                rows.extend(row.inspect_err(|error| eprintln!("{error:#}")));
            }
        }
        drop(spinner);
        rows.sort_by(|a, b| b.share().total_cmp(&a.share()));
        print(bench, database, &sizes, &rows)?;
        if options.only.is_empty() {
            let timed = rows.iter().map(|row| row.step).collect_vec();
            let untimed = bench.runtime.block_on(coverage::untimed(&tenants[0].server, &timed))?;
            println!("\nNot timed: {}.", untimed.join(", "));
        }
    }
    ensure!(failures == 0, "{failures} requests failed");
    Ok(())
}

/// The sizes take turns, so that a busy moment on the machine falls on all of them. A request that
/// fails is not sent again.
async fn measure<'a>(
    block: &'a Block,
    tenants: &[Tenant<'_>],
    rounds: usize,
    most: f64,
) -> Vec<Result<Row<'a>>> {
    let mut all =
        block.steps.iter().map(|it| Ok((it, vec![Vec::new(); tenants.len()]))).collect_vec();
    for (round, (size, tenant)) in (0..=rounds).cartesian_product(tenants.iter().enumerate()) {
        let names = &mut tenant.names(round);
        for outcome in &mut all {
            let Ok((step, costs)) = outcome else { continue };
            let sent = match step.role {
                Role::Timed if round > 0 => {
                    tenant.time(step, names).await.map(|it| costs[size].push(it))
                }
                _ => tenant.take(step, names).await,
            };
            if let Err(error) = sent {
                *outcome = Err(error);
            }
        }
    }
    let medians = |costs: &Vec<Cost>| {
        let (wall, cpu): (Vec<_>, Vec<_>) = costs.iter().map(|it| (it.wall, it.cpu)).unzip();
        Cost { wall: median_time(&wall), cpu: median_time(&cpu) }
    };
    let timed = all.into_iter().filter_ok(|(step, _)| step.role == Role::Timed);
    timed
        .map_ok(|(step, costs)| Row { step, most, costs: costs.iter().map(medians).collect() })
        .collect()
}

/// `rows` have the worst first.
fn print(bench: &Bench, database: Database, sizes: &[usize], rows: &[Row]) -> Result<()> {
    let report = &bench.report;
    let title = format!("{database}, at {} people", sizes.iter().join(", "));
    let columns = ["Request", "CPU", "Growth", "Time", "Growth", "Target for CPU"];
    report.table(&format!("Requests, {title}"), &columns);
    for row in rows {
        let cells = [row.cell(|cost| cost.cpu), row.cell(|cost| cost.wall)];
        let verdict = Target::Cost(row.most).judge(row.share() * row.most);
        report.side_by_side(&row.step.name(), cells, &verdict);
    }

    let columns = ["Interface", "Requests", "Missed", "Median time", "Worst", "CPU", "Growth"];
    report.table(&format!("Interfaces, {title}"), &columns);
    for interface in rows.iter().map(|row| row.step.interface()).sorted().dedup() {
        let rows = rows.iter().filter(|row| row.step.interface() == interface).collect_vec();
        let counts = [rows.len(), rows.iter().filter(|row| row.share() > 1.0).count()];
        let median =
            |size: usize| median_time(&rows.iter().map(|it| it.costs[size].wall).collect_vec());
        let medians = (0..sizes.len()).map(|size| time(median(size))).join(", ");
        let cells = chain!(counts.map(|count| count.to_string()), [medians, rows[0].step.name()]);
        report.side_by_side(interface.name(), cells, &rows[0].cell(|cost| cost.cpu));
        let measure = format!("{database}: the worst growth in {}", interface.name());
        report.keep(&measure, rows[0].share() * rows[0].most, Target::Cost(rows[0].most))?;
    }
    Ok(())
}

/// A webhook agent that only says which delivery brought a message, by its first word.
async fn start_webhook() -> Result<StandIn> {
    let kept = Arc::new(Mutex::new(HashMap::new()));
    let asked = kept.clone();
    let keep = async move |Json(delivery): Json<Value>| {
        let data = &delivery["data"];
        let message = data["message"]["text"].as_str().and_then(|text| text.split(' ').next());
        kept.lock()
            .await
            .insert(message.unwrap_or_default().to_owned(), data["delivery_id"].clone());
    };
    let tell = async move |Path(message): Path<String>| {
        Json(json!({"id": asked.lock().await.remove(&message)}))
    };
    StandIn::start(Router::new().route("/", post(keep)).route("/{message}", get(tell))).await
}
