//! A month's usage, over a ledger and an organisation at two sizes.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use rand::prelude::*;
use viewshed_core::{Id, ResourceType, Timestamp};
use viewshed_store::agents::usage::ledger::{self, Entry};
use viewshed_store::agents::usage::sums::Sums;
use viewshed_store::agents::usage::{Money, Month};
use viewshed_store::organisations;

use super::node::{Admin, Server, Store, Tested};
use super::site::Organisation;
use crate::Bench;
use crate::race::median_time;
use crate::report::{Target, preparing};
use crate::served::ORG;
use crate::workload::{Preset, Shape, Workload};

const MODELS: usize = 5;
/// That are played on a model and in use, however large the organisation.
const AGENTS: usize = 200;
const TIMED_READS: usize = 31;
const ROWS_AT_A_TIME: usize = 20_000;

#[derive(clap::Args)]
pub struct Options {
    #[command(flatten)]
    tested: Tested,
    /// It is compared with one a tenth its size, which has a tenth of the rows.
    #[arg(long, default_value = "org-100k")]
    workload: Preset,
    /// In the ledger, all in the month that is asked about.
    #[arg(long, default_value_t = 1_000_000)]
    rows: usize,
}

struct Site<'a> {
    server: Server,
    admin: Admin,
    _store: Store<'a>,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let (shape, month) = (options.workload.shape(), Month::of(Timestamp::now()).plus(-1));
    let whole = Organisation::generate(shape, bench.seed)?;
    let tenth = Organisation::generate(Shape { people: shape.people / 10, ..shape }, bench.seed)?;
    for database in options.tested.databases.all(bench) {
        let open = |organisation: &Organisation, rows: usize| {
            let _spinner = preparing("Importing, and filling the ledger");
            let mut store = Store::create(bench, &options.tested.binary, database)?;
            let admin = store.create_org(ORG)?;
            store.import(ORG, organisation.import_file.path())?;
            let filling = fill(&store, &organisation.workload, month, rows, bench.seed);
            let cost = bench.runtime.block_on(filling)?;
            store.settle()?;
            let server = bench.runtime.block_on(async {
                let server = store.serve().await?;
                server.seal(&admin).await?;
                let months = server.get(admin.caller(), "/v1/usage?by=month").await?;
                ensure!(months["items"][0]["cost"] == cost.to_string(), "the sum is not {cost}");
                Ok(server)
            })?;
            anyhow::Ok(Site { server, admin, _store: store })
        };
        let sites = [open(&whole, options.rows)?, open(&tenth, options.rows / 10)?];
        let sizes = [options.rows, options.rows / 10].map(|rows| format!("{rows} rows"));
        bench.report.ratio_table(&format!("A month's usage, {database}"), [&sizes[0], &sizes[1]]);
        for by in ["department", "person", "model", "agent"] {
            let path = format!("/v1/usage?by={by}&since={}&until={}", month.start(), month.end());
            let mut times = [Vec::new(), Vec::new()];
            for turn in 0..2 * TIMED_READS {
                let (site, start) = (&sites[turn % 2], Instant::now());
                bench.runtime.block_on(site.server.get(site.admin.caller(), &path))?;
                times[turn % 2].push(start.elapsed());
            }
            let (measure, times) =
                (format!("{database}: usage by {by}"), times.map(|it| median_time(&it)));
            bench.report.times(&measure, times, Target::Cost(3.0))?;
        }
    }
    Ok(())
}

/// Writes as the server does when it brings the ledger up to date. Returns the whole cost.
async fn fill(
    store: &Store<'_>,
    workload: &Workload,
    month: Month,
    rows: usize,
    seed: u64,
) -> Result<Money> {
    let (store, rng) = (store.open_directly().await?, &mut StdRng::seed_from_u64(seed));
    let org = organisations::by_slug(store.db(), ORG).await?.context("no organisation")?.id;
    let agents: Vec<_> = workload.of_type(Some(ResourceType::Agent)).take(AGENTS).collect();
    let gap: Duration = month.end().since(month.start()) / u32::try_from(rows.max(1))?;
    let (mut total, mut entries) = (Money::ZERO, Vec::new());
    for number in 0..rows {
        let (person, agent) =
            (workload.active_person(rng), agents.choose(rng).context("no agent")?);
        let cost = Money::new(rng.random_range(0..50_000), rng.random_range(0..1_000_000));
        total = total + cost;
        entries.push(Entry {
            delivery: Id::random("dlv"),
            step: 1,
            at: month.start() + gap * u32::try_from(number)?,
            person: person.id.clone(),
            department: person.department.as_ref().map(Id::to_string).unwrap_or_default(),
            model: Id::new(&format!("model-{}", number % MODELS))?,
            agent: ledger::agent_key(&agent.id, agent.created_at),
            sums: Sums {
                messages: 1,
                input_tokens: 3_000,
                output_tokens: 400,
                estimates: 0,
                cost_micros: cost.micros(),
                cost_picos: cost.picos(),
            },
        });
        if entries.len() == ROWS_AT_A_TIME || number + 1 == rows {
            let (transaction, _) = store.share(&org, &[ledger::hold(&org)]).await?;
            ledger::append(&transaction, &org, &std::mem::take(&mut entries)).await?;
            transaction.commit().await?;
        }
    }
    store.close().await;
    Ok(total)
}
