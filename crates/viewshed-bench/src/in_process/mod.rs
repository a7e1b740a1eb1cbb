//! The index, called directly on one thread.

mod cedar;
mod lists;
mod postgres;

use anyhow::{Result, ensure};
use cedar_policy::Request;
use rand::prelude::*;
use viewshed_core::{Id, Index, ResourceSet, ResourceType, Sort};

use self::cedar::Cedar;
use self::postgres::Postgres;
use crate::Bench;
use crate::database::Scratch;
use crate::race::{Timings, race};
use crate::report::{Target, preparing, time};
use crate::workload::{Asker, Page, Preset, Workload};

const CHECKS: usize = 880_000;
/// Reading the clock takes time, and keeps the processor from overlapping one check with the next.
const RUN: usize = 100;
/// As much as a million resources' entries.
const UNCACHED_BYTES: usize = 128 << 20;
const PAGES: usize = 2_200;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value = "org-100k")]
    workload: Preset,
    /// Leaves out Cedar and PostgreSQL.
    #[arg(long)]
    alone: bool,
}

pub fn run(bench: &Bench, options: &Options) -> Result<()> {
    let shape = options.workload.shape();
    let spinner = preparing("Generating and indexing the workload");
    let workload = Workload::generate(shape, bench.seed)?;
    let index = workload.index();
    drop(spinner);

    let rng = &mut StdRng::seed_from_u64(!bench.seed);
    if !options.alone {
        bench.report.ratio_table(&format!("In process, {shape}"), ["Viewshed", "Peer"]);
        checks(bench, &workload, &index, rng)?;
        if let Some(database) = Scratch::create(bench)? {
            pages(bench, Postgres::load(database, &workload)?, &workload, &index, rng)?;
        }
    }
    bench.report.table(&format!("The index alone, {shape}"), &["Question", "Median", "p99"]);
    let floor = uncached_read(rng)?;
    bench.report.row(&[
        "For scale: one read from uncached memory",
        &time(floor.median()),
        &time(floor.p99()),
    ]);
    lists::measure(&bench.report, &workload, &index, rng)
}

fn checks(bench: &Bench, workload: &Workload, index: &Index, rng: &mut StdRng) -> Result<()> {
    let cedar = Cedar::load(workload)?;
    let mut questions = Vec::new();
    for (person, resource) in workload.opens(CHECKS, rng) {
        let request = cedar.request(&person.id, &resource.id)?;
        questions.push((person.id.clone(), resource.id.clone(), request));
    }
    let mut decide =
        |(person, resource, _): &(Id, Id, Request)| Ok(index.decide(person, resource).is_visible());
    let mut authorise = |(_, _, request): &(Id, Id, Request)| cedar.allows(request);

    let (singly, in_runs) = questions.split_at(CHECKS / 2);
    let [ours, theirs] = race(
        in_runs.as_chunks::<RUN>().0,
        [&mut |run| run.iter().map(&mut decide).collect::<Result<Vec<_>>>(), &mut |run| {
            run.iter().map(&mut authorise).collect()
        }],
    )?;
    let each = [ours, theirs].map(|timings| timings.median() / RUN as u32);
    bench.report.times("A check in a run of checks, beside Cedar", each, Target::Speedup(30.0))?;
    let medians = race(singly, [&mut decide, &mut authorise])?.map(|timings| timings.median());
    bench.report.times("A check timed singly, beside Cedar", medians, Target::Speedup(30.0))
}

/// One read from a table too large for the processor's cache: the least that a look-up can cost.
fn uncached_read(rng: &mut StdRng) -> Result<Timings> {
    let table = vec![1_u8; UNCACHED_BYTES];
    let places: Vec<_> = (0..CHECKS / 2).map(|_| rng.random_range(..table.len())).collect();
    let [timings] = race(&places, [&mut |&place| Ok(std::hint::black_box(&table)[place])])?;
    Ok(timings)
}

fn pages(
    bench: &Bench,
    postgres: Postgres,
    workload: &Workload,
    index: &Index,
    rng: &mut StdRng,
) -> Result<()> {
    const KIND: ResourceType = ResourceType::Agent;
    let postgres = std::cell::RefCell::new(postgres);
    let ours = |person: &Id| page(&index.visible(person, Some(KIND)), Sort::Newest, 0);
    let someone = workload.active_person(rng);
    let visible = workload.of_type(Some(KIND)).filter(|it| Asker::new(someone).sees(it));
    ensure!(ours(&someone.id) == Page::of(visible, 0), "the index differs from brute force");

    let people: Vec<_> = (0..PAGES).map(|_| workload.active_person(rng).id.clone()).collect();
    let [ours, best, anti_join] = race(
        &people,
        [
            &mut |person| Ok(ours(person)),
            &mut |person| postgres.borrow_mut().page(postgres::BEST, person, KIND),
            &mut |person| postgres.borrow_mut().page(postgres::ANTI_JOIN, person, KIND),
        ],
    )?;
    for (peer, theirs, least) in [("best schema", best, 50.0), ("anti-join", anti_join, 200.0)] {
        let measure = format!("A page and its total, beside PostgreSQL's {peer}");
        bench.report.times(&measure, [ours.median(), theirs.median()], Target::Speedup(least))?;
    }
    Ok(())
}

fn page(set: &ResourceSet, sort: Sort, skipped: usize) -> Page {
    Page::new(set.total(), set.sorted(sort, None).skip(skipped).map(|resource| resource.id()))
}
